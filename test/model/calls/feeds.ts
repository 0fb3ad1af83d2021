// Writers, and watches.
import { leaveOut } from "../left-out.ts";
import { Either, need, outcomeOf } from "../outcomes.ts";
import { dataOf, meeting, sorted } from "../state/edits.ts";
import { isRepeat, spend } from "../state/once.ts";
import { obeying } from "../state/rules.ts";
import { columnOf, inOrder } from "../state/table.ts";
import { addVersion, versionNumbered } from "../state/versions.ts";
import { answerOf, inputOf, onceOf } from "../terms.ts";

/** A writer is given no schema, so a column in which it sees only nulls has no type, and numbers take the stored one. */
function inferred(piece, at, table) {
  const data = dataOf({ ...piece, at });
  const numbersOf = ({ name }) => (columnOf(table, name)?.type === "small" ? "small" : "float");
  const typeOf = (column) => (["float", "small"].includes(column.type) ? numbersOf(column) : column.type);
  const typed = (column, n) => ({
    ...column,
    type: data.rows.some((row) => row[n] !== null) ? typeOf(column) : "null",
  });
  return { ...data, columns: data.columns.map(typed) };
}

export const FEED_CALLS = {
  writer: {
    weight: 3,
    draw(draws) {
      const symbol = draws.liveName();
      const top = draws.topOf(symbol);
      const piece = (_, n) => ({
        ...draws.data(symbol, draws.chance(0.3) ? draws.below(top) : top + 6 * n),
        once: draws.maybe(draws.habits.numbering, draws.once(symbol)),
      });
      const late = draws.pick(["fail", "merge"]);
      return symbol && { symbol, late, appends: Array.from({ length: draws.between(1, 4) }, piece) };
    },
    /** Each append is judged as if it came alone, and those that are taken make one version. */
    model(step, { world: { isDynamic }, symbol }) {
      const latest = symbol.versions.at(-1)?.table;
      leaveOut(!latest, "another index");
      let [table, op] = [latest, "append"];
      const append = (piece) => {
        if (isRepeat(symbol, piece.once)) return { applied: false };
        const [wider, rows] = meeting(table, inferred(piece, step.at, table), { isDynamic });
        obeying({ ...wider, rows });
        const all = [...wider.rows, ...rows];
        table = obeying(sorted({ ...wider, rows: step.late === "merge" ? inOrder(wider, all) : all }));
        if (latest.isIndexed && rows.some(([key]) => key < latest.rows.at(-1)?.[0])) op = "insert";
        spend(symbol, piece.once, symbol.issued);
        return { applied: true };
      };
      const appends = step.appends.map((piece) => outcomeOf(() => append(piece)));
      if (table !== latest) addVersion(symbol, { ...step, op }, table);
      return { appends };
    },
    async run({ symbol, late, appends }, library) {
      const writer = library.writer({ late });
      const append = async ({ columns, rows, once }) => {
        const data = inputOf({ columns, rows: rows.map(([key, ...cells]) => [BigInt(key), ...cells]) }, "rows");
        return { applied: (await writer.append(symbol, data, { once: onceOf(once) })).applied };
      };
      const answers = Promise.all(appends.map((piece) => answerOf(() => append(piece))));
      await writer.close();
      return { appends: await answers };
    },
  },

  /** The live versions that a watch hears of after one of them, and the version that it ends with. */
  watch: {
    weight: 1,
    isQuestion: true,
    draw(draws) {
      const symbol = draws.liveName();
      return symbol && { symbol, after: draws.pick(draws.numbersOf(symbol)) ?? 0 };
    },
    model({ after }, { line, symbol }) {
      need(after < symbol.issued, "E_NO_SUCH_VERSION");
      leaveOut(!versionNumbered(symbol, after), "watch after a deleted version");
      leaveOut(line.kind === "copy" && !symbol.versions.at(-1).isAnnounced, "watch on a copy");
      const heard = symbol.versions.filter(({ number, isAnnounced }) => number > after && isAnnounced);
      const answer = {
        heard: heard.map(({ number, table }) => [number, table.rows.length]),
        latest: symbol.versions.at(-1).number,
      };
      // A sweep drops the commits that deleted something, and a watch that would have to give one of those says so.
      const isSwept = symbol.eras.some(({ states }) =>
        states.some(({ at, makes }) => at <= line.sweptTo && !(makes >= 0)),
      );
      return isSwept || Object.values(symbol.goneAt).some((at) => at <= line.sweptTo)
        ? new Either(answer, { error: "E_EXPIRED" })
        : answer;
    },
    async run({ symbol, after }, library, driver) {
      const live = new Map((await library.listVersions(symbol)).map(({ version, rows }) => [version, rows]));
      const events = driver.settings.batched
        ? library.watchMany({ symbols: [symbol], after: { [symbol]: after } })
        : library.watch(symbol, { after });
      driver.onSleep = () => void events.return();
      const heard = new Map();
      let latest = after;
      for await (const { kind, version, rows, latest: left } of events) {
        latest = kind === "version" ? version : left;
        // An event counts the rows that its commit left, of which some may have been erased since.
        if (version > after && live.has(version))
          heard.set(version, driver.hasErased ? Math.min(rows, live.get(version)) : rows);
      }
      return { heard: [...heard], latest };
    },
  },
};
