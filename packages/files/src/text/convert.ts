// Turns cells of text into a column of a known type, without loss or not at all.
import { option, printable, say, type Text } from "@firn/core/base";
import {
  buildColumn,
  type Column,
  childFields,
  isText,
  layoutOf,
  Ticks,
  typeName,
  Unfit,
  valueType,
  widthOf,
} from "@firn/core/columns";
import {
  DAY_MS,
  instantsAt,
  isInstant,
  NS_PER_MS,
  nsPerTick,
  startOfDay,
  zoneNamed,
  zoneNameOf,
} from "@firn/core/time";
import { DataType, TimestampNanosecond, Type, util } from "apache-arrow";
import { JsonNumber, type JsonValue, parseJson } from "../json/values.ts";
import type { DateOrder, DecimalMark, FileOptions } from "../types.ts";
import { BOOLEAN, type Cell, refusal, USUAL_NULLS } from "./cells.ts";
import { parseMoment, wallMsOf } from "./moments.ts";
import { fitsDouble, parseNumeral, plainNumber } from "./numbers.ts";

export interface Conversion {
  readonly type: DataType;
  readonly mark?: DecimalMark;
  readonly order?: DateOrder;
  /** The user named the type, which allows a float to round and a percentage to become a fraction. */
  readonly isAsked?: boolean;
}

/** Gives a value for `buildColumn`. It may throw a `Problem`. */
type Parser = (text: string) => unknown;

class Problem extends Error {
  /** It follows the value. Without it, the value just does not fit the type. */
  text: Text | undefined;
}

export function nullTest({ nulls }: FileOptions): (text: string) => boolean {
  const given = nulls && new Set(["", ...nulls]);
  return given
    ? (text) => given.has(text)
    : (text) => text.length <= 6 && !(text.charCodeAt(0) >= 48 && text.charCodeAt(0) <= 57) && USUAL_NULLS.test(text);
}

/** Fails with the line of the first cell that the type cannot hold. */
export function converter(
  name: string,
  conversion: Conversion,
  options: FileOptions,
): (cells: readonly Cell[], rows: number, lineOf: (row: number) => number) => Column {
  const { type } = conversion;
  const parse = parserFor(conversion, options);
  const isNull = nullTest(options);
  const keepsText = isText(valueType(type));
  const isTime = isInstant(valueType(type));
  const textNulls = new Set(options.nulls);
  const isDouble = DataType.isFloat(type) && widthOf(type) === 8;
  const mayBePlain = (isDouble || DataType.isInt(type)) && options.nulls === undefined;
  const mark = isDouble ? (conversion.mark ?? ".").charCodeAt(0) : -1;
  return (cells, rows, lineOf) => {
    const values = new Array<unknown>(rows);
    let row = 0;
    try {
      for (; row < cells.length; row++) {
        const cell = cells[row]!;
        if (cell === null) continue;
        values[row] = mayBePlain ? plainNumber(cell, mark) : undefined;
        if (values[row] !== undefined) continue;
        const text = keepsText ? cell : cell.trim();
        if (keepsText) values[row] = textNulls.size > 0 && textNulls.has(text) ? null : text;
        else if (!isNull(text)) values[row] = isTime ? new Ticks(parse(text) as bigint) : parse(text);
      }
      return buildColumn(type, values);
    } catch (error) {
      if (!(error instanceof Unfit || error instanceof Problem)) throw error;
      const at = error instanceof Unfit ? error.row : row;
      const advice =
        DataType.isInt(type) && /\d[.,]\d/.test(cells[at] ?? "")
          ? say` For fractions, write the symbol again with ${option("types")}.`
          : "";
      const problem =
        (error instanceof Problem && error.text) ||
        say`does not convert to ${printable(typeName(type))} without loss.${advice}`;
      throw refusal(name, { line: lineOf(at), text: cells[at] ?? "" }, problem);
    }
  };
}

function parserFor(conversion: Conversion, options: FileOptions): Parser {
  const type = valueType(conversion.type);
  if (isText(type) || DataType.isNull(type)) return (text) => text;
  if (DataType.isBool(type)) return (text) => (BOOLEAN.test(text) || /^[01]$/.test(text) ? /^[t1]/i.test(text) : text);
  if (isInstant(type)) return instantParser(type, conversion.order ?? "dmy", options);
  if (DataType.isTime(type)) {
    const sinceMidnight = instantParser(new TimestampNanosecond(), "dmy", {});
    const unit = nsPerTick(type);
    return (text) => exactly(sinceMidnight(`1970-01-01 ${text}`), unit);
  }
  if (childFields(type).length > 0 || DataType.isStruct(type) || DataType.isInterval(type)) {
    const convert = nestedParser(type, options);
    return (text) => convert(parseJson(text) ?? fail());
  }
  if (layoutOf(type) === "bytes" || DataType.isFixedSizeBinary(type))
    return (text) => (text.length % 2 === 0 && /^[\da-f]*$/i.test(text) ? Buffer.from(text, "hex") : text);
  return numberParser(type, conversion);
}

function fail(text?: Text): never {
  throw Object.assign(new Problem(), { text });
}

function exactly(ns: bigint, unit: bigint): bigint {
  return ns % unit === 0n ? ns / unit : fail();
}

