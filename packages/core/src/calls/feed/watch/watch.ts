// Follows a symbol's log. An idle poll reads the ref and nothing else.

import { awaitedLater } from "../../../base/async/fan-out.ts";
import { FirnError, invalid, throwIfAborted } from "../../../base/errors.ts";
import { groupBy } from "../../../base/lists.ts";
import { quote } from "../../../base/wording.ts";
import { refKey } from "../../../storage/keys.ts";
import { restarting } from "../../../storage/restart.ts";
import { type Entry, isOwnChange } from "../../../versions/version-map/log.ts";
import type { Ref } from "../../../versions/version-map/ref.ts";
import { type Base, decodeRef, NEVER_WRITTEN } from "../../../versions/version-map/ref.ts";
import { sinceRepeat } from "../../../versions/version-map/timeline.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import type { LibraryCall, SymbolCall } from "../../library-call.ts";
import { versionInfo } from "../../read/inspect.ts";
import type { WatchEvent, WatchOptions } from "../../read/types.ts";

export const DEFAULT_INTERVAL_MS = 1000;

/** Its first item is null, and says that the starting point is fixed. It ends when `closing` aborts. */
export async function* watch(
  call: SymbolCall,
  closing: AbortSignal,
  { after, intervalMs = DEFAULT_INTERVAL_MS }: WatchOptions,
): AsyncGenerator<WatchEvent | null> {
  const follower = new Follower(call);
  const base = await follower.start(after);
  const pause = pauser(call, closing, intervalMs);
  yield null;
  yield* await follower.eventsThrough(base);
  while (await pause()) yield* await follower.poll();
}

/** Gives a function that waits for the next poll, and tells whether there is to be one. */
export function pauser(
  { clock, signal }: LibraryCall,
  closing: AbortSignal,
  intervalMs: number,
): () => Promise<boolean> {
  const wake = AbortSignal.any(signal ? [closing, signal] : [closing]);
  return async () => {
    if (closing.aborted) return false;
    await clock.sleep(intervalMs, wake);
    throwIfAborted(signal);
    return !closing.aborted;
  };
}

/** A place in a log: after a commit, or after only `handled` of its events. */
interface Place {
  readonly sequence: number;
  readonly handled?: number | undefined;
}

/** Follows one symbol's log. Until it is started, it is before the first commit. */
export class Follower {
  readonly #call: SymbolCall;
  #seen: Place = { sequence: 0 };
  /** The ref as it was last read. */
  #last: Ref = NEVER_WRITTEN;

  constructor(call: SymbolCall) {
    this.#call = call;
  }

