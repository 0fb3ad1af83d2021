// What stands behind a `Library`: it gives each public call its context, and its failures their final form.

import { awaitedLater } from "../base/async/fan-out.ts";
import { CountedCache } from "../base/cache.ts";
import { FirnError, hasCode, messageOf, throwIfAborted } from "../base/errors.ts";
import { say, see } from "../base/hints.ts";
import { Observation } from "../base/telemetry.ts";
import { quote } from "../base/wording.ts";
import { tryConditions } from "../calls/catalog/conditions.ts";
import type { StoredConfig } from "../calls/catalog/config.ts";
import { type Config, libraryFolder, readConfig } from "../calls/catalog/config.ts";
import { logRaising, upgradeLibrary } from "../calls/catalog/upgrade/raise-format.ts";
import type { WriterHost } from "../calls/feed/writer/writer.ts";
import { Intake } from "../calls/input/intake.ts";
import { type LibraryCall, onBranch, onSymbol, type SymbolCall, type Views } from "../calls/library-call.ts";
import { commitEdit, commitStep } from "../calls/write/commit-draft.ts";
import type { EditOptions, TableEdit } from "../calls/write/new-table.ts";
import type { Commit, DeleteOptions, StagedChoice, WriterOptions } from "../calls/write/types.ts";
import { checkFormat, FORMAT } from "../rows/codec/record/record.ts";
import type { TableShape } from "../rows/table/row-index.ts";
import type { Call, CallOptions, LongCallOptions } from "../storage/call.ts";
import { checkName } from "../storage/names.ts";
import type { Caller } from "../storage/objects.ts";
import { type Area, Objects } from "../storage/objects.ts";
import type { Branch } from "../versions/pins/branch.ts";
import { PinCache } from "../versions/pins/pin-cache.ts";
import { about, CALLS, type CallSpec } from "./calls.ts";
import type { Connection } from "./connection.ts";
import { type Deletion, deletionOf, editOf } from "./edits.ts";
import { takeOptions, WRITER_APPEND_OPTIONS } from "./options.ts";
import { progressReporter } from "./progress.ts";

/** A call, and what it runs within. */
export interface Invocation extends CallSpec {
  readonly symbol?: string;
  /** Shared by the requests of one batch. */
  readonly pins?: PinCache | undefined;
  readonly views?: Views | undefined;
  /** Set for a call inside a transaction. */
  readonly scope?: Scope | undefined;
  /** Registers the call in place of the connection. */
  readonly gate?: Pick<Connection, "enter">;
}

/** A transaction, as its calls see it. */
export interface Scope {
  readonly views: Views;
  readonly observation: Observation;
  readonly signal: AbortSignal;
  /** Registers a running call, as `Connection.enter` does. It throws once the callback has ended. */
  enter(): () => void;
}

type Work<C, O, R> = (call: C, options: O) => R;

interface Begun {
  readonly call: LibraryCall;
  release(): void;
}

export class LibraryHandle {
  readonly connection: Connection;
  readonly application: string;
  readonly name: string;
  readonly branch: Branch | undefined;
  readonly #folder: string;
  readonly #id: string;
  readonly #area: Area;
  #declared: TableShape | undefined;

