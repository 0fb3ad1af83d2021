// Gives columns of text their types. A type comes from the whole column, or from the symbol that the rows join.
import { buildColumn, Unfit } from "@firn/core/columns/build";
import type { Column } from "@firn/core/columns/column";
import { isText, typeName, valueType, widthOf } from "@firn/core/columns/types";
import { FirnError } from "@firn/core/errors";
import { parseIso } from "@firn/core/time/iso";
import { zoneNamed } from "@firn/core/time/zones";
import { quote } from "@firn/core/wording";
import { Bool, DataType, DateDay, Decimal, Float64, Int64, Null, Timestamp, TimeUnit, Utf8 } from "apache-arrow";
import type { Cell } from "./csv.ts";

const INTEGER = /^[+-]?\d+$/;
const FLOAT = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$|^[+-]?inf(inity)?$|^nan$/i;
const LEADING_ZERO = /^[+-]?0\d/;
const BOOLEAN = /^(true|false)$/i;
const NULL = /^(|na|n\/a|#n\/a|null|none|-)$/i;
const DATE = /^\d{4}-\d\d(-\d\d)?$/;
const TIMESTAMP = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,](\d{1,9}))?)? ?(Z|[+-]\d\d(?::?\d\d)?)?$/i;
/** Numbers and dates as some locale writes them. Storing them as text would hide that they were not understood. */
const LOCAL_NUMBER =
  /^[(+\u2212-]?\p{Sc}? ?[+\u2212-]?\p{Nd}+([.,' \u00a0\u202f]\p{Nd}{3})*([.,\uff0e]\p{Nd}+)? ?[\p{Sc}%]?[)-]?$/u;
const LOCAL_DATE = /^(\d{1,2}[./-]\d{1,2}[./-]\d{2}(\d\d)?|\d{4}[./]\d{1,2}[./]\d{1,2})( |$)/;

export interface TextColumn {
  readonly name: string;
  readonly cells: readonly Cell[];
  readonly lines: readonly number[];
}

export function inferTextType(column: TextColumn): DataType {
  const values = column.cells.filter((cell): cell is string => cell !== null && !NULL.test(cell));
  const all = (pattern: RegExp): boolean => values.every((value) => pattern.test(value));
  if (values.length === 0) return column.cells.every((cell) => cell === null) ? new Null() : new Utf8();
  if (all(BOOLEAN)) return new Bool();
  if (all(DATE)) return new DateDay();
  if (values.every((value) => TIMESTAMP.test(value) || DATE.test(value))) return timestampType(column, values);
  if (all(FLOAT)) {
    if (values.some((value) => LEADING_ZERO.test(value) && INTEGER.test(value))) return new Utf8();
    if (!all(INTEGER)) return new Float64();
    const fits = values.every((value) => value.length < 19 || BigInt.asIntN(64, BigInt(value)) === BigInt(value));
    return fits ? new Int64() : values.every((value) => value.length <= 38) ? new Decimal(0, 38, 128) : new Utf8();
  }
  if (all(LOCAL_NUMBER) || all(LOCAL_DATE)) {
    const row = column.cells.findIndex((cell) => cell !== null && !NULL.test(cell) && !FLOAT.test(cell));
    throw refusal(column, row, "is in a form that could be misread. Write numbers as 1234.5, and dates as 2024-03-01.");
  }
  return new Utf8();
}

/** Fails with the line of the first cell that the type cannot hold. */
export function convertText(column: TextColumn, type: DataType): Column {
  const target = valueType(type);
  const parse = parserFor(target);
  const values = column.cells.map((cell) =>
    cell === null || (!isText(target) && NULL.test(cell)) ? null : parse(cell),
  );
  try {
    return buildColumn(type, values);
  } catch (error) {
    throw error instanceof Unfit
      ? refusal(
          column,
          error.row,
          `does not convert to ${typeName(type)} without loss.${DataType.isInt(type) ? " A column is of floats if a value in its first file has a point." : ""}`,
        )
      : error;
  }
}

/** Text that it leaves alone is either taken as it is, as times and decimals are, or refused. */
function parserFor(type: DataType): (text: string) => unknown {
  if (DataType.isBool(type)) return (text) => (BOOLEAN.test(text) ? text.toLowerCase() === "true" : text);
  if (DataType.isInt(type) || DataType.isDuration(type)) {
    return (text) => (/^[+-]?\d+(\.0*)?$/.test(text) ? BigInt(text.split(".")[0]!) : text);
  }
  if (!DataType.isFloat(type)) return (text) => text;
  return (text) => {
    if (!FLOAT.test(text)) return text;
    if (/inf/i.test(text)) return text.startsWith("-") ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
    // A long integer must be exact. A decimal fraction is only ever the nearest float.
    if (INTEGER.test(text) && text.length > 15) return BigInt(text);
    if (/^[+-]?[1-9]\d{15,}\.\d*[1-9]\d*$/.test(text) && String(Number(text)) !== text) return text;
    const number = widthOf(type) === 4 ? Math.fround(Number(text)) : Number(text);
    return Number.isFinite(number) || /nan/i.test(text) ? number : text;
  };
}

function timestampType(column: TextColumn, values: readonly string[]): DataType {
  const matches = values.map((value) => TIMESTAMP.exec(value));
  const zoned = matches[0]?.[2] !== undefined;
  const odd = matches.findIndex((match) => (match?.[2] !== undefined) !== zoned);
  if (odd >= 0)
    throw refusal(
      column,
      column.cells.indexOf(values[odd]!),
      `${zoned ? "has no" : "has an"} offset, unlike the first time.`,
    );
  const bad = values.find((value) => !parseIso(value, zoneNamed("UTC")));
  if (bad) throw refusal(column, column.cells.indexOf(bad), "is no real time.");
  const digits = matches.reduce((most, match) => Math.max(most, match?.[1]?.length ?? 0), 0);
  return new Timestamp(
    digits > 6 ? TimeUnit.NANOSECOND : digits > 3 ? TimeUnit.MICROSECOND : TimeUnit.MILLISECOND,
    zoned ? "UTC" : null,
  );
}

function refusal({ name, cells, lines }: TextColumn, row: number, problem: string): FirnError {
  return new FirnError(
    "E_SCHEMA",
    `On line ${lines[row]}, in column ${quote(name)}, ${quote(cells[row] ?? "")} ${problem}`,
  );
}
