// From a loading command's flags to a file that is ready to be stored.

import { hasCode } from "@firn/core/base";
import { lookUp } from "@firn/core/calls";
import type { FileOptions, FileSource, Guess, ImportOptions, Load, MODES } from "@firn/files";
import { typed } from "@firn/files/words";
import type { Library } from "@firn/firndb";
import type { Context } from "../context.ts";
import { flagFor } from "../terms.ts";
import { type CommitFlags, commitOptionsIn } from "./commit-flags.ts";
import { type RangeFlags, rangeIn } from "./row-flags.ts";
import { type RuleFlags, rulesIn } from "./rules.ts";

export type Operation = (typeof MODES)[number] | "stage";

export interface LoadFlags extends CommitFlags, RangeFlags, RuleFlags, Omit<FileOptions, "index"> {
  readonly index?: string | false;
  readonly job?: string;
  readonly sort?: boolean;
  readonly on?: string[];
  readonly partial?: boolean;
  readonly deleteMissing?: boolean;
  readonly create?: boolean;
  readonly allowEmpty?: boolean;
  readonly dryRun?: boolean;
  readonly dir?: string;
}

function needsSymbol(operation: Operation, { create }: LoadFlags): boolean {
  return (operation === "upsert" || operation === "update") && !create;
}

/** `undefined` if there is none yet, and the command may make it. */
export function libraryIfAny(context: Context, operation: Operation, flags: LoadFlags): Promise<Library | undefined> {
  const mayCreate = !needsSymbol(operation, flags) && context.branchName === undefined;
  return context.library().catch((error: unknown) => {
    if (hasCode(error, "E_NO_SUCH_LIBRARY") && mayCreate) return undefined;
    throw error;
  });
}

export async function openLoad(
  context: Context,
  library: Library | undefined,
  operation: Operation,
  symbol: string,
  source: FileSource,
  flags: LoadFlags,
): Promise<Load> {
  const files = await import("@firn/files");
  const { sort, on, partial, deleteMissing, create, allowEmpty } = flags;
  const index = flags.index === false ? null : flags.index;
  // Of a folder's files, the progress line counts how many are done.
  const callOptions = flags.dir === undefined ? context.callOptions : { signal: context.signal };
  const stored = needsSymbol(operation, flags)
    ? await context.withSymbol(symbol, (opened) => lookUp(opened, symbol, callOptions))
    : undefined;
  const options: ImportOptions = {
    ...files.fileOptionsIn({ ...flags, index }),
    index,
    sort,
    on,
    partial,
    deleteMissing,
    rules: rulesIn(flags),
    create,
    allowEmpty,
    ...(operation !== "stage" && commitOptionsIn(flags)),
    ...(operation === "update" && { range: rangeIn(flags, stored) }),
    mode: operation === "stage" ? "append" : operation,
    ...callOptions,
  };
  const loading = await files.Load.open(library, symbol, source, options);
  if (!sort || typeof (index === undefined ? loading.stored?.index : index) === "string") return loading;
  await loading.file.close();
  return context.refuse("--sort needs --index");
}

/** `about` says which file, where there are several. The first `told` guesses are passed over. */
export function warnOfGuesses(context: Context, { file }: Load, about = "", told = 0): void {
  for (const guess of file.guesses.slice(told)) {
    const advice = guess.value === undefined ? `See ${flagOf(guess)}.` : `To change that, pass ${flagOf(guess)}`;
    if (guess.doubtful) context.logger.warn(`${about}${guess.text} ${advice}`);
  }
}

export function flagOf({ option, value }: Guess): string {
  return value === undefined ? flagFor(option) : `${flagFor(option)} ${typed(value)}`;
}
