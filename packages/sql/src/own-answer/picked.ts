// A SELECT that only picks columns, and the rows that pass a filter.
import { COST } from "@firn/core/base";
import type { Batch, Column, TableSchema } from "@firn/core/columns";
import { numberOf } from "../bounds.ts";
import type { Reference } from "../references.ts";
import type { SyntaxNode } from "../syntax.ts";
import { batchesOf, type NamedTable } from "../tables.ts";
import { duckTypeOf } from "../to-duck.ts";
import { isFlat, plainForm } from "../vectors/plain-form.ts";
import { cannotHold } from "../view.ts";
import { type Answer, fieldNamed } from "./one-table.ts";

/** Those of a star that is not simply all the columns. */
const STAR_OPTIONS = ["exclude_list", "replace_list", "qualified_exclude_list", "rename_list"];

/** `undefined` unless the SELECT is of that kind. */
export function pickedAnswer(select: SyntaxNode, { panel }: NamedTable, { alias }: Reference): Answer | undefined {
  const [limit, ...others] = select.modifiers!;
  const isLimit = !limit || (limit.type === "LIMIT_MODIFIER" && (limit.limit_type ?? "ROW_COUNT") === "ROW_COUNT");
  const isGrouped = select.having || select.group_sets!.length > 0 || select.aggregate_handling !== "STANDARD_HANDLING";
  const picked = select.select_list!.map((item) => columnsOf(item, panel.schema, alias));
  if (!isLimit || others.length > 0 || isGrouped || picked.some((names) => names.length === 0)) return undefined;
  const names = picked.flat();

  return async ({ statement: { call, constants, engine }, query, left, resultSchema }) => {
    const countOf = async (node: SyntaxNode): Promise<number> =>
      (await constants.valuesOf([node]))?.map(numberOf)[0] ?? Number.NaN;
    const start = limit?.offset ? await countOf(limit.offset) : 0;
    const count = limit?.limit ? await countOf(limit.limit) : Infinity;
    const isWindow = Number.isSafeInteger(start) && (count === Infinity || Number.isSafeInteger(start + count));
    const canHold = names.every((name) => duckTypeOf(engine, panel.schema.field(name)!.type));
    if (left.length > 0 || !isWindow || start < 0 || count < 0 || !canHold) return undefined;
    const schema = await resultSchema();
    if (!schema.types.every(isFlat)) return undefined;

    // Any window that the query has already lies around this one.
    const windows = limit
      ? [...query.windows, { start, ...(count < Infinity && { end: start + count }) }]
      : query.windows;
    const batches: Batch[] = [];
    for await (const { rows, columns } of batchesOf(panel, { ...query, windows }, names)) {
      const plain: Column[] = [];
      for (const [at, column] of columns.entries()) {
        await call.pace.before(rows * COST.key);
        try {
          plain.push(plainForm(column, schema.types[at]!));
        } catch (error) {
          throw cannotHold(names[at]!, error);
        }
      }
      batches.push({ rows, columns: plain });
    }
    return { schema, batches };
  };
}

/** None unless the item is a column, or a star that stands for them all. */
function columnsOf(item: SyntaxNode, schema: TableSchema, alias: string): readonly string[] {
  const field = fieldNamed(item, schema, alias);
  if (item.class !== "STAR") return field ? [field.name] : [];
  const star = item as Record<string, unknown>;
  const isPlain = !star.columns && !star.expr && STAR_OPTIONS.every((name) => (star[name] as unknown[]).length === 0);
  return isPlain && star.relation_name === "" ? schema.names : [];
}
