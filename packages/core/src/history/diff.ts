// What changed: between two versions, and through all of them.
import { Field, Int32, TimestampMillisecond } from "apache-arrow";
import { all, mapLimited } from "../async/fan-out.ts";
import type { SymbolCall } from "../call.ts";
import { buildColumn } from "../columns/build.ts";
import type { Batch } from "../columns/column.ts";
import { toTable } from "../columns/to-arrow.ts";
import { noSuchSymbol, restarting, rootOf, withVersion } from "../library/find-version.ts";
import type { AsOf, Diff, DiffOptions, RevisionsOptions } from "../library/types.ts";
import { project } from "../query/query.ts";
import { ALL_KEYS, type Range } from "../table/range.ts";
import { conform } from "../table/reconcile.ts";
import { indexType } from "../table/row-index.ts";
import { sortBatches } from "../table/sort.ts";
import { isInstant } from "../time/iso.ts";
import { VersionMap } from "../version-map/version-map.ts";
import { changesBetween, type Side, sideOf, unitedVersions } from "./changes.ts";

export function diff(call: SymbolCall, fromAsOf: AsOf, toAsOf: AsOf, { range, columns }: DiffOptions): Promise<Diff> {
  return withVersion(call, fromAsOf, (from) =>
    withVersion(call, toAsOf, async (to) => {
      for (const name of columns ?? []) if (!from.root.schema.field(name)) to.root.schema.position(name);
      const [before, after] = await all([
        sideOf(call, from.root, range, columns),
        sideOf(call, to.root, range, columns),
      ]);
      const { added, removed } = await changesBetween(call, before, after);
      return {
        symbol: call.symbol,
        from: from.version.version,
        to: to.version.version,
        added: toTable(after.schema.toArrow(), added),
        removed: toTable(before.schema.toArrow(), removed),
      };
    }),
  );
}

/** Each live version adds the rows that the live version before it did not have. */
export function revisions(call: SymbolCall, range: Range, { columns }: RevisionsOptions): Promise<Diff["added"]> {
  const map = new VersionMap(call);
  return restarting(
    () => map.load(call.symbol),
    async (base) => {
      if (!base.ref.latest) throw noSuchSymbol();
      const { index, schema: latestSchema } = await rootOf(call, base, base.ref.latest);
      const versions = await map.versions(base);
      let known = latestSchema;
      const sides = await mapLimited(versions, 16, async (version): Promise<Side | undefined> => {
        const root = await rootOf(call, base, version);
        known = known.withFields([...known.fields, ...root.schema.fields.filter(({ name }) => !known.field(name))]);
        // A table that was written with another index has none of these rows.
        const sameKind =
          root.index === index &&
          (index === null || isInstant(indexType(root)) === isInstant(latestSchema.field(index)!.type));
        return sameKind ? sideOf(call, root, range, columns) : undefined;
      });
      let schema = project({ schema: known, index }, columns ?? sides.at(-1)!.schema.names);
      const nothing: Side = { schema, index, range: ALL_KEYS, segments: [] };
      const changes = await mapLimited([...sides.keys()], 4, (at) =>
        changesBetween(call, sides[at - 1] ?? nothing, sides[at] ?? nothing),
      );
      for (const [at, side] of sides.entries())
        if (side && changes[at]!.added.length > 0) schema = unitedVersions({ schema, index }, side.schema);

      const time = new TimestampMillisecond("UTC");
      const stamps = [
        new Field(schema.freeName("version"), new Int32()),
        new Field(schema.freeName("committedAt"), time),
        new Field(schema.freeName("knownAt"), time),
      ];
      const batches = changes.flatMap(({ added }, at) => {
        const { version, committedAtMs, knownAtMs } = versions[at]!;
        const values = [version, BigInt(committedAtMs), BigInt(knownAtMs)];
        return added.map(({ rows, columns: own }): Batch => {
          const stamped = stamps.map(({ type }, position) => buildColumn(type, new Array(rows).fill(values[position])));
          return { rows, columns: [...conform({ rows, columns: own }, sides[at]!.schema, schema).columns, ...stamped] };
        });
      });
      const shape = {
        schema: schema.withFields([...schema.fields.map((field) => field.clone({ nullable: true })), ...stamps]),
        index,
      };
      return toTable(shape.schema.toArrow(), index === null ? batches : await sortBatches(shape, batches, call.pace));
    },
  );
}
