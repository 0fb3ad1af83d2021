import { createInterface } from "node:readline";
import { type ErrorCode, FirnError, hasCode, printable, quote, quoteAll, say, see, suggest } from "@firn/core/base";
import {
  type CacheOptions,
  type Library,
  type LongCallOptions,
  type OpenOptions,
  open,
  type Store,
  type VersionInfo,
} from "@firn/firndb";
import { jsonText } from "@firn/output";
import type { Command } from "commander";
import { bytesIn } from "./flags.ts";
import { print } from "./output/print.ts";
import { ProgressLine } from "./output/progress.ts";

interface CommonFlags {
  readonly store?: string;
  readonly app?: string;
  readonly library?: string;
  readonly branch?: string;
  readonly author?: string;
  readonly cache?: string;
  readonly cacheSize?: string;
  readonly json?: boolean;
  readonly stats?: boolean;
}

/** What one run of a command works with. It opens the store when it is first asked to. */
export class Context {
  readonly flags: CommonFlags;
  readonly signal: AbortSignal;
  readonly progress = new ProgressLine();
  readonly logger = {
    debug(): void {},
    warn: (message: string): void => {
      this.progress.clear();
      process.stderr.write(`firn: ${printable(message)}\n`);
    },
  };
  readonly #command: Command;
  #store: Store | undefined;
  #mainLine: Library | undefined;
  #branch: Library | undefined;

  constructor(command: Command, signal: AbortSignal) {
    this.#command = command;
    this.flags = command.optsWithGlobals();
    this.signal = signal;
  }

  get callOptions(): LongCallOptions {
    return { signal: this.signal, onProgress: this.progress.onProgress };
  }

  get url(): string {
    return this.flags.store ?? (process.env.FIRN_STORE || "./.firn");
  }

  get libraryName(): string {
    return this.flags.library ?? (process.env.FIRN_LIBRARY || "default");
  }

  get branchName(): string | undefined {
    return this.flags.branch ?? (process.env.FIRN_BRANCH || undefined);
  }

  get cacheDirectory(): string | undefined {
    return this.flags.cache ?? (process.env.FIRN_CACHE || undefined);
  }

