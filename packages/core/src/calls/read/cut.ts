// A _cut_ is a view of each of several symbols, such that a transaction is in all of them or in none. Taking one never
// waits for a writer. Commits on different symbols that no transaction joins are still not ordered.
import { all, mapLimited } from "../../base/async/fan-out.ts";
import { throwIfAborted } from "../../base/errors.ts";
import { nameInKey } from "../../storage/keys.ts";
import type { ListedObject } from "../../storage/object-store.ts";
import { symbolsIn } from "../../storage/objects.ts";
import { restartingAll, startingOver, sweptMeanwhile } from "../../storage/restart.ts";
import type { Decision } from "../../versions/version-map/decision.ts";
import { listedTags } from "../../versions/version-map/listed-tags.ts";
import { type Entry, liveVersions } from "../../versions/version-map/log.ts";
import { viewAfter } from "../../versions/version-map/next-ref.ts";
import { refOfPin } from "../../versions/version-map/origin.ts";
import { type Base, NEVER_WRITTEN } from "../../versions/version-map/ref.ts";
import { type VersionLog, VersionMap } from "../../versions/version-map/version-map.ts";
import { type LibraryCall, onSymbol, type SymbolCall, type Views } from "../library-call.ts";
import { withRef } from "./view.ts";

const WIDTH = 64;

export interface CutChoice {
  /** By default, all that start with `prefix`, deleted ones too. */
  readonly symbols?: readonly string[] | undefined;
  readonly prefix?: string | undefined;
  /** With `symbols`: besides those, all that start with one of these. */
  readonly prefixes?: readonly string[];
  /** Whether rows will be read. If not, the refs' copies of root pages are let go, since they are most of their size. */
  readonly forRows: boolean;
  /** Whether the views' `once` lists must be right, for a call that passes them on. */
  readonly withOnce?: boolean;
}

export class Cut implements Views {
  /** Set once a read had to move on past a transaction, which the other symbols' views lack. */
  isBroken = false;
  readonly #views: ReadonlyMap<string, Base>;
  readonly #failures: ReadonlyMap<string, unknown>;

  constructor(views: ReadonlyMap<string, Base>, failures: ReadonlyMap<string, unknown>) {
    this.#views = views;
    this.#failures = failures;
  }

