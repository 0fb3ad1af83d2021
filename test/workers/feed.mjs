// Feeds five symbols until it is killed. Each line says how many of a symbol's rows are stored.
import { writeSync } from "node:fs";
import { open } from "firndb";

const { url } = JSON.parse(process.argv[2]);
const library = await (await open(url)).createLibrary("lib");
const writer = library.writer({ index: "ts", flushMs: 20, maxBytes: 500_000 });
for (let n = 0; ; n++) {
  for (const symbol of ["s0", "s1", "s2", "s3", "s4"]) {
    await writer.ready();
    const stored = writer.append(symbol, [{ ts: BigInt(n), v: n }]);
    if (n % 10 === 9) stored.then(() => writeSync(1, `${symbol} ${n + 1}\n`));
  }
}
