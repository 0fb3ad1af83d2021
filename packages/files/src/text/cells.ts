// A table whose values are still text.
import { FirnError, quote, say, type Text } from "@firn/core/base";
import type { DataType } from "apache-arrow";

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
  /** Absent for JSON. */
  readonly delimiter?: string;
}

export interface TextColumn {
  readonly name: string;
  /** The file gives it no name, so it is dropped if it has no value either. */
  readonly isUnnamed?: boolean;
  /** All its values are JSON strings, which are not taken for numbers. */
  isQuoted?: boolean;
  /** Its values are JSON arrays or objects, which have this type. */
  nested?: DataType;
}

/** A value and where it is. */
export interface Spot {
  readonly line: number;
  readonly text: string;
}

export const USUAL_NULLS = /^(?:n\/?a|n\.a\.?|#n\/?a|<na>|nan|nat|null|\(null\)|none|nil|\\n|-{1,3}|[–—?]|\.{1,2}|)$/i;
export const BOOLEAN = /^(?:true|false)$/i;

export function refusal(column: string, { line, text }: Spot, problem: Text): FirnError {
  const shown = text.length > 60 ? `${text.slice(0, 60)}…` : text;
  return new FirnError("E_SCHEMA", say`On line ${line}, in column ${quote(column)}, ${quote(shown)} ${problem}`);
}
