// A symbol's `once` numbers. Each knows the first `version` that had its change, and the one at which it was `undoneAt`.
// `gaps` are the stretches of versions that lacked it before it came back.
import { need } from "../outcomes.ts";

export function standingOf({ numbers }, sequence) {
  const found = numbers.find((each) => each.sequence === sequence);
  if (found) return found.undoneAt === undefined ? "spent" : "undone";
  return numbers.some((each) => each.sequence > sequence) ? "missed" : "new";
}

export function isRepeat(symbol, sequence) {
  const standing = standingOf(symbol, sequence);
  need(standing === "new" || standing === "spent", "E_CONFLICT");
  return standing === "spent";
}

export function spend(symbol, sequence, version = symbol.versions.at(-1)?.number ?? -1) {
  if (sequence !== undefined) record(symbol, { sequence, version, gaps: [] });
}

const gapAt = ({ gaps }, version) => gaps.find(([from, before]) => from <= version && version < before);

function resume(symbol, each) {
  each.gaps.push([each.undoneAt, symbol.issued]);
  each.undoneAt = undefined;
}

/** The table is about to go back to what it was at a version, or with -1 to nothing. */
export function goBack(symbol, version) {
  for (const each of symbol.numbers) {
    if (each.version > version || gapAt(each, version)) each.undoneAt ??= symbol.issued;
    else if (each.undoneAt > version) resume(symbol, each);
  }
}

/** What lies between two versions is about to be undone. */
export function undoBetween(symbol, before, after) {
  for (const each of symbol.numbers.filter(({ version }) => version >= 0)) {
    const [was, is] = [before, after].map((at) => each.version <= at && !gapAt(each, at) && !(each.undoneAt <= at));
    if (is && !was) each.undoneAt ??= symbol.issued;
    else if (was && !is && each.undoneAt !== undefined) resume(symbol, each);
  }
}

/** The numbers as they stood at an older version. */
export const numbersAt = ({ numbers }, number) =>
  numbers
    .filter(({ version }) => version >= 0 && version <= number)
    .map((each) => ({
      ...each,
      gaps: [],
      undoneAt: gapAt(each, number)?.[0] ?? (each.undoneAt > number ? undefined : each.undoneAt),
    }));

/** Takes in the numbers of a table whose versions have been renumbered, and end at `last`. */
export function takeIn(symbol, numbers, renumber, last) {
  const moved = (version) => (version >= 0 ? renumber(version) : version);
  for (const { sequence, version, undoneAt, gaps } of numbers)
    record(symbol, {
      sequence,
      version: Math.min(moved(version), last),
      undoneAt: moved(undoneAt),
      gaps: gaps.map((gap) => gap.map(moved)),
    });
}

function record(symbol, number) {
  symbol.numbers = [...symbol.numbers.filter(({ sequence }) => sequence !== number.sequence), number];
}
