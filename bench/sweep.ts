// The requests of a routine sweep and of a full one, where 10 of 10,000 symbols have changed.
import { backend, open, sweep } from "firndb";
import { intercept } from "../test/support/spy.ts";
import { markdown } from "./measure.ts";

const [SYMBOLS, CHANGED] = [10_000, 10];
const KEYS_IN_A_PAGE = 1000;

export default async function run() {
  let requests = 0;
  // Counted as S3 would: a listing takes a request for each page.
  const counted = intercept(backend("memory:"), async ({ verb }, proceed) => {
    const result = await proceed();
    requests += verb === "list" ? Math.max(1, Math.ceil(result.length / KEYS_IN_A_PAGE)) : 1;
    return result;
  });
  const library = await (await open(counted)).createLibrary("bench");
  await library.writeBatch(Array.from({ length: SYMBOLS }, (_, n) => ({ symbol: `s${n}`, data: [{ v: n }] })));

  const rows = [];
  for (const full of [false, true]) {
    for (let n = 0; n < CHANGED; n++)
      await library.write(`s${n * 997 + Number(full)}`, [{ v: -1 }], { prunePrevious: true });
    requests = 0;
    const { swept, objects } = await sweep(library, { graceMs: 0, full });
    if (swept.length !== CHANGED) throw new Error(`It swept ${swept.length} symbols.`);
    rows.push([full ? "full" : "routine", requests, objects]);
  }
  const shares = rows.map((row) => [...row, `${((100 * row[1]) / rows[1][1]).toFixed(2)}%`]);
  console.log(markdown(["Sweep", "Requests", "Objects freed", "Share of a full sweep's requests"], shares));
}
