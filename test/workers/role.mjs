// Plays one role on a shared library until its standard input ends. It prints a line of JSON for each thing it did.
import { compact, open, sweep, toRows } from "firndb";

const { url, role, id } = JSON.parse(process.argv[2]);
const store = await open(url);
const library = await store.library("lib");
let running = true;
process.stdin.on("end", () => (running = false)).resume();

const say = (event) => console.log(JSON.stringify(event));
const valuesOf = async (options) => toRows((await library.read("s", options)).table).map(({ v }) => v);
const problemsOf = ({ problems }) => problems.length > 0 && say({ problems });

const ROLES = {
  async writer(v) {
    say({ tried: v });
    await library.append("s", [{ v }], { prunePrevious: v % 3 === 0 });
    say({ acknowledged: v });
  },
  async finalizer(v) {
    say({ tried: v });
    await library.stage("s", [{ v }]);
    say({ staged: v });
    await library.finalize("s", { prunePrevious: true });
  },
  reader: async () => say({ read: await valuesOf() }),
  async snapshotter(v) {
    await library.createSnapshot(`s${v}`);
    say({ snapshot: `s${v}`, read: await valuesOf({ asOf: { snapshot: `s${v}` } }) });
    if (v % 2 === 1) await library.deleteSnapshot(`s${v}`);
  },
  compactor: async () => problemsOf(await compact(library)),
  async sweeper(v) {
    const report = await sweep(library, { graceMs: 0, full: v % 2 === 0 });
    say({ freed: report.objects });
    problemsOf(report);
  },
};

console.log("ready");
for (let n = 0; running; n++)
  await ROLES[role](id * 100_000 + n).catch((error) =>
    say({ error: error.code ?? error.stack, message: error.message }),
  );
await store.close();
