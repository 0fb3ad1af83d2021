// Plays one role in the bank until its standard input ends. It prints a line of JSON for each thing it did.
// An account is a symbol with a row for each movement, so the amounts of all the rows always sum to the same.
import { open, sweep, toRows } from "firndb";
import { sql } from "firndb/sql";

const { url, role, id, accounts } = JSON.parse(process.argv[2]);
const store = await open(url);
const library = await store.library("lib");
let running = true;
process.stdin.on("end", () => (running = false)).resume();

const say = (event) => console.log(JSON.stringify(event));
const anyOf = (items) => items[Math.floor(Math.random() * items.length)];
const balanceOf = ({ table }) => toRows(table).reduce((sum, { amount }) => sum + amount, 0);

async function totalOf(asOf) {
  const results = await library.readBatch(accounts.map((symbol) => ({ symbol, asOf })));
  return results.reduce((sum, { value, reason }) => {
    if (reason) throw reason;
    return sum + balanceOf(value);
  }, 0);
}

const JOBS = {
  async transfer(key) {
    const from = anyOf(accounts);
    const to = anyOf(accounts.filter((account) => account !== from));
    const options = { prunePrevious: key % 3 === 0 };
    await library.transaction(async (tx) => {
      // It takes all that is there, so two transfers from the same balance would overdraw the account.
      const amount = balanceOf(await tx.read(from));
      await tx.append(from, [{ key, amount: -amount }], options);
      await tx.append(to, [{ key, amount }], options);
    });
    say({ transfer: key });
  },
  async note(key) {
    await library.append(anyOf(accounts), [{ key, amount: 0 }]);
    say({ note: key });
  },
  batch: async () => say({ batch: await totalOf() }),
  async sql() {
    const rows = accounts.map((account) => `select amount from ${account}`).join(" union all ");
    say({ sql: toRows(await sql(library, `select sum(amount) as total from (${rows})`))[0].total });
  },
  async snapshot(key) {
    await library.createSnapshot(`s${key}`);
    say({ snapshot: await totalOf({ snapshot: `s${key}` }) });
    if (key % 2 === 1) await library.deleteSnapshot(`s${key}`);
  },
  async sweep(key) {
    const { objects, problems } = await sweep(library, { graceMs: 0, full: key % 4 === 1 });
    say(problems.length > 0 ? { error: "problems", problems } : { sweep: objects });
  },
};

const ROLES = { teller: ["transfer"], auditor: ["batch", "sql", "snapshot"], clerk: ["note", "sweep", "note"] };

console.log("ready");
for (let n = 0; running; n++) {
  const job = ROLES[role][n % ROLES[role].length];
  await JOBS[job](id * 100_000 + n).catch((error) =>
    say({ error: error.code ?? error.stack, job, message: error.message }),
  );
}
await store.close();
