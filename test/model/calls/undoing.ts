// Finding who changed a row, undoing that, and erasing.

import { deepStrictEqual } from "node:assert";
import { leaveOut } from "../left-out.ts";
import { need, sideBySide } from "../outcomes.ts";
import { checkLead, published } from "../state/commit.ts";
import { erase } from "../state/erase.ts";
import { versionRead } from "../state/past.ts";
import { revert } from "../state/revert.ts";
import { keyOf } from "../state/rules.ts";
import { gained, lacking, namedLike, rowsUnder, selected } from "../state/table.ts";
import { clone, symbolOf } from "../state/world.ts";
import { answerOf, cellsOf, filterOf, readOptions, stepAt, timeOf } from "../terms.ts";
import { rehearsed } from "./moves.ts";
import { asTexts, drawQuery, drawVersion, question } from "./reads.ts";

/** The live ones, newest first. Those of a branch go on into the main line. */
function versionsBefore({ lines: { main } }, line, name, version) {
  const before = (each, last) =>
    symbolOf(each, name).versions.filter(({ number, at }) => number < last.number && at <= last.at);
  const [own, pin] = [before(line, version), line.pins?.[name]];
  const goesOn =
    pin?.id === (own[0] ?? version).id &&
    symbolOf(main, name).versions.some(({ id, number }) => id === pin.id && number === pin.number);
  return [...(goesOn ? before(main, pin) : []), ...own].reverse();
}

function blame(step, { world, line }) {
  let version = versionRead(line, step.symbol, step.asOf);
  let { table } = version;
  const shape = selected(table, { ...step, columns: step.columns && [...(keyOf(table) ?? []), ...step.columns] });
  const [answer, stamped] = [[], (row) => [version.number, version.author, version.message, ...row]];
  let open = shape.rows;
  for (const older of open.length > 0 ? versionsBefore(world, line, step.symbol, version) : []) {
    gained(table, older.table);
    const like = namedLike(table, older.table);
    const stays = lacking(open, lacking(rowsUnder(shape, table), rowsUnder(shape, like)));
    answer.push(...lacking(open, stays).map(stamped));
    [open, table, version] = [stays, like, older];
  }
  return asTexts([...answer, ...open.map(stamped)].map((row) => row.map(String).sort()));
}

/** Pairs of a name and what the commit did there. */
function deedsOf({ symbol, version, transaction }, line) {
  if (symbol) {
    const made = versionRead(line, symbol, version);
    return [[symbol, { made, follows: made.follows, at: made.at }]];
  }
  leaveOut(!line.deeds[transaction] || transaction <= line.sweptTo, "forgotten transaction");
  return line.deeds[transaction].map(([name, deed]) => {
    const { versions, deletes } = symbolOf(line, name);
    const made = versions.find(({ id }) => id === deed.id);
    leaveOut(
      (made !== undefined) !== (deed.id !== undefined) || deletes.some(({ at }) => at > deed.at),
      "forgotten transaction",
    );
    return [name, { ...deed, made }];
  });
}

export const UNDOING_CALLS = {
  blame: question(
    3,
    (draws) => {
      const step = drawVersion(draws);
      return { ...step, ...drawQuery(draws, step.symbol), window: undefined };
    },
    blame,
    async (step, library) => {
      const { asOf, range, where, columns } = readOptions(step);
      const rows = cellsOf(await library.blame(step.symbol, { asOf, range, where, columns }));
      return asTexts(rows.map((row) => row.toSpliced(-3, 1).map(String).sort()));
    },
  ),

  revert: {
    weight: 5,
    draw(draws) {
      const [symbol, transaction] = [
        draws.liveName(),
        draws.maybe(0.5, draws.pick(Object.keys(draws.line.deeds).slice(-2))),
      ];
      const version = draws.among(draws.numbersOf(symbol ?? draws.anyName()).slice(-4), [-1, 0, 5]);
      const options = { message: draws.message(), knownAt: draws.maybe(0.1, draws.knownAt()) };
      return transaction ? { transaction: Number(transaction), ...options } : symbol && { symbol, version, ...options };
    },
    model(step, { line, note }) {
      checkLead(step);
      const [before, deeds] = [clone(line), deedsOf(step, line)];
      sideBySide(deeds, ([name, deed]) => revert(line, symbolOf(line, name), deed, { ...step, symbol: name }));
      const answer = published(before, line);
      if (answer.applied && !step.symbol) note("transaction reverted");
      if (answer.applied && deeds.some(([name, { made }]) => made !== symbolOf(before, name).versions.at(-1)))
        note("later commits kept");
      return answer;
    },
    async run({ symbol, version, transaction, message, knownAt }, library) {
      const logged = symbol ? [] : await library.log();
      const id = logged.find(({ committedAt }) => stepAt(committedAt) === transaction + 0.1)?.transaction;
      const target = symbol ? { symbol, version } : { transaction: id };
      return rehearsed((dryRun) => library.revert(target, { message, knownAt: timeOf(knownAt), dryRun }));
    },
  },

  erase: {
    weight: 2.5,
    draw(draws) {
      const symbol = draws.chance(0.7) ? draws.liveName() : draws.anyName();
      if (!symbol || (draws.line.kind === "branch" && draws.chance(0.9))) return undefined;
      const where = draws.where(symbol);
      const rows = symbolOf(draws.line, symbol).versions.flatMap(({ table }) => table.rows);
      const byValue = { name: "v", test: "eq", value: draws.pick(rows)?.[2] ?? 1 };
      return {
        symbol,
        where: draws.chance(0.6) ? byValue : { ...where, test: where.test === "ne" ? "eq" : where.test },
      };
    },
    model(step, { world, line, note }) {
      need(line.kind !== "branch", "E_INVALID_ARGUMENT");
      const answer = erase(world, line, step);
      if (answer.snapshots.length > 0) note("erased from a snapshot");
      return answer;
    },
    async run({ symbol, where }, library, driver) {
      const attempt = (dryRun) => answerOf(() => library.erase(symbol, filterOf(where), { dryRun }));
      const [foreseen, done] = [await attempt(true), await attempt(false)];
      deepStrictEqual(
        foreseen,
        done,
        `The dry run gave ${JSON.stringify(foreseen)}, and the call ${JSON.stringify(done)}`,
      );
      driver.hasErased = true;
      return done.error ? done : { hasRows: done.rows > 0, versions: done.versions, snapshots: done.snapshots };
    },
  },
};
