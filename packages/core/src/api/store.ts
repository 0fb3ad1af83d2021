import type { Cache, CacheOptions } from "../base/cache.ts";
import { doing, FirnError, hasCode, throwIfAborted } from "../base/errors.ts";
import { say, see } from "../base/hints.ts";
import { loadKernels } from "../base/kernels/kernels.ts";
import { DEFAULT_RUNTIME, type Logger, type Runtime } from "../base/runtime.ts";
import { Observation } from "../base/telemetry.ts";
import { quote, show } from "../base/wording.ts";
import { type Config, libraryFolder } from "../calls/catalog/config.ts";
import * as catalog from "../calls/catalog/libraries.ts";
import type { LibraryOptions } from "../calls/catalog/types.ts";
import type { Call, CallOptions } from "../storage/call.ts";
import { checkName } from "../storage/names.ts";
import type { ObjectStore } from "../storage/object-store.ts";
import type { CallSpec } from "./calls.ts";
import { Connection } from "./connection.ts";
import { LibraryHandle } from "./handle.ts";
import { Library } from "./library.ts";
import { aBoolean, LIBRARY_OPTIONS, must, OPEN_OPTIONS, type OptionChecks, takeOptions } from "./options.ts";
import type { OpenOptions } from "./types.ts";

const DEFAULT_CONCURRENCY = 64;
const OPENING = "open the store";

/** Each completes "Cannot … the library". */
const VERBS = {
  library: "open",
  createLibrary: "create",
  setLibraryOptions: "change",
  deleteLibrary: "delete",
  hasLibrary: "look for",
};

export const aBackend = must("a string with a URL or a folder's path, or an ObjectStore", (value) =>
  ["get", "put", "list", "delete"].every(
    (verb) => typeof (value as Record<string, unknown> | null)?.[verb] === "function",
  ),
);

/** The libraries of one application. Get one from `open`. */
export class Store {
  readonly application: string;
  readonly #connection: Connection;

  /** @internal */
  constructor(connection: Connection, application: string) {
    this.#connection = connection;
    this.application = application;
  }

