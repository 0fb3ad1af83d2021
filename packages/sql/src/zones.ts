// Gives the times in a result their zones back. DuckDB keeps none: it has UTC, or for nanoseconds mostly no zone at all.
import { type Frame, TableSchema, valueType } from "@firn/core/columns";
import { zoneNameOf } from "@firn/core/time";
import { DataType, Timestamp } from "apache-arrow";
import { runWith } from "./parameters.ts";
import type { Statement } from "./statement.ts";
import { folded, nodesIn } from "./syntax.ts";
import type { NamedTable } from "./tables.ts";
import type { View } from "./view.ts";

interface Zoned {
  readonly aliases: readonly string[];
  readonly name: string;
  readonly zone: string;
}

/** No instant changes, whichever zone it gets. */
export async function withZones(
  statement: Statement,
  result: Frame,
  tables: readonly NamedTable[],
  views: readonly View[],
): Promise<Frame> {
  const zoned = tables.flatMap(({ panel, references }) =>
    panel.schema.fields.flatMap(({ name, type }): Zoned[] => {
      const zone = zoneNameOf(valueType(type));
      return zone ? [{ aliases: references.map(({ alias }) => alias), name: folded(name), zone }] : [];
    }),
  );
  const { fields } = result.schema;
  if (zoned.length === 0 || !fields.some(({ type }) => DataType.isTimestamp(type))) return result;
  const mayHaveLost = fields.some(({ type }) => DataType.isTimestamp(type) && !type.timezone);
  const areZoned = mayHaveLost ? await zonedInOutline(statement, views) : [];
  const types = fields.map(({ name, type }, at) =>
    DataType.isTimestamp(type) && (type.timezone || areZoned[at])
      ? new Timestamp(type.unit, zoneFor(name, statement, zoned))
      : type,
  );
  return {
    schema: new TableSchema({ fields: fields.map((field, at) => field.clone({ type: types[at]! })) }),
    batches: result.batches.map(({ rows, columns }) => ({
      rows,
      columns: columns.map((column, at) => ({ ...column, type: types[at]! })),
    })),
  };
}

/** For each column of the result, whether it would have a zone if every zoned time came to DuckDB with one. */
async function zonedInOutline({ engine, query, parameters }: Statement, views: readonly View[]): Promise<boolean[]> {
  for (const view of views) await view.show("zoned outline");
  // A query may hold only for the types that it really meets.
  const described = await runWith(engine, `DESCRIBE ${query}`, parameters).catch(() => undefined);
  return ((await described?.getRows()) ?? []).map(([, type]) => type === "TIMESTAMP WITH TIME ZONE");
}

/** That of the columns which the item of that name uses, or else of those with its name, or else of all. UTC if they differ. */
function zoneFor(name: string, { parsed: { root } }: Statement, zoned: readonly Zoned[]): string {
  const item = root.select_list?.find(
    ({ alias, column_names }) => folded(alias || column_names?.at(-1) || "") === folded(name),
  );
  const paths = nodesIn(item).flatMap(({ column_names }) => (column_names ? [column_names.map(folded).reverse()] : []));
  const among = (wanted: readonly (readonly string[])[]): Zoned[] =>
    zoned.filter((each) =>
      wanted.some(([column, alias]) => each.name === column && (!alias || each.aliases.includes(alias))),
    );
  const sources = [among(paths), among([[folded(name)]]), zoned].find((list) => list.length > 0)!;
  return sources.every(({ zone }) => zone === sources[0]!.zone) ? sources[0]!.zone : "UTC";
}
