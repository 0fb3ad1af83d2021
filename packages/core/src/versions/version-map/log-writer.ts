// The writing half of the version map's private methods: all of a commit but its last step.

import { all } from "../../base/async/fan-out.ts";
import { assert } from "../../base/errors.ts";
import { checkLimit } from "../../base/limits.ts";
import type { Runtime } from "../../base/runtime.ts";
import { stampedName, symbolKey } from "../../storage/keys.ts";
import type { ImmutableObjects } from "../../storage/objects.ts";
import type { History, NewHistory } from "./intent.ts";
import type { Entry } from "./log.ts";
import { rewritesOf } from "./log.ts";
import type { LogReader } from "./log-reader.ts";
import { afterForgetting, fullSpans, keptByAppend, type LogLayout, splitIntoKeys } from "./merging.ts";
import { entriesOf, type NextEntry, refAfter } from "./next-ref.ts";
import { leaveNote } from "./note.ts";
import type { Ledger } from "./once.ts";
import { recentOf } from "./recent.ts";
import { type Base, type Ref, VERSION_KEY } from "./ref.ts";
import { type Span, spanOf } from "./span.ts";

/** One try at a commit. */
export interface Attempt {
  readonly base: Base;
  readonly timeMs: number;
  /** Resolves once the data and index that the commit reaches are durable. */
  readonly uploaded: Promise<unknown>;
  /** If the call has uploaded objects that this commit does not reach, the lowest stamp that they can have. */
  readonly wasteFloor: number | undefined;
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

  /** It merges the small version keys at the end of the log, or with `mergeAll` all that are not full. */
  async append(attempt: Attempt, change: NextEntry, { mergeAll = false } = {}): Promise<Ref> {
    const { ref } = attempt.base;
    assertSettled(ref);
    return this.#appendAfter((mergeAll ? fullSpans : keptByAppend)(ref.spans, this.#runtime.tuning), attempt, change);
  }

  /** Takes the ref's intent away. It merges nothing, so that it has nothing to read while other writers wait. */
  appendSettling(attempt: Attempt, change: NextEntry): Promise<Ref> {
    return this.#appendAfter(attempt.base.ref.spans.length, attempt, change);
  }

