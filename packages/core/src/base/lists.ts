export function sum<T>(items: readonly T[], amount: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amount(item);
  return total;
}

/** 0 if there are no items. */
export function greatest<T>(items: readonly T[], amount: (item: T) => number): number {
  return items.reduce((most, item) => Math.max(most, amount(item)), 0);
}

export function compare<T extends string | number | bigint>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Consecutive groups of `size` items; the last may be smaller. */
export function groupsOf<T>(items: readonly T[], size: number): T[][] {
  const groups: T[][] = [];
  for (let start = 0; start < items.length; start += size) groups.push(items.slice(start, start + size));
  return groups;
}

/** The first position in [0, length) that passes `test`, or `length`. Every later position must pass too. */
export function firstWhere(length: number, test: (position: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * How many items at the end of a list to merge with a new one. Items are merged `fanIn` of a size class at a time,
 * so a list keeps fewer than `fanIn` of each class, each item is rewritten once a class, and most additions merge nothing.
 */
export function tailToMerge(sizes: readonly number[], added: number, fanIn: number): number {
  const sizeClass = (size: number): number => Math.floor(Math.log2(Math.max(size, 1)) / Math.log2(fanIn));
  let start = sizes.length;
  let merged = added;
  for (;;) {
    let next = start;
    while (next > 0 && sizeClass(sizes[next - 1]!) <= sizeClass(merged)) next--;
    if (start - next + 1 < fanIn) return sizes.length - start;
    merged += sum(sizes.slice(next, start), (size) => size);
    start = next;
  }
}

/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(item);
  }
  return groups;
}

/** The first item that equals an earlier one. */
export function firstRepeat<T>(items: readonly T[]): T | undefined {
  const seen = new Set<T>();
  return items.find((item) => seen.size === seen.add(item).size);
}

/** Those of `own` that `others` lacks. An item counts as often as it occurs. */
export function lacking<T>(own: readonly T[], others: readonly T[], idOf: (item: T) => unknown = (item) => item): T[] {
  const left = groupBy(others, idOf);
  return own.filter((item) => !left.get(idOf(item))?.pop());
}
