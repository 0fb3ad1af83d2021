// Turns cells of text into a column of a known type, without loss or not at all.
import { option, printable, say } from "@firn/core/base";
import {
  buildColumn,
  type Column,
  childFields,
  isText,
  layoutOf,
  makeColumn,
  Ticks,
  typeName,
  Unfit,
  valueType,
  widthOf,
} from "@firn/core/columns";
import { floorDiv, isInstant, NS_PER_MS, nsPerTick, zoneNamed, zoneNameOf } from "@firn/core/time";
import { DataType, TimestampNanosecond, Type, util } from "apache-arrow";
import { unguarded } from "../csv/formula-guard.ts";
import { JsonNumber, type JsonValue, parseJson } from "../json/values.ts";
import { epochNs, serialAsIso } from "../times/counts.ts";
import { exactly, InstantParser } from "../times/instants.ts";
import type { CountWord, DateOrder, DecimalMark, FileOptions } from "../types.ts";
import { cellsOf, type Spooled } from "./cell-spool.ts";
import { BOOLEAN, type Dialect, fail, nullTest, Problem, refusal } from "./cells.ts";
import { asciiColumn, type JoinedCells } from "./joined-cells.ts";
import { fitsDouble, parseNumeral, splitScaled } from "./numbers.ts";
import { NULL_WORD, type PlainNumbers } from "./plain-numbers.ts";

export interface Conversion extends Dialect {
  readonly type: DataType;
  readonly mark?: DecimalMark;
  readonly order?: DateOrder;
  /** Set if its times are written as numbers. */
  readonly count?: CountWord;
  /** The user named the type, which allows a float to round and a percentage to become a fraction. */
  readonly isAsked?: boolean;
}

/** Gives a value for `buildColumn`. It may throw a `Problem`. */
type Parser = (text: string, row?: number) => unknown;

const NO_NUMBER = say`is no number. Mend it, or pass ${option("nulls")} if it stands for none.`;

/** Where some cells are in their file. */
export interface Place {
  readonly firstRow: number;
  readonly rows: number;
  lineOf(row: number): number;
}

export class Converter {
  /** Set for a column of times. */
  readonly instants: InstantParser | undefined;
  readonly #name: string;
  readonly #conversion: Conversion;
  readonly #options: FileOptions;
  readonly #parse: Parser;
  readonly #isNull: (text: string) => boolean;

  constructor(name: string, conversion: Conversion, options: FileOptions) {
    const type = valueType(conversion.type);
    this.instants = isInstant(type) ? new InstantParser(type, options, conversion.order) : undefined;
    this.#name = name;
    this.#conversion = conversion;
    this.#options = options;
    this.#parse = parserFor(conversion, options, this.instants);
    this.#isNull = nullTest(options);
  }

