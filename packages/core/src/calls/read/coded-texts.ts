// For a client that makes an object of each text. Given codes, it makes one for each distinct text.
import { DataType, Dictionary, Int32 } from "apache-arrow";
import { sum } from "../../base/lists.ts";
import { fresh } from "../../base/memory.ts";
import { COST, type Pace } from "../../base/pace.ts";
import type { TableSchema } from "../../rows/codec/table-schema.ts";
import { castColumn } from "../../rows/columns/cast.ts";
import { asDictionary, codesOf } from "../../rows/columns/codes.ts";
import type { Batch, Column } from "../../rows/columns/column.ts";

/** In a field's metadata, it says that the table's own type is that of the dictionary's values. */
const CODED = "firn.coded";

/** `batches` have each packed text as a dictionary. A column is given so throughout if that pays for most rows, and otherwise never. */
export async function withCodedTexts(
  schema: TableSchema,
  batches: readonly Batch[],
  pace: Pace,
): Promise<{ schema: TableSchema; batches: Batch[] }> {
  const fields = schema.fields.map((field, at) => {
    const votes = sum(batches, ({ rows, columns }) => (repeats(columns[at]!) ? rows : -rows));
    if (votes <= 0 || DataType.isDictionary(field.type)) return field;
    const metadata = new Map([...field.metadata, [CODED, "true"]]);
    return field.clone({ type: new Dictionary(field.type, new Int32()), metadata });
  });
  const coded = schema.withFields(fields);
  const converted: Batch[] = [];
  for (const { rows, columns } of batches) {
    await pace.before(rows * COST.key);
    converted.push({ rows, columns: columns.map((column, at) => asType(column, coded.types[at]!)) });
  }
  return { schema: coded, batches: converted };
}

function asType(column: Column, type: DataType): Column {
  if (!DataType.isDictionary(type)) return castColumn(column, type);
  if (DataType.isDictionary(column.type)) return { ...column, type };
  return asDictionary(type, codesOf(column, fresh), column.validity);
}

/** The few rows that a filter leaves may come with a far longer dictionary. */
function repeats({ type, length, children }: Column): boolean {
  return DataType.isDictionary(type) && 2 * children[0]!.length <= length;
}
