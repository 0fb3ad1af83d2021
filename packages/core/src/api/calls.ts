// Each public call of a library: how a failure names it, whether it writes or caches, and the options that it takes.
import { show } from "../base/wording.ts";
import * as check from "./options.ts";

export interface CallSpec {
  /** That of its span, which is the method's. */
  readonly name: string;
  /** Completes "Cannot …", before the name that the call is about if there is one. */
  readonly verb: string;
  /** Whether it needs the right to write, unless it is a dry run. */
  readonly writes?: boolean;
  /** Whether it may take a table's files from the cache. A call that changes, checks or hands out files must not. */
  readonly caches?: boolean;
  readonly options?: check.OptionChecks;
}

type Unnamed = Omit<CallSpec, "name">;

const reading = (verb: string, options = {}): Unnamed => ({ verb, options, caches: true });
const inspecting = (verb: string, options = {}): Unnamed => ({ verb, options });
const changing = (verb: string, options = {}): Unnamed => ({ verb, options, writes: true });

const { aBoolean, aCount, aFilter, aMoment, aRange, aString, message, knownAt, strings } = check;
const { COMMIT_OPTIONS, GROUPING, PANEL_OPTIONS, READ_OPTIONS, SYMBOL_CHOICE, VERSION_OPTIONS } = check;
const { index, schema } = check.INPUT_OPTIONS;

/** With the options that only Python's client uses. */
const JOINING = {
  ...check.DATA_OPTIONS,
  mayDropIndex: aBoolean,
  skipsEmpty: aBoolean,
  ifShape: check.anObject({ index: index!, schema: schema! }),
};
const UPSERTING = { ...JOINING, on: strings, partial: aBoolean, deleteMissing: aBoolean, create: aBoolean };
const FINALIZING = { ...COMMIT_OPTIONS, mode: check.oneOf("append", "write"), sort: aBoolean, ids: strings };
const UNDOING = { message, knownAt, dryRun: aBoolean };
const LOG_FILTER = { since: check.timeAt("start"), until: check.aTime, prefix: aString, author: aString };
const PINNING = { ...SYMBOL_CHOICE, asOf: aMoment, versions: check.namedItems("{ prices: 3 }", aCount) };
const lastEvents = check.namedItems("{ AAPL: lastEvent }", check.anEventOrVersion);

export const CALLS = named({
  read: reading("read", READ_OPTIONS),
  scan: reading("scan", { ...READ_OPTIONS, reuse: aBoolean }),
  aggregate: reading("aggregate", { ...READ_OPTIONS, ...GROUPING }),
  readBatch: inspecting("read the symbols together"),
  readMany: reading("read the symbols", PANEL_OPTIONS),
  scanMany: reading("scan the symbols", { ...PANEL_OPTIONS, reuse: aBoolean }),
  aggregateMany: reading("aggregate the symbols", { ...PANEL_OPTIONS, ...GROUPING }),
  diff: reading("compare versions of", { range: aRange, columns: strings }),
  revisions: reading("list the revisions of", { columns: strings, where: aFilter, removed: aBoolean }),
  blame: reading("blame", { ...VERSION_OPTIONS, range: aRange, columns: strings, where: aFilter }),
  compare: reading("compare the states", SYMBOL_CHOICE),
  readMetadata: reading("read the metadata of", VERSION_OPTIONS),
  describe: reading("describe", VERSION_OPTIONS),
  hasSymbol: reading("look for"),
  listVersions: reading("list the versions of"),

  plan: inspecting("plan a read of", { ...VERSION_OPTIONS, packed: aBoolean, mapped: aBoolean }),
  listSymbols: inspecting("list the symbols", { snapshot: aString, prefix: aString, asOf: aMoment, deleted: aBoolean }),
  stagedSymbols: inspecting("list the staged symbols"),
  listSnapshots: inspecting("list the snapshots"),
  listBranches: inspecting("list the branches"),
  branch: inspecting("open the branch"),
  log: inspecting("read the library's log", { ...LOG_FILTER, limit: aCount }),
  watch: inspecting("watch", { after: check.anEventOrVersion, intervalMs: check.anInterval }),
  watchMany: inspecting("watch the symbols", { ...SYMBOL_CHOICE, after: lastEvents, intervalMs: check.anInterval }),

  write: changing("write", check.DATA_OPTIONS),
  append: changing("append to", JOINING),
  flush: changing("append to"),
  update: changing("update", { ...JOINING, range: aRange, create: aBoolean }),
  upsert: changing("upsert into", UPSERTING),
  alter: changing("alter", COMMIT_OPTIONS),
  setRules: changing("set the rules of", COMMIT_OPTIONS),
  deleteWhere: changing("delete rows of", COMMIT_OPTIONS),
  deleteRange: changing("delete rows of", COMMIT_OPTIONS),
  writeMetadata: changing("write the metadata of", COMMIT_OPTIONS),
  restore: changing("restore", COMMIT_OPTIONS),
  stage: changing("stage rows for", { ...check.INPUT_OPTIONS, job: aString }),
  finalize: changing("finalize", FINALIZING),
  deleteSymbol: changing("delete", { message }),
  deleteVersions: changing("delete versions of", { message }),
  prunePrevious: changing("prune", { message }),
  deleteStaged: changing("delete the chunks of", { job: aString, ids: strings }),
  undelete: changing("undelete", { message }),
  renameSymbol: changing("rename", { message }),
  copySymbol: changing("copy", { ...VERSION_OPTIONS, message, history: aBoolean }),
  erase: changing("erase rows of", { message, dryRun: aBoolean }),
  prune: changing("prune the library", { ...SYMBOL_CHOICE, ...check.RETENTION, message, dryRun: aBoolean }),
  restoreAll: changing("restore the symbols", { ...SYMBOL_CHOICE, ...UNDOING }),
  revert: changing("revert the commit", UNDOING),
  merge: changing("merge the branch", { ...UNDOING, onConflict: check.oneOf("fail", "branch", "main") }),
  createSnapshot: changing("create the snapshot", { ...PINNING, metadata: check.someMetadata }),
  deleteSnapshot: changing("delete the snapshot"),
  createBranch: changing("create the branch", { asOf: aMoment, snapshot: check.nameOf("snapshot") }),
  deleteBranch: changing("delete the branch"),
  copyLibrary: changing("copy the library", { ...SYMBOL_CHOICE, history: aBoolean }),
  upgrade: changing("upgrade the library"),
});

/** The call, with the name of the symbol, snapshot, branch or library that it is about. */
export function about<S extends CallSpec>(spec: S, subject: unknown): S {
  return { ...spec, verb: `${spec.verb} ${show(subject)}` };
}

function named<Name extends string>(specs: Record<Name, Unnamed>): Record<Name, CallSpec> {
  const entries = Object.entries<Unnamed>(specs).map(([name, spec]) => [name, { ...spec, name }]);
  return Object.fromEntries(entries);
}
