// Rows as lines of CSV or JSON, a column at a time. assembly/speller.ts spells the usual cells, and the format's own
// function spells the others. INVARIANT: the two agree on every cell that the kernels take.
import { isUtf8 } from "node:buffer";
import { DataType, DateUnit, type Timestamp } from "apache-arrow";
import { FirnError } from "../../base/errors.ts";
import { SPELLER } from "../../base/kernels/compiled.ts";
import { newInstance } from "../../base/kernels/kernels.ts";
import { sum } from "../../base/lists.ts";
import { isoOffsetMs, nsPerTick } from "../../base/time/iso.ts";
import { zoneNamed } from "../../base/time/zones.ts";
import { decodeDictionary } from "./cast.ts";
import { type Batch, batchBytes, bytesOf, type Column, sliceBatch } from "./column.ts";
import { isUnsigned } from "./numbers.ts";
import { isText, layoutOf, valueType, widthOf } from "./types.ts";

export interface LineFormat {
  readonly isJson: boolean;
  /** What stands before each column, and then what ends a line. */
  readonly joints: readonly string[];
  readonly nullText: string;
  /** It must be able to spell every cell. */
  cellsOf(column: Column): (row: number) => string;
}

type Spell<More extends unknown[] = []> = (
  spans: number,
  slots: number,
  values: number,
  rows: number,
  ...more: More
) => void;

interface Speller {
  /** Its buffer is replaced whenever it grows. */
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number };
  readonly SPAN_BYTES: { readonly value: number };
  readonly SLOT_BYTES: { readonly value: number };
  readonly spellIntegers: Spell<[size: number, isSigned: boolean, scale: number, isQuoted: boolean]>;
  readonly spellDoubles: Spell;
  readonly spellSingles: Spell;
  readonly spellDays: Spell<[isQuoted: boolean]>;
  readonly spellTimestamps: Spell<[ticksPerSecond: number, offsets: number, isQuoted: boolean]>;
  findSeconds(seconds: number, values: number, rows: number, ticksPerSecond: number): void;
  spellText(spans: number, offsets: number, values: number, rows: number, isJson: boolean): void;
  spellWhere(spans: number, bitmap: number, rows: number, bit: number, text: number, length: number): void;
  findLeft(spans: number, rows: number, found: number): number;
  measure(spans: number, count: number): number;
  join(output: number, spans: number, joints: number, rows: number, columns: number): number;
}

/** So few cells at once that their text stays in the processor's cache. */
const CHUNK_CELLS = 2 ** 14;
const CHUNK_BYTES = 2 ** 23;
/** The module's constants lie below this address. */
const HEAP = 2 ** 16;
/** Kernels may read and write this far past the end of what they are given. */
const SPARE = 32;
const PAGE_BYTES = 2 ** 16;
/** The kernels take no time further from 1970, in seconds. */
const FAR = 2 ** 38;

export class LineWriter {
  readonly #format: LineFormat;
  readonly #speller = newInstance(SPELLER) as Speller;
  #end = HEAP;

  constructor(format: LineFormat) {
    this.#format = format;
  }

  /** Each chunk has whole lines. */
  *chunksOf(batch: Batch): Generator<Uint8Array> {
    const rows = Math.ceil(CHUNK_CELLS / Math.max(batch.columns.length, 1));
    for (let start = 0; start < batch.rows; start += rows) {
      const part = sliceBatch(batch, start, Math.min(start + rows, batch.rows));
      const columns = part.columns.map((each) => (isText(valueType(each.type)) ? decodeDictionary(each) : each));
      yield* this.#inBoundedChunks({ rows: part.rows, columns });
    }
  }

