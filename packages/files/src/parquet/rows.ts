// Parquet as batches, in bounded memory however large its row groups are.
import { checkLimit, FirnError, invalid, messageOf, Pace, quote, sum, throwIfAborted } from "@firn/core/base";
import {
  asBuffer,
  type Batch,
  type Column,
  conformAll,
  integersOf,
  isValid,
  leavesOf,
  readIpc,
  type TableSchema,
  withLeaves,
} from "@firn/core/columns";
import { nsPerTick } from "@firn/core/time";
import { DataType, Timestamp, TimeUnit } from "apache-arrow";
import { type RandomAccess, Spool } from "../random-access.ts";
import type { Reading } from "../reading.ts";
import type { Content } from "../types.ts";
import { Decoder } from "./decoder.ts";
import {
  type Chunk,
  encodeFile,
  type Footer,
  int96Leaves,
  type RowGroup,
  readFooter,
  withoutIntervals,
} from "./footer.ts";
import { AS_BYTES, AS_INTERVALS, parseIntervals, withIntervals } from "./intervals.ts";
import { readPages } from "./pages.ts";
import { refusePeriods, withRangeIndex } from "./pandas.ts";

const CELLS_IN_A_BATCH = 2 ** 19;
const BATCH_BYTES = 32 * 2 ** 20;
/** The decoder holds all the chunks that it is shown, some of them twice. */
const PART_BYTES = 64 * 2 ** 20;
const ARROW_SCHEMA = "ARROW:schema";
/** Beyond this many milliseconds from 1970, nanoseconds do not fit 64 bits. */
const MAX_NANOSECOND_MS = 9_223_372_036_853n;

export async function readParquet(file: RandomAccess, reading: Reading): Promise<Content> {
  const explained = (error: unknown): never => {
    throwIfAborted(reading.options.signal);
    throw error instanceof FirnError
      ? error
      : invalid(`It is damaged, or not valid Parquet (${messageOf(error)}).`, error);
  };
  const footer = await readFooter(file).catch(explained);
  const parquet = new ParquetReader(file, footer, reading);
  const schema = await parquet.schema().catch(explained);
  async function* batches(): AsyncGenerator<Batch> {
    try {
      yield* parquet.batches(schema, [...schema.fields.keys()]);
    } catch (error) {
      explained(error);
    }
  }
  const content = { schema, rows: footer.rows, batches };
  refusePeriods(content, reading);
  return withRangeIndex(content);
}

class ParquetReader {
  readonly #file: RandomAccess;
  readonly #footer: Footer;
  readonly #reading: Reading;
  readonly #decoder: Decoder;
  readonly #pace = new Pace();

  constructor(file: RandomAccess, footer: Footer, reading: Reading) {
    this.#file = file;
    this.#footer = footer;
    this.#reading = reading;
    this.#decoder = new Decoder(reading);
  }

