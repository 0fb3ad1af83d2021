// The questions about one symbol's rows.
import { open } from "firndb";
import { need } from "../outcomes.ts";
import { versionRead } from "../state/past.ts";
import { gained, inOrder, inRange, namedLike, namesOf, passing, rowsUnder, selected } from "../state/table.ts";
import { asOfOf, cellsOf, filterOf, rangeOf, readOptions } from "../terms.ts";
import { shapedFor } from "./staging.ts";

export const question = (weight, draw, model, run) => ({
  weight,
  isQuestion: true,
  inTransaction: true,
  draw,
  model,
  run,
});

export function drawVersion(draws) {
  const symbol = draws.liveName() ?? draws.anyName();
  return { symbol, asOf: draws.maybe(0.6, draws.asOf(symbol)) };
}

export function drawQuery(draws, symbol) {
  const { maybe, between } = draws;
  return {
    range: maybe(0.4, draws.range(symbol)),
    where: maybe(0.35, draws.where(symbol)),
    window: maybe(0.3, { start: maybe(0.7, between(-5, 5)), end: maybe(0.7, between(-5, 12)) }),
    columns: maybe(0.2, [draws.isWild() ? "typo" : "v"]),
  };
}

export function drawRead(draws) {
  const { symbol, asOf } = drawVersion(draws);
  return { symbol, ...(draws.chance(0.2) ? { includeStaged: true } : { asOf }), ...drawQuery(draws, symbol) };
}

export function read(step, { world, line, symbol }) {
  const chunks = step.includeStaged ? symbol.chunks : [];
  if (step.includeStaged) need(symbol.versions.length + chunks.length > 0, "E_NO_SYMBOL_DATA");
  const found = step.includeStaged ? symbol.versions.at(-1) : versionRead(line, step.symbol, step.asOf);
  const whole = shapedFor(found?.table, chunks, world.isDynamic);
  const rows = inOrder(whole, [...whole.rows, ...chunks.flatMap(({ table }) => rowsUnder(whole, table))]);
  const table = selected({ ...whole, rows }, step);
  return {
    version: found?.number ?? null,
    metadata: found?.table.metadata ?? null,
    names: namesOf(table),
    rows: table.rows,
  };
}

function resultOf({ version, metadata, table, release }, { settings }) {
  const answer = { version, metadata, names: table.schema.names, rows: cellsOf(table) };
  if (settings.releases) release();
  return answer;
}

const end = (cut) =>
  question(
    1,
    (draws) => ({ ...drawRead(draws), n: draws.between(1, 5) }),
    (step, scene) => {
      const answer = read(step, scene);
      return { ...answer, rows: cut(answer.rows, step.n) };
    },
    async (step, library, driver) => resultOf(await library[step.op](step.symbol, step.n, readOptions(step)), driver),
  );

export const asTexts = (rows) => rows.map(String).sort();

