// The flags and arguments that choose some of a library's symbols.
import type { SymbolChoice } from "@firn/firndb";
import { type Command, Option } from "commander";
import { names } from "../flags.ts";

export interface ChoiceFlags {
  readonly symbols?: string[];
  readonly prefix?: string;
}

export const PREFIX = ["--prefix <text>", "only the symbols whose names start with this"] as const;

/** `note` ends the help of both flags. */
export function addChoiceFlags(command: Command, note = ""): Command {
  return command
    .addOption(new Option("--symbols <a,b>", `only these symbols${note}`).argParser(names).conflicts("prefix"))
    .option(PREFIX[0], PREFIX[1] + note);
}

/** For a command that works on every symbol, unless its arguments name some. */
export function choiceIn(named: string[], prefix: string | undefined): SymbolChoice {
  return { symbols: named.length > 0 ? named : undefined, prefix };
}
