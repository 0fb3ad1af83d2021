// What a symbol remembers of the numbers that writers have passed as `once`. Nothing here does I/O.
import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../base/lists.ts";
import { int, list, nullable, type Shaped, since, struct, text } from "../../rows/codec/record/shapes.ts";

/** A writer's numbers that are remembered one by one. */
const REMEMBERED = 1000;
/** How many of the times that a number was undone and then brought back are remembered. */
const GAPS_REMEMBERED = 16;

/** Runs of numbers at even steps: the first, the step and the count of each. */
const RUNS = since(3, list(int), []);

/** One writer's numbers. */
export const LEDGER = struct({
  writer: text,
  /** The highest. In older data it is all that there is, and every lower number counts as committed. */
  sequence: int,
  /** This number and all below it count as committed. */
  floor: since(3, nullable(int), null),
  /** These three have an item for each `Spent`, in ascending order of the numbers, and one more for each of its gaps. */
  numbers: RUNS,
  versions: RUNS,
  undoneAt: RUNS,
});
export type Ledger = Shaped<typeof LEDGER>;

export interface Once {
  readonly writer: string;
  readonly sequence: number;
}

export interface Spent extends Once {
  /** The first version that had its change, or -1 if there is none or that is not known. */
  readonly version: number;
  /** The first version that lacked it again, or -1. */
  readonly undoneAt: number;
  /** The earlier stretches of versions that lacked it, oldest first. */
  readonly gaps?: readonly Gap[];
}

type Gap = readonly [from: number, before: number];

/** A number is _missed_ if it was never committed, though a higher one has been. */
export type Standing = "new" | "spent" | "undone" | "missed";

export function standingIn(ledgers: readonly Ledger[], { writer, sequence }: Once): Standing {
  const ledger = ledgers.find((each) => each.writer === writer);
  if (!ledger || sequence > ledger.sequence) return "new";
  const spent = spentIn(ledger).find((each) => each.sequence === sequence);
  if (spent) return spent.undoneAt < 0 ? "spent" : "undone";
  return sequence <= floorOf(ledger) ? "spent" : "missed";
}

export function spentIn({ writer, sequence, numbers, versions, undoneAt }: Ledger): Spent[] {
  if (numbers.length === 0) return [{ writer, sequence, version: -1, undoneAt: -1 }];
  const [made, undone] = [expand(versions), expand(undoneAt)];
  const spent: Spent[] = [];
  for (const [at, number] of expand(numbers).entries()) {
    const item = { writer, sequence: number, version: made[at]!, undoneAt: undone[at]! };
    spent.push(
      spent.at(-1)?.sequence === number ? { ...resumed(spent.pop()!, item.version), undoneAt: item.undoneAt } : item,
    );
  }
  return spent;
}

/** `changed` replace the ledgers of their writers. */
export function overlaid(ledgers: readonly Ledger[], changed: readonly Ledger[]): readonly Ledger[] {
  if (changed.length === 0) return ledgers;
  const writers = new Set(changed.map(({ writer }) => writer));
  return [...ledgers.filter(({ writer }) => !writers.has(writer)), ...changed];
}

/** The ledgers that change when these numbers are added, or put in the place of equal ones. `from` are where they come from. */
export function recording(ledgers: readonly Ledger[], added: readonly Spent[], from: readonly Ledger[] = []): Ledger[] {
  if (added.length === 0) return [];
  const [own, others] = [ledgers, from].map((each) => new Map(each.map((ledger) => [ledger.writer, ledger])));
  return [...groupBy(added, ({ writer }) => writer)].flatMap(([writer, more]) => {
    const before = own!.get(writer);
    const byNumber = new Map([...(before ? spentIn(before) : []), ...more].map((each) => [each.sequence, each]));
    const after = ledgerOf([...byNumber.values()], Math.max(floorOf(before), floorOf(others!.get(writer))));
    return isDeepStrictEqual(before, after) ? [] : after;
  });
}

