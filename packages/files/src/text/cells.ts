// A table whose values are still text.
import { FirnError, quote, say, type Text } from "@firn/core/base";
import type { DataType } from "apache-arrow";
import type { DecimalMark, FileOptions } from "../types.ts";

/** An empty field is null. One that is quoted, where others are not, is the empty string. */
export type Cell = string | null;

/** Columns that only later chunks have are null here. */
export interface TextChunk {
  readonly columns: readonly (readonly Cell[])[];
  /** Where each row starts. */
  readonly lines: readonly number[];
}

/** Its other parts are final once the chunks have been read. */
export interface TextTable {
  readonly chunks: AsyncIterable<TextChunk>;
  readonly columns: readonly TextColumn[];
  /** Absent where numbers have one spelling, as in JSON. */
  readonly delimiter?: string | undefined;
  /** What to pass if the first rows turn out to belong to the header. */
  readonly headerAdvice?: Text | undefined;
  /** How many of the first rows look as if they do. */
  readonly extraHeaderRows?: number;
  readonly dialect?: Dialect;
}

/** What a file's format says about all of its cells. */
export interface Dialect {
  /** Its text may have the guard against formulas. */
  readonly isGuarded?: boolean;
  /** It is a workbook whose days count from 1904. */
  readonly isFrom1904?: boolean;
}

export interface TextColumn {
  readonly name: string;
  /** The file gives it no name, so it is dropped if it has no value either. */
  readonly isUnnamed?: boolean;
  /** An option has said that it holds times. */
  readonly isTime?: boolean;
  /** All its values are strings in JSON or text in a workbook, which are not taken for numbers. */
  isQuoted?: boolean;
  /** The decimal mark of its cells, where the format settles it. */
  mark?: DecimalMark | undefined;
  /** Text that the two marks read differently, where the numbers beside it say nothing of how text is spelled. */
  twofold?: Spot | undefined;
  /** Its values are JSON arrays or objects, which have this type. */
  nested?: DataType;
}

/** A value and where it is. */
export interface Spot {
  readonly line: number;
  readonly text: string;
}

export const USUAL_NULLS = /^(?:n\/?a|n\.a\.?|#n\/?a|<na>|nan|nat|null|\(null\)|none|nil|\\n|-{1,3}|[–—?]|\.{1,2}|)$/i;
/** Those among them that may also be a ticker or a category. */
export const NULL_OR_NAME = /^(?:NA[NT]?|[Nn](?:a|one|il)|NONE|NIL)$/;
export const BOOLEAN = /^(?:true|false)$/i;

export function refusal(column: string, { line, text }: Spot, problem: Text): FirnError {
  const shown = text.length > 60 ? `${text.slice(0, 60)}…` : text;
  return new FirnError("E_SCHEMA", say`On line ${line}, in column ${quote(column)}, ${quote(shown)} ${problem}`);
}

export function nullTest({ nulls }: FileOptions): (text: string) => boolean {
  const given = nulls && new Set(["", ...nulls]);
  return given
    ? (text) => given.has(text)
    : (text) => text.length <= 6 && !(text.charCodeAt(0) >= 48 && text.charCodeAt(0) <= 57) && USUAL_NULLS.test(text);
}

/** What a parser of one cell throws. Its caller knows the line and the column. */
export class Problem extends Error {
  /** It follows the value. Without it, the value just does not fit the type. */
  text: Text | undefined;
}

export function fail(text?: Text): never {
  throw Object.assign(new Problem(), { text });
}
