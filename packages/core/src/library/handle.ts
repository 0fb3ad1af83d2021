// What stands behind a `Library`: it gives each public call its context, and its failures their final form.
import type { Call, LibraryCall, Progress, SymbolCall } from "../call.ts";
import { checkFormat, FORMAT } from "../codec/record.ts";
import { FirnError, hasCode, messageOf } from "../errors.ts";
import { checkName } from "../storage/names.ts";
import { type Area, Objects } from "../storage/objects.ts";
import { quote, show } from "../wording.ts";
import { upgradeLibrary } from "./catalog.ts";
import { type Config, libraryFolder, readConfig } from "./config.ts";
import type { Connection } from "./connection.ts";
import { checkOptions, type OptionChecks } from "./options.ts";
import type { CallOptions, LongCallOptions } from "./types.ts";

/** How a public call is checked and described. */
export interface CallSpec {
  /** Completes "Cannot …", before the symbol if there is one. */
  readonly verb: string;
  readonly writes?: boolean;
  readonly options?: OptionChecks;
}

export class LibraryHandle {
  readonly connection: Connection;
  readonly application: string;
  readonly name: string;
  readonly config: Config;
  readonly #folder: string;
  readonly #area: Area;

  constructor(connection: Connection, application: string, name: string, config: Config) {
    this.connection = connection;
    this.application = application;
    this.name = name;
    this.config = config;
    this.#folder = libraryFolder(application, name);
    this.#area = { prefix: `${this.#folder}${config.id}/`, scope: `${config.id}/`, format: config.readFormat };
  }

  /** As it was last seen. */
  get format(): 1 | 2 {
    return this.#area.format as 1 | 2;
  }

  /** Gives the format that the library had. */
  upgrade(options: CallOptions | undefined): Promise<number> {
    return this.run({ verb: `upgrade the library ${quote(this.name)}`, writes: true }, options, async (call) => {
      const objects = new Objects(this.connection.gateway, call.signal);
      const before = await upgradeLibrary({ ...call, objects }, this.#folder, this.config.id);
      call.objects.raiseFormat(FORMAT);
      return before;
    });
  }

  run<T>(spec: CallSpec, options: LongCallOptions | undefined, work: (call: LibraryCall) => Promise<T>): Promise<T> {
    return this.connection.run(
      () => spec.verb,
      () => this.#perform(spec, options, work),
    );
  }

  runOn<T>(
    symbol: string,
    spec: CallSpec,
    options: LongCallOptions | undefined,
    work: (call: SymbolCall) => Promise<T>,
  ): Promise<T> {
    return this.connection.run(
      () => `${spec.verb} ${show(symbol)}`,
      () => this.#perform(spec, options, (call) => work(onSymbol(call, symbol))),
    );
  }

  /** Each step counts as a running call. Between steps, nothing keeps the store from closing. */
  async *stream<T>(
    symbol: string,
    spec: CallSpec,
    options: LongCallOptions | undefined,
    work: (call: SymbolCall) => AsyncIterable<T>,
  ): AsyncGenerator<T> {
    const step = <R>(task: () => Promise<R>): Promise<R> =>
      this.connection.run(() => `${spec.verb} ${show(symbol)}`, task);
    const { call, release } = await step(async () => this.#begin(spec, options));
    let items: AsyncIterator<T> | undefined;
    try {
      for (;;) {
        const next = await step(() => {
          items ??= work(onSymbol(call, symbol))[Symbol.asyncIterator]();
          return explained(call, items.next());
        });
        if (next.done) return;
        yield next.value;
      }
    } finally {
      await items?.return?.();
      release();
    }
  }

  async #perform<T>(
    spec: CallSpec,
    options: LongCallOptions | undefined,
    work: (call: LibraryCall) => Promise<T>,
  ): Promise<T> {
    const { call, release } = this.#begin(spec, options);
    try {
      return await explained(call, work(call));
    } finally {
      release();
    }
  }

  #begin(spec: CallSpec, options: LongCallOptions | undefined): { call: LibraryCall; release(): void } {
    const { connection, config } = this;
    checkOptions(options, spec.options);
    if (spec.writes) connection.checkWritable();
    const { call: storeCall, release } = connection.begin(options?.signal);
    const call: LibraryCall = {
      ...storeCall,
      objects: new Objects(connection.gateway, storeCall.signal, this.#area),
      config,
      schemas: connection.schemas,
      byteBudget: connection.byteBudget,
      commitQueue: connection.commitQueue,
      courtesy: connection.courtesy,
      pool: connection.pool,
      pace: connection.pace,
      confirmExists: async () => void (await this.#currentConfig(storeCall)),
      confirmWritable: async () =>
        checkFormat((await this.#currentConfig(storeCall)).writeFormat, "change this library"),
      advance: progressReporter(storeCall, options?.onProgress),
    };
    return { call, release };
  }

  async #currentConfig({ objects }: Call): Promise<Config> {
    const config = (await readConfig(objects, this.#folder))?.config;
    if (config?.state !== "live" || config.id !== this.config.id) {
      throw new FirnError(
        "E_NO_SUCH_LIBRARY",
        `The library ${quote(this.name)} has been deleted since it was opened. Open or create it again.`,
      );
    }
    checkFormat(config.readFormat, "read this library");
    this.#area.format = Math.max(this.#area.format, config.readFormat);
    return config;
  }
}

function onSymbol(call: LibraryCall, symbol: string): SymbolCall {
  checkName("symbol", symbol);
  return { ...call, symbol };
}

/** Reads skip the config to save a request. When something is absent, the reason may be that the library is. */
async function explained<T>(call: LibraryCall, work: Promise<T>): Promise<T> {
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

function progressReporter({ logger }: Call, onProgress: LongCallOptions["onProgress"]): LibraryCall["advance"] {
  if (!onProgress) return () => {};
  let total: Progress = { rows: 0, bytes: 0 };
  return ({ rows = 0, bytes = 0, symbols = 0, ...totals }) => {
    total = { ...total, ...totals, bytes: total.bytes + bytes };
    // Merges and retries move more rows than the caller gave.
    total = { ...total, rows: Math.max(total.rows, Math.min(total.rows + rows, total.totalRows ?? Infinity)) };
    if (total.totalSymbols !== undefined) total = { ...total, symbols: (total.symbols ?? 0) + symbols };
    if (rows + bytes + symbols === 0) return;
    try {
      onProgress({ ...total });
    } catch (error) {
      logger.warn(`onProgress threw, and was ignored: ${messageOf(error)}`);
    }
  };
}
