// The writing half of the version map's private methods: all of a commit but its last step.
import { all } from "../async/fan-out.ts";
import { checkLimit } from "../base/limits.ts";
import type { Runtime } from "../base/runtime.ts";
import { stampedName, symbolKey } from "../storage/keys.ts";
import type { ImmutableObjects } from "../storage/objects.ts";
import { changesVersions, type Effects, type Entry, NO_EFFECTS, type Version } from "./log.ts";
import type { LogReader } from "./log-reader.ts";
import { afterForgetting, fullSpans, keptByAppend, type Layout, splitIntoKeys } from "./merging.ts";
import { leaveNote } from "./note.ts";
import { type Base, type Ref, VERSION_KEY } from "./ref.ts";
import { spanOf } from "./span.ts";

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
  /** If the call has uploaded objects that this commit does not reach, the lowest stamp that they can have. */
  readonly wasteFloor: number | undefined;
}

export interface LogChange extends Partial<Effects> {
  readonly latest: Version | null;
  /** The root page of `latest`, if that is new. */
  readonly root?: Uint8Array | undefined;
  readonly once?: Once | undefined;
  /** Of a new version, before it inherits any. */
  readonly knownAtMs?: number;
  /** Merges all version keys that are not full, and not just the small ones at the end. */
  readonly mergeAll?: boolean;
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

  async append(attempt: Attempt, change: LogChange): Promise<Ref> {
    const { symbol, ref } = attempt.base;
    const keep = change.mergeAll
      ? fullSpans(ref.spans, this.#runtime.tuning)
      : keptByAppend(ref.spans, this.#runtime.tuning);
    const log = { kept: ref.spans.slice(0, keep), entries: await this.#reader.entries(symbol, ref.spans.slice(keep)) };
    const freesVersions = change.rewrite || change.tombstones?.length || typeof change.tombstoneAll === "number";
    const freesOthers = keep < ref.spans.length || change.consumed?.length;
    const floor = freesVersions ? 0 : (attempt.wasteFloor ?? (freesOthers ? ref.sequence : undefined));
    return this.#write(attempt, change, log, floor);
  }

  /** A sweep's commit. It leaves no note: the sweep knows what garbage it has left. */
  async appendForgetting(attempt: Attempt, fence: number): Promise<Ref> {
    const { symbol, ref } = attempt.base;
    const log = afterForgetting(ref.spans, await this.#reader.entries(symbol, ref.spans), fence, this.#runtime.tuning);
    return this.#write(attempt, { latest: ref.latest, fence }, log, undefined);
  }

  /** Writes a whole log afresh. */
  replace(attempt: Attempt, entries: readonly Entry[]): Promise<Ref> {
    return this.#write(attempt, { latest: attempt.base.ref.latest }, { kept: [], entries }, 0);
  }

  /** If the commit makes garbage, `floor` is the lowest stamp that it can have, and the sweep queue is told. */
  async #write(attempt: Attempt, change: LogChange, log: Layout, floor: number | undefined): Promise<Ref> {
    const { symbol, ref: old } = attempt.base;
    const { random, tuning } = this.#runtime;
    const { latest, root, once, mergeAll: _, ...effects } = change;
    // A release that knows only format 1 looks at nothing else, so there an entry has the inherited time too.
    const inheritedMs = this.#objects.format < 2 ? (latest?.knownAtMs ?? -Infinity) : -Infinity;
    const entry: Entry = {
      ...NO_EFFECTS,
      ...effects,
      sequence: old.sequence + 1,
      commitId: random.id(),
      timeMs: attempt.timeMs,
      knownAtMs: Math.max(effects.knownAtMs ?? attempt.timeMs, inheritedMs),
      latest: latest?.version ?? null,
    };
    const keys = splitIntoKeys([...log.entries, entry], tuning.versionKeyBytes).map((entries) => ({
      entries,
      span: spanOf(stampedName(old.sequence, random), entries),
    }));
    const rootCopy = root ?? (latest && latest.rootPage === old.latest?.rootPage ? old.root : null);
    const ref: Ref = {
      sequence: entry.sequence,
      commitIds: [...old.commitIds, entry.commitId].slice(-tuning.recentCommits),
      timeMs: changesVersions(entry) ? entry.timeMs : old.timeMs,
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

    // The last key holds a copy of the ref, from which `repair` can rebuild it. Its list of `once` writers can be long,
    // so if the earlier keys all stay, and thus list the other writers, the copy lists only this commit's.
    const addsKey = this.#objects.format >= 2 && log.entries.length === 0 && log.kept.length > 0;
    const forRepair = addsKey && log.kept.length === old.spans.length ? { ...ref, once: once ? [once] : [] } : ref;
    const writes = keys.map(({ entries, span }, position) => {
      const key = symbolKey("version", symbol, span.name);
      const record = { entries, ref: position === keys.length - 1 ? forRepair : null };
      return this.#objects.create(key, VERSION_KEY.encode(this.#objects, key, record));
    });
    // INVARIANT: all that a ref points to is durable before it is written. A crash here leaves only garbage.
    await all([
      attempt.uploaded,
      ...writes,
      floor !== undefined && leaveNote(this.#objects, this.#runtime, { symbol, floor, sequence: old.sequence }),
    ]);
    return ref;
  }
}
