// Gives the columns of a file that has types of its own the names and types that are wanted.
import { FirnError, invalid, option, Pace, printable, quote, say } from "@firn/core/base";
import {
  type Batch,
  type Column,
  cellReader,
  conformAll,
  integersOf,
  isText,
  isValid,
  layoutOf,
  sameType,
  TableSchema,
  typeName,
  valueType,
} from "@firn/core/columns";
import { formatIso, isInstant, nsPerTick, zoneNameOf } from "@firn/core/time";
import {
  Bool,
  DataType,
  DateDay,
  Field,
  Float64,
  Int64,
  Timestamp,
  TimestampNanosecond,
  TimeUnit,
  Utf8,
} from "apache-arrow";
import { aboutPeriods, isPeriod } from "./parquet/pandas.ts";
import { type Reading, type Wanted, withValue } from "./reading.ts";
import type { Cell } from "./text/cells.ts";
import { type Conversion, Converter } from "./text/convert.ts";
import { countType, epochWordOf, isCountWord } from "./times/counts.ts";
import { DerivedTime, withDerived } from "./times/derived.ts";
import type { Content, TypeWord } from "./types.ts";

const TYPES: Partial<Record<TypeWord, DataType>> = {
  text: new Utf8(),
  int: new Int64(),
  float: new Float64(),
  bool: new Bool(),
  date: new DateDay(),
};

/** A column as it comes out of the file, or as a time that is made of some. */
interface Source {
  readonly field: Field;
  readonly derived?: DerivedTime;
  readonly positions: readonly number[];
}

export function retyped(content: Content, reading: Reading): Content {
  const { names, fields } = content.schema;
  const own = fields.map((field, at): Source => ({ field, positions: [at] }));
  const sources = withDerived(own, names, DerivedTime.allOf(reading), (derived) => ({
    field: new Field(derived.name, new Timestamp(TimeUnit.MICROSECOND, reading.options.timeZone), true),
    derived,
    positions: derived.positionsIn(names),
  }));
  const wanted = reading.wanted(sources.map(({ field }) => field.name));
  notePandasIndex(content.schema, reading);
  const conversions = sources.map((source, at) => timeConversion(source, wanted[at]!, reading));
  const converters = conversions.map((each, at) => each && new Converter(wanted[at]!.name, each, reading.options));
  for (const converter of converters) if (converter?.instants) converter.instants.passes = new Map();
  const named = sources.map(({ field }, at) =>
    field.clone({ name: wanted[at]!.name, type: conversions[at]?.type ?? field.type }),
  );
  const from = new TableSchema({ fields: named, metadata: content.schema.toArrow().metadata });
  const schema = from.withFields(
    named.map((field, at) =>
      conversions[at] ? field : field.clone({ type: typeOf(wanted[at]!, field.type, reading) }),
    ),
  );

  async function* batches(): AsyncGenerator<Batch> {
    let firstRow = 0;
    const pace = new Pace();
    const lineOf = (row: number): number => row + 1;
    for await (const { rows, columns: given } of content.batches()) {
      const columns = sources.map(({ derived, positions }, at) => {
        if (!converters[at]) return checked(given[positions[0]!]!, schema.fields[at]!, wanted[at]!);
        const parts = positions.map((position) => cellsOf(given[position]!));
        const cells = derived?.cellsOf(parts, rows, (row) => lineOf(firstRow + row)) ?? parts[0]!;
        return converters[at].convert(cells, { firstRow, rows, lineOf });
      });
      yield* await conformAll([{ rows, columns }], from, schema, pace, firstRow);
      firstRow += rows;
    }
  }
  return { schema, rows: content.rows, batches };
}

/** Such a time is read by way of text, as it is in a text file. */
function timeConversion(
  { field, derived }: Source,
  { word, stored }: Wanted,
  reading: Reading,
): Conversion | undefined {
  const { timeZone } = reading.options;
  const kept = stored && isInstant(stored) && reading.target?.rule !== "replace" ? stored : undefined;
  if (derived) return { type: kept ?? (word === "date" ? new DateDay() : field.type) };
  const own = valueType(field.type);
  if (word === "date" && (isNumber(own) || isText(own) || isZoned(own))) return { type: new DateDay() };
  // A cast would take a day, or text without an offset, to be in UTC, whatever the zone of the column.
  const needsZone =
    kept && (isText(own) ? isZoned(kept) : [own, kept].some(isZoned) && [own, kept].some(DataType.isDate));
  if (needsZone && !word && reading.target?.rule === "convert") return { type: kept };
  if (!isCountWord(word)) return undefined;
  return { type: kept ?? countType(word, DataType.isInt(own) ? 0 : 6, timeZone), count: word };
}

