// A query's result, as Arrow.
import type { DuckDBDataChunk, DuckDBMaterializedResult } from "@duckdb/node-api";
import { COST, FirnError, groupsOf, type Pace, quote, sum } from "@firn/core/base";
import {
  type Batch,
  buildColumn,
  type Column,
  concatColumns,
  type Frame,
  inColumn,
  TableSchema,
  viewAs,
} from "@firn/core/columns";
import { DataType, Field } from "apache-arrow";
import type { Modules } from "./duck.ts";
import { converted, mappingOf } from "./from-duck.ts";
import { isFlat } from "./vectors/plain-form.ts";
import { takeColumn } from "./vectors/take.ts";

const CHUNKS_EACH = 32;

export async function resultOf(
  result: DuckDBMaterializedResult,
  { duck, bindings }: Modules,
  pace: Pace,
): Promise<Frame> {
  const [names, types] = [result.deduplicatedColumnNames(), result.columnTypes()];
  const mappings = types.map((type) => mappingOf(duck, type));
  const fields = mappings.map(({ type }, at) => new Field(names[at]!, type, true));

  /** Whole vectors where Arrow has the same values, and otherwise one value at a time. */
  async function columnOf(chunks: readonly DuckDBDataChunk[], at: number): Promise<Column | undefined> {
    const Id = duck.DuckDBTypeId;
    const { typeId } = types[at]!;
    const { name, type } = fields[at]!;
    const isSpelledOut = DataType.isUtf8(type) && typeId !== Id.VARCHAR;
    if (isFlat(type) && !isSpelledOut && typeId !== Id.UHUGEINT) {
      const parts = chunks.map(({ chunk, rowCount }) => ({
        vector: bindings.data_chunk_get_vector(chunk, at),
        rows: rowCount,
      }));
      const column = takeColumn(bindings, parts, type);
      if (!column || typeId !== Id.HUGEINT || hasFewDigits(column)) return column;
    }
    const parts: Column[] = [];
    for (const chunk of chunks) {
      await pace.before(chunk.rowCount * COST.value);
      const values = chunk.getColumnValues(at).map((value) => converted(mappings[at]!, value));
      parts.push(inColumn(name, () => buildColumn(type, values)));
    }
    return concatColumns(parts);
  }

  /** One batch, unless its text is too much for that. */
  async function batchesOf(chunks: readonly DuckDBDataChunk[]): Promise<Batch[]> {
    const rows = sum(chunks, ({ rowCount }) => rowCount);
    const columns: Column[] = [];
    for (const [at, field] of fields.entries()) {
      await pace.before(rows * COST.row);
      const column = await columnOf(chunks, at);
      if (column) columns.push(column);
      else if (chunks.length === 1) throw new FirnError("E_LIMIT", `The text in ${quote(field.name)} is too long.`);
      else return [...(await batchesOf(chunks.slice(0, 1))), ...(await batchesOf(chunks.slice(1)))];
    }
    return [{ rows, columns }];
  }

  const batches: Batch[] = [];
  const positions = Array.from({ length: result.chunkCount }, (_, at) => at);
  for (const some of groupsOf(positions, CHUNKS_EACH))
    batches.push(...(await batchesOf(some.map((at) => result.getChunk(at)))));
  return { schema: new TableSchema({ fields }), batches };
}

/** Whether 128-bit integers lie within 2^126 of zero, and so have at most 38 digits. */
function hasFewDigits({ values }: Column): boolean {
  const words = viewAs(Int32Array, values);
  for (let at = 3; at < words.length; at += 4) if (Math.abs(words[at]!) >= 2 ** 30) return false;
  return true;
}
