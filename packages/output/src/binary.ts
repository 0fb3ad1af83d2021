// Rows as Arrow and as Parquet, a batch at a time.
import { ReadableStream } from "node:stream/web";
import { FirnError, messageOf, Pace, quote } from "@firn/core/base";
import {
  type Batch,
  childFields,
  conformAll,
  containsType,
  nullColumn,
  readArrow,
  streamPieces,
  TableSchema,
  toTable,
  typeName,
  withChildren,
} from "@firn/core/columns";
import {
  AsyncByteQueue,
  DataType,
  DateDay,
  Dictionary,
  type Field,
  Int32,
  List,
  type RecordBatch,
  RecordBatchFileWriter,
  RecordBatchStreamWriter,
  Table,
  TimeMillisecond,
  TimestampMillisecond,
  TimeUnit,
  Type,
} from "apache-arrow";
import type { RecordBatch as ParquetBatch, Table as ParquetTable } from "parquet-wasm";
import type { Rows } from "./cells.ts";

const ROW_GROUP_BYTES = 32 * 2 ** 20;

/** Takes a writer's output as it comes. apache-arrow would join it at the end, and drop bytes where buffers overlap. */
class Tap extends AsyncByteQueue {
  readonly #chunks: Uint8Array[] = [];

  override write(chunk: Uint8Array): void {
    this.#chunks.push(chunk);
  }

  take(): Uint8Array {
    return Buffer.concat(this.#chunks.splice(0));
  }
}

/** At least one, so that the schema is written. */
async function* batchesOf({ schema, batches }: Rows): AsyncGenerator<RecordBatch> {
  let isEmpty = true;
  for await (const batch of batches) {
    isEmpty = false;
    yield batch;
  }
  if (isEmpty) yield* toTable(schema, []).batches;
}

/** Rows that have dictionaries must come as a table. */
export async function* arrowBytes(rows: Rows): AsyncGenerator<Uint8Array> {
  // A file has one dictionary for each column. Values that outgrow their indices need several, which only a stream has.
  const all = rows instanceof Table ? rows.batches : [];
  const isShared = all.every(({ dictionaries }) =>
    [...dictionaries].every(([id, values]) => all[0]!.dictionaries.get(id) === values),
  );
  const tap = new Tap();
  const writer = (isShared ? new RecordBatchFileWriter() : new RecordBatchStreamWriter()).reset(tap);
  for await (const batch of batchesOf(rows)) {
    writer.write(batch);
    yield tap.take();
  }
  writer.finish();
  yield tap.take();
}

/** The type under which a field's values come back from Parquet as they are. */
function storable(field: Field): Field {
  const { type } = field;
  const as = (other: DataType): Field => field.clone({ type: other });
  // A row group has one dictionary, which may have more values than any one batch had.
  if (DataType.isDictionary(type)) return as(new Dictionary(type.dictionary, new Int32(), type.id, type.isOrdered));
  // Parquet has no unit of seconds and no dates in milliseconds, so other readers would see bare integers.
  if (DataType.isTimestamp(type) && type.unit === TimeUnit.SECOND) return as(new TimestampMillisecond(type.timezone));
  if (DataType.isTime(type) && type.unit === TimeUnit.SECOND) return as(new TimeMillisecond());
  if (DataType.isDate(type)) return as(new DateDay());
  const children = childFields(type).map(storable);
  // pyarrow cannot read a null in the place of a list of fixed size.
  if (DataType.isFixedSizeList(type) && field.nullable) return as(new List(children[0]!));
  return children.length > 0 ? as(withChildren(type, children)) : field;
}

function nullRows({ types }: TableSchema, rows: number): Batch {
  return { rows, columns: types.map((type) => nullColumn(type, rows)) };
}

export interface ParquetHints {
  /** A column that is in order, on which a dictionary would be tried in vain. */
  readonly index?: string | null;
  /** Columns that get no statistics. */
  readonly unbounded?: readonly string[];
}

export async function* parquetBytes(
  rows: Rows,
  { index = null, unbounded = [] }: ParquetHints = {},
): AsyncGenerator<Uint8Array> {
  const given = new TableSchema(rows.schema);
  const schema = given.withFields(given.fields.map(storable));
  const parquet = await import("parquet-wasm");
  const asTable = ({ bytes }: TableSchema, batches: readonly Batch[]): ParquetTable =>
    parquet.Table.fromIPCStream(Buffer.concat(streamPieces(bytes, batches)));
  // The encoder aborts on some types, which only a call that is not streamed can catch.
  const holds = (field: Field): boolean => {
    try {
      const alone = new TableSchema({ fields: [field] });
      return parquet.writeParquet(asTable(alone, [nullRows(alone, 1)])).length > 0;
    } catch {
      return false;
    }
  };
  const kinds = new Map(schema.fields.map((field) => [typeName(field.type), field.clone({ nullable: true })]));
  const misfit = [...kinds.values()].find(
    (field) => containsType(field.type, Type.Union) || containsType(field.type, Type.Interval) || !holds(field),
  );
  if (misfit)
    throw new FirnError(
      "E_SCHEMA",
      `Parquet cannot hold column ${quote(misfit.name)}, which is ${typeName(misfit.type)}. Use Arrow, or --columns.`,
    );
  // The encoder must not see a failure: it may take one for the end of the rows.
  let failure: unknown;
  async function* converted(): AsyncGenerator<ParquetBatch> {
    const pace = new Pace();
    try {
      for await (const batch of batchesOf(rows)) {
        // Firn has made these columns, so they need no check.
        const { batches } = readArrow(batch, (column) => column)!;
        const stored = batch.numRows > 0 ? await conformAll(batches, given, schema, pace) : [nullRows(schema, 0)];
        const table = asTable(schema, stored);
        yield* table.recordBatches();
        table.free();
      }
    } catch (error) {
      failure = error;
    }
  }
  try {
    let properties = new parquet.WriterPropertiesBuilder()
      .setCompression(parquet.Compression.ZSTD)
      .setMaxRowGroupBytes(ROW_GROUP_BYTES);
    if (index !== null) properties = properties.setColumnDictionaryEnabled(index, false);
    for (const name of unbounded)
      properties = properties.setColumnStatisticsEnabled(name, parquet.EnabledStatistics.None);
    for await (const chunk of await parquet.transformParquetStream(
      ReadableStream.from(converted()),
      properties.build(),
    )) {
      if (failure) break;
      yield chunk;
    }
  } catch (error) {
    failure ??= error;
  }
  if (failure)
    throw failure instanceof FirnError
      ? failure
      : new FirnError("E_SCHEMA", `Parquet cannot hold these rows: ${messageOf(failure)}. Use Arrow.`, {
          cause: failure,
        });
}
