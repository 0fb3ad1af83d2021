// Appends to a small file system until it is full, frees some room, and goes on. Prints what happened.
import { randomFillSync } from "node:crypto";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { open, verify } from "firndb";

const { folder } = JSON.parse(process.argv[2]);
writeFileSync(`${folder}/ballast`, Buffer.alloc(1_000_000));
const library = await (await open(folder)).createLibrary("lib");
const append = () => library.append("s", { v: randomFillSync(new Int32Array(50_000)) });

let [acknowledged, failure] = [0, undefined];
while (!failure && acknowledged < 100)
  await append().then(
    () => acknowledged++,
    (error) => (failure = error),
  );
const rowsWhenFull = (await library.read("s")).table.numRows;
rmSync(`${folder}/ballast`);
const { rows } = await append();
const temporary = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".tmp"));
console.log(
  JSON.stringify({
    message: failure.message,
    lost: [acknowledged * 50_000 - rowsWhenFull, rowsWhenFull + 50_000 - rows],
    temporary,
    ok: (await verify(library)).ok,
  }),
);
