// What Firn should answer about branches, undoing, renames and retention. Sweeps matter here: they make deletes final.
import { byTime, Model, need, without } from "./model.ts";

const sameRows = (a, b) => a.extra === b.extra && JSON.stringify(a.rows) === JSON.stringify(b.rows);
const sameTable = (a, b) => sameRows(a, b) && JSON.stringify(a.metadata) === JSON.stringify(b.metadata);
const numbersOf = (versions) => versions.map(({ version }) => version);
const rowsAt = ({ rows }, ts) => rows.filter(([own]) => own === ts);

/** The index values at which two tables differ. */
function changedKeys(a, b) {
  const keys = new Set([...a.rows, ...b.rows].map(([ts]) => ts));
  const differs = (here, there) => here.length !== there.length || without(here, there).length > 0;
  return new Set([...keys].filter((ts) => differs(rowsAt(a, ts), rowsAt(b, ts))));
}

/** The main line or a branch. */
class Line extends Model {
  /** By symbol. `dead` has the step at which each version went, and `deletes` those deletes of it that can be undone. */
  pasts = new Map();
  pins = new Map();
  wholeSnapshots = new Set();

  apply(step) {
    const before = new Map([...this.symbols].map(([name, { live }]) => [name, numbersOf(live)]));
    const outcome = super.apply(step);
    for (const [name, { live }] of this.symbols) {
      const { dead } = this.pastOf(name);
      for (const number of before.get(name) ?? []) dead.set(number, step.at);
      for (const number of numbersOf(live)) dead.delete(number);
    }
    return outcome;
  }

  pastOf(name) {
    if (!this.pasts.has(name)) this.pasts.set(name, { dead: new Map(), forgotten: new Set(), deletes: [] });
    return this.pasts.get(name);
  }

  latest(name) {
    return this.symbolNamed(name).live.at(-1);
  }

  deleteSymbol(step, symbol) {
    if (symbol.live.length > 0) this.pastOf(step.symbol).deletes.push({ at: step.at, versions: symbol.live });
    super.deleteSymbol(step, symbol);
  }

  undelete({ at, symbol: name }, symbol) {
    const last = this.pastOf(name).deletes.at(-1);
    need(last && !last.isUndone && !last.isFinal, "E_NO_SUCH_VERSION");
    last.isUndone = true;
    symbol.live = [...last.versions, ...symbol.live];
    return this.#restated(at, symbol);
  }

  sweep({ at, graceSteps }) {
    for (const { dead, forgotten, deletes } of this.pasts.values()) {
      for (const [number, diedAt] of dead) if (diedAt < at - graceSteps) forgotten.add(number);
      for (const each of deletes) each.isFinal ||= each.at < at - graceSteps;
    }
  }

  renameSymbol(step, symbol) {
    const target = this.symbolNamed(step.to);
    need(symbol.live.length > 0, "E_NO_SUCH_SYMBOL");
    need(target.live.length === 0, "E_ALREADY_EXISTS");
    this.#carry(symbol, target, symbol.live.at(-1).version);
    target.once = Math.max(target.once, symbol.once);
    this.deleteSymbol(step, symbol);
    return this.#restated(step.at, target);
  }

  copySymbol(step, symbol) {
    const [target, found] = [this.symbolNamed(step.to), this.find(step, symbol)];
    need(target.live.length === 0, "E_ALREADY_EXISTS");
    if (!step.history)
      return { applied: true, version: this.issue(step.at, step.to, found, "copySymbol")[1], count: found.rows.length };
    this.#carry(symbol, target, found.version);
    return this.#restated(step.at, target);
  }

  prune({ at, keepSteps, keepVersions }) {
    const pruned = {};
    for (const [name, symbol] of this.symbols) {
      const { live, history } = symbol;
      const window = history.slice(
        Math.max(
          history.findLastIndex((entry) => entry.at <= at - keepSteps),
          0,
        ),
      );
      const byAge = keepSteps === undefined ? [] : window.flatMap(({ latest }) => latest?.version ?? []);
      const known = byAge.filter((number) => !this.pastOf(name).forgotten.has(number));
      const oldest = Math.min(live.at(-(keepVersions ?? 1))?.version ?? 0, ...known);
      const going = numbersOf(live).filter((number) => number < oldest);
      if (going.length > 0) pruned[name] = going;
      this.keep({ at }, symbol, live.slice(going.length));
    }
    return { pruned };
  }