  /** Fails with `E_NO_SUCH_LIBRARY` unless `create` is set. The library's options apply only when it is created. */
  library(
    name: string,
    options: LibraryOptions & CallOptions & { readonly create?: boolean | undefined } = {},
  ): Promise<Library> {
    const checks = { ...LIBRARY_OPTIONS, create: aBoolean };
    return this.#onLibrary("library", name, options, checks, async (call, folder, options) => {
      for (;;) {
        const found = await catalog.findLibrary(call, folder);
        if (found) {
          // Whoever would create it means to write. The outcome matters only to a commit, which asks again.
          if (options.create && !this.#connection.options.readOnly)
            await this.#connection.conditions
              .confirm(call, folder, found.bytes)
              .catch(() => throwIfAborted(call.signal));
          return this.#library(name, found.config);
        }
        const problem = say`The application ${quote(this.application)} has no such library. ${see("createLibrary", "Create it first.")}`;
        if (!options.create) throw new FirnError("E_NO_SUCH_LIBRARY", problem);
        try {
          return await this.#create(call, name, options);
        } catch (error) {
          if (!hasCode(error, "E_ALREADY_EXISTS")) throw error;
        }
      }
    });
  }

  /** Fails with `E_ALREADY_EXISTS`, or with `E_UNSUPPORTED_STORE` if storage does not honour conditional writes. */
  createLibrary(name: string, options: LibraryOptions & CallOptions = {}): Promise<Library> {
    return this.#onLibrary("createLibrary", name, options, LIBRARY_OPTIONS, (call, _, taken) =>
      this.#create(call, name, taken),
    );
  }

  /**
   * Changes the options that are given, for what is written from now on, by every client. Stored rows stay as they are.
   */
  setLibraryOptions(name: string, options: LibraryOptions & CallOptions): Promise<void> {
    return this.#onLibrary("setLibraryOptions", name, options, LIBRARY_OPTIONS, async (call, folder, taken) => {
      this.#connection.checkWritable();
      this.#connection.configs.note(folder, await catalog.setLibraryOptions(call, folder, taken));
    });
  }

  /** Removes a library and all its data for good, if there is one. Handles to it fail from then on. */
  deleteLibrary(name: string, options?: CallOptions): Promise<void> {
    return this.#onLibrary("deleteLibrary", name, options, {}, async (call, folder) => {
      this.#connection.checkWritable();
      await catalog.deleteLibrary(call, folder);
    });
  }

  /** Whether this application has it. A damaged config is `E_CORRUPT`, and not false. */
  hasLibrary(name: string, options?: CallOptions): Promise<boolean> {
    return this.#onLibrary("hasLibrary", name, options, {}, catalog.findLibrary).then(Boolean);
  }

  /** This application's libraries, sorted. */
  listLibraries(options?: CallOptions): Promise<string[]> {
    return this.#run({ name: "listLibraries", verb: "list the libraries" }, options, (call) =>
      catalog.listLibraries(call, this.application),
    );
  }

  /** The applications that have a library in this place, sorted. */
  listApplications(options?: CallOptions): Promise<string[]> {
    return this.#run({ name: "listApplications", verb: "list the applications" }, options, catalog.listApplications);
  }

  /** Waits for running calls, refuses new ones, and frees connections. A backend that was passed to `open` stays open. */
  close(): Promise<void> {
    return this.#connection.close();
  }

  #onLibrary<T, O extends CallOptions>(
    method: keyof typeof VERBS,
    name: string,
    options: O | undefined,
    checks: OptionChecks,
    work: (call: Call, folder: string, options: O) => Promise<T>,
  ): Promise<T> {
    const spec = { name: method, verb: `${VERBS[method]} the library ${show(name)}`, options: checks, library: name };
    return this.#run(spec, options, async (call, taken) => {
      checkName("library", name);
      return work(call, libraryFolder(this.application, name), taken);
    });
  }

  #run<T, O extends CallOptions>(
    { name, verb, options: checks, library }: CallSpec & { readonly library?: string },
    options: O | undefined,
    work: (call: Call, options: O) => Promise<T>,
  ): Promise<T> {
    return new Observation(name, { application: this.application, library }).around((observation) =>
      this.#connection.run(verb, async () => {
        const taken = takeOptions(options, checks);
        const { call, release } = this.#connection.begin(taken.signal, observation);
        return work(call, taken).finally(release);
      }),
    );
  }

  async #create(call: Call, name: string, options: LibraryOptions): Promise<Library> {
    this.#connection.checkWritable();
    const config = await catalog.createLibrary(call, libraryFolder(this.application, name), options);
    this.#connection.conditions.trust();
    return this.#library(name, config);
  }

  #library(name: string, config: Config): Library {
    return new Library(new LibraryHandle(this.#connection, this.application, name, config));
  }
}

export interface StoreParts {
  readonly ownsBackend?: boolean;
  readonly runtime?: Runtime;
  /** Needed for the option `cache`. */
  readonly openCache?: (options: CacheOptions, runtime: Runtime) => Cache;
}

/** A checked copy. */
export function takeOpenOptions(options: OpenOptions | undefined): OpenOptions {
  return doing(OPENING, () => takeOptions(options, OPEN_OPTIONS));
}

/** Sends no request. */
export function createStore(
  backend: ObjectStore,
  given?: OpenOptions,
  { ownsBackend = false, runtime = DEFAULT_RUNTIME, openCache }: StoreParts = {},
): Store {
  doing(OPENING, () => aBackend(backend, "target"));
  const options = takeOpenOptions(given);
  doing(OPENING, loadKernels);
  const { application = "default", readOnly = false, concurrency = DEFAULT_CONCURRENCY, logger, author } = options;
  const own = {
    ...runtime,
    logger: logger ? harmless(logger) : runtime.logger,
    tuning: { ...runtime.tuning, threads: options.threads ?? runtime.tuning.threads },
  };
  const cache = doing(OPENING, () => options.cache && openCache!(options.cache, own));
  return new Store(new Connection(backend, { readOnly, concurrency, ownsBackend, author, cache }, own), application);
}

/** A logger that throws must not turn a commit that landed into a failure. */
function harmless(logger: Logger): Logger {
  const guarded = (level: keyof Logger) => (message: string) => {
    try {
      logger[level](message);
    } catch {}
  };
  return { debug: guarded("debug"), warn: guarded("warn") };
}
