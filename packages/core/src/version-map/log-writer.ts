// The writing half of the version map's private methods: all of a commit but its last step.
import { all } from "../async/fan-out.ts";
import { checkLimit } from "../limits.ts";
import { sum, tailToMerge } from "../lists.ts";
import type { Runtime } from "../runtime.ts";
import { stampedName, symbolKey } from "../storage/keys.ts";
import type { ImmutableObjects } from "../storage/objects.ts";
import { type Effects, type Entry, entryBytes, forget, NO_EFFECTS, type Version } from "./log.ts";
import type { LogReader } from "./log-reader.ts";
import { leaveNote } from "./note.ts";
import { type Base, type Ref, VERSION_KEY } from "./ref.ts";
import { type Span, spanOf } from "./span.ts";

/** A larger root would slow every reader of the ref, to save some of them one request. */
const MAX_ROOT_COPY_BYTES = 512 * 1024;

export interface Once {
  readonly writer: string;
  readonly sequence: number;
}

/** One try at a commit. */
export interface Attempt {
  readonly base: Base;
  readonly timeMs: number;
  /** Resolves once the data and index that the commit reaches are durable. */
  readonly uploaded: Promise<unknown>;
  /** Whether the call has uploaded objects that this commit does not reach. */
  readonly wasteful: boolean;
}

export interface Change extends Partial<Effects> {
  readonly latest: Version | null;
  /** The root page of `latest`, if that is new. */
  readonly root?: Uint8Array | undefined;
  readonly once?: Once | undefined;
  /** Merges all version keys that are not full, and not just the small ones at the end. */
  readonly mergeAll?: boolean;
}

/** Some version keys to keep, and the entries that follow them, which go into new ones. */
interface Log {
  readonly kept: readonly Span[];
  readonly entries: readonly Entry[];
  readonly forgottenThrough?: number;
}

/** Its store cannot write a ref. Each method returns the ref to write, once all that it points to is durable. */
export class LogWriter {
  readonly #objects: ImmutableObjects;
  readonly #reader: LogReader;
  readonly #runtime: Runtime;

  constructor(objects: ImmutableObjects, reader: LogReader, runtime: Runtime) {
    this.#objects = objects;
    this.#reader = reader;
    this.#runtime = runtime;
  }

  async append(attempt: Attempt, change: Change): Promise<Ref> {
    const { base } = attempt;
    const { spans } = base.ref;
    const keep = change.mergeAll ? fullSpans(spans, this.#runtime) : spans.length - this.#tailToMerge(spans);
    const log = { kept: spans.slice(0, keep), entries: await this.#reader.entries(base.symbol, spans.slice(keep)) };
    const deletes =
      change.rewrite || change.tombstones?.length || change.consumed?.length || change.tombstoneAll != null;
    return this.#write(attempt, change, log, attempt.wasteful || keep < spans.length || Boolean(deletes));
  }

  /** A sweep's commit. It leaves no note: the sweep knows what garbage it has left. */
  async appendForgetting(attempt: Attempt, fence: number): Promise<Ref> {
    const { symbol, ref } = attempt.base;
    const before = await this.#reader.entries(symbol, ref.spans);
    const after = forget(before, fence, this.#runtime.tuning.versionKeyBytes);
    const remaining = new Set(after.map(({ commitId }) => commitId));
    const dropped = before.findLast(({ commitId }) => !remaining.has(commitId));
    // Full keys that lose nothing stay as they are.
    let [keep, start] = [0, 0];
    for (const { entries } of ref.spans.slice(0, fullSpans(ref.spans, this.#runtime))) {
      if (JSON.stringify(before.slice(start, start + entries)) !== JSON.stringify(after.slice(start, start + entries)))
        break;
      [keep, start] = [keep + 1, start + entries];
    }
    const log = {
      kept: ref.spans.slice(0, keep),
      entries: after.slice(start),
      forgottenThrough: dropped?.sequence ?? 0,
    };
    return this.#write(attempt, { latest: ref.latest, fence }, log, false);
  }

  /** Writes a whole log afresh. */
  replace(attempt: Attempt, entries: readonly Entry[], latest: Version | null): Promise<Ref> {
    return this.#write(attempt, { latest }, { kept: [], entries }, true);
  }

  async #write(attempt: Attempt, change: Change, log: Log, makesGarbage: boolean): Promise<Ref> {
    const { symbol, ref: old } = attempt.base;
    const { random, tuning } = this.#runtime;
    const { latest, root, once, mergeAll: _, ...effects } = change;
    const entry: Entry = {
      ...NO_EFFECTS,
      ...effects,
      sequence: old.sequence + 1,
      commitId: random.id(),
      timeMs: attempt.timeMs,
      knownAtMs: effects.issued?.knownAtMs ?? Math.max(attempt.timeMs, latest?.knownAtMs ?? 0),
      latest: latest?.version ?? null,
    };
    const keys = split([...log.entries, entry], tuning.versionKeyBytes).map((entries) => ({
      entries,
      span: spanOf(stampedName(old.sequence, random), entries),
    }));
    const rootCopy = root ?? (latest && latest.index === old.latest?.index ? old.root : null);
    const ref: Ref = {
      sequence: entry.sequence,
      commitIds: [...old.commitIds, entry.commitId].slice(-tuning.recentCommits),
      timeMs: entry.timeMs,
      nextVersion: entry.issued ? entry.issued.version + 1 : old.nextVersion,
      fence: entry.fence ?? old.fence,
      forgottenThrough: Math.max(old.forgottenThrough, log.forgottenThrough ?? 0),
      deletedThrough: Math.max(old.deletedThrough, entry.tombstoneAll ?? -1),
      once: once ? [...old.once.filter(({ writer }) => writer !== once.writer), once] : old.once,
      spans: [...log.kept, ...keys.map(({ span }) => span)],
      latest,
      root: rootCopy && rootCopy.length <= MAX_ROOT_COPY_BYTES ? rootCopy : null,
    };
    checkLimit(
      "onceWriters",
      ref.once.length,
      "`once` writers of this symbol",
      "Name the job as the writer, not its run.",
    );

    const writes = keys.map(({ entries, span }, position) => {
      const key = symbolKey("version", symbol, span.name);
      return this.#objects.create(
        key,
        VERSION_KEY.encode(this.#objects, key, { entries, ref: position === keys.length - 1 ? ref : null }),
      );
    });
    // INVARIANT: all that a ref points to is durable before it is written. A crash here leaves only garbage.
    await all([attempt.uploaded, ...writes, makesGarbage && leaveNote(this.#objects, this.#runtime, symbol)]);
    return ref;
  }

  #tailToMerge(spans: readonly Span[]): number {
    const open = spans.slice(fullSpans(spans, this.#runtime));
    return tailToMerge(
      open.map(({ entries }) => entries),
      1,
      this.#runtime.tuning.mergeFanIn,
    );
  }
}

/** How many version keys at the start of the log are past merging. */
export function fullSpans(spans: readonly Span[], { tuning }: Runtime): number {
  return spans.findLastIndex(({ bytes }) => bytes >= tuning.versionKeyBytes / 2) + 1;
}

/** Keys of about equal size, none much over `maxBytes`. */
function split(entries: readonly Entry[], maxBytes: number): Entry[][] {
  const total = sum(entries, entryBytes);
  const share = total / Math.ceil(total / maxBytes);
  const keys: Entry[][] = [[]];
  let bytes = 0;
  for (const entry of entries) {
    if (bytes >= share * keys.length) keys.push([]);
    keys.at(-1)!.push(entry);
    bytes += entryBytes(entry);
  }
  return keys;
}