const isNumber = (type: DataType): boolean =>
  DataType.isInt(type) || DataType.isFloat(type) || DataType.isDecimal(type);
const hasUnit = (type: DataType): boolean => isInstant(type) || DataType.isTime(type) || DataType.isDuration(type);
const isZoned = (type: DataType): boolean => zoneNameOf(type) !== undefined;

/** A number does not say what it counts, so a cast between it and a time would guess the unit. Nulls fit any type. */
function checked(column: Column, { name, type }: Field, { word }: Wanted): Column {
  const [from, to] = [valueType(column.type), valueType(type)];
  const isGuess = (isNumber(from) && hasUnit(to)) || (hasUnit(from) && isNumber(to));
  if (!isGuess || word || column.nullCount === column.length) return column;
  const first = cellsOf(column).find((cell) => cell !== null) ?? "";
  const count = /^[12]\d{7}$/.test(first) ? "date" : (epochWordOf(first) ?? "epoch-s");
  const advice = isInstant(to)
    ? say`Say how its numbers count time, as in ${withValue("types", `${name}=${count}`)}`
    : "Convert the data, or replace the table with write.";
  throw new FirnError(
    "E_SCHEMA",
    say`Column ${quote(name)} is ${printable(typeName(type))}, but the file has ${printable(typeName(column.type))}. ${advice}`,
  );
}

function cellsOf(column: Column): Cell[] {
  const { type } = column;
  const read = cellReader(column);
  const ticks = isInstant(type) || DataType.isTime(type) ? integersOf(column) : undefined;
  return Array.from({ length: column.length }, (_, row) => {
    if (!ticks) return read(row)?.toString() ?? null;
    if (!isValid(column, row)) return null;
    const value = BigInt(ticks[row]!);
    return isInstant(type)
      ? formatIso(value, type)
      : formatIso(value * nsPerTick(type), new TimestampNanosecond()).slice(11);
  });
}

function typeOf({ name, stored, word }: Wanted, own: DataType, { target }: Reading): DataType {
  if (word && !TYPES[word])
    throw invalid(say`${option("types")} makes a ${word} only from a text file, so not of ${quote(name)}.`);
  if (word) return TYPES[word]!;
  if (!stored || target?.rule !== "convert" || layoutOf(stored) === "null" || own.children?.length !== undefined)
    return own;
  // The library refuses mixed zones with a better reason, and gives a dictionary wider indices if the values need them.
  const [from, to] = [valueType(own), valueType(stored)];
  const mixesZones = DataType.isTimestamp(from) && DataType.isTimestamp(to) && !from.timezone !== !to.timezone;
  if (DataType.isInterval(from) || DataType.isInterval(to)) return own;
  return mixesZones || sameType(own, stored) || (DataType.isDictionary(stored) && sameType(from, to)) ? own : stored;
}

function notePandasIndex(schema: TableSchema, reading: Reading): void {
  for (const { name } of schema.fields.filter(isPeriod)) reading.guess("format", aboutPeriods(name), true);
  const pandas = schema.metadata.get("pandas") ?? "";
  const [, counted] = /"kind": ?"range", ?"name": ?("[^"]*")/.exec(pandas) ?? [];
  if (counted && !schema.field(counted.slice(1, -1)))
    reading.guess(
      "format",
      `pandas saved the index ${printable(counted)} as a range, and not as a column, so it is left out. Save it with index=True.`,
      true,
    );
  const [, first = ""] = /"index_columns": ?\[("(?:[^"\\]|\\["\\]|\\u[\da-f]{4})*")/.exec(pandas) ?? [];
  const field = first && schema.field(JSON.parse(first));
  if (field && isInstant(field.type) && reading.options.index === undefined && !reading.target)
    reading.suggest(
      "index",
      field.name,
      `In pandas, ${quote(field.name)} was the index. Here it is a plain column.`,
      true,
    );
}