  *#inBoundedChunks(batch: Batch): Generator<Uint8Array> {
    const own = { ...batch, columns: batch.columns.filter(({ type }) => !DataType.isDictionary(type)) };
    if (batch.rows === 1 || batchBytes(own) <= CHUNK_BYTES) return yield this.#lines(batch);
    yield* this.#inBoundedChunks(sliceBatch(batch, 0, batch.rows >> 1));
    yield* this.#inBoundedChunks(sliceBatch(batch, batch.rows >> 1, batch.rows));
  }

  #lines({ rows, columns }: Batch): Uint8Array {
    const [speller, { joints }] = [this.#speller, this.#format];
    const spanBytes = speller.SPAN_BYTES.value;
    this.#end = HEAP;
    const [spans, ofJoints] = [this.#room(rows * columns.length * spanBytes), this.#room(joints.length * spanBytes)];
    this.#putTexts(ofJoints, [...joints.keys()], joints);
    for (const [at, column] of columns.entries()) this.#spell(column, spans + at * rows * spanBytes);
    const bytes = speller.measure(spans, rows * columns.length) + rows * speller.measure(ofJoints, joints.length);
    const output = this.#room(bytes);
    const end = speller.join(output, spans, ofJoints, rows, columns.length) >>> 0;
    return new Uint8Array(speller.memory.buffer.slice(output, end));
  }

  #spell(column: Column, spans: number): void {
    const [speller, { length, validity }] = [this.#speller, column];
    this.#bytes(spans, length * speller.SPAN_BYTES.value).fill(0);
    if (this.#spellUsual(column, spans) && validity)
      this.#spellWhere(spans, length, validity, 0, this.#format.nullText);
    const found = this.#room(4 * length);
    const count = speller.findLeft(spans, length, found);
    if (count === 0) return;
    const left = [...new Uint32Array(speller.memory.buffer, found, count)];
    this.#putTexts(spans, left, left.map(this.#format.cellsOf(column)));
  }

  /** False if no kernel takes the column. */
  #spellUsual({ type, length, values, offsets }: Column, spans: number): boolean {
    const [speller, { isJson }] = [this.#speller, this.#format];
    if (isText(type) && isUtf8(values))
      speller.spellText(spans, this.#put(bytesOf(offsets)), this.#put(values), length, isJson);
    else if (DataType.isBool(type))
      for (const bit of [0, 1]) this.#spellWhere(spans, length, values, bit, String(bit === 1));
    else if (layoutOf(type) !== "fixed") return false;
    else {
      const size = widthOf(type);
      const given = [spans, this.#room(length * speller.SLOT_BYTES.value), this.#put(values), length] as const;
      if (DataType.isInt(type) || DataType.isDuration(type))
        speller.spellIntegers(...given, size, !isUnsigned(type), 0, false);
      else if (DataType.isDecimal(type) && size <= 16 && type.scale >= 0 && type.scale <= 38)
        speller.spellIntegers(...given, size, true, type.scale, isJson);
      else if (DataType.isFloat(type) && size >= 4) speller[size === 4 ? "spellSingles" : "spellDoubles"](...given);
      else if (DataType.isDate(type) && type.unit === DateUnit.DAY) speller.spellDays(...given, isJson);
      else if (!DataType.isTimestamp(type)) return false;
      else speller.spellTimestamps(...given, ticksPerSecond(type), this.#offsetsOf(type, given[2], length), isJson);
    }
    return true;
  }

  #offsetsOf(type: Timestamp, values: number, rows: number): number {
    if (!type.timezone) return 0;
    const [address, zone] = [this.#room(8 * rows), zoneNamed(type.timezone)];
    this.#speller.findSeconds(address, values, rows, ticksPerSecond(type));
    const cells = new Float64Array(this.#speller.memory.buffer, address, rows);
    for (let row = 0; row < rows; row++)
      cells[row] = Math.abs(cells[row]!) > FAR ? 0 : isoOffsetMs(zone, cells[row]! * 1000) / 60_000;
    return address;
  }

  #spellWhere(spans: number, rows: number, bitmap: Uint8Array, bit: number, text: string): void {
    this.#speller.spellWhere(spans, this.#put(bitmap), rows, bit, this.#put(Buffer.from(text)), text.length);
  }

  /** Points the spans at these positions to these texts. */
  #putTexts(spans: number, positions: readonly number[], texts: readonly string[]): void {
    const bytes = Buffer.from(texts.join(""));
    const isAscii = bytes.length === sum(texts, ({ length }) => length);
    let address = this.#put(bytes);
    const words = new Uint32Array(this.#speller.memory.buffer, spans);
    for (const [at, text] of texts.entries()) {
      const length = isAscii ? text.length : Buffer.byteLength(text);
      words[2 * positions[at]!] = address;
      words[2 * positions[at]! + 1] = length;
      address += length;
    }
  }

  /** A zero follows the bytes, so that no kernel takes what lies there for the rest of a character. */
  #put(bytes: Uint8Array): number {
    const address = this.#room(bytes.length + 1);
    this.#bytes(address, bytes.length + 1)
      .fill(0, bytes.length)
      .set(bytes);
    return address;
  }

  #bytes(address: number, length: number): Uint8Array {
    return new Uint8Array(this.#speller.memory.buffer, address, length);
  }

  #room(bytes: number): number {
    const [address, { memory }] = [this.#end, this.#speller];
    this.#end += 8 * Math.ceil(bytes / 8) + SPARE;
    try {
      const lacking = this.#end - memory.buffer.byteLength;
      if (lacking > 0) memory.grow(Math.ceil(lacking / PAGE_BYTES));
    } catch (cause) {
      throw new FirnError("E_LIMIT", "A row is too large to print as text. Use Arrow, or fewer columns.", { cause });
    }
    return address;
  }
}

function ticksPerSecond(type: Timestamp): number {
  return 1e9 / Number(nsPerTick(type));
}
