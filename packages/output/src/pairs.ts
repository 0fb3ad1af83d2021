// Which of some removed rows each added one has replaced.

export type Cells = readonly (string | null)[];

export interface Change {
  readonly before?: Cells;
  readonly after?: Cells;
}

/** Among more rows with one key than this, pairs are taken in order. */
const MOST_COMPARED = 200;

/** Pairs the rows that have the most cells in common. */
export function paired(removed: readonly Cells[], added: readonly Cells[]): Change[] {
  const partners = new Map<number, number>();
  if (removed.length > MOST_COMPARED || added.length > MOST_COMPARED) {
    for (let at = 0; at < Math.min(removed.length, added.length); at++) partners.set(at, at);
  } else {
    const pairs = removed.flatMap((before, from) =>
      added.map((after, to) => ({ from, to, same: before.filter((cell, at) => cell === after[at]).length })),
    );
    const taken = new Set<number>();
    for (const { from, to } of pairs.sort((a, b) => b.same - a.same)) {
      if (partners.has(from) || taken.has(to)) continue;
      partners.set(from, to);
      taken.add(to);
    }
  }
  const matched = new Set(partners.values());
  return [
    ...removed.map((before, at) => (partners.has(at) ? { before, after: added[partners.get(at)!]! } : { before })),
    ...added.filter((_, at) => !matched.has(at)).map((after) => ({ after })),
  ];
}