  createSnapshot(step) {
    if (step.time === undefined) super.createSnapshot(step);
    else {
      need(!this.snapshots.has(step.name), "E_ALREADY_EXISTS");
      const state = this.stateAt({ at: step.time });
      this.snapshots.set(step.name, need(state.size > 0 && state, "E_NO_SUCH_SYMBOL"));
    }
    this.wholeSnapshots[step.symbols ? "delete" : "add"](step.name);
  }

  listSymbols(step) {
    const names = [...this.symbols.keys()].sort();
    if (step.deleted) return { names: names.filter((name) => this.symbols.get(name).issued > 0) };
    if (step.time === undefined) return super.listSymbols(step);
    return { names: names.filter((name) => this.#numberAt(name, step.time) !== undefined) };
  }

  restoreAll({ at, asOf }) {
    const then = this.stateAt(asOf);
    const names = asOf.snapshot && !this.wholeSnapshots.has(asOf.snapshot) ? then.keys() : this.symbols.keys();
    const changes = [...names].flatMap((name) => {
      const [is, was] = [this.latest(name), then.get(name)];
      return (is && was ? sameTable(is, was) : is === was) ? [] : [[name, was]];
    });
    return this.publish(at, changes, "restore");
  }

  /** Each change is a symbol with its new table, or with none to delete it. */
  publish(at, changes, op) {
    const [commits, deleted] = [[], []];
    for (const [name, table] of changes.toSorted(([a], [b]) => (a < b ? -1 : 1))) {
      if (table) commits.push(this.issue(at, name, table, op));
      else if (this.latest(name)) {
        this.deleteSymbol({ at, symbol: name }, this.symbolNamed(name));
        deleted.push(name);
      }
    }
    return { applied: commits.length + deleted.length > 0, commits, deleted };
  }

  issue(at, name, { rows, extra, metadata }, op) {
    const symbol = this.symbolNamed(name);
    const version = { version: symbol.issued++, at, op, rows, extra, metadata, knownAt: at + 0.1 };
    symbol.live = [...symbol.live, version];
    this.#restated(at, symbol);
    return [name, version.version, rows.length];
  }

  /** The version of each symbol that exists. */
  stateAt(point) {
    if (point.snapshot) return need(this.snapshots.get(point.snapshot), "E_NO_SUCH_SNAPSHOT");
    const versionOf = (name) => (point === "latest" ? this.latest(name) : this.#versionAt(name, point.at));
    return new Map([...this.symbols.keys()].map((name) => [name, versionOf(name)]).filter(([, version]) => version));
  }

  #numberAt(name, time) {
    const entry = this.symbols.get(name).history.findLast(({ at, isCarried }) => at <= time && !isCarried);
    need(entry || !this.pins.get(name)?.version, "E_NO_SUCH_VERSION");
    need(!this.pastOf(name).forgotten.has(entry?.latest?.version), "E_NO_SUCH_VERSION");
    return entry?.latest?.version;
  }

  #versionAt(name, time) {
    const number = this.#numberAt(name, time);
    const recoverable = this.pastOf(name).deletes.flatMap(({ isFinal, versions }) => (isFinal ? [] : versions));
    const found = [...this.symbols.get(name).live, ...recoverable].find(({ version }) => version === number);
    return number === undefined ? undefined : need(found, "E_NO_SUCH_VERSION");
  }

  #carry(source, target, through) {
    const first = target.issued;
    const versions = source.live.filter(({ version }) => version <= through);
    const renamed = new Map(
      versions.map((each, at) => [each.version, first === 0 ? each : { ...each, version: first + at }]),
    );
    const end = source.history.findLastIndex(({ latest }) => latest?.version === through) + 1;
    for (const entry of source.history.slice(0, end))
      target.history.push({ ...entry, isCarried: true, latest: renamed.get(entry.latest?.version) });
    target.live = [...renamed.values()];
    const isWhole = first === 0 && through === source.live.at(-1).version;
    target.issued = isWhole ? source.issued : target.live.at(-1).version + 1;
  }

  #restated(at, symbol) {
    const latest = symbol.live.at(-1);
    symbol.history.push({ at: at + 0.1, knownAt: at + 0.1, latest });
    return { applied: true, version: latest.version, count: latest.rows.length };
  }
}

/** The main line, which passes a step that names a `line` to that branch. */
export class HistoryModel extends Line {
  branches = new Map();
  #dynamic;

  constructor(dynamic) {
    super(dynamic);
    this.#dynamic = dynamic;
  }

