import { createInterface } from "node:readline";
import { type ErrorCode, FirnError, hasCode, printable, quote, say, see, suggest } from "@firn/core/base";
import { type Library, type LongCallOptions, open, type Store, type VersionInfo } from "@firn/firndb";
import type { Command } from "commander";
import { ProgressLine } from "./output/progress.ts";

interface PlaceFlags {
  readonly store?: string;
  readonly app?: string;
  readonly library?: string;
  readonly author?: string;
}

/** What one run of a command works with. It opens the store when it is first asked to. */
export class Context {
  readonly flags: PlaceFlags;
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
  #library: Library | undefined;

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

  async store(): Promise<Store> {
    this.#store ??= await open(this.url, {
      application: this.flags.app ?? (process.env.FIRN_APP || "default"),
      author: this.flags.author ?? (process.env.FIRN_AUTHOR || undefined),
      logger: this.logger,
    });
    return this.#store;
  }

  async library({ create = false } = {}): Promise<Library> {
    const store = await this.store();
    try {
      this.#library ??= await store.library(this.libraryName, { create, signal: this.signal });
      return this.#library;
    } catch (error) {
      if (!hasCode(error, "E_NO_SUCH_LIBRARY")) throw error;
      const hint =
        suggest(this.libraryName, await store.listLibraries().catch(() => [])) ||
        " Check --store, or make it with `firn write`.";
      const place = quote(this.url.split("?")[0]!);
      throw new FirnError(
        error.code,
        `There is no library ${quote(this.libraryName)} in the application ${quote(store.application)} at ${place}.${hint}`,
      );
    }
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
    if (versions.length === 0)
      throw new FirnError("E_NO_SUCH_SYMBOL", say`There is no symbol ${quote(symbol)}. ${see("listSymbols")}`);
    return versions;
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
  ): Promise<T> {
    const library = await this.library();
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
