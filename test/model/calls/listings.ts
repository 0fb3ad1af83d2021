// The questions about which symbols and versions there are.
import { Either, need, sideBySide } from "../outcomes.ts";
import { allHeldAt, versionRead, versionsAt } from "../state/past.ts";
import { demandsOf, sameTable } from "../state/rules.ts";
import { indexOf, namesOf } from "../state/table.ts";
import { knownAtOf } from "../state/versions.ts";
import { branchOf, chosenNames, linesOf, liveNames } from "../state/world.ts";
import { asOfOf, choiceOf, demandsIn, infoOf, plain, stepAt } from "../terms.ts";
import { drawVersion, question } from "./reads.ts";

const drawName = (draws) => ({ symbol: draws.anyName() });

export const versionsIn = (symbol) =>
  symbol.versions.toReversed().map((each) => {
    const { number, table, at, op, author, message, merged } = each;
    return {
      version: number,
      rows: table.rows.length,
      at,
      knownAt: knownAtOf(symbol, each),
      op,
      author,
      message,
      merged,
    };
  });

function listSymbols({ asOf, prefix, deleted }, { world, line }) {
  if (deleted) return chosenNames(line, { prefix });
  if (!asOf || asOf.snapshot) return Object.keys(versionsAt(world, line, asOf, { prefix })).sort();
  const pairs = allHeldAt(world, line, asOf, { prefix });
  need(!pairs.some(([, held]) => held.isBeforeBranch), "E_NO_SUCH_VERSION");
  const names = pairs.map(([name]) => name);
  // The manual lets a listing fail once nothing is left of a version that it would have to name.
  // A copy takes over its source's log, of which a sweep there may have dropped more than the copy had lost.
  // So has the log that a copy writes anew when it is sent an older version: it has nothing of those that are deleted.
  const isLost = (name, { isForgotten, version }) =>
    isForgotten ||
    (line.kind === "copy" && !version && (world.lines.main.sweptTo >= 0 || line.symbols[name].isRewritten));
  return pairs.some(([name, held]) => isLost(name, held)) ? new Either(names, { error: "E_NO_SUCH_VERSION" }) : names;
}

export const LISTING_CALLS = {
  hasSymbol: question(
    0.5,
    drawName,
    (_, { symbol }) => ({ has: symbol.versions.length > 0 }),
    async ({ symbol }, library) => ({ has: await library.hasSymbol(symbol) }),
  ),

  listVersions: {
    ...question(
      1,
      drawName,
      (_, { symbol }) => versionsIn(symbol),
      async ({ symbol }, library) => (await library.listVersions(symbol)).map(infoOf),
    ),
    inTransaction: false,
  },

  /** As much of a version as a transaction knows before it commits. */
  listNumbers: question(
    1,
    drawName,
    (_, { symbol }) => versionsIn(symbol).map(({ version, op, rows }) => [version, op, rows]),
    async ({ symbol }, library) =>
      (await library.listVersions(symbol)).map(({ version, operation, rows }) => [version, operation, rows]),
  ),

  readMetadata: question(
    0.5,
    drawVersion,
    ({ symbol, asOf }, { line }) => {
      const { number, table } = versionRead(line, symbol, asOf);
      return { version: number, metadata: table.metadata };
    },
    async ({ symbol, asOf }, library) => {
      const { version, metadata } = await library.readMetadata(symbol, { asOf: asOfOf(asOf) });
      return { version, metadata };
    },
  ),

  describe: question(
    1,
    drawVersion,
    ({ symbol, asOf }, { line }) => {
      const { number, table, author } = versionRead(line, symbol, asOf);
      const { rows, isIndexed } = table;
      const range = isIndexed && rows.length > 0 ? [rows[0][0], rows.at(-1)[0]] : null;
      return {
        version: number,
        author,
        rows: rows.length,
        names: namesOf(table),
        index: indexOf(table),
        range,
        rules: demandsOf(table),
      };
    },
    async ({ symbol, asOf }, library) => {
      const {
        version,
        author = null,
        rows,
        schema,
        index,
        range,
        rules,
      } = await library.describe(symbol, { asOf: asOfOf(asOf) });
      return {
        version,
        author,
        rows,
        names: schema.names,
        index,
        range: range && [range.from, range.to].map(plain),
        rules: demandsIn({ rules, index }),
      };
    },
  ),

  listSymbols: question(
    1.5,
    (draws) => ({ prefix: draws.choice().prefix, deleted: draws.maybe(0.3, true) }),
    listSymbols,
    ({ asOf, prefix, deleted }, library) => library.listSymbols({ asOf: asOfOf(asOf), prefix, deleted }),
  ),

  compare: {
    weight: 1.5,
    isQuestion: true,
    draw(draws) {
      const branches = draws.line.kind === "copy" ? [] : linesOf(draws.world, "branch");
      const side = () => draws.pick(["latest", draws.moment(), ...branches.map((branch) => ({ branch }))]);
      return { from: side(), to: side(), ...draws.choice() };
    },
    model(step, { world, line }) {
      const [before, after] = sideBySide([step.from, step.to], (side) =>
        versionsAt(
          world,
          side.branch ? branchOf(world, side.branch) : line,
          side.branch || side === "latest" ? undefined : side,
          step,
        ),
      );
      const changeOf = (was, is) => (!was ? "added" : !is ? "removed" : !sameTable(was.table, is.table) && "changed");
      return Object.keys({ ...before, ...after })
        .sort()
        .map((symbol) => ({ symbol, change: changeOf(before[symbol], after[symbol]) }))
        .filter(({ change }) => change);
    },
    run: (step, library) => library.compare(asOfOf(step.from), asOfOf(step.to), choiceOf(step)),
  },

  /** A sweep drops the rest from the log, so this is only the commits that made the live versions, newest first. */
  log: {
    weight: 1,
    isQuestion: true,
    on: ["main", "branch"],
    model(_, { line }) {
      const made = liveNames(line).flatMap((name) =>
        line.symbols[name].versions.filter(({ isOwn }) => isOwn).map((version) => ({ name, ...version })),
      );
      const changesAt = (time) =>
        made.filter(({ at }) => at === time).map(({ name, op, number }) => `${name} ${op} ${number}`);
      return [...new Set(made.map(({ at }) => at))].sort((a, b) => b - a).map((time) => changesAt(time).sort());
    },
    async run(_, library) {
      const made = new Set();
      for (const symbol of await library.listSymbols())
        for (const { version, committedAt } of await library.listVersions(symbol))
          made.add(`${symbol} ${version} ${stepAt(committedAt)}`);
      const commits = (await library.log()).map(({ changes, committedAt }) =>
        changes
          .filter(({ symbol, version }) => made.has(`${symbol} ${version} ${stepAt(committedAt)}`))
          .map(({ symbol, operation, version }) => `${symbol} ${operation} ${version}`)
          .sort(),
      );
      return commits.filter((changes) => changes.length > 0);
    },
  },
};