/** The ledgers that change when the table goes back to what it was at `version`. `next` is the version that would follow. */
export function goingBack(ledgers: readonly Ledger[], version: number, next: number): Ledger[] {
  const changed = ledgers.flatMap(spentIn).flatMap((each) => {
    if (each.version > version || gapAt(each, version)) return each.undoneAt < 0 ? { ...each, undoneAt: next } : [];
    return each.undoneAt > version ? resumed(each, next) : [];
  });
  return recording(ledgers, changed);
}

/** The ledgers as they were at an older version, as far as that is known. */
export function ledgersAt(ledgers: readonly Ledger[], version: number): Ledger[] {
  return ledgers.flatMap((ledger) => {
    const then = spentIn(ledger).filter((each) => each.version >= 0 && each.version <= version);
    const spent = then.map((each) => {
      const undoneAt = gapAt(each, version)?.[0] ?? (each.undoneAt > version ? -1 : each.undoneAt);
      return { ...each, undoneAt, gaps: [] };
    });
    return spent.length > 0 ? ledgerOf(spent, floorOf(ledger)) : [];
  });
}

function gapAt({ gaps = [] }: Spent, version: number): Gap | undefined {
  return gaps.find(([from, before]) => from <= version && version < before);
}

/** An undone number, whose change is back from the version `next` on. */
function resumed({ gaps = [], ...spent }: Spent, next: number): Spent {
  return { ...spent, undoneAt: -1, gaps: [...gaps, [spent.undoneAt, next] as const].slice(-GAPS_REMEMBERED) };
}

/** One item for each stretch of versions that had its change. */
function itemsOf({ gaps = [], ...spent }: Spent): Spent[] {
  const starts = [spent.version, ...gaps.map(([, before]) => before)];
  return starts.map((version, at) => ({ ...spent, version, undoneAt: gaps[at]?.[0] ?? spent.undoneAt }));
}

function floorOf(ledger: Ledger | undefined): number {
  return (ledger?.numbers.length === 0 ? ledger.sequence : ledger?.floor) ?? -Infinity;
}

function ledgerOf(all: readonly Spent[], floor: number): Ledger {
  const spent = all.toSorted((a, b) => a.sequence - b.sequence).slice(-REMEMBERED);
  const lowest = spent.length < all.length ? Math.max(floor, spent[0]!.sequence - 1) : floor;
  const items = spent.flatMap((each) => (each.gaps ? itemsOf(each) : each));
  return {
    writer: spent[0]!.writer,
    sequence: spent.at(-1)!.sequence,
    floor: lowest === -Infinity ? null : lowest,
    numbers: runsOf(items.map(({ sequence }) => sequence)),
    versions: runsOf(items.map(({ version }) => version)),
    undoneAt: runsOf(items.map(({ undoneAt }) => undoneAt)),
  };
}

function runsOf(numbers: readonly number[]): number[] {
  const runs: number[] = [];
  for (let start = 0, end = 1; start < numbers.length; start = end++) {
    const next = numbers[end]! - numbers[start]!;
    const step = Number.isSafeInteger(next) ? next : 0;
    while (end - start < REMEMBERED && numbers[end]! - numbers[end - 1]! === step) end++;
    runs.push(numbers[start]!, step, end - start);
  }
  return runs;
}

function expand(runs: readonly number[]): number[] {
  const numbers: number[] = [];
  for (let at = 0; at + 2 < runs.length; at += 3) {
    const count = Math.min(runs[at + 2]!, REMEMBERED);
    for (let done = 0, number = runs[at]!; done < count; done++, number += runs[at + 1]!) numbers.push(number);
  }
  return numbers;
}

/** The ledgers that change when what lies between two versions is undone, and all later changes stay. */
export function reverting(ledgers: readonly Ledger[], before: number, after: number, next: number): Ledger[] {
  const isIn = (each: Spent, version: number): boolean =>
    each.version <= version && !gapAt(each, version) && (each.undoneAt < 0 || each.undoneAt > version);
  const changed = ledgers.flatMap(spentIn).flatMap((each) => {
    if (each.version < 0 || isIn(each, before) === isIn(each, after)) return [];
    if (isIn(each, after)) return each.undoneAt < 0 ? { ...each, undoneAt: next } : [];
    return each.undoneAt < 0 ? [] : resumed(each, next);
  });
  return recording(ledgers, changed);
}