function numberParser(type: DataType, { mark = ".", isAsked }: Conversion): Parser {
  const plainOf = (text: string): string => {
    const { plain, unit } =
      parseNumeral(text, mark) ?? fail(say`is no number. Mend it, or pass ${option("nulls")} if it stands for none.`);
    if (unit !== "%") return plain;
    if (!isAsked)
      fail(
        say`could mean that number, or a hundredth of it. For the hundredth, name the column as a float in ${option("types")}.`,
      );
    return `${plain}e-2`;
  };
  if (DataType.isDecimal(type)) return plainOf;
  if (!DataType.isFloat(type)) {
    return (text) => {
      const plain = plainOf(text);
      const number = Number(plain);
      if (plain.length <= 15) return Number.isSafeInteger(number) ? number : fail();
      return BigInt(/^(-?\d+)(\.0+)?$/.exec(plain)?.[1] ?? fail());
    };
  }
  const round = {
    8: (number: number) => number,
    4: Math.fround,
    2: (number: number) => util.uint16ToFloat64(util.float64ToUint16(number)),
  }[widthOf(type)]!;
  return (text) => {
    const plain = plainOf(text);
    const number = round(Number(plain));
    const isLost = Number.isFinite(number)
      ? !fitsDouble(plain) || (widthOf(type) < 8 && /^-?\d+$/.test(plain) && number !== Number(plain))
      : /\d/.test(plain);
    return isLost && !(isAsked && Number.isFinite(number)) ? fail() : number;
  };
}

function instantParser(
  type: DataType,
  order: DateOrder,
  { timeZone, firstYear }: FileOptions,
): (text: string) => bigint {
  const unit = nsPerTick(type);
  const isZoned = zoneNameOf(type) !== undefined;
  const isDate = DataType.isDate(type);
  const zone = zoneNamed(timeZone ?? zoneNameOf(type));
  /** By offset. One zone has one name for each. */
  const abbreviations = new Map<number, string>();
  return (text) => {
    const moment =
      parseMoment(text, true) ?? fail(say`is no date. Mend it, or pass ${option("nulls")} if it stands for none.`);
    const { clock } = moment;
    let ms = wallMsOf(moment, order, firstYear ?? Number.NaN);
    if (Number.isNaN(ms)) fail(`is no real ${clock ? "time" : "date"}.`);
    if (clock?.abbreviation && timeZone === undefined)
      fail(say`names its zone by letters that more than one goes by. Pass ${option("timeZone")}.`);
    if (clock?.offsetMs !== undefined) {
      if (!isZoned && !isDate && timeZone === undefined)
        fail(
          say`has an offset, but the column has no zone. Pass ${option("timeZone")} to say whose clocks it follows.`,
        );
      if (!isDate) ms -= clock.offsetMs;
      if (!isDate && !isZoned) ms += zone(ms);
    } else if (isZoned) {
      const instants = clock ? instantsAt(zone, ms) : [startOfDay(zone, ms)];
      if (instants.length !== 1)
        fail(`is a time that the zone's clocks ${instants.length === 0 ? "skip" : "show twice"}. Give it an offset.`);
      ms = instants[0]!;
    }
    if (clock?.abbreviation) {
      const earlier = abbreviations.get(zone(ms)) ?? clock.abbreviation;
      if (earlier !== clock.abbreviation)
        fail(`is in another zone than the times in ${earlier} above it. Give them offsets.`);
      abbreviations.set(zone(ms), earlier);
    }
    const fraction = clock?.fraction ?? "";
    if ((isDate && ms % DAY_MS !== 0) || /[1-9]/.test(fraction.slice(isDate ? 0 : 9))) fail();
    return exactly(BigInt(ms) * NS_PER_MS + (fraction ? BigInt(fraction.slice(0, 9).padEnd(9, "0")) : 0n), unit);
  };
}

/** A value of another shape than the type's is left for `buildColumn` to refuse. */
function nestedParser(type: DataType, options: FileOptions): (value: JsonValue) => unknown {
  const fields = childFields(type);
  const children = new Map(fields.map((field) => [field.name, nestedParser(valueType(field.type), options)]));
  if (DataType.isStruct(type) || DataType.isInterval(type)) {
    const number = (value: JsonValue): unknown =>
      value instanceof JsonNumber && /^-?\d+$/.test(value.text) ? BigInt(value.text) : value;
    return (value) =>
      value instanceof Map
        ? Object.fromEntries([...value].map(([name, item]) => [name, (children.get(name) ?? number)(item)]))
        : value && fail();
  }
  if (type.typeId === Type.Map) {
    const [key, item] = childFields(fields[0]!.type).map((field) => nestedParser(valueType(field.type), options));
    const entry = (pair: JsonValue): [unknown, unknown] =>
      Array.isArray(pair) && pair.length === 2 ? [key!(pair[0]!), item!(pair[1]!)] : fail();
    return (value) => (value instanceof Map || Array.isArray(value) ? new Map([...value].map(entry)) : value && fail());
  }
  if (DataType.isUnion(type)) return () => fail();
  const [item] = children.values();
  if (item) return (value) => (Array.isArray(value) ? value.map(item) : value);
  const parse = parserFor({ type }, options);
  return (value) =>
    value instanceof JsonNumber ? parse(value.text) : typeof value === "string" ? parse(value) : value;
}
