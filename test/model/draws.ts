// Draws the parts of a step. Most fit the line as it is, and a few are meant to fail.
import { dataOf } from "./state/edits.ts";
import { breakingRows, placeOf } from "./state/rules.ts";
import { latestOf, liveNames, symbolOf } from "./state/world.ts";

export const SNAPSHOTS = ["x", "y", "z"];
export const SPARE_COLUMNS = ["a", "b", "c", "_a"];
const PREFIXES = ["", "", "", "a", "a/", "c"];

export class Draws {
  /** `habits` are what sets one sequence apart from another. */
  constructor(dice, habits, world, line, at) {
    const { pick, chance, below, between, weighted } = dice;
    Object.assign(this, { pick, chance, below, between, weighted, dice, habits, world, line, at });
  }

  isWild = () => this.chance(0.05);
  maybe = (share, value) => (this.chance(share) ? value : undefined);
  some = (items, share) => items.filter(() => this.chance(share));
  among = (fitting, all) => (this.isWild() ? undefined : this.pick(fitting)) ?? this.pick(all);

  anyName = () => this.pick(this.habits.names);
  liveName = () => (this.isWild() ? this.anyName() : this.pick(liveNames(this.line)));
  freeName = () =>
    this.isWild() ? this.anyName() : this.pick(this.habits.names.filter((name) => !this.tableOf(name)));
  snapshot = () => this.among(Object.keys(this.line.snapshots), SNAPSHOTS);
  tableOf = (name) => latestOf(this.line, name)?.table;
  numbersOf = (name) => symbolOf(this.line, name).versions.map(({ number }) => number);
  topOf = (name) => Math.max(0, ...(this.tableOf(name)?.rows ?? []).map(([key]) => key));

  /** Between two steps, and more often of late. */
  time = () => this.at - 0.5 - this.below(Math.min(this.at + 1, this.pick([4, 12, 30, 100])));

  moment() {
    if (Object.keys(this.line.snapshots).length > 0 ? this.chance(0.2) : this.isWild())
      return { snapshot: this.snapshot() };
    return { [this.pick(["at", "at", "knownAt"])]: this.time() };
  }

  asOf(name) {
    return this.chance(0.4) ? this.moment() : this.among(this.numbersOf(name), [-3, -2, -1, 0, 1, 2, 5]);
  }

  /** One that has the symbol, if there is any. */
  snapshotOf(symbol) {
    const { snapshots } = this.line;
    const snapshot = this.pick(Object.keys(snapshots).filter((name) => snapshots[name].pins[symbol]));
    return snapshot && { snapshot };
  }

  choice() {
    return this.chance(0.7)
      ? { prefix: this.pick(PREFIXES) }
      : { symbols: [...new Set([this.anyName(), this.anyName()])] };
  }

  range(name) {
    if (this.tableOf(name)?.isIndexed === false && !this.isWild()) return undefined;
    const from = this.between(-1, this.topOf(name) + 1);
    return {
      from: this.maybe(0.8, from),
      [this.pick(["to", "before"])]: from + this.between(this.isWild() ? -3 : 0, 6),
      isTimed: this.habits.isTimed,
    };
  }

  where(name) {
    const { columns = [], rows = [] } = this.tableOf(name) ?? {};
    const at = this.between(2, Math.max(2, columns.length - 1));
    const value = this.pick(rows)?.[at] ?? (columns[at]?.type === "text" ? "é" : 1);
    return { name: columns[at]?.name ?? "v", test: this.pick(["gt", "gt", "ne", "isNull"]), value };
  }

  type = () => (this.chance(this.habits.text) ? "text" : this.chance(this.habits.narrow) ? "small" : "float");