  constructor(connection: Connection, application: string, name: string, config: Config, branch?: Branch) {
    this.connection = connection;
    this.application = application;
    this.name = name;
    this.branch = branch;
    this.#folder = libraryFolder(application, name);
    this.#id = config.id;
    connection.configs.note(this.#folder, config);
    this.#area = { prefix: `${this.#folder}${config.id}/`, scope: `${config.id}/` };
  }

  /** The newest that the store has seen. */
  get config(): Config {
    return this.connection.configs.of(this.#folder, this.#id);
  }

  onBranch(branch: Branch): LibraryHandle {
    return new LibraryHandle(this.connection, this.application, this.name, this.config, branch);
  }

  /** The same library, for a typed symbol. */
  expecting(declared: TableShape): LibraryHandle {
    const handle = new LibraryHandle(this.connection, this.application, this.name, this.config, this.branch);
    handle.#declared = declared;
    return handle;
  }

  /** Gives the format that the library had. */
  upgrade(options: CallOptions | undefined): Promise<number> {
    return this.run(about(CALLS.upgrade, this.name), options, (call) => this.#upgrade(this.connection.callFor(call)));
  }

  /** Fails with `E_UNSUPPORTED_STORE` if the service ignores a condition, whatever the store has seen before. */
  async tryConditions(call: LibraryCall): Promise<void> {
    const storeCall = this.connection.callFor(call);
    await tryConditions(storeCall, this.#folder, (await this.#currentConfig(storeCall)).bytes);
  }

  /** Makes a version. */
  commit(symbol: string, kind: TableEdit["kind"], argument: unknown, given: EditOptions): Promise<Commit> {
    return this.runOn(symbol, CALLS[kind], given, (call, options) =>
      commitEdit(
        call,
        editOf(kind, argument, options, (data) => new Intake(call, data, options)),
      ),
    );
  }

  async delete(
    symbol: string,
    kind: Deletion,
    given: (DeleteOptions & StagedChoice) | undefined,
    versions: readonly number[] = [],
  ): Promise<void> {
    await this.runOn(symbol, CALLS[kind], given, (call, options) =>
      commitStep(call, deletionOf(kind, options, versions), options),
    );
  }

  hostOf({ signal, message }: WriterOptions): WriterHost {
    const { connection } = this;
    // The writer keeps the store open itself.
    const spec = { ...CALLS.flush, gate: { enter: () => (): void => {} } };
    return {
      clock: connection.runtime.clock,
      closing: connection.closing,
      enter: () => connection.enter(),
      takeOptions: (given) => WRITER_APPEND_OPTIONS(given, "options"),
      commit: (symbol, gathered) =>
        this.runOn(symbol, spec, { signal }, (call) =>
          commitEdit(call, { kind: "append", gathered, options: { message } }),
        ),
    };
  }

  /** `work` gets a copy of the options, and starts before this returns. */
  run<T, O extends CallOptions>(
    spec: Invocation,
    given: O | undefined,
    work: Work<LibraryCall, O, Promise<T>>,
  ): Promise<T> {
    return this.observe(spec).around((observation) => {
      const begun = async (): Promise<T> => this.#within(spec, takeOptions(given, spec.options), observation, work);
      return this.connection.run(spec.verb, begun, spec.scope ?? spec.gate);
    });
  }

  /** Starts a call's span. */
  observe({ name, symbol, scope }: Pick<Invocation, "name" | "symbol" | "scope">): Observation {
    const subject = { application: this.application, library: this.name, branch: this.branch?.name, symbol };
    return new Observation(name, subject, scope?.observation);
  }

  /** Gives a context of this library to a call on another one, which words any failure. */
  lend<T>({ signal, observation }: Caller, work: (call: LibraryCall) => Promise<T>): Promise<T> {
    const leave = this.connection.enter();
    return this.#within({ name: "", verb: "" }, { signal }, observation, work).finally(leave);
  }

  runOn<T, O extends CallOptions>(
    symbol: string,
    spec: Invocation,
    given: O | undefined,
    work: Work<SymbolCall, O, Promise<T>>,
  ): Promise<T> {
    return this.run(about({ ...spec, symbol }, symbol), given, onNamedSymbol(symbol, work));
  }

  streamOn<T, O extends CallOptions>(
    symbol: string,
    spec: Invocation,
    given: O | undefined,
    work: Work<SymbolCall, O, AsyncIterable<T>>,
  ): AsyncGenerator<T> {
    return this.stream(about({ ...spec, symbol }, symbol), given, onNamedSymbol(symbol, work));
  }

  /** The options are taken now. Each step counts as a running call. Between steps, nothing keeps the store from closing. */
  stream<T, O extends CallOptions>(
    spec: Invocation,
    options: O | undefined,
    work: Work<LibraryCall, O, AsyncIterable<T>>,
  ): AsyncGenerator<T> {
    const step = <R>(task: () => Promise<R>): Promise<R> => this.connection.run(spec.verb, task, spec.scope);
    const taking = awaitedLater(step(async () => takeOptions(options, spec.options)));
    const begin = (taken: O, observation: Observation): Promise<Begun> =>
      step(async () => this.#begin(spec, taken, observation));
    const observe = (): Observation => this.observe(spec);

    // Its span starts with the first step, since a stream that is never read never ends.
    async function* items(): AsyncGenerator<T> {
      const observation = observe();
      let begun: Begun | undefined;
      let source: AsyncIterator<T> | undefined;
      try {
        const taken = await observation.during(() => taking);
        begun = await observation.during(() => begin(taken, observation));
        const { call } = begun;
        const advance = (): Promise<IteratorResult<T>> => {
          source ??= work(call, taken)[Symbol.asyncIterator]();
          return checkingLibraryExists(call, source.next());
        };
        for (;;) {
          const next = await observation.during(() => step(advance));
          if (next.done) return;
          yield next.value;
        }
      } finally {
        await source?.return?.();
        begun?.release();
        observation.end();
      }
    }
    return items();
  }

  async #within<T, O extends CallOptions>(
    spec: Invocation,
    options: O,
    observation: Observation,
    work: Work<LibraryCall, O, Promise<T>>,
  ): Promise<T> {
    const { call, release } = this.#begin(spec, options, observation);
    try {
      return await checkingLibraryExists(call, work(call, options));
    } finally {
      release();
    }
  }

  #begin(spec: Invocation, options: LongCallOptions & { dryRun?: boolean }, observation: Observation): Begun {
    const { connection } = this;
    // All the parts of the call share it, so a commit writes with the options that it finds as it starts.
    const config = { ...this.config };
    const confirm = async (): Promise<StoredConfig> => {
      const found = await this.#currentConfig(storeCall);
      Object.assign(config, found.config);
      return found;
    };
    const isOlder = (): boolean => this.config.readFormat < FORMAT;
    let raising: Promise<void> | undefined;
    if (spec.writes && !options.dryRun) connection.checkWritable();
    const signals = [options.signal, spec.scope?.signal].filter((signal) => signal !== undefined);
    const { call: storeCall, release } = connection.begin(
      signals.length > 1 ? AbortSignal.any(signals) : signals[0],
      observation,
    );
    const { schemas, byteBudget, readBudget, commitQueue, contention, pool } = connection;
    const shared = { config, schemas, byteBudget, readBudget, commitQueue, contention, pool };
    const cache =
      spec.caches && connection.options.cache ? new CountedCache(connection.options.cache, observation) : undefined;
    const call: LibraryCall = {
      ...storeCall,
      objects: new Objects(connection.gateway, storeCall, this.#area),
      ...shared,
      cache,
      pins: spec.pins ?? new PinCache(),
      views: spec.scope?.views ?? spec.views,
      declared: this.#declared,
      author: connection.options.author ?? null,
      confirmExists: async () => void (await confirm()),
      confirmWritable: async () => {
        const current = await confirm();
        checkFormat(current.config.writeFormat, "change this library");
        await connection.conditions.confirm(storeCall, this.#folder, current.bytes);
      },
      isOlder,
      raiseFormat: async () => {
        if (isOlder()) raising ??= this.#raise(storeCall);
        await raising;
      },
      advance: progressReporter(storeCall.logger, options.onProgress),
    };
    const end = (): void => {
      release();
      cache?.report(storeCall.logger, spec.verb);
    };
    return { call: this.branch ? onBranch(call, this.branch) : call, release: end };
  }

  async #upgrade(storeCall: Call): Promise<number> {
    const { from, config } = await upgradeLibrary(storeCall, this.#folder, this.#id);
    this.connection.configs.note(this.#folder, config);
    return from;
  }

  /** Upgrades the library for a change that has yet to be sent, so an unknown outcome is a plain failure of that change. */
  async #raise(storeCall: Call): Promise<void> {
    const from = await this.#upgrade(storeCall).catch((error: unknown) => {
      throwIfAborted(storeCall.signal);
      if (!hasCode(error, "E_PERMISSION", "E_COMMIT_UNKNOWN")) throw error;
      const advice = see("upgrade", "Have someone who may write its config run `firn upgrade`.");
      const problem = `The library has format ${this.config.readFormat}, and could not be upgraded for this change: ${messageOf(error.cause ?? error)}`;
      throw new FirnError(error.code === "E_PERMISSION" ? error.code : "E_STORAGE", say`${problem} ${advice}`, {
        cause: error,
      });
    });
    if (from < FORMAT) logRaising(storeCall, from);
  }

  async #currentConfig({ objects }: Call): Promise<StoredConfig> {
    const found = await readConfig(objects, this.#folder);
    if (found?.config.state !== "live" || found.config.id !== this.#id) {
      throw new FirnError(
        "E_NO_SUCH_LIBRARY",
        `The library ${quote(this.name)} has been deleted since it was opened. Open or create it again.`,
      );
    }
    checkFormat(found.config.readFormat, "read this library");
    this.connection.configs.note(this.#folder, found.config);
    return found;
  }
}

function onNamedSymbol<O, R>(symbol: string, work: Work<SymbolCall, O, R>): Work<LibraryCall, O, R> {
  return (call, options) => {
    checkName("symbol", symbol);
    return work(onSymbol(call, symbol), options);
  };
}

/** Reads skip the config to save a request. When something is absent, the reason may be that the library is. */
async function checkingLibraryExists<T>(call: LibraryCall, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (hasCode(error, "E_NO_SUCH_SYMBOL", "E_NO_SUCH_SNAPSHOT", "E_NO_SYMBOL_DATA", "E_CORRUPT")) {
      await call.confirmExists().catch((reason: unknown) => {
        if (hasCode(reason, "E_NO_SUCH_LIBRARY", "E_FORMAT_TOO_NEW")) throw reason;
      });
    }
    throw error;
  }
}
