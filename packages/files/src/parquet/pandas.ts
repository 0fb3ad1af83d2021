// What pandas keeps only in a Parquet file's metadata, without which the columns are not the frame.
import { FirnError, quote, say } from "@firn/core/base";
import { type Batch, buildColumn } from "@firn/core/columns";
import { Field, Int64 } from "apache-arrow";
import { type Reading, withValue } from "../reading.ts";
import type { Content } from "../types.ts";

const RANGE =
  /"kind": ?"range", ?"name": ?("(?:[^"\\\p{Cc}]|\\["\\]|\\u[\da-f]{4})*"), ?"start": ?(-?\d+), ?"stop": ?(-?\d+), ?"step": ?(-?\d+)/u;

/** An index of evenly spaced integers, such as years, is saved as its bounds. If it has a name, it becomes the first column. */
export function withRangeIndex(content: Content): Content {
  const [, quoted, ...bounds] = RANGE.exec(content.schema.metadata.get("pandas") ?? "") ?? [];
  if (!quoted) return content;
  const name: string = JSON.parse(quoted);
  const [start, stop, step] = bounds.map(BigInt) as [bigint, bigint, bigint];
  // Other programs keep the metadata when they drop rows, and then it no longer holds.
  const isCurrent = Math.ceil(Number(stop - start) / Number(step)) === content.rows;
  if (!isCurrent || content.schema.field(name)) return content;
  const field = new Field(name, new Int64(), true);
  async function* batches(): AsyncGenerator<Batch> {
    let next = 0;
    for await (const { rows, columns } of content.batches()) {
      const labels = Array.from({ length: rows }, () => start + step * BigInt(next++));
      yield { rows, columns: [buildColumn(field.type, labels), ...columns] };
    }
  }
  return { ...content, schema: content.schema.withFields([field, ...content.schema.fields]), batches };
}

/** A period is saved as a count of months, quarters or the like since 1970. */
export const isPeriod = ({ metadata }: Field): boolean => metadata.get("ARROW:extension:name") === "pandas.period";

export const aboutPeriods = (name: string): string =>
  `${quote(name)} holds pandas' periods, which are plain numbers here. For times, save it after to_timestamp().`;

export function refusePeriods({ schema }: Content, { options }: Reading): void {
  const period = schema.fields.find((field) => isPeriod(field) && !options.types?.[field.name]);
  if (!period) return;
  const keeping = withValue("types", `${period.name}=int`);
  throw new FirnError("E_SCHEMA", say`${aboutPeriods(period.name)} For the numbers, pass ${keeping}`);
}