  /** Some of a table's own rules, and others that its rows mostly keep. */
  rules(table) {
    const [first, , , ...spares] = table.columns.map(({ name }) => name);
    const [spare = "v", soon] = [this.pick(spares), this.habits.values + this.between(-3, 6)];
    const key = { kind: "key", columns: [...(table.isIndexed ? [] : [first]), ...this.some(["key"], 0.8)] };
    const others = [
      { kind: "notNull", columns: [this.isWild() ? "typo" : this.pick(["key", "v", spare])] },
      { kind: "check", name: "x", columns: [spare], test: "!=", value: this.pick([2, soon]) },
      { kind: "check", name: this.pick(["x", "y"]), columns: ["v"], test: "<", value: soon + this.pick([10, 100]) },
    ];
    const drawn = [...this.some([key], 0.8), ...this.some(others, 0.4)];
    const kept = drawn.filter((rule) => breakingRows({ ...table, rules: [rule] }).length === 0 || this.chance(0.15));
    return [...new Map([...kept, ...this.some(table.rules, 0.7)].map((rule) => [placeOf(rule), rule])).values()];
  }

  /** Mostly the next of a symbol's numbers, or one that it has. */
  once(name) {
    const used = symbolOf(this.line, name).numbers.map(({ sequence }) => sequence);
    return this.pick([
      this.at + 1,
      this.at + 1,
      this.pick(used) ?? 1,
      this.pick(used) ?? 1,
      this.between(1, this.at + 1),
    ]);
  }

  knownAt = () => (this.isWild() ? this.at + 4 : this.at - this.below(this.pick([1, 4, 12])));
  message = () => this.maybe(0.3, this.pick(["fix", "load"]));

  /** The options of a call that makes a version. */
  committing(symbol) {
    const { maybe, habits } = this;
    return {
      symbol,
      prune: maybe(habits.pruning, true),
      metadata: maybe(0.25, { n: this.below(3) }),
      message: this.message(),
      knownAt: maybe(habits.dating, this.knownAt()),
      once: maybe(habits.numbering, this.once(symbol)),
      ifVersion: maybe(0.08, this.chance(0.7) ? (this.numbersOf(symbol).at(-1) ?? null) : this.pick([0, null])),
    };
  }

  /**
   * Rows from an index value on, at least `gap` apart. Every table has a first column of integers or times, `key` and `v`. Values
   * of `v` repeat, and those of the other columns do not.
   */
  data(symbol, from, { gap = 0, replaces = false } = {}) {
    const { chance, pick, habits } = this;
    const table = this.tableOf(symbol);
    const stored = Object.fromEntries(
      (table?.columns ?? []).map(({ name, type }) => [name, type === "null" ? "float" : type]),
    );
    const [first = "ts", , , ...spares] = Object.keys(stored);
    const isOdd = !table || replaces ? chance(habits.spares) : chance(this.world.isDynamic ? habits.spares / 2 : 0.03);
    const others = (isOdd ? this.some(SPARE_COLUMNS, 0.4) : spares).map((name) => [name, stored[name] ?? this.type()]);
    let key = from;
    const rows = Array.from({ length: pick([1, 1, 2, 3, 7]) }, () => {
      key += this.between(gap, 2);
      const cells = others.map(([, type]) => (chance(0.25) ? null : `${type === "text" ? "é" : ""}${++habits.values}`));
      const v = pick([1, 2, null, ++habits.values]);
      return [key, pick(["p", "q"]), v, ...cells.map((cell) => Number(cell) || cell)];
    });
    const isIndexed = table && !(replaces && this.isWild()) ? table.isIndexed : !chance(habits.unindexed);
    const columns = {
      [first]: habits.isTimed ? "time" : "int",
      key: "code",
      v: "float",
      ...Object.fromEntries(others),
    };
    const data = dataOf({ columns, isIndexed, rows });
    const rules = this.maybe(table && !replaces ? habits.ruling / 8 : habits.ruling, this.rules({ ...data, rows: [] }));
    const bad = chance(0.85) ? breakingRows({ ...data, rules: [...(rules ?? []), ...(table?.rules ?? [])] }) : [];
    const kept = bad.length < rows.length ? rows.filter((row) => !bad.includes(row)) : rows;
    return { columns, isIndexed, rules, rows: (isIndexed ? this.isWild() : chance(0.5)) ? kept.reverse() : kept };
  }
}
