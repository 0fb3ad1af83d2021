import { FirnError, hasCode } from "@firn/core/errors";
import { printable, quote, suggest } from "@firn/core/wording";
import { type Library, open, type Store } from "@firn/firndb";
import type { Command } from "commander";
import { ProgressLine } from "./output/progress.ts";

interface PlaceFlags {
  readonly store?: string;
  readonly app?: string;
  readonly library?: string;
}

/** What one run of a command works with. It opens the store when it is first asked to. */
export class Context {
  readonly flags: PlaceFlags;
  readonly signal: AbortSignal;
  readonly progress = new ProgressLine();
  readonly logger = {
    debug(): void {},
    warn: (message: string): void => void process.stderr.write(`firn: ${printable(message)}\n`),
  };
  readonly #command: Command;
  #store: Store | undefined;

  constructor(command: Command, signal: AbortSignal) {
    this.#command = command;
    this.flags = command.optsWithGlobals();
    this.signal = signal;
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
      logger: this.logger,
    });
    return this.#store;
  }

  async library({ create = false } = {}): Promise<Library> {
    const store = await this.store();
    try {
      return await store.library(this.libraryName, { create, signal: this.signal });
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
  async withSymbol<T>(symbol: string, use: (library: Library) => Promise<T>): Promise<T> {
    const library = await this.library();
    try {
      return await use(library);
    } catch (error) {
      if (!(error instanceof FirnError)) throw error;
      const message = error.message
        .replace("Cannot describe", "Cannot read")
        .replace("listVersions", "`firn log`")
        .replace("Use `rows`, or write it with `index`", "Write it with --index");
      if (error.code !== "E_NO_SUCH_SYMBOL") throw new FirnError(error.code, message, { cause: error });
      const others = (await library.listSymbols().catch(() => [])).filter((name) => name !== symbol);
      throw new FirnError(
        error.code,
        message.replace(" See listSymbols.", "") + (suggest(symbol, others) || " See `firn ls`."),
      );
    }
  }

  /** Ends the command as a wrong call. */
  refuse(message: string): never {
    this.#command.error(`error: ${message}`);
  }

  async close(): Promise<void> {
    this.progress.clear();
    await this.#store?.close();
  }
}

/** Declares commands, each with an example, and runs each in a context that is closed afterwards. */
export class Commands {
  readonly #program: Command;
  readonly #signal: AbortSignal;

  constructor(program: Command, signal: AbortSignal) {
    this.#program = program;
    this.#signal = signal;
  }

  add<Flags>(
    usage: string,
    description: string,
    example: string,
    run: (context: Context, args: string[], flags: Flags) => Promise<void>,
  ): Command {
    const command = this.#program
      .command(usage)
      .description(description)
      .addHelpText("after", `\nExample:\n  ${example}`);
    return command.action(async () => {
      const context = new Context(command, this.#signal);
      try {
        await run(context, command.args, command.opts() as Flags);
      } finally {
        await context.close();
      }
    });
  }
}