  /** Fails with the line of the first cell that the type cannot hold. */
  convert(given: Spooled, { firstRow, rows, lineOf }: Place): Column {
    const direct =
      "scales" in given
        ? given.scales.length === rows && this.#directly(given)
        : "offsets" in given && given.offsets.length === rows + 1 && this.#asWritten(given);
    if (direct) return direct;
    const { type, isGuarded } = this.#conversion;
    const keepsText = isText(valueType(type));
    // The guard comes off only now, so that it has kept such text as +49 170 from being taken for a number.
    const written = cellsOf(given);
    const hasGuards = keepsText && isGuarded && written.some((cell) => cell?.charCodeAt(0) === 39);
    const cells = hasGuards ? written.map((cell) => cell && unguarded(cell)) : written;
    const nulls = new Set(this.#options.nulls);
    if (keepsText && nulls.size === 0 && cells.length === rows) return buildColumn(type, cells);
    const values = new Array<unknown>(rows);
    let row = 0;
    try {
      for (; row < cells.length; row++) {
        const cell = cells[row]!;
        if (cell !== null)
          values[row] = keepsText ? (nulls.has(written[row]!) ? null : cell) : this.#valueOf(cell, firstRow + row);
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
      throw refusal(this.#name, { line: lineOf(firstRow + at), text: cells[at] ?? "" }, problem);
    }
  }

  #valueOf(cell: string, row: number): unknown {
    const text = cell.trim();
    if (this.#isNull(text)) return undefined;
    return this.instants ? new Ticks(this.#parse(text, row) as bigint) : this.#parse(text, row);
  }

  #asWritten(cells: JoinedCells): Column | undefined {
    const { type, isGuarded } = this.#conversion;
    if (!DataType.isUtf8(type) || this.#options.nulls?.length) return undefined;
    const { text, offsets } = cells;
    const mayHaveGuards = isGuarded && text.includes("'") && offsets.some((start) => text[start] === "'");
    return mayHaveGuards ? undefined : asciiColumn(type, cells);
  }

  #directly({ values, scales, mark }: PlainNumbers): Column | undefined {
    const { type, mark: own = "." } = this.#conversion;
    const isDouble = DataType.isFloat(type) && (mark === "" || mark === own);
    if (!(isDouble || (DataType.isInt(type) && type.isSigned && mark === "")) || widthOf(type) !== 8) return undefined;
    const stored = isDouble ? values.slice() : new BigInt64Array(values.length);
    const validity = new Uint8Array((scales.length + 7) >> 3);
    for (let row = 0; row < scales.length; row++) {
      if (scales[row]! < NULL_WORD) validity[row >> 3]! |= 1 << (row & 7);
      if (!isDouble) stored[row] = BigInt(values[row]!);
    }
    return makeColumn(type, scales.length, { values: new Uint8Array(stored.buffer), validity });
  }
}

function parserFor(conversion: Conversion, options: FileOptions, instants?: InstantParser): Parser {
  const type = valueType(conversion.type);
  if (isText(type) || DataType.isNull(type)) return (text) => text;
  if (DataType.isBool(type)) return (text) => (BOOLEAN.test(text) || /^[01]$/.test(text) ? /^[t1]/i.test(text) : text);
  if (isInstant(type)) return instantParser(conversion, options, instants ?? new InstantParser(type, options));
  if (DataType.isTime(type)) {
    const sinceMidnight = new InstantParser(new TimestampNanosecond(), {});
    const unit = nsPerTick(type);
    return (text) => exactly(sinceMidnight.parse(`1970-01-01 ${text}`), unit);
  }
  if (childFields(type).length > 0 || DataType.isStruct(type) || DataType.isInterval(type)) {
    const convert = nestedParser(type, options);
    return (text) => convert(parseJson(text) ?? fail());
  }
  if (layoutOf(type) === "bytes" || DataType.isFixedSizeBinary(type))
    return (text) => (text.length % 2 === 0 && /^[\da-f]*$/i.test(text) ? Buffer.from(text, "hex") : text);
  return numberParser(type, conversion);
}

function numberParser(type: DataType, { mark = ".", isAsked }: Conversion): Parser {
  const plainOf = (text: string): string => {
    const numeral = parseNumeral(text, mark);
    const scaled = numeral ? undefined : splitScaled(text);
    const { plain, unit } = numeral ?? parseNumeral(scaled?.number ?? "", mark) ?? fail(NO_NUMBER);
    if (scaled && !isAsked)
      fail(say`has letters for its thousands. To read them, name the column as a float in ${option("types")}.`);
    if (scaled) return `${plain}e${scaled.power}`;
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
  { type, count, mark = ".", isFrom1904 }: Conversion,
  options: FileOptions,
  instants: InstantParser,
): Parser {
  if (!count) return (text, row) => instants.parse(text, row);
  const plainOf = (text: string): string => (parseNumeral(text, mark) ?? fail(NO_NUMBER)).plain;
  if (count === "excel-date") return (text) => instants.parse(serialAsIso(plainOf(text), isFrom1904));
  const unit = nsPerTick(type);
  // A column without a zone holds what some zone's clocks show.
  const zone = zoneNamed(zoneNameOf(type) ? "UTC" : options.timeZone);
  return (text) => {
    if (!zoneNameOf(type) && !options.timeZone && !DataType.isDate(type))
      fail(say`is an instant, but the column has no zone. Pass ${option("timeZone")} to say whose clocks it follows.`);
    const ns = epochNs(plainOf(text), count);
    return exactly(ns + BigInt(zone(Number(floorDiv(ns, NS_PER_MS)))) * NS_PER_MS, unit);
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