  #cacheOptions(): CacheOptions | undefined {
    const dir = this.cacheDirectory;
    if (dir === undefined && this.flags.cacheSize !== undefined) this.refuse("--cache-size needs --cache");
    if (dir === undefined) return undefined;
    const size = this.flags.cacheSize ?? (process.env.FIRN_CACHE_SIZE || undefined);
    if (size === undefined) return { dir };
    return {
      dir,
      maxBytes: bytesIn(size) ?? this.refuse(`the cache's size is ${quote(size)}. Give one such as 500MB or 2GiB`),
    };
  }

  async store(): Promise<Store> {
    this.#store ??= await this.openStore(this.url);
    return this.#store;
  }

  /** The caller closes it. The flags replace what is `usual`. */
  openStore(
    url: string,
    application = this.flags.app ?? (process.env.FIRN_APP || "default"),
    usual: OpenOptions = {},
  ): Promise<Store> {
    const author = this.flags.author ?? (process.env.FIRN_AUTHOR || undefined);
    return open(url, {
      ...usual,
      application,
      author,
      cache: this.#cacheOptions() ?? usual.cache,
      logger: this.logger,
    });
  }

  /** The library, or the branch of it that the command is to work on. */
  async library({ create = false } = {}): Promise<Library> {
    const name = this.branchName;
    if (name === undefined) return this.mainLine({ create });
    this.#branch ??= await this.withBranch(name, (main) => main.branch(name, { signal: this.signal }));
    return this.#branch;
  }

  async mainLine({ create = false } = {}): Promise<Library> {
    this.#mainLine ??= await this.libraryNamed(this.libraryName, create);
    return this.#mainLine;
  }

  /** If it is not there, the error says which are. */
  async libraryNamed(name: string, create = false): Promise<Library> {
    const store = await this.store();
    try {
      return await store.library(name, { create, signal: this.signal });
    } catch (error) {
      if (!hasCode(error, "E_NO_SUCH_LIBRARY")) throw error;
      const place = quote(this.url.split("?")[0]!);
      const hint = await whereElse(store, name).catch(() => "");
      throw new FirnError(
        error.code,
        `There is no library ${quote(name)} in the application ${quote(store.application)} at ${place}.${hint}`,
      );
    }
  }

  /** Runs `use` on the main line. If the branch is not there, the error offers the nearest that is. */
  async withBranch<T>(name: string, use: (main: Library) => Promise<T>): Promise<T> {
    const list = async (main: Library): Promise<string[]> => (await main.listBranches()).map((each) => each.name);
    return this.#suggesting("E_NO_SUCH_LIBRARY", name, list, use, await this.mainLine());
  }

  /** Runs `use` on the library. If the symbol is not there, the error offers the nearest that is. */
  withSymbol<T>(symbol: string, use: (library: Library) => Promise<T>): Promise<T> {
    return this.#suggesting("E_NO_SUCH_SYMBOL", symbol, (library) => library.listSymbols(), use);
  }

  /** Likewise for a snapshot. */
  withSnapshot<T>(name: string | undefined, use: (library: Library) => Promise<T>): Promise<T> {
    const list = async (library: Library): Promise<string[]> => (await library.listSnapshots()).map(({ name }) => name);
    return this.#suggesting("E_NO_SUCH_SNAPSHOT", name ?? "", list, use);
  }

  /** Fails if there are none. */
  async versionsOf(library: Library, symbol: string): Promise<VersionInfo[]> {
    const versions = await library.listVersions(symbol, this.callOptions);
    if (versions.length > 0) return versions;
    const wasDeleted = (await library.listSymbols({ prefix: symbol, deleted: true })).includes(symbol);
    const advice = wasDeleted
      ? "It has been deleted: see `firn log --prefix` and `firn undelete`."
      : see("listSymbols");
    throw new FirnError("E_NO_SUCH_SYMBOL", say`There is no symbol ${quote(symbol)}. ${advice}`);
  }

  /** Returns only if the user agrees. */
  async confirm(action: string, hasAgreed: boolean | undefined): Promise<void> {
    if (hasAgreed) return;
    if (!process.stdin.isTTY) this.refuse(`${action}? There is no terminal to ask at, so pass --yes`);
    process.stderr.write(`${action}? [y/N] `);
    const lines = createInterface({ input: process.stdin, signal: this.signal });
    const { value: answer = "" } = await lines[Symbol.asyncIterator]().next();
    lines.close();
    if (!/^y(es)?$/i.test(answer.trim())) throw new FirnError("E_ABORTED", "Nothing was deleted.");
  }

  async #suggesting<T>(
    code: ErrorCode,
    name: string,
    list: (library: Library) => Promise<string[]>,
    use: (library: Library) => Promise<T>,
    given?: Library,
  ): Promise<T> {
    const library = given ?? (await this.library());
    try {
      return await use(library);
    } catch (error) {
      if (!hasCode(error, code)) throw error;
      const others = (await list(library).catch(() => [])).filter((other) => other !== name);
      const hint = suggest(name, others);
      throw hint
        ? error.withMessage(error.phrase.reworded(({ kind }) => (kind === "call" ? say`${hint.trim()}` : undefined)))
        : error;
    }
  }

  /** Prints the value with `--json`, and otherwise the lines. */
  report(value: unknown, lines: () => readonly string[]): void {
    this.progress.clear();
    for (const line of this.flags.json ? [jsonText(value, 2)] : lines()) print(line);
  }

  /** Ends the command as a wrong call. */
  refuse(message: string): never {
    this.progress.clear();
    this.#command.error(`error: ${message}`);
  }

  async close(): Promise<void> {
    this.progress.clear();
    await this.#store?.close();
  }
}

async function whereElse(store: Store, name: string): Promise<string> {
  const libraries = await store.listLibraries();
  if (libraries.length > 0) return `${suggest(name, libraries)} It has ${quoteAll(libraries)}: choose with --library.`;
  const applications = await store.listApplications();
  return applications.length > 0
    ? ` The store has the applications ${quoteAll(applications)}: choose with --app.`
    : " Check --store, or make it with `firn write`.";
}
