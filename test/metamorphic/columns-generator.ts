// Makes a seeded sequence of calls on a table whose columns change. A value is used for one cell only.
import { Dice } from "../support/dice.ts";
import { ColumnsModel } from "./columns-model.ts";

const STEPS = 70;
const NAMES = ["a", "b", "c", "_a"];
const KEY_NAMES = ["k", "key"];
const CHANGES = { write: 1, append: 6, upsert: 10, deleteWhere: 4, alter: 12 };
export const WEIGHTS = {
  ...{ ...CHANGES, feed: 5, restore: 2, transaction: 5, setLibraryOptions: 2, createBranch: 2, merge: 4 },
  ...{ read: 14, aggregate: 2, sql: 0.5, plan: 2, diff: 7, revisions: 2, copy: 2 },
};

export function generate(seed) {
  const dice = new Dice(seed);
  // Rows of two versions whose types have nothing in common are all different, so those sequences compare none.
  const [isIndexed, hasText] = [seed % 2 === 0, seed % 3 === 0];
  const [model, steps] = [new ColumnsModel(isIndexed), []];
  const making = { dice, model, hasText, values: 0 };
  while (steps.length < STEPS) {
    const op = steps.length === 0 ? "write" : dice.weighted(WEIGHTS);
    const line = model.lines.branch && op !== "createBranch" && dice.chance(0.7) ? "branch" : "main";
    const step = stepOf(op, model.lines[line], making);
    if (!step) continue;
    steps.push(JSON.parse(JSON.stringify({ op, line, ...step })));
    model.apply(steps.at(-1));
  }
  return { seed, isIndexed, steps };
}

/** `undefined` if nothing is eligible. */
function stepOf(op, versions, making, latest = versions.at(-1)) {
  const { dice, model, hasText } = making;
  const { pick, chance, below, between } = dice;
  const version = pick([...versions.keys()].filter((at) => versions[at]));
  const [key, ...others] = latest?.columns.map(({ name }) => name) ?? ["k"];
  const top = Math.max(0, ...(latest?.rows ?? []).map((row) => row[0]));
  const isText = (name) => op !== "write" && latest.columns.find((column) => column.name === name)?.isText;
  const some = (names, share) => names.filter(() => chance(share));

  function data(from, names = chance(model.isDynamic ? 0.3 : 0.05) ? some(NAMES, 0.5) : others) {
    const value = (name) => (chance(0.25) ? null : isText(name) ? String(++making.values) : ++making.values);
    let at = from;
    const rows = Array.from({ length: pick([1, 1, 2, 6]) }, () => {
      at += between(op === "upsert" && chance(0.95) ? 1 : 0, 2);
      return [at, ...names.map(value)];
    });
    return { names: [key, ...names], texts: names.filter(isText), rows: model.isIndexed ? rows : rows.reverse() };
  }
  function where(table) {
    const column = pick(table.columns);
    const value = Number(pick(table.rows)?.[column.id] ?? 0);
    return { name: column.name, isText: column.isText, test: pick(["gt", "gt", "ne", "isNull"]), value };
  }

  switch (op) {
    case "write":
      return data(0, some(NAMES, 0.6));
    case "append":
      return data(chance(0.1) ? 0 : top);
    case "feed": {
      const appends = Array.from({ length: between(1, 5) }, (_, at) => data(chance(0.3) ? below(top) : top + 4 * at));
      return { appends, late: pick(["fail", "merge"]) };
    }
    case "upsert": {
      if (chance(0.5)) return { ...data(below(top), some(others, 0.5)), partial: true };
      const step = data(below(top));
      const again = chance(0.15) && pick(latest.rows);
      if (!again) return step;
      return { ...data(0, others), rows: [latest.columns.map(({ id }) => again[id] ?? null)] };
    }
    case "deleteWhere":
      return { where: where(latest) };
    case "alter": {
      const drop = some(others, 0.2);
      const leaving = some(others, 0.4).filter((name) => !drop.includes(name));
      const free = NAMES.filter(
        (name) => !others.includes(name) || [...drop, ...leaving].includes(name) || chance(0.03),
      );
      const take = () => free.splice(below(free.length), 1)[0];
      const rename = Object.fromEntries(leaving.map((name) => [name, take()]));
      if (chance(0.2)) rename[key] = pick(KEY_NAMES);
      const add = free.length > 0 && chance(0.6) ? { [take()]: hasText && chance(0.5) ? "text" : "float" } : {};
      return Object.keys({ ...add, ...rename }).length + drop.length > 0 && { add, rename, drop };
    }
    case "transaction": {
      const steps = [];
      for (let table = latest; steps.length < 3; ) {
        const inner = dice.weighted(CHANGES);
        const step = stepOf(inner, versions, making, table);
        if (!step) continue;
        steps.push({ op: inner, ...step });
        try {
          table = model[inner](steps.at(-1), table) ?? table;
        } catch {
          break;
        }
      }
      return { steps };
    }
    case "setLibraryOptions": {
      const [compression, encoding] = [pick(["lz4", "zstd", "none"]), pick(["plain", "packed"])];
      return { options: { dynamicSchema: chance(0.5), dedup: chance(0.5), compression, encoding } };
    }
    case "createBranch":
      return !model.lines.branch && {};
    case "merge":
      return model.canMerge && {};
    case "read":
    case "sql":
      return { version, where: op === "sql" || chance(0.7) ? where(versions[version]) : undefined };
    case "aggregate":
      return { version, name: pick(versions[version].columns).name };
    case "diff":
    case "revisions":
      return (
        !hasText && { version, until: chance(0.5) ? versions.length - 1 : Math.min(version + 1, versions.length - 1) }
      );
    default:
      return { version };
  }
}