  apply(step) {
    if (step.line === undefined) return super.apply(step);
    return this.branches.get(step.line)?.apply(step) ?? { error: "E_NO_SUCH_LIBRARY" };
  }

  createBranch({ name, snapshot }) {
    need(!this.branches.has(name), "E_ALREADY_EXISTS");
    const branch = Object.assign(new Line(this.#dynamic), { merged: new Map() });
    branch.pins = this.stateAt(snapshot ? { snapshot } : "latest");
    for (const [symbol, pin] of branch.pins) {
      const once = this.latest(symbol)?.version === pin.version ? this.symbols.get(symbol).once : 0;
      const history = [{ at: pin.at + 0.1, knownAt: pin.knownAt, latest: pin }];
      Object.assign(branch.symbolNamed(symbol), { live: [pin], issued: pin.version + 1, history, once });
    }
    this.branches.set(name, branch);
  }

  deleteBranch({ name }) {
    need(this.branches.delete(name), "E_NO_SUCH_LIBRARY");
  }

  listBranches() {
    return { names: [...this.branches.keys()].sort() };
  }

  compare({ from, to }) {
    const [before, after] = [from, to].map((point) =>
      point.branch ? need(this.branches.get(point.branch), "E_NO_SUCH_LIBRARY").stateAt("latest") : this.stateAt(point),
    );
    const changeOf = (was, is) => (!was ? "added" : !is ? "removed" : sameTable(was, is) ? undefined : "changed");
    const names = [...new Set([...before.keys(), ...after.keys()])].sort();
    return {
      changes: names.map((name) => [name, changeOf(before.get(name), after.get(name))]).filter(([, change]) => change),
    };
  }

  merge({ at, name, onConflict }) {
    const branch = need(this.branches.get(name), "E_NO_SUCH_LIBRARY");
    const judged = [...branch.symbols.keys()]
      .map((symbol) => [symbol, this.#judge(branch, symbol)])
      .filter(([, verdict]) => verdict);
    need(onConflict || judged.every(([, verdict]) => verdict !== "conflict"), "E_CONFLICT");
    const changes = [];
    for (const [symbol, found] of judged) {
      const verdict = found !== "conflict" ? found : onConflict === "branch" ? "take" : "reject";
      const [own, theirs] = [this.symbolNamed(symbol), branch.latest(symbol)];
      branch.merged.set(symbol, { base: theirs?.version, into: verdict === "take" && theirs ? own.issued : -1 });
      if (verdict !== "reject") own.once = Math.max(own.once, branch.symbols.get(symbol).once);
      if (verdict === "take" || verdict.rows) changes.push([symbol, verdict.rows ? verdict : theirs]);
      if (verdict.rows) this.combined = at;
    }
    return this.publish(at, changes, "merge");
  }

  // The driver holds the copy against its source.
  copyLibrary() {}

  /** "take", "keep", "conflict", a merged table, or nothing if the branch has nothing new. */
  #judge(branch, symbol) {
    const pin = branch.pins.get(symbol);
    const { base: number, into } = branch.merged.get(symbol) ?? { base: pin?.version, into: pin?.version };
    const [ours, theirs] = [this.latest(symbol), branch.latest(symbol)];
    if (theirs?.version === number) return undefined;
    if (ours?.version === (number === undefined ? undefined : into)) return "take";
    if (!ours && !theirs) return "keep";
    const base =
      number === pin?.version ? pin : branch.symbols.get(symbol).live.find(({ version }) => version === number);
    if (base && ours && theirs && ours.extra === theirs.extra) return byIndex(base, ours, theirs);
    if ((ours && theirs && sameRows(ours, theirs)) || (base && theirs && sameRows(base, theirs))) return "keep";
    return base && ours && (theirs ? sameRows : sameTable)(base, ours) ? "take" : "conflict";
  }
}

function byIndex(base, ours, theirs) {
  const [own, differing] = [changedKeys(base, ours), changedKeys(ours, theirs)];
  const brought = [...changedKeys(base, theirs)].filter((ts) => differing.has(ts));
  if (brought.some((ts) => own.has(ts))) return "conflict";
  const isGiven = theirs.metadata !== null && theirs.metadata !== base.metadata;
  const metadata = isGiven ? theirs.metadata : ours.metadata;
  if (brought.length === 0 && metadata === ours.metadata) return "keep";
  const rows = [...ours.rows.filter(([ts]) => !brought.includes(ts)), ...brought.flatMap((ts) => rowsAt(theirs, ts))];
  return { rows: byTime(rows), extra: ours.extra, metadata };
}
