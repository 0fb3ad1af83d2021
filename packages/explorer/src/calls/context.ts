// What the explorer's own calls share.
import { invalid } from "@firn/core/base";
import { aString, handleOf, hasPattern, nodeOf, VERSION_OPTIONS, withVersion } from "@firn/core/calls";
import { type Batch, readArrow, readableCells, typeName } from "@firn/core/columns";
import type { Root } from "@firn/core/table";
import type { Description, Library, ReadOptions } from "@firn/firndb";
import { cellText, indexTypeOf, isNumeric } from "@firn/output";
import { DataType, type Field, type Table } from "apache-arrow";
import {
  CELL_CHARACTERS,
  type Cell,
  type ColumnInfo,
  type OwnCalls,
  type Pin,
  type Rows,
  type Side,
  shortened,
} from "../wire.ts";

export interface Context {
  readonly library: Library;
  /** The library without its branch. */
  main(): Promise<Library>;
  readonly signal: AbortSignal;
}

export type Ask<Name extends keyof OwnCalls> = Parameters<OwnCalls[Name]>[0];
export type Answer<Name extends keyof OwnCalls> = ReturnType<OwnCalls[Name]>;

export type Implementations = {
  readonly [Name in keyof OwnCalls]: (context: Context, ask: Ask<Name>) => Answer<Name> | Promise<Answer<Name>>;
};

/** INVARIANT: every filter that the page sends passes here. */
export function optionsOf({ signal }: Context, { asOf, where }: Rows): Pick<ReadOptions, "asOf" | "where" | "signal"> {
  if (where !== undefined && hasPattern(nodeOf(aString(where, "where"))))
    throw invalid(
      "A filter here cannot have a regular expression, since nothing could stop a slow one. In SQL, use like or regexp_matches.",
    );
  return { asOf, where, signal };
}

export async function libraryOf(context: Context, { isMain }: Side): Promise<Library> {
  return isMain ? context.main() : context.library;
}

export function rootOf({ signal }: Context, library: Library, symbol: string, asOf: Pin | undefined): Promise<Root> {
  const spec = { name: "describe", verb: "read", caches: true, options: VERSION_OPTIONS };
  return handleOf(library).runOn(symbol, spec, { asOf, signal }, (call, taken) =>
    withVersion(call, taken.asOf, ({ root }) => root),
  );
}

/** An index value from its text. */
export function boundOf(table: Pick<Description, "schema" | "index">, text: string): string | bigint {
  if (!DataType.isInt(indexTypeOf(table))) return text;
  if (!/^[+-]?(\d{1,20}|\d{1,3}(,\d{3}){1,6})$/.test(text))
    throw invalid("The index holds whole numbers. Give one of those.");
  return BigInt(text.replaceAll(",", ""));
}

export function columnInfo({ name, type }: Field): ColumnInfo {
  return { name, type: typeName(type), isNumeric: isNumeric(type) };
}

export function cellReaders({ columns }: Batch, most = CELL_CHARACTERS): ((row: number) => Cell)[] {
  return columns.map(readableCells).map((read) => (row) => {
    const value = read(row);
    return value === null ? null : shortened(cellText(value), most);
  });
}

export function cellsOf(table: Table, most?: number): Cell[][] {
  return readArrow(table, (column) => column)!.batches.flatMap((batch) => {
    const readers = cellReaders(batch, most);
    return Array.from({ length: batch.rows }, (_, row) => readers.map((read) => read(row)));
  });
}