export const READ_CALLS = {
  read: question(8, drawRead, read, async (step, library, driver) => {
    const request = { symbol: step.symbol, ...readOptions(step) };
    return resultOf(await driver.maybeBatched(library, "read", request, step.isBatched), driver);
  }),
  head: end((rows, n) => rows.slice(0, n)),
  tail: end((rows, n) => rows.slice(-n)),

  scan: question(
    1.5,
    drawRead,
    (step, scene) => read(step, scene).rows,
    async (step, library, { settings }) => {
      const rows = [];
      for await (const batch of library.scan(step.symbol, { ...readOptions(step), reuse: settings.releases }))
        rows.push(...cellsOf(batch));
      return rows;
    },
  ),

  aggregate: question(
    2,
    (draws) => {
      const step = drawRead(draws);
      return { ...step, columns: undefined, counted: draws.where(step.symbol).name };
    },
    (step, scene) => {
      const { names, rows } = read({ ...step, columns: ["key", "v", step.counted] }, scene);
      const [key, v, counted] = ["key", "v", step.counted].map((name) => names.indexOf(name));
      const valuesOf = (group, at) => rows.filter((row) => row[key] === group).flatMap((row) => row[at] ?? []);
      return ["p", "q"]
        .filter((group) => valuesOf(group, key).length > 0)
        .map((group) => [group, valuesOf(group, counted).length, valuesOf(group, v).at(-1) ?? null]);
    },
    async (step, library) => {
      const grouping = { by: ["key"], values: { n: [step.counted, "count"], last: ["v", "last"] } };
      return cellsOf((await library.aggregate(step.symbol, { ...readOptions(step), ...grouping })).table);
    },
  ),

  /** The rows as another engine would read them. */
  plan: question(
    1.5,
    drawVersion,
    (step, scene) => read(step, scene).rows,
    async ({ symbol, asOf }, library, { backend }) => {
      const { schema, segments } = await library.plan(symbol, { asOf: asOfOf(asOf), packed: true, mapped: true });
      const count = segments.reduce((sum, { rows }) => sum + rows, 0);
      const plain = await library.plan(symbol, { asOf: asOfOf(asOf), mapped: true }).catch((error) => {
        if (!/packed columns/.test(error.message)) throw error;
      });
      if (!plain) return cellsOf((await library.head(symbol, count, { asOf: asOfOf(asOf) })).table);
      const scratch = await (await open("memory:")).createLibrary("files");
      const rows = [];
      for (const { key, columns } of segments) {
        await scratch.write("file", (await backend.get(key)).bytes, { index: null });
        const { table } = await scratch.read("file");
        const positions = schema.names.map((name) => table.schema.names.indexOf(columns[name]));
        rows.push(...cellsOf(table).map((row) => positions.map((at) => row[at] ?? null)));
      }
      return rows;
    },
  ),

  diff: question(
    3,
    (draws) => {
      const { symbol } = drawVersion(draws);
      return { symbol, asOf: draws.asOf(symbol), until: draws.asOf(symbol) };
    },
    ({ symbol, asOf, until }, { line }) => {
      const [from, to] = [asOf, until].map((each) => versionRead(line, symbol, each).table);
      return { added: asTexts(gained(to, from)), removed: asTexts(gained(from, to)) };
    },
    async ({ symbol, asOf, until }, library) => {
      const { added, removed } = await library.diff(symbol, asOfOf(asOf), asOfOf(until));
      return { added: asTexts(cellsOf(added)), removed: asTexts(cellsOf(removed)) };
    },
  ),

  revisions: question(
    1.5,
    (draws) => {
      const { symbol } = drawVersion(draws);
      const where = draws.maybe(0.4, { name: "v", test: draws.pick(["gt", "ne", "isNull"]), value: 2 });
      return { symbol, range: draws.maybe(0.6, draws.range(symbol)), where, removed: draws.maybe(0.4, true) };
    },
    ({ range, where, removed }, { symbol: { versions } }) => {
      const latest = need(versions.at(-1), "E_NO_SUCH_SYMBOL").table;
      for (const a of versions)
        for (const b of versions) gained(namedLike(latest, a.table), namedLike(latest, b.table));
      for (const { table } of versions) gained(latest, table);
      const tests = [inRange(latest, range), passing(latest, where)];
      const isWanted = (row) => tests.every((test) => test(row));
      const revised = ({ table, number, author, message }, at) => {
        const before = versions[at - 1]?.table;
        const changes = { added: gained(table, before), removed: removed && before ? gained(before, table) : [] };
        return Object.entries(changes).flatMap(([change, rows]) =>
          rows.filter(isWanted).map((row) => [number, author, message, change, ...row.slice(0, 3)]),
        );
      };
      return asTexts(versions.flatMap(revised));
    },
    async ({ symbol, range = {}, where, removed }, library) => {
      const table = await library.revisions(symbol, rangeOf(range), { where: filterOf(where), removed });
      const at = table.schema.names.indexOf("version");
      return asTexts(
        cellsOf(table).map((row) => [row[at], row[at + 3], row[at + 4], row[at + 5] ?? "added", ...row.slice(0, 3)]),
      );
    },
  ),
};