  /** Sorted by symbol. It throws if a ref could not be read. */
  all(): Base[] {
    for (const error of this.#failures.values()) throw error;
    return [...this.#views.keys()].sort().map((symbol) => this.#views.get(symbol)!);
  }

  async listSymbols(prefix: string): Promise<string[]> {
    return [...this.#views.keys(), ...this.#failures.keys()].filter((symbol) => symbol.startsWith(prefix));
  }

  /** One symbol may move on alone, as long as it passes no transaction. */
  async of(call: SymbolCall, afresh: boolean): Promise<Base> {
    if (this.#failures.has(call.symbol)) throw this.#failures.get(call.symbol);
    const view = this.#views.get(call.symbol);
    // The trail of a rename may lead out of the cut. Only the past is asked there.
    if (!view) return new VersionMap(call).view(call.symbol);
    if (!afresh) return view;
    const now = await new VersionMap(call).view(call.symbol);
    if (this.#views.size === 1 || now.ref.lastApplied <= view.ref.sequence) return now;
    this.isBroken = true;
    throw sweptMeanwhile();
  }
}

/** Runs `read` on a cut of the symbols, and again on a new one if that breaks. */
export function withCut<T>(call: LibraryCall, choice: CutChoice, read: (cut: Cut) => Promise<T>): Promise<T> {
  let cut: Cut | undefined;
  const work = async (): Promise<T> => {
    cut = undefined;
    cut = await takeCut(call, choice);
    const result = await read(cut);
    // A batch reports the failure of one read as a value.
    if (cut.isBroken) throw sweptMeanwhile();
    return result;
  };
  return startingOver(work, () => cut?.isBroken ?? false);
}

/** Runs `use` on each symbol of a cut, and gives the results in the order of the symbols. */
export function mapCut<T>(
  call: LibraryCall,
  choice: CutChoice,
  use: (call: SymbolCall, base: Base, log: VersionLog) => Promise<T>,
): Promise<T[]> {
  return withCut(call, choice, (cut) =>
    mapLimited(cut.all(), WIDTH, ({ symbol }) => {
      const each = onSymbol(call, symbol);
      return withRef({ ...each, views: cut }, (base, log) => use(each, base, log));
    }),
  );
}

/** The refs under a prefix; and on a branch, the symbols there that have no ref, and so read as their pins. */
export async function listLayer(
  { objects, origin }: LibraryCall,
  prefix: string,
): Promise<{ refs: Map<string, ListedObject>; pinned: string[] }> {
  const refs = new Map<string, ListedObject>();
  for (const listed of await objects.list("ref/")) {
    const symbol = nameInKey(listed.key);
    if (symbol?.startsWith(prefix)) refs.set(symbol, listed);
  }
  // INVARIANT: after the listing. Deleting a branch removes its refs, and the listing may then lack some.
  await origin?.confirm();
  const pinned = [...(origin?.pins.keys() ?? [])].filter((symbol) => symbol.startsWith(prefix) && !refs.has(symbol));
  return { refs, pinned };
}

export function takeCut(call: LibraryCall, choice: CutChoice): Promise<Cut> {
  return restartingAll(async () => {
    const map = new VersionMap(call);
    const failures = new Map<string, unknown>();
    const first = await readPass(call, map, choice, failures);
    const holdsNone = [...first.values()].every(({ ref }) => ref.lastApplied === 0);
    if (holdsNone || (!needsListing(choice) && first.size < 2)) return new Cut(first, failures);
    // INVARIANT: the second pass starts after the whole first has answered, so it has all of each transaction in the first.
    const second = await readPass(call, map, choice, failures, first);
    const views = await advanced(map, first, second, choice);
    if (!views) throw sweptMeanwhile();
    return new Cut(views, failures);
  });
}

function needsListing({ symbols, prefixes = [] }: CutChoice): boolean {
  return !symbols || prefixes.length > 0;
}

/** A symbol whose ref cannot be read fails alone. The second pass keeps each view of the `first` that a listing shows to be unchanged. */
async function readPass(
  call: LibraryCall,
  map: VersionMap,
  choice: CutChoice,
  failures: Map<string, unknown>,
  first?: ReadonlyMap<string, Base>,
): Promise<Map<string, Base>> {
  const views = new Map<string, Base>();
  const { symbols, prefix = "", prefixes = symbols ? [] : [""], forRows } = choice;
  const isListed = (name: string): boolean => prefixes.some((each) => name.startsWith(each));
  // A symbol that has a log and no ref is read all the same, so that a lost ref is an error and not an absence.
  const [listed, logged] = needsListing(choice)
    ? await all([listLayer(call, prefix), first ? [] : symbolsIn(call.objects, "version")])
    : [undefined, []];
  const stored = new Set([...(listed?.refs.keys() ?? []), ...logged]);
  for (const symbol of listed?.pinned.filter((name) => isListed(name) && !stored.has(name)) ?? [])
    views.set(symbol, { symbol, ref: refOfPin(call.origin!.pins.get(symbol)!), tag: undefined });
  const tags = first && !listed ? await listedTags(call.objects, symbols!) : undefined;
  await mapLimited(
    [...new Set([...(symbols ?? []), ...[...stored].filter(isListed)])].filter((name) => name.startsWith(prefix)),
    WIDTH,
    async (symbol) => {
      const known = first?.get(symbol);
      const tag = listed?.refs.get(symbol)?.tag ?? tags?.get(symbol);
      // An intent's transaction may commit while its ref stays the same.
      if (tag && tag === known?.tag && !known.ref.intent) return void views.set(symbol, known);
      try {
        const view = await map.view(symbol);
        views.set(symbol, forRows ? view : { ...view, ref: { ...view.ref, root: null, intentRoot: null } });
      } catch (error) {
        failures.set(symbol, error);
      }
    },
  );
  throwIfAborted(call.signal);
  return views;
}

/** What one symbol's log has gained between the two passes, and how much of that the cut takes in. */
interface Gap {
  readonly from: Base;
  readonly to: Base;
  readonly entries: readonly Entry[];
  taken: number;
}

/** The first pass, with each symbol moved on through the transactions that another holds. `undefined` means start again. */
async function advanced(
  map: VersionMap,
  first: ReadonlyMap<string, Base>,
  second: ReadonlyMap<string, Base>,
  { withOnce }: CutChoice,
): Promise<Map<string, Base> | undefined> {
  // A symbol that only the second listing has was absent in the first.
  const firstOf = (symbol: string): Base => first.get(symbol) ?? { symbol, ref: NEVER_WRITTEN, tag: undefined };
  const moved = [...second.values()].filter(({ symbol, ref }) => ref.lastApplied > firstOf(symbol).ref.sequence);
  // A log may have forgotten whatever lies at or below its fence.
  if (moved.some(({ symbol, ref }) => ref.fence > firstOf(symbol).ref.sequence)) return undefined;
  const gaps = await mapLimited(moved, WIDTH, async (to): Promise<Gap> => {
    const from = firstOf(to.symbol);
    return { from, to, entries: await map.entries(to, from.ref.sequence), taken: 0 };
  });
  const ids = [...new Set(gaps.flatMap(({ entries }) => entries.flatMap(({ transaction }) => transaction ?? [])))];
  const decisions = await mapLimited(ids, WIDTH, (id) => map.committed(id));
  if (decisions.includes(undefined)) return undefined;

  const isInFirst = ({ symbols }: Decision): boolean =>
    symbols.some(({ symbol, sequence }) => firstOf(symbol).ref.sequence > sequence);
  takeIn(gaps, new Set(ids.filter((_, at) => isInFirst(decisions[at]!))));
  // Entries do not say which `once` they have spent, so a view that stops between the passes keeps the first one's list.
  const mayLackOnce = ({ from, to, entries, taken }: Gap): boolean =>
    taken > 0 &&
    entries[taken - 1]!.sequence !== to.ref.lastApplied &&
    JSON.stringify(from.ref.once) !== JSON.stringify(to.ref.once);
  if (withOnce && gaps.some(mayLackOnce)) return undefined;
  const views = new Map(first);
  await mapLimited(
    gaps.filter(({ taken }) => taken > 0),
    WIDTH,
    async (gap) => views.set(gap.to.symbol, await viewAcross(map, gap)),
  );
  return views;
}

/** Passing one transaction on a symbol also takes in those before it, which may move other symbols in turn. */
function takeIn(gaps: readonly Gap[], held: Set<string>): void {
  for (let before = 0; held.size > before; ) {
    before = held.size;
    for (const gap of gaps) {
      gap.taken = gap.entries.findLastIndex(({ transaction }) => transaction !== null && held.has(transaction)) + 1;
      for (const { transaction } of gap.entries.slice(0, gap.taken)) if (transaction !== null) held.add(transaction);
    }
  }
}

async function viewAcross(map: VersionMap, { from, to, entries, taken }: Gap): Promise<Base> {
  const passed = entries.slice(0, taken);
  const last = passed.at(-1)!;
  if (last.sequence === to.ref.lastApplied) return to;
  const latest =
    last.issued ?? (last.latest === null ? null : liveVersions([...(await map.entries(from)), ...passed]).at(-1)!);
  return viewAfter(from, passed, { latest });
}
