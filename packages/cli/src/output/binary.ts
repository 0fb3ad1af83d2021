// Rows as Arrow and as Parquet, a batch at a time.
import { FirnError, messageOf, quote } from "@firn/core/base";
import { containsType, nullColumn, toRecordBatch, toTable, typeName } from "@firn/core/columns";
import {
  AsyncByteQueue,
  type Field,
  type RecordBatch,
  RecordBatchFileWriter,
  RecordBatchStreamWriter,
  type RecordBatchWriter,
  Schema,
  Table,
  Type,
} from "apache-arrow";
import type { RecordBatch as ParquetBatch, Table as ParquetTable } from "parquet-wasm";
import type { Rows } from "./cells.ts";

const ROW_GROUP_BYTES = 32 * 2 ** 20;

/** Takes a writer's output as it comes. apache-arrow would join it at the end, and drop bytes where buffers overlap. */
function tapped(writer: RecordBatchWriter): { writer: RecordBatchWriter; take(): Uint8Array } {
  const chunks: Uint8Array[] = [];
  const stream = new AsyncByteQueue();
  stream.write = (chunk) => void chunks.push(chunk as Uint8Array);
  return { writer: writer.reset(stream), take: () => Buffer.concat(chunks.splice(0)) };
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
  const { writer, take } = tapped(isShared ? new RecordBatchFileWriter() : new RecordBatchStreamWriter());
  for await (const batch of batchesOf(rows)) {
    writer.write(batch);
    yield take();
  }
  writer.finish();
  yield take();
}

export async function* parquetBytes(rows: Rows): AsyncGenerator<Uint8Array> {
  const parquet = await import("parquet-wasm");
  const asTable = (batch: RecordBatch): ParquetTable => {
    const { writer, take } = tapped(new RecordBatchStreamWriter());
    writer.write(batch);
    writer.finish();
    return parquet.Table.fromIPCStream(take());
  };
  // The encoder aborts on some types, which only a call that is not streamed can catch.
  const holds = (fields: Field[]): boolean => {
    try {
      const row = { rows: 1, columns: fields.map(({ type }) => nullColumn(type, 1)) };
      return parquet.writeParquet(asTable(toRecordBatch(new Schema(fields), row))).length > 0;
    } catch {
      return false;
    }
  };
  const kinds = new Map(rows.schema.fields.map((field) => [typeName(field.type), field.clone({ nullable: true })]));
  const misfit = [...kinds.values()].find(
    (field) => containsType(field.type, Type.Union) || containsType(field.type, Type.Interval) || !holds([field]),
  );
  if (misfit)
    throw new FirnError(
      "E_SCHEMA",
      `Parquet cannot hold column ${quote(misfit.name)}, which is ${typeName(misfit.type)}. Use Arrow, or --columns.`,
    );
  // The encoder must not see a failure: it may take one for the end of the rows.
  let failure: unknown;
  async function* converted(): AsyncGenerator<ParquetBatch> {
    try {
      for await (const batch of batchesOf(rows)) {
        const table = asTable(batch);
        yield* table.recordBatches();
        table.free();
      }
    } catch (error) {
      failure = error;
    }
  }
  const source = converted();
  const input = new ReadableStream<ParquetBatch>({
    async pull(controller) {
      const { done, value } = await source.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  try {
    const properties = new parquet.WriterPropertiesBuilder()
      .setCompression(parquet.Compression.ZSTD)
      .setMaxRowGroupBytes(ROW_GROUP_BYTES);
    for await (const chunk of await parquet.transformParquetStream(input, properties.build())) {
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
