// Every public call on a library, for the tests that must cover them all.
import { Float64, Int64 } from "apache-arrow";
import {
  audit,
  backend,
  col,
  compact,
  copyLibrary,
  open,
  repair,
  seal,
  sweep,
  toRows,
  upgrade,
  usage,
  verify,
} from "firndb";
import { importFile } from "firndb/files";
import { exportTables } from "firndb/lake";
import { sql } from "firndb/sql";
import { asTarget } from "../lake/mirror-reader.ts";
import { counting, INDEX } from "./rows.ts";

const row = (ts, v = 1) => ({ ts: BigInt(ts), v });
const TYPES = { ts: new Int64(), v: new Float64() };
const AFTER = 10 ** 9;

const commit = () => ({ message: "m", metadata: { tags: ["a"] }, prunePrevious: false });
const reading = () => ({ range: { from: 1, to: 8 }, rows: { start: 1 }, columns: ["v"], where: col("v").ge(0) });

async function all(items) {
  const list = [];
  for await (const item of items) list.push(toRows(item));
  return list;
}

async function first(events) {
  for await (const { version } of events) return version;
}

const targets = new WeakMap();

async function freshBranch(library) {
  if ((await library.listBranches()).some(({ name }) => name === "b")) await library.deleteBranch("b");
  return library.createBranch("b");
}

/** Gives the library what the calls need: a symbol "s" of two versions, and a sealed snapshot "snap". */
export async function furnish(library, rows = 10) {
  await library.write("s", counting(0, rows), INDEX);
  await library.upsert("s", [row(2, -2)]);
  await library.createSnapshot("snap");
  return { witness: (await seal(library, "snap")).witness };
}

/**
 * Each is `[call, arguments]`, and can be made again and again. `n` counts the times, and `witness` is from `furnish`.
 * A third item prepares for the call.
 */