  /** A sweep's commit. It leaves no note: the sweep knows what garbage it has left. */
  async appendForgetting(attempt: Attempt, fence: number): Promise<Ref> {
    const { symbol, ref } = attempt.base;
    assertSettled(ref);
    const log = afterForgetting(ref.spans, await this.#reader.entries(symbol, ref.spans), fence, this.#runtime.tuning);
    return this.#write(attempt, { latest: ref.latest, fence }, log, undefined);
  }

  /** Writes a whole log afresh. An intent stays. */
  replace(attempt: Attempt, entries: readonly Entry[]): Promise<Ref> {
    const { latest, intent } = attempt.base.ref;
    return this.#write(attempt, { latest, intent }, { kept: [], entries, isRewritten: true }, 0);
  }

  /** Stores entries from another log as those of the commit with this sequence. No ref names them yet. */
  async store({ base, uploaded }: Attempt, { entries, ...history }: NewHistory, sequence: number): Promise<History> {
    // A repair takes a history on the word of its version keys, so they come after all that they name.
    await uploaded;
    const own = entries.map((entry) => ({ ...entry, sequence }));
    const keys = own.length > 0 ? this.#cutIntoKeys(base.ref, own) : [];
    await all(keys.map((key) => this.#create(base.symbol, key, null)));
    return { deletedThrough: null, ...history, spans: keys.map(({ span }) => span) };
  }

  async #appendAfter(wanted: number, attempt: Attempt, change: NextEntry): Promise<Ref> {
    const { symbol, ref } = attempt.base;
    const brought = change.history?.spans ?? [];
    // The entry of a branch's pin is stored with the symbol's first commit there.
    const keep = ref.spans[0]?.unwritten ? 0 : brought.length > 0 ? ref.spans.length : wanted;
    assert(brought.length === 0 || keep === ref.spans.length, "no history is brought onto a pin");
    const entries = await this.#reader.entries(symbol, ref.spans.slice(keep));
    const log = { kept: [...ref.spans.slice(0, keep), ...brought], entries };
    const deletes = change.tombstones?.length || typeof change.tombstoneAll === "number";
    const freesVersions =
      rewritesOf(change).length > 0 ||
      deletes ||
      brought.some(({ amended }) => amended) ||
      typeof change.history?.deletedThrough === "number";
    const freesOthers = keep < ref.spans.length || change.consumed?.length;
    const floor = freesVersions ? 0 : (attempt.wasteFloor ?? (freesOthers ? ref.sequence : undefined));
    return this.#write(attempt, change, log, floor);
  }

  /** If the commit makes garbage, `floor` is the lowest stamp that it can have, and the sweep queue is told. */
  async #write(attempt: Attempt, change: NextEntry, log: LogLayout, floor: number | undefined): Promise<Ref> {
    const { symbol, ref: old } = attempt.base;
    const { random, tuning } = this.#runtime;
    const added = entriesOf(old, change, random.id(), attempt.timeMs);
    const entry = added.at(-1)!;
    const keys = this.#cutIntoKeys(old, [...log.entries, ...added]);
    // A history comes between the old ref's recent entries and this commit's, and a sweep or a repair rewrites them.
    const before = change.history?.spans.length ? [] : log.isRewritten ? log.entries : old.recent;
    const ref: Ref = {
      ...refAfter(old, entry, change),
      commitIds: [...old.commitIds, entry.commitId].slice(-tuning.recentCommits),
      forgottenThrough: Math.max(old.forgottenThrough, log.forgottenThrough ?? 0),
      spans: [...log.kept, ...keys.map(({ span }) => span)],
      recent: recentOf([...before, ...added]),
    };
    // An intent's writers count already: once its transaction has committed, nothing may refuse it.
    checkWriters([...ref.once, ...(ref.intent?.once ?? [])]);

    // The last key holds a copy of the ref, from which `repair` can rebuild it. Its list of `once` writers can be long,
    // so if the earlier keys all stay, and thus list the other writers, the copy lists only this commit's.
    const addsKey = log.entries.length === 0 && log.kept.length > 0;
    const forRepair = addsKey && log.kept.length === old.spans.length ? { ...ref, once: change.once ?? [] } : ref;
    const writes = keys.map((key, at) => this.#create(symbol, key, at === keys.length - 1 ? forRepair : null));
    // INVARIANT: all that a ref points to is durable before it is written. A crash here leaves only garbage.
    await all([
      attempt.uploaded,
      ...writes,
      floor !== undefined && leaveNote(this.#objects, this.#runtime, { symbol, floor, sequence: old.sequence }),
    ]);
    return ref;
  }

  #cutIntoKeys({ sequence }: Ref, log: readonly Entry[]): NewKey[] {
    const { random, tuning } = this.#runtime;
    return splitIntoKeys(log, tuning.versionKeyBytes).map((entries) => ({
      entries,
      span: spanOf(stampedName(sequence, random.id()), entries),
    }));
  }

  #create(symbol: string, { entries, span }: NewKey, ref: Ref | null): Promise<void> {
    const key = symbolKey("version", symbol, span.name);
    return this.#objects.create(key, VERSION_KEY.encode(this.#objects, key, { entries, ref }));
  }
}

interface NewKey {
  readonly entries: readonly Entry[];
  readonly span: Span;
}

function assertSettled({ intent }: Ref): void {
  assert(!intent, "no commit is made over an intent");
}

function checkWriters(once: readonly Ledger[]): void {
  const count = new Set(once.map(({ writer }) => writer)).size;
  checkLimit("onceWriters", count, "`once` writers of this symbol", "Name the job as the writer, not its run.");
}