  async schema(): Promise<TableSchema> {
    // An empty list of row groups cannot be written, and such a file is small enough as it is.
    const [first] = this.#footer.groups;
    const blob = first ? encodeFile(this.#footer, first, []) : new Blob([await this.#file.read(0, this.#file.size)]);
    const { schema } = await readIpc(await this.#decoder.schema(blob), this.#pace);
    for (const group of this.#footer.groups) checkSizes(group, schema);
    return this.#withFarTimes(withIntervals(await this.#withZones(schema), AS_INTERVALS));
  }

  /** `schema` has the columns at these positions of the file. */
  async *batches(schema: TableSchema, positions: readonly number[]): AsyncGenerator<Batch> {
    for (const whole of this.#footer.groups.filter(({ rows }) => rows > 0)) {
      const group = { ...whole, columns: positions.map((at) => whole.columns[at]!) };
      const byBytes = (BATCH_BYTES * group.rows) / sum(group.columns.flat(), ({ rawBytes }) => rawBytes);
      const batchSize = Math.ceil(Math.min(CELLS_IN_A_BATCH / Math.max(positions.length, 1), byBytes));
      const parts = partsOf(group).map((part) => {
        const own = withIntervals(schema.withFields(part.map((at) => schema.fields[at]!)), AS_BYTES);
        const inFile = part.map((at) => positions[at]!);
        return { schema: own, streams: this.#decoded(whole, inFile, own, batchSize) };
      });
      let rows = 0;
      for await (const batch of this.#joined(parts)) {
        rows += batch.rows;
        yield { ...batch, columns: batch.columns.map((column, at) => parseIntervals(column, schema.types[at]!)) };
      }
      if (rows !== group.rows) throw new Error(`a row group has ${rows} rows, where its footer says ${group.rows}`);
    }
  }

  /** `schema` has the columns at these positions of the file. */
  async *#decoded(
    group: RowGroup,
    positions: readonly number[],
    schema: TableSchema,
    batchSize: number,
  ): AsyncGenerator<Uint8Array> {
    const part = { ...group, columns: positions.map((at) => group.columns[at]!) };
    const pages: Buffer[] = [];
    for (const [at, chunks] of part.columns.entries())
      for (const chunk of chunks) pages.push(await readPages(this.#file, chunk, schema.names[at]!));
    const columns = positions.map((at) => withoutIntervals(this.#footer.columns[at]!));
    const metadata = new Map([[ARROW_SCHEMA, hintOf(schema)]]);
    yield* this.#decoder.batches(encodeFile({ columns, metadata }, part, pages.splice(0)), batchSize);
  }

  /** All parts but the last are decoded first, and kept in a temporary file. Their batches have the same rows. */
  async *#joined(parts: readonly { schema: TableSchema; streams: AsyncIterable<Uint8Array> }[]): AsyncGenerator<Batch> {
    const spool = new Spool(this.#reading);
    const kept: { offset: number; length: number }[][] = [];
    for (const { streams } of parts.slice(0, -1)) {
      kept.push([]);
      for await (const stream of streams) {
        kept.at(-1)!.push({ offset: spool.size, length: stream.length });
        await spool.append(asBuffer(stream));
      }
    }
    let count = 0;
    for await (const last of parts.at(-1)!.streams) {
      const columns: Column[] = [];
      for (const [at, { schema }] of parts.entries()) {
        const range = kept[at]?.[count];
        const frame = await readIpc(range ? await spool.read(range.offset, range.length) : last, this.#pace);
        for (const batch of await conformAll(frame.batches, frame.schema, schema, this.#pace))
          columns.push(...batch.columns);
      }
      if (columns.some(({ length }) => length !== columns[0]!.length)) throw new Error("its columns differ in length");
      count++;
      yield { rows: columns[0]?.length ?? 0, columns };
    }
    await spool.close();
  }

  /** Where a writer has stored a time in another unit than its Arrow schema has, the decoder forgets the zone. */
  async #withZones(schema: TableSchema): Promise<TableSchema> {
    const hint = this.#footer.metadata.get(ARROW_SCHEMA);
    if (!hint) return schema;
    const written = (await readIpc(Buffer.from(Buffer.from(hint).toString(), "base64"), this.#pace)).schema;
    const fields = schema.fields.map((field, at) => {
      const originals = leavesOf(written.types[at] ?? field.type);
      const zoned = (type: DataType, leaf: number): DataType => {
        const original = originals[leaf];
        const lacksZone = DataType.isTimestamp(type) && DataType.isTimestamp(original) && original.timezone;
        return lacksZone ? new Timestamp(type.unit, original.timezone) : type;
      };
      return field.clone({ type: withLeaves(field.type, zoned) });
    });
    return schema.withFields(fields);
  }

  /** INT96 times are read as nanoseconds, which wrap around outside the years 1677 to 2262. So a first pass looks at their range. */
  async #withFarTimes(schema: TableSchema): Promise<TableSchema> {
    const fields = [...schema.fields];
    for (const [at, field] of schema.fields.entries()) {
      const isInt96 = int96Leaves(this.#footer.columns[at]!);
      if (!isInt96.includes(true)) continue;
      const inUnit = (unit: TimeUnit): typeof field => {
        const retype = (type: DataType, leaf: number): DataType =>
          isInt96[leaf] && DataType.isTimestamp(type) ? new Timestamp(unit, type.timezone) : type;
        return field.clone({ type: withLeaves(field.type, retype) });
      };
      for await (const { columns } of this.batches(schema.withFields([inUnit(TimeUnit.MILLISECOND)]), [at])) {
        if (!hasFarTime(columns[0]!)) continue;
        fields[at] = inUnit(TimeUnit.MICROSECOND);
        break;
      }
      if (fields[at] === field) continue;
      const far = `${quote(field.name)} has times outside the years 1677 to 2262`;
      const totalIn = async (unit: TimeUnit): Promise<bigint> => {
        let total = 0n;
        for await (const { columns } of this.batches(schema.withFields([inUnit(unit)]), [at]))
          total += nsIn(columns[0]!);
        return BigInt.asIntN(64, total);
      };
      // Nanoseconds wrap around, but the two totals still agree modulo 2 ** 64 unless microseconds drop a digit.
      if ((await totalIn(TimeUnit.NANOSECOND)) !== (await totalIn(TimeUnit.MICROSECOND)))
        throw new FirnError(
          "E_SCHEMA",
          `${far}, and times with nanoseconds. No type holds both. Save it in microseconds.`,
        );
      this.#reading.guess("format", `${far}, so it is read in microseconds.`);
    }
    return schema.withFields(fields);
  }
}

function hasFarTime(column: Column): boolean {
  if (!DataType.isTimestamp(column.type)) return column.children.some(hasFarTime);
  const isFar = (ms: bigint, row: number): boolean =>
    (ms > MAX_NANOSECOND_MS || ms < -MAX_NANOSECOND_MS) && isValid(column, row);
  return column.type.unit === TimeUnit.MILLISECOND && (integersOf(column) as BigInt64Array).some(isFar);
}

/** The sum of all the times within a column. */
function nsIn(column: Column): bigint {
  if (!DataType.isTimestamp(column.type)) return column.children.reduce((total, child) => total + nsIn(child), 0n);
  const ticks = integersOf(column) as BigInt64Array;
  return nsPerTick(column.type) * ticks.reduce((total, each, row) => (isValid(column, row) ? total + each : total), 0n);
}

const bytesOf = (chunks: readonly Chunk[]): number => sum(chunks, ({ bytes }) => bytes);

/** The decoder has 4 GiB of memory, and holds each value about four times. */
function checkSizes({ rows, columns }: RowGroup, { names }: TableSchema): void {
  for (const [at, chunks] of columns.entries()) {
    const name = quote(names[at]!);
    const advice = "Save it with smaller row groups.";
    checkLimit("parquetChunkBytes", bytesOf(chunks), `bytes of ${name} in one row group`, advice);
    const average = rows > 0 ? Math.ceil(sum(chunks, ({ rawBytes }) => rawBytes) / rows) : 0;
    checkLimit("parquetValueBytes", average, `bytes in the average value of ${name}`, "Save it as Arrow.");
  }
}

/** The positions of the columns, in runs that the decoder can hold. */
function partsOf({ columns }: RowGroup): number[][] {
  const parts: number[][] = [[]];
  let held = 0;
  for (const [at, chunks] of columns.entries()) {
    const bytes = bytesOf(chunks);
    if (at > 0 && held + bytes > PART_BYTES) {
      parts.push([]);
      held = 0;
    }
    parts.at(-1)!.push(at);
    held += bytes;
  }
  return parts;
}

/** The schema as Arrow's writers put it in a footer, from which the decoder takes the types to give. */
function hintOf({ bytes }: TableSchema): Uint8Array {
  const framing = Buffer.from(Int32Array.of(-1, bytes.length).buffer);
  return Buffer.from(Buffer.concat([framing, bytes]).toString("base64"));
}