  /** Gives the symbol as it is now. */
  async start(after: WatchOptions["after"]): Promise<Base> {
    const call = this.#call;
    const base = await this.#load();
    const load = (afresh: boolean): Base | Promise<Base> => (afresh ? this.#load() : base);
    this.#seen =
      after === undefined
        ? { sequence: base.ref.sequence }
        : await restarting(load, (from) => placeOf(call, from, after));
    this.#last = base.ref;
    return base;
  }

  /** The commits since the last call. If there is none, it reads the ref and nothing else. */
  async poll(): Promise<WatchEvent[]> {
    const call = this.#call;
    const { symbol, objects } = call;
    const found = await objects.get(refKey(symbol));
    if (!found)
      return this.#last.sequence > 0 ? this.eventsThrough(await call.confirmExists().then(() => this.#load())) : [];
    const stored = { symbol, ref: decodeRef(objects, symbol, found.bytes), tag: found.tag };
    return this.eventsThrough(await new VersionMap(call).viewOf(stored));
  }

  async eventsThrough(given: Base): Promise<WatchEvent[]> {
    const [call, { sequence, handled }] = [this.#call, this.#seen];
    if (!follows(given.ref, this.#last)) throw putBack(call.symbol);
    this.#last = given.ref;
    const done = handled === undefined ? sequence : sequence - 1;
    if (given.ref.sequence <= done) return [];
    const { ref, entries } = await restarting(
      (afresh) => (afresh ? this.#load() : given),
      async (base) => ({ ref: base.ref, entries: await new VersionMap(call).entries(base, done) }),
    );
    if (ref.forgottenThrough > done) throw forgotten(call.symbol);
    this.#seen = { sequence: ref.sequence };
    const log = sequence === 0 ? sinceRepeat(entries) : entries;
    // Entries that a copy has sent again are news only to a watch that starts among them.
    const startsIn = sequence === 0 || handled !== undefined ? log[0]?.sequence : undefined;
    const commits = [...groupBy(log.filter(isEvent), (entry) => entry.sequence).values()];
    const events = commits.flatMap((commit) =>
      commit.flatMap((entry, at) =>
        entry.repeated && entry.sequence !== startsIn
          ? []
          : { ...eventOf(call.symbol, entry), ...(at < commit.length - 1 && { part: at }) },
      ),
    );
    return events.slice(handled);
  }

  /** A map keeps what it has fetched, so each look has its own. */
  #load(): Promise<Base> {
    return new VersionMap(this.#call).view(this.#call.symbol);
  }
}

/** Whether a ref can be a later state of another, as far as the commits that it lists can tell. */
function follows(ref: Ref, earlier: Ref): boolean {
  // A view that has applied an intent is one commit ahead of its list.
  const stored = ({ intent, sequence }: Ref): number => intent?.sequence ?? sequence;
  const since = stored(ref) - stored(earlier);
  const id = earlier.commitIds.at(-1);
  return since >= 0 && (id === undefined || (ref.commitIds.at(-1 - since) ?? id) === id);
}

/** Starts the watch now, and not when its first event is asked for, so that it misses no commit made in between. */
export function startedAtOnce(
  closing: AbortSignal,
  start: (stopped: AbortSignal) => AsyncGenerator<WatchEvent | null>,
): AsyncIterableIterator<WatchEvent> {
  const stop = new AbortController();
  const events = start(AbortSignal.any([closing, stop.signal]));
  const started = awaitedLater(events.next());
  return {
    async next() {
      await started;
      return (closing.aborted ? events.return(undefined) : events.next()) as Promise<IteratorResult<WatchEvent>>;
    },
    return() {
      // A generator's `return` waits behind a pending `next`, which on a quiet symbol would be for ever.
      stop.abort();
      return events.return(undefined) as Promise<IteratorResult<WatchEvent>>;
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

async function placeOf(call: SymbolCall, base: Base, after: NonNullable<WatchOptions["after"]>): Promise<Place> {
  const map = new VersionMap(call);
  if (typeof after === "number") {
    if (after >= base.ref.nextVersion)
      throw new FirnError("E_NO_SUCH_VERSION", `It has no version ${after} to go on from.`);
    return after < 0 ? { sequence: 0 } : placeOfVersion(call.symbol, await map.entries(base), after);
  }
  const { symbol = call.symbol, sequence, part, committedAt } = after;
  if (sequence > base.ref.sequence || symbol !== call.symbol)
    throw invalid(`\`after\` is no event of ${quote(call.symbol)}.`);
  // Up to the fence, a sweep may have dropped the commit.
  if (committedAt !== undefined && sequence > base.ref.fence) {
    const commit = (await map.entries(base, sequence - 1)).filter((entry) => entry.sequence === sequence);
    if (!commit.some(({ timeMs }) => timeMs === new Date(committedAt).getTime())) throw putBack(call.symbol);
  }
  return { sequence, handled: part === undefined ? undefined : part + 1 };
}

/** After the entry that issued a version; or, if the next version pruned it and a sweep has forgotten it, before that one's. */
function placeOfVersion(symbol: string, log: readonly Entry[], version: number): Place {
  // A copy may have got versions late. Only the entries that it has sent again have them all in order.
  const ordered = sinceRepeat(log);
  const entries = ordered.some(({ issued }) => issued?.version === version) ? ordered : log;
  const first = entries.find(({ issued }) => issued && issued.version >= version);
  const commit = entries.filter(({ sequence }) => sequence === first?.sequence);
  const at = commit.findLastIndex(({ issued }) => issued?.version === version);
  const hasPruned = first?.issued?.version === version + 1 && first.tombstoneAll === version;
  if (at < 0 && !hasPruned) throw forgotten(symbol);
  const rest = commit.slice(at < 0 ? commit.indexOf(first!) : at + 1).filter(isEvent);
  return {
    sequence: first!.sequence,
    handled: rest.length > 0 ? commit.filter(isEvent).length - rest.length : undefined,
  };
}

function isEvent(entry: Entry): boolean {
  return isOwnChange({ ...entry, repeated: false });
}

function putBack(symbol: string): FirnError {
  return new FirnError(
    "E_EXPIRED",
    `The history that this watch has followed is gone, as when a library is put back from a file copy. Read ${quote(symbol)} afresh, and watch from there.`,
  );
}

function forgotten(symbol: string): FirnError {
  return new FirnError(
    "E_EXPIRED",
    `A sweep has dropped commits that this watch had not seen. Read ${quote(symbol)} afresh, and watch from there.`,
  );
}

function eventOf(symbol: string, entry: Entry): WatchEvent {
  const { sequence, issued, timeMs, latest, tombstones, tombstoneAll, transaction, author, message } = entry;
  const common = { symbol, sequence, ...(transaction !== null && { transaction }) };
  if (issued) {
    const { operation } = entry;
    const deleted = operation === null && tombstones.length > 0 && { deleted: [...tombstones] };
    const version = operation === null ? issued : { ...issued, operation, author, message, committedAtMs: timeMs };
    return { kind: "version", ...common, ...versionInfo(version), ...deleted };
  }
  return {
    kind: "delete",
    ...common,
    committedAt: new Date(timeMs),
    versions: [...tombstones],
    through: tombstoneAll,
    latest,
    ...(entry.erasure && { rowsErased: entry.erasure.rows }),
    ...(author !== null && { author }),
    ...(message !== null && { message }),
  };
}