export const CALLS = {
  write: [(lib, ...args) => lib.write("w", ...args), () => [[row(1), row(2)], { ...commit(), ...INDEX }]],
  append: [
    (lib, ...args) => lib.append("s", ...args),
    ({ n }) => [{ ts: [BigInt(AFTER + n)], v: [1] }, { once: { writer: "w", sequence: n } }],
  ],
  update: [(lib, ...args) => lib.update("s", ...args), () => [[row(3)], { range: { from: 3, to: 4 } }]],
  upsert: [(lib, ...args) => lib.upsert("s", ...args), ({ n }) => [[row(5, -n)], { ...commit(), on: ["ts"] }]],
  deleteRange: [(lib, ...args) => lib.deleteRange("s", ...args), () => [{ from: 6, to: 6 }, commit()]],
  deleteWhere: [
    (lib, ...args) => lib.deleteWhere("k", ...args),
    () => [col("v").gt(7), commit()],
    (lib) => lib.write("k", counting(0, 10), { rules: null }),
  ],
  alter: [
    (lib, ...args) => lib.alter("k", ...args),
    () => [{ rename: { ts: "time" }, drop: ["v"] }, commit()],
    (lib) => lib.write("k", counting(0, 10), { rules: null }),
  ],
  setRules: [
    (lib, ...args) => lib.setRules("k", ...args).then(() => lib.describe("k")),
    () => [{ key: ["ts"], notNull: ["v"], checks: { small: "v < 99" } }, commit()],
    (lib) => lib.write("k", counting(0, 10), { rules: null }),
  ],
  writer: [
    async (lib, rows, options) => {
      const writer = lib.writer(options);
      return (await Promise.all([writer.append("fed", rows), writer.close()]))[0];
    },
    () => [[row(1), row(2)], { ...INDEX, late: "merge", message: "m" }],
  ],
  writeMetadata: [(lib, ...args) => lib.writeMetadata("s", ...args), () => [{ a: [1] }, { message: "m" }]],
  restore: [(lib, ...args) => lib.restore("s", ...args), () => [{ snapshot: "snap" }, commit()]],
  deleteSymbol: [(lib, ...args) => lib.deleteSymbol("d", ...args), () => [{}], (lib) => lib.write("d", [row(1)])],
  deleteVersions: [
    (lib, ...args) => lib.deleteVersions("s", ...args),
    ({ ready }) => [[ready.version], {}],
    (lib) => lib.writeMetadata("s", 1),
  ],
  prunePrevious: [(lib, ...args) => lib.prunePrevious("s", ...args), () => [{}], (lib) => lib.writeMetadata("s", 1)],
  stage: [(lib, ...args) => lib.stage("c", ...args), () => [[row(2), row(1)], { ...INDEX, sort: true }]],
  finalize: [
    (lib, ...args) => lib.finalize("f", ...args),
    ({ ready }) => [{ ids: [ready.id], mode: "write" }],
    (lib) => lib.stage("f", [row(1)]),
  ],
  deleteStaged: [(lib, ...args) => lib.deleteStaged("c", ...args), () => [{}], (lib) => lib.stage("c", [row(1)])],
  stagedSymbols: [(lib, ...args) => lib.stagedSymbols(...args), () => [{}]],
  read: [(lib, ...args) => lib.read("s", ...args), () => [{ ...reading(), asOf: { snapshot: "snap" } }]],
  head: [(lib, ...args) => lib.head("s", 2, ...args), () => [{ ...reading(), asOf: new Date(2200, 0) }]],
  tail: [(lib, ...args) => lib.tail("s", 2, ...args), () => [{ columns: ["v"], includeStaged: true }]],
  scan: [(lib, ...args) => all(lib.scan("s", ...args)), () => [reading()]],
  aggregate: [
    (lib, ...args) => lib.aggregate("s", ...args),
    () => [{ range: { to: 8 }, by: ["v"], values: { n: ["v", "count"] } }],
  ],
  readMany: [
    (lib, ...args) => lib.readMany(...args).then(({ table }) => table),
    () => [{ ...reading(), symbols: ["s"] }],
  ],
  scanMany: [(lib, ...args) => all(lib.scanMany(...args)), () => [{ ...reading(), symbols: ["s"] }]],
  aggregateMany: [
    (lib, ...args) => lib.aggregateMany(...args),
    () => [
      { symbols: ["s"], compute: { w: col("v").abs() }, by: ["symbol"], values: { m: ["v", "weightedMean", "w"] } },
    ],
  ],
  symbol: [
    async (lib, columns, options, ...args) => lib.symbol("y", { ...columns, ...TYPES }, options).rows(...args),
    () => [{}, { ...INDEX }, reading()],
    (lib) => lib.write("y", counting(0, 10), INDEX),
  ],
  diff: [
    (lib, ...args) => lib.diff("s", ...args),
    () => [{ snapshot: "snap" }, { knownAt: new Date(2200, 0) }, { range: { to: 8 }, columns: ["v"] }],
  ],
  revisions: [(lib, ...args) => lib.revisions("s", ...args), () => [{ from: 2, to: 3 }, { columns: ["v"] }]],
  blame: [(lib, ...args) => lib.blame("s", ...args), () => [{ range: { to: 3 }, columns: ["v"], where: "v < 3" }]],
  watch: [
    (lib, ...args) => first(lib.watch("s", ...args)),
    ({ ready }) => [{ after: ready.version - 1 }],
    (lib) => lib.writeMetadata("s", 1),
  ],
  watchMany: [
    (lib, ...args) => first(lib.watchMany(...args)),
    ({ ready }) => [{ symbols: ["s"], after: { s: ready.version - 1 } }],
    (lib) => lib.writeMetadata("s", 1),
  ],
  readMetadata: [(lib, ...args) => lib.readMetadata("s", ...args), () => [{ asOf: { snapshot: "snap" } }]],
  describe: [(lib, ...args) => lib.describe("s", ...args), () => [{ asOf: { snapshot: "snap" } }]],
  plan: [
    (lib, ...args) => lib.plan("s", ...args).then(({ segments }) => segments.length),
    () => [{ asOf: { snapshot: "snap" }, packed: true }],
  ],
  listSymbols: [(lib, ...args) => lib.listSymbols(...args), () => [{ prefix: "s" }]],
  hasSymbol: [(lib, ...args) => lib.hasSymbol("s", ...args), () => [{}]],
  listVersions: [(lib, ...args) => lib.listVersions("s", ...args), () => [{}]],
  createSnapshot: [
    (lib, ...args) => lib.createSnapshot(...args),
    ({ n }) => [`new ${n}`, { symbols: ["s"], metadata: { a: 1 } }],
  ],
  deleteSnapshot: [
    (lib, ...args) => lib.deleteSnapshot("old", ...args),
    () => [{}],
    (lib) => lib.createSnapshot("old"),
  ],
  listSnapshots: [(lib, ...args) => lib.listSnapshots(...args), () => [{}]],
  readBatch: [(lib, ...args) => settled(lib.readBatch(...args)), () => [["s", { symbol: "s", ...reading() }], {}]],
  writeBatch: [
    (lib, ...args) => settled(lib.writeBatch(...args)),
    () => [[{ symbol: "w", data: [row(1)], ...commit() }], {}],
  ],
  appendBatch: [
    (lib, ...args) => settled(lib.appendBatch(...args)),
    () => [[{ symbol: "a", data: [row(1)], ...commit() }], {}],
  ],
  updateBatch: [
    (lib, ...args) => settled(lib.updateBatch(...args)),
    () => [[{ symbol: "s", data: [row(3)], range: { from: 3, to: 4 } }], {}],
  ],
  upsertBatch: [
    (lib, ...args) => settled(lib.upsertBatch(...args)),
    ({ n }) => [[{ symbol: "s", data: [row(5, n)], on: ["ts"] }], { atomic: true, once: { writer: "b", sequence: n } }],
  ],
  transaction: [
    (lib, ...args) => lib.transaction(async (tx) => tx.write("t", [row(1, (await tx.describe("s")).rows)]), ...args),
    ({ n }) => [{ message: "m", once: { writer: "t", sequence: n } }],
  ],
  log: [(lib, ...args) => lib.log(...args), () => [{ since: new Date(0), prefix: "s" }]],
  createBranch: [
    (lib, ...args) => lib.createBranch(...args).then(({ branchName }) => branchName),
    ({ n }) => [`new ${n}`, { snapshot: "snap" }],
  ],
  branch: [(lib, ...args) => lib.branch("b", ...args).then(({ branchName }) => branchName), () => [{}], freshBranch],
  listBranches: [(lib, ...args) => lib.listBranches(...args), () => [{}]],
  deleteBranch: [(lib, ...args) => lib.deleteBranch("b", ...args), () => [{}], freshBranch],
  merge: [
    (lib, ...args) => lib.merge("b", ...args),
    () => [{ message: "m", onConflict: "fail" }],
    async (lib) => {
      await (await freshBranch(lib)).deleteRange("s", { from: 7, to: 7 });
      await lib.update("s", [row(3, -3)]);
    },
  ],
  compare: [
    (lib, ...args) => lib.compare(...args),
    () => [{ snapshot: "snap" }, new Date(2200, 0), { symbols: ["s"] }],
  ],
  restoreAll: [
    (lib, ...args) => lib.restoreAll(...args),
    () => [{ snapshot: "snap" }, { symbols: ["s"] }],
    (lib) => lib.writeMetadata("s", 1),
  ],
  revert: [
    (lib, ...args) => lib.revert(...args),
    ({ ready }) => [{ symbol: "s", version: ready.version }, { message: "m" }],
    (lib) => lib.deleteRange("s", { from: 1, to: 1 }),
  ],
  erase: [
    (lib, ...args) => lib.erase("e", ...args),
    () => [col("v").eq(7), { message: "m" }],
    (lib) => lib.write("e", counting(0, 10)),
  ],
  undelete: [(lib, ...args) => lib.undelete("s", ...args), () => [{ message: "m" }], (lib) => lib.deleteSymbol("s")],
  renameSymbol: [
    (lib, ...args) => lib.renameSymbol("r", "renamed", ...args),
    () => [{ message: "m" }],
    (lib) => lib.deleteSymbol("renamed").then(() => lib.copySymbol("s", "r", { history: true })),
  ],
  copySymbol: [
    (lib, ...args) => lib.copySymbol("s", "copy", ...args),
    () => [{ asOf: { snapshot: "snap" } }],
    (lib) => lib.deleteSymbol("copy"),
  ],
  prune: [
    (lib, ...args) => lib.prune(...args),
    () => [{ symbols: ["s"], keepVersions: 1 }],
    (lib) => lib.writeMetadata("s", 1),
  ],
  copyLibrary: [
    (lib, ...args) => copyLibrary(lib, targets.get(lib), ...args),
    () => [{ symbols: ["s"] }],
    async (lib) => targets.set(lib, await (await open("memory:")).createLibrary("copy")),
  ],
  exportTables: [
    async (lib, ...args) => (await exportTables(lib, asTarget(backend("memory:")), ...args)).tables,
    () => [{ symbols: ["s"], asOf: { snapshot: "snap" } }],
  ],
  compact: [compact, () => [{ symbols: ["s"] }]],
  sweep: [sweep, () => [{ full: true }]],
  verify: [verify, () => [{ symbols: ["s"], deep: true }]],
  usage: [usage, () => [{ symbols: ["s"] }]],
  repair: [(lib, ...args) => repair(lib, "s", ...args), () => [{ times: false }]],
  upgrade: [upgrade, () => [{}]],
  seal: [(lib, ...args) => seal(lib, "snap", ...args).then(({ rounds }) => rounds), () => [{}]],
  audit: [(lib, ...args) => audit(lib, "snap", ...args), ({ witness }) => [{ witness, symbols: ["s"] }]],
  sql: [
    (lib, ...args) => sql(lib, "select sum(v) from t where v > ?", ...args),
    () => [{ asOf: { snapshot: "snap" }, params: [1], tables: { t: { symbols: ["s"], range: { to: 8 } } } }],
  ],
  importFile: [
    (lib, ...args) => importFile(lib, "i", Buffer.from("1,x\n"), ...args),
    () => [{ names: ["a", "b"], types: { a: "float" }, metadata: { a: 1 } }],
  ],
};

async function settled(results) {
  return (await results).map(({ value, reason }) => {
    if (reason) throw reason;
    return value;
  });
}

/** Prepares, and gives a function that makes the call with `wrap` around its arguments. */
export async function prepared(name, library, context) {
  const [call, argumentsOf, prepare] = CALLS[name];
  const args = argumentsOf({ n: 0, ...context, ready: await prepare?.(library) });
  return (wrap = (value) => value) => call(library, ...args.map(wrap));
}

/** The names of an object's methods and getters, inherited ones too. */
export function methodsOf(value) {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return [];
  return [
    ...Object.getOwnPropertyNames(prototype).filter((name) => name !== "constructor"),
    ...methodsOf(prototype),
  ].sort();
}
