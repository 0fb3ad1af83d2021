import type { DuckDBResult } from "@duckdb/node-api";
import { COST, groupsOf, type Pace } from "@firn/core/base";
import { type Batch, buildColumn, concatBatches, inColumn, TableSchema, toTable } from "@firn/core/columns";
import { Field, type Table } from "apache-arrow";
import type { Duck } from "./engine.ts";
import { converted, mappingOf } from "./from-duck.ts";

export async function resultOf(result: DuckDBResult, duck: Duck, pace: Pace): Promise<Table> {
  const names = result.deduplicatedColumnNames();
  const mappings = result.columnTypes().map((type) => mappingOf(duck, type));
  const batches: Batch[] = [];
  for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
    await pace.before(chunk.rowCount * names.length * COST.value);
    const values = chunk.getColumns();
    const cellsAt = (at: number): unknown[] => values[at]!.map((value) => converted(mappings[at]!, value));
    const columns = mappings.map(({ type }, at) => inColumn(names[at]!, () => buildColumn(type, cellsAt(at))));
    batches.push({ rows: chunk.rowCount, columns });
  }
  const schema = new TableSchema({ fields: mappings.map(({ type }, at) => new Field(names[at]!, type, true)) });
  return toTable(schema.toArrow(), groupsOf(batches, 32).flatMap(concatBatches));
}
