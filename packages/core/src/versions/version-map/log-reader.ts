// The reading half of the version map's private methods.
import { all } from "../../base/async/fan-out.ts";
import { DamagedObject } from "../../base/errors.ts";
import { refKey, splitSymbolKey, stampOf, symbolKey, symbolPrefix } from "../../storage/keys.ts";
import type { ImmutableObjects } from "../../storage/objects.ts";
import { CARRIED, type Entry, liveVersions, NO_EFFECTS, tellsNothingNew, type Version } from "./log.ts";
import { firstMadeIn } from "./recent.ts";
import { type Base, decodeRef, NEVER_WRITTEN, type Ref, VERSION_KEY } from "./ref.ts";
import { type Span, within } from "./span.ts";
import type { Instant } from "./timeline.ts";

/** Its store cannot write a ref. It lives for one call, and fetches each version key once. */
export class LogReader {
  readonly #objects: ImmutableObjects;
  readonly #fetched = new Map<string, readonly Entry[]>();

  constructor(objects: ImmutableObjects) {
    this.#objects = objects;
  }

  async load(symbol: string): Promise<Base> {
    const base = await this.#readRef(symbol);
    if (base) return base;
    // A key stamped 1 or higher was written by someone who had read a ref. That ref may have landed just now.
    const keys = await this.#objects.list(symbolPrefix("version", symbol));
    if (!keys.some(({ key }) => stampOf(splitSymbolKey(key).name) >= 1))
      return { symbol, ref: NEVER_WRITTEN, tag: undefined };
    const landed = await this.#readRef(symbol);
    if (landed) return landed;
    throw new DamagedObject(
      refKey(symbol),
      "is missing, though the symbol has a history; `firn repair` can rebuild it",
    );
  }

  async entries(symbol: string, spans: readonly Span[]): Promise<Entry[]> {
    const fetch = async ({ name, unwritten }: Span): Promise<readonly Entry[]> => {
      if (unwritten) return unwritten;
      const key = symbolKey("version", symbol, name);
      const entries =
        this.#fetched.get(key) ?? VERSION_KEY.decode(this.#objects, key, await this.#objects.require(key)).entries;
      this.#fetched.set(key, entries);
      return entries;
    };
    return (await all(spans.map(fetch))).flat();
  }

  /** Those live versions that lie in [min, max], oldest first. */
  async versions({ symbol, ref }: Base, min = 0, max = Number.POSITIVE_INFINITY): Promise<Version[]> {
    const from = Math.max(min, ref.deletedThrough + 1);
    const to = Math.min(max, ref.latest?.version ?? -1);
    if (!ref.latest || from > to) return [];
    if (from === ref.latest.version) return [ref.latest];
    const oldest = ref.deletedThrough + 1;
    const isRecent = from === to && from >= firstMadeIn(ref.recent);
    const entries = isRecent ? ref.recent : await this.entries(symbol, spansOfVersions(ref.spans, from, to));
    const found = liveBetween(ref, entries, from, to);
    if (from === oldest || areKnownAlone(ref, entries, found)) return found;
    return liveBetween(ref, await this.entries(symbol, spansOfVersions(ref.spans, oldest, to)), from, to);
  }

  /** The log's last entry by a time, from the ref or one version key. `undefined` unless that alone shows it to be what `Timeline` would find. */
  async quickEntryAt({ symbol, ref }: Base, { clock, ms }: Instant): Promise<Entry | "none" | undefined> {
    const span = ref.spans.findLast((each) => (clock === "timeMs" ? each.leastTimeMs : each.leastKnownAtMs) <= ms);
    if (!span) return "none";
    const lastIn = (entries: readonly Entry[]): Entry | undefined =>
      entries.findLast(
        (entry, at) => entry[clock] <= ms && (clock === "timeMs" || !tellsNothingNew(entry, entries[at - 1])),
      );
    const found = lastIn(ref.recent) ?? lastIn(await this.entries(symbol, [span]));
    if (!found) return undefined;
    // Only an entry that issues a version says what that inherited.
    const mayInherit = clock === "knownAtMs" && (!found.issued || found.issued.knownAtMs > ms);
    return mayInherit || found.commitId === CARRIED ? undefined : found;
  }

