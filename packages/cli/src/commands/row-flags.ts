// The flags that choose a version, and rows of it.

import { type FirnError, invalid, quote } from "@firn/core/base";
import { aFilter, lookUp } from "@firn/core/calls";
import type { Bound, Description, Library, Moment, Range, ReadOptions } from "@firn/firndb";
import { indexTypeOf } from "@firn/output";
import { DataType } from "apache-arrow";
import { type Command, InvalidArgumentError } from "commander";
import type { Context } from "../context.ts";
import { names, versionOrTime } from "../flags.ts";
import { inCommandTerms } from "../terms.ts";
import { addVersionFlags, momentIn, type VersionFlags } from "./moment-flags.ts";

/** A version that is an argument. */
export function versionIn(context: Context, text: string): Moment | number {
  try {
    return versionOrTime(text);
  } catch (error) {
    if (error instanceof InvalidArgumentError) context.refuse(`a version is a number or a time. ${error.message}`);
    throw error;
  }
}

/** Finds the version, and an `asOf` under which later calls meet the same one. */
export async function pinned(
  context: Context,
  library: Library,
  symbol: string,
  flags: VersionFlags,
): Promise<{ asOf: Moment | number; description: Description }> {
  const { snapshot } = flags;
  const description = await context.withSnapshot(snapshot, () =>
    lookUp(library, symbol, { asOf: momentIn(flags), ...context.callOptions }),
  );
  return { asOf: snapshot === undefined ? description.version : { snapshot }, description };
}

export interface RangeFlags {
  readonly from?: string;
  readonly to?: string;
  readonly columns?: string[];
  readonly where?: string;
}

export function addBoundFlags(command: Command, purpose: string): Command {
  return command
    .option("--from <index>", `the first index value ${purpose}`)
    .option("--to <index>", "the last; a day or a month includes all of it");
}

export function addRangeFlags(command: Command): Command {
  return addBoundFlags(command, "to show").option("--columns <a,b>", "the columns to show, after the index", names);
}

type Shape = Pick<Description, "schema" | "index">;

export function rangeIn({ from, to }: RangeFlags, description: Shape | undefined): Range {
  const index = description?.index;
  const type = description && indexTypeOf(description);
  const boundOf = (text: string | undefined): Bound | undefined => {
    if (text === undefined || !DataType.isInt(type)) return text;
    if (!/^[+-]?\d+$/.test(text))
      throw invalid(`The index ${quote(index!)} holds integers, and ${quote(text)} is not one.`);
    return BigInt(text);
  };
  return { from: boundOf(from), to: boundOf(to) };
}

export function addWhereFlag(command: Command): Command {
  return command.option("--where <condition>", 'such as "price > 100 and venue in (XNYS, XNAS)"');
}

export function addRowFlags(command: Command): Command {
  return addWhereFlag(addRangeFlags(addVersionFlags(command)));
}

export function selectionIn(
  context: Context,
  flags: RangeFlags,
  description: Shape,
): Pick<ReadOptions, "range" | "where"> {
  return {
    range: rangeIn(flags, description),
    where: flags.where === undefined ? undefined : filterIn(context, flags.where),
  };
}

/** Bad grammar is a wrong call, and not a failure. */
export function filterIn(context: Context, text: string): string {
  try {
    return aFilter(text, "where");
  } catch (error) {
    return context.refuse(String((error as FirnError).phrase.reworded(inCommandTerms)));
  }
}
