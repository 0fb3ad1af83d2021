// What changed between two versions. A column that has only been renamed changes no row.

import type { Field } from "apache-arrow";
import type { TableSchema } from "../../../rows/codec/table-schema.ts";
import { toTable } from "../../../rows/columns/to-arrow.ts";
import { sameType, typeName } from "../../../rows/columns/types.ts";
import { wholeKeyOf } from "../../../rows/rules/rules.ts";
import { namedLike, namesIn } from "../../../rows/table/lineage.ts";
import type { SymbolCall } from "../../library-call.ts";
import { withVersion } from "../../read/find-version.ts";
import type { ColumnDifference, Diff, DiffOptions, Moment } from "../../read/types.ts";
import { changesBetween, sideOf, withKey } from "./compare-rows.ts";

export function diff(
  call: SymbolCall,
  fromAsOf: Moment | number,
  toAsOf: Moment | number,
  { range, columns }: DiffOptions,
): Promise<Diff> {
  return withVersion(call, fromAsOf, (from) =>
    withVersion(call, toAsOf, async (to) => {
      for (const name of columns ?? []) if (!from.root.schema.field(name)) to.root.schema.position(name);
      const laterNames = namesIn(to.root, from.root);
      const asked = withKey(
        to.root,
        columns?.map((name) => (to.root.schema.field(name) ? name : laterNames.get(name)!)),
      );
      const renamed = namedLike(to.root, from.root);
      const before = sideOf(renamed, range, asked);
      const after = sideOf(to.root, range, asked);
      const { added, removed } = await changesBetween(call, before, after);
      const ownFields = before.schema.names.map((name) => from.root.schema.fields[renamed.schema.position(name)]!);
      const earlier = before.schema.withFields(ownFields);
      return {
        symbol: call.symbol,
        from: from.version.version,
        to: to.version.version,
        added: toTable(after.schema.toArrow(), added),
        removed: toTable(earlier.toArrow(), removed),
        key: wholeKeyOf(to.root) ?? null,
        columns: columnDifferences(earlier, after.schema, laterNames),
      };
    }),
  );
}

export function columnDifferences(
  from: TableSchema,
  to: TableSchema,
  laterNames: ReadonlyMap<string, string>,
): ColumnDifference[] {
  const described = (field: Field | undefined): ColumnDifference["from"] =>
    field ? { name: field.name, type: typeName(field.type) } : null;
  const followed = from.fields.map((field) => [field, to.field(laterNames.get(field.name)!)] as const);
  const kept = new Set(followed.map(([, later]) => later));
  return [...followed, ...to.fields.filter((field) => !kept.has(field)).map((field) => [undefined, field] as const)]
    .filter(([was, is]) => !was || !is || was.name !== is.name || !sameType(was.type, is.type))
    .map(([was, is]) => ({ from: described(was), to: described(is) }));
}