  /** The latest of the live versions once some are deleted, which may take away a time that it has inherited. */
  async latestWithout({ symbol, ref }: Base, tombstones: readonly number[], through = -1): Promise<Version | null> {
    if (!ref.latest || ref.latest.version <= through) return null;
    const tombstoneAll = Math.max(ref.deletedThrough, through);
    const spans = ref.spans.filter(
      ({ issued, amended }) => Math.max(issued?.max ?? -1, amended?.max ?? -1) > tombstoneAll,
    );
    const entries = await this.entries(symbol, spans);
    return liveVersions([...entries, { ...entries.at(-1)!, ...NO_EFFECTS, tombstones, tombstoneAll }]).at(-1) ?? null;
  }

  async consumedAmong({ symbol, ref }: Base, ids: readonly string[]): Promise<Set<string>> {
    const spans = ref.spans.filter((span) => ids.some((id) => within(span.consumed, id)));
    const entries = await this.entries(symbol, spans);
    const asked = new Set(ids);
    return new Set(entries.flatMap(({ consumed }) => consumed.filter((id) => asked.has(id))));
  }

  /** The ids of the commits with a sequence: one, or none if it is forgotten, or several after a repair. */
  async commitIdsAt({ symbol, ref }: Base, sequence: number): Promise<string[]> {
    const recent = ref.commitIds[ref.commitIds.length - 1 - (ref.sequence - sequence)];
    if (recent !== undefined) return [recent];
    const spans = ref.spans.filter((span) => span.firstSequence <= sequence && sequence <= span.lastSequence);
    const entries = await this.entries(symbol, spans);
    return entries.filter((entry) => entry.sequence === sequence).map(({ commitId }) => commitId);
  }

  async #readRef(symbol: string): Promise<Base | undefined> {
    const found = await this.#objects.get(refKey(symbol));
    return found && { symbol, ref: decodeRef(this.#objects, symbol, found.bytes), tag: found.tag };
  }
}

function spansOfVersions(spans: readonly Span[], from: number, to: number): Span[] {
  const touches = (bounds: Span["issued"]): boolean => bounds !== null && bounds.min <= to && bounds.max >= from;
  return spans.filter(({ issued, amended }) => touches(issued) || touches(amended));
}

function liveBetween({ deletedThrough }: Ref, entries: readonly Entry[], from: number, to: number): Version[] {
  // The delete of the earlier versions may lie in a key that was not read, and they must not pass on their `knownAt`.
  const deletion = { ...entries.at(-1)!, ...NO_EFFECTS, tombstoneAll: deletedThrough };
  return liveVersions([...entries, deletion]).filter(({ version }) => version >= from && version <= to);
}

/**
 * Whether a part of the log shows that these versions inherit no `knownAt`: they did not when they were issued, and no
 * undelete or copy has put an earlier version before them since. Otherwise only all the earlier versions can tell.
 */
function areKnownAlone({ spans }: Ref, entries: readonly Entry[], versions: readonly Version[]): boolean {
  const issued = spans.flatMap((span) => span.issued ?? []);
  const known = new Map(versions.map(({ version, knownAtMs }) => [version, knownAtMs]));
  const inherits = ({ issued, knownAtMs }: Entry): boolean =>
    issued !== null && known.has(issued.version) && Math.max(issued.knownAtMs, known.get(issued.version)!) > knownAtMs;
  return (
    issued.every(({ min }, at) => min >= (issued[at - 1]?.max ?? 0)) &&
    !entries.some((entry) => entry.revivedFrom !== null || inherits(entry))
  );
}
