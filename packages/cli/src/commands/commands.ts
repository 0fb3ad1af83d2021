import type { Library } from "@firn/firndb";
import type { Command } from "commander";
import { Context } from "../context.ts";
import { startStats } from "../output/stats.ts";

/** What a command on one symbol works with. `args` are those after the symbol. */
export interface Target {
  readonly context: Context;
  readonly library: Library;
  readonly symbol: string;
  readonly args: readonly string[];
}

type OnSymbol<Given> = (target: Target, flags: Given) => Promise<void>;

/** Declares commands, each with an example, and runs each in a context that is closed afterwards. */
export class Commands {
  readonly #program: Command;
  readonly #signal: AbortSignal;

  constructor(program: Command, signal: AbortSignal) {
    this.#program = program;
    this.#signal = signal;
  }

  /** The commands that follow stand under this heading in the help. */
  heading(text: string): void {
    this.#program.commandsGroup(`${text}:`);
  }

  /** A command that holds others. */
  group(name: string, description: string, example: string): Commands {
    return new Commands(this.#declare(name, description, example), this.#signal);
  }

  #declare(usage: string, description: string, example: string): Command {
    return this.#program.command(usage).description(description).addHelpText("after", `\nExample:\n  ${example}`);
  }

  add<Given>(
    usage: string,
    description: string,
    example: string,
    run: (context: Context, args: string[], flags: Given) => Promise<void>,
  ): Command {
    const command = this.#declare(usage, description, example);
    return command.action(async () => {
      const context = new Context(command, this.#signal);
      const printStats = context.flags.stats ? startStats(context.flags.json) : undefined;
      try {
        await run(context, command.args, command.opts() as Given);
      } finally {
        await context.close();
        printStats?.();
      }
    });
  }

  /** A command whose first argument is a symbol that must exist. */
  addOnSymbol<Given>(usage: string, description: string, example: string, run: OnSymbol<Given>): Command {
    return this.add<Given>(usage, description, example, (context, [symbol, ...args], flags) =>
      context.withSymbol(symbol!, (library) => run({ context, library, symbol: symbol!, args }, flags)),
    );
  }
}
