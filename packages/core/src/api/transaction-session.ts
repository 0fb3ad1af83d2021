// What stands behind a `Transaction`: it takes the calls of one run of the callback, and refuses those that come later.

import { abortable } from "../base/async/abortable.ts";
import { awaitedLater } from "../base/async/fan-out.ts";
import { followSignal } from "../base/async/follow-signal.ts";
import { type FirnError, invalid, throwIfAborted } from "../base/errors.ts";
import type { Observation } from "../base/telemetry.ts";
import { type LibraryCall, onSymbol, type SymbolCall } from "../calls/library-call.ts";
import type { Run } from "../calls/transaction/run.ts";
import type { Step } from "../calls/write/draft.ts";
import { Editor } from "../calls/write/editor.ts";
import type { EditOptions, TableEdit } from "../calls/write/new-table.ts";
import type { DeleteOptions, StagedChoice, WriteRequest } from "../calls/write/types.ts";
import type { LongCallOptions } from "../storage/call.ts";
import { checkName } from "../storage/names.ts";
import { alsoTo, type BatchKind, type Requests, runBatch } from "./batches.ts";
import { about, CALLS, type CallSpec } from "./calls.ts";
import { type Deletion, deletionOf, editOf } from "./edits.ts";
import type { LibraryHandle, Scope } from "./handle.ts";
import { takeOptions } from "./options.ts";
import { progressReporter } from "./progress.ts";

/** Aborts a transaction when any of the signals that it or its changes were given does. */
export class Stopper {
  readonly #controller = new AbortController();
  readonly #releases = new Map<AbortSignal, () => void>();

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  follow(source: AbortSignal | undefined): void {
    if (!source || this.#releases.has(source)) return;
    if (source.aborted) this.#controller.abort(source.reason);
    const { signal, release } = followSignal(source);
    const stop = (): void => this.#controller.abort(signal.reason);
    signal.addEventListener("abort", stop);
    this.#releases.set(source, () => {
      signal.removeEventListener("abort", stop);
      release();
    });
  }

  release(): void {
    for (const release of this.#releases.values()) release();
  }
}

export class Session implements Scope {
  readonly handle: LibraryHandle;
  readonly views: Run;
  readonly #call: LibraryCall;
  readonly #stopper: Stopper;
  readonly #running = new Set<Promise<void>>();
  #hasEnded = false;

  constructor(handle: LibraryHandle, call: LibraryCall, run: Run, stopper: Stopper) {
    this.handle = handle;
    this.views = run;
    this.#call = call;
    this.#stopper = stopper;
  }

  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  get observation(): Observation {
    return this.#call.observation;
  }

  enter(): () => void {
    if (this.#hasEnded)
      throw invalid("Its transaction has ended. Use `tx` only inside the callback, and await each call there.");
    let leave!: () => void;
    const running: Promise<void> = new Promise<void>((resolve) => {
      leave = resolve;
    }).then(() => void this.#running.delete(running));
    this.#running.add(running);
    return leave;
  }

  /** Runs the callback, and then waits for the calls that it began and did not await. */
  async during<T>(callback: () => T | PromiseLike<T>): Promise<T> {
    try {
      return await abortable((async () => callback())(), this.signal);
    } finally {
      this.#hasEnded = true;
      await Promise.all(this.#running);
    }
  }

  edit(symbol: string, kind: TableEdit["kind"], argument: unknown, given: EditOptions | undefined): Promise<void> {
    return this.#change(symbol, CALLS[kind], given, (call, options) => {
      this.views.adopt({ knownAt: options.knownAt });
      const edit = editOf(kind, argument, options, (data) => this.views.intakeOf(call, data, options));
      return { kind: "edit", editor: new Editor(call, edit) };
    });
  }

  delete(
    symbol: string,
    kind: Deletion,
    given: (DeleteOptions & StagedChoice) | undefined,
    versions: readonly number[] = [],
  ): Promise<void> {
    return this.#change(symbol, CALLS[kind], given, (_, options) => {
      this.views.adopt({ message: options.message });
      return deletionOf(kind, options, versions);
    });
  }

  /** `take` checks and copies the batch. */
  editEach(kind: BatchKind, take: () => Requests<WriteRequest>): Promise<void> {
    return this.#failingAll(async () => {
      const batch = take();
      for (const request of batch.requests) if (request.status === "rejected") throw request.reason;
      const { state } = this.views;
      const results = await runBatch(batch, this.#call.logger, async ({ symbol, data, ...rest }) => {
        if (state.failure) throw state.failure;
        await this.edit(symbol, kind, data, rest);
      });
      for (const result of results) if (result.status === "rejected") throw result.reason;
    });
  }

  #change<O extends LongCallOptions>(
    symbol: string,
    spec: CallSpec,
    given: O | undefined,
    stepOf: (call: SymbolCall, options: O) => Step,
  ): Promise<void> {
    const action = about(spec, symbol).verb;
    const change = async (): Promise<void> => {
      this.handle.connection.checkWritable();
      const options = takeOptions(given, spec.options);
      checkName("symbol", symbol);
      this.#stopper.follow(options.signal);
      throwIfAborted(this.signal);
      const advance = progressReporter(this.#call.logger, alsoTo(this.#call.advance, options.onProgress));
      const step = stepOf(onSymbol({ ...this.#call, advance }, symbol), options);
      const isDueNow = step.kind === "edit" && "intake" in step.editor.edit && step.editor.edit.intake.isReadOnce;
      await this.views.participant(symbol).add({ step, action }, isDueNow);
    };
    const observation = this.handle.observe({ name: spec.name, symbol, scope: this });
    return this.#failingAll(() => observation.around(() => this.handle.connection.run(action, change, this)));
  }

  /** A change that fails takes the transaction with it, so one that the callback forgets to await is still heard of. */
  #failingAll(work: () => Promise<void>): Promise<void> {
    const isInside = !this.#hasEnded;
    const leave = isInside ? this.enter() : undefined;
    const done = work().catch((error: FirnError) => {
      if (isInside) this.views.state.failure ??= error;
      throw error;
    });
    return isInside ? awaitedLater(done.finally(leave)) : done;
  }
}
