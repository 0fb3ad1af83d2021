// Follows a symbol's log. An idle poll reads the ref and nothing else.
import { awaitedLater } from "../async/fan-out.ts";
import { FirnError, invalid, throwIfAborted } from "../base/errors.ts";
import type { SymbolCall } from "../library-call.ts";
import { refKey } from "../storage/keys.ts";
import { type Entry, isOwnChange } from "../version-map/log.ts";
import { type Base, decodeRef } from "../version-map/ref.ts";
import { VersionMap } from "../version-map/version-map.ts";
import { restarting } from "./find-version.ts";
import { versionInfo } from "./inspect.ts";
import type { WatchEvent, WatchOptions } from "./types.ts";

const DEFAULT_INTERVAL_MS = 1000;

/** Its first item is null, and says that the starting point is fixed. It ends when `closing` aborts. */
export async function* watch(
  call: SymbolCall,
  closing: AbortSignal,
  { after, intervalMs = DEFAULT_INTERVAL_MS }: WatchOptions,
): AsyncGenerator<WatchEvent | null> {
  const { symbol, objects } = call;
  // A map keeps what it has fetched, so each poll has its own.
  const load = (): Promise<Base> => new VersionMap(call).view(symbol);
  let base = await load();
  let seen =
    typeof after === "number"
      ? await restarting(load, (from) => sequenceOf(call, from, after))
      : (after?.sequence ?? base.ref.sequence);
  if (typeof after === "object" && (seen > base.ref.sequence || (after.symbol ?? symbol) !== symbol))
    throw invalid("`after` is no event of this symbol.");
  const wake = AbortSignal.any(call.signal ? [closing, call.signal] : [closing]);
  yield null;

  while (!closing.aborted) {
    if (base.ref.sequence > seen) {
      let first: Base | undefined = base;
      const reload = async (): Promise<Base> => {
        base = first ?? (await load());
        first = undefined;
        return base;
      };
      const entries = await restarting(reload, (from) => new VersionMap(call).entries(from, seen));
      if (base.ref.forgottenThrough > seen) throw forgotten();
      for (const entry of entries.filter(isOwnChange)) yield eventOf(symbol, entry);
      seen = base.ref.sequence;
    }
    await call.clock.sleep(intervalMs, wake);
    throwIfAborted(call.signal);
    if (closing.aborted) return;
    const found = await objects.get(refKey(symbol));
    if (found)
      base = await new VersionMap(call).viewOf({
        symbol,
        ref: decodeRef(objects, symbol, found.bytes),
        tag: found.tag,
      });
    else if (base.tag !== undefined) base = await call.confirmExists().then(load);
  }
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

/** The commit that issued a version; or, if the next version pruned it and a sweep has forgotten it, the one before that's. */
async function sequenceOf(call: SymbolCall, base: Base, version: number): Promise<number> {
  if (version < 0) return 0;
  if (version >= base.ref.nextVersion)
    throw new FirnError("E_NO_SUCH_VERSION", `It has no version ${version} to go on from.`);
  const entry = (await new VersionMap(call).entries(base)).find(({ issued }) => issued && issued.version >= version);
  if (entry?.issued?.version === version) return entry.sequence;
  if (entry?.issued?.version === version + 1 && entry.tombstoneAll === version) return entry.sequence - 1;
  throw forgotten();
}

function forgotten(): FirnError {
  return new FirnError(
    "E_EXPIRED",
    "A sweep has dropped commits that this watch had not seen. Read the symbol afresh, and watch from there.",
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
    ...(author !== null && { author }),
    ...(message !== null && { message }),
  };
}
