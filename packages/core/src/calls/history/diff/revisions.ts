// What changed through all of a symbol's versions.

import type { Table } from "apache-arrow";
import { mapLimited, prefetch } from "../../../base/async/fan-out.ts";
import { COST } from "../../../base/pace.ts";
import { isInstant } from "../../../base/time/iso.ts";
import type { TableSchema } from "../../../rows/codec/table-schema.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { toTable } from "../../../rows/columns/to-arrow.ts";
import { nodeOf } from "../../../rows/compute/filter.ts";
import { project } from "../../../rows/compute/query.ts";
import { conform, withColumnsOf } from "../../../rows/splice/reconcile.ts";
import { sortBatches } from "../../../rows/splice/sort.ts";
import { namedLike } from "../../../rows/table/lineage.ts";
import type { Root } from "../../../rows/table/nodes.ts";
import { ALL_KEYS, type Range } from "../../../rows/table/range.ts";
import { indexType, type TableShape } from "../../../rows/table/row-index.ts";
import { restarting } from "../../../storage/restart.ts";
import type { Version } from "../../../versions/version-map/log.ts";
import type { Base } from "../../../versions/version-map/ref.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import type { SymbolCall } from "../../library-call.ts";
import { noSuchSymbol, rootOf } from "../../read/find-version.ts";
import type { RevisionsOptions } from "../../read/types.ts";
import { loadView } from "../../read/view.ts";
import { type Compared, changesBetween, filtered, sideOf, unitedVersions, withKey } from "./compare-rows.ts";
import { sharingSource } from "./sharing-source.ts";
import { labelsOf, stamped, stampedSchema, stampsOf } from "./stamps.ts";

const ROOTS_AHEAD = 16;
const VERSIONS_AT_ONCE = 4;

/** The rows that a version has and the live one before it had not, or the other way round. */
interface Revision {
  readonly version: Version;
  readonly schema: TableSchema;
  readonly change: "added" | "removed";
  readonly rows: readonly Batch[];
}

export function revisions(call: SymbolCall, range: Range, options: RevisionsOptions): Promise<Table> {
  const where = options.where === undefined ? undefined : nodeOf(options.where);
  const map = new VersionMap(call);
  return restarting(
    (afresh) => loadView(call, afresh),
    async (base) => {
      if (!base.ref.latest) throw noSuchSymbol();
      const latest = await rootOf(call, base, base.ref.latest);
      const { index } = latest;
      const columns = withKey(latest, options.columns);
      if (where) filtered(nothingLike(latest), latest.schema, where);
      let known = latest.schema;
      const sideIn = (root: Root): Compared => {
        known = withColumnsOf(root.schema, known);
        // A table that was written with another index has none of these rows.
        const sameKind =
          root.index === index && (index === null || isInstant(indexType(root)) === isInstant(indexType(latest)));
        if (!sameKind) return nothingLike(latest);
        const side = sideOf(root, range, columns);
        return where ? filtered(side, withColumnsOf(latest.schema, root.schema), where) : side;
      };
      const found = await revisionsOf(
        { ...call, pages: new Map() },
        base,
        await map.versions(base),
        latest,
        sideIn,
        options.removed,
      );
      let schema = project({ schema: known, index }, columns ?? latest.schema.names);
      for (const revision of found) schema = unitedVersions({ schema, index }, revision.schema);
      return tableOf(call, { schema, index }, found, options.removed);
    },
  );
}

function nothingLike({ schema, index }: TableShape): Compared {
  return { schema, index, range: ALL_KEYS, nodes: [] };
}

/** It holds a few versions at a time, however many there are. */
async function revisionsOf(
  call: SymbolCall,
  base: Base,
  versions: readonly Version[],
  latest: Root,
  sideIn: (root: Root) => Compared,
  withRemoved = false,
): Promise<Revision[]> {
  const found: Revision[] = [];
  const source = sharingSource(call);
  let waiting: { version: Version; from: Compared; to: Compared }[] = [];
  let previous: Root | undefined;
  const read = async (version: Version): Promise<[Version, Root]> => [
    version,
    version.rootPage === base.ref.latest?.rootPage ? latest : await rootOf(call, base, version),
  ];
  for await (const [version, root] of prefetch(versions, ROOTS_AHEAD, () => 1, read)) {
    const renamed = namedLike(latest, root);
    const to = sideIn(renamed);
    waiting.push({ version, from: previous ? sideIn(namedLike(renamed, previous)) : nothingLike(to), to });
    previous = root;
    if (waiting.length < VERSIONS_AT_ONCE && version !== versions.at(-1)) continue;
    const compared = await mapLimited(waiting, VERSIONS_AT_ONCE, async ({ version, from, to }) => {
      const { added, removed } = await changesBetween(call, from, to, source);
      return [
        { version, schema: from.schema, change: "removed", rows: withRemoved ? removed : [] },
        { version, schema: to.schema, change: "added", rows: added },
      ] as const;
    });
    found.push(...compared.flat().filter(({ rows }) => rows.length > 0));
    waiting = [];
  }
  return found;
}

async function tableOf(
  { pace }: SymbolCall,
  { schema, index }: TableShape,
  found: readonly Revision[],
  withChange = false,
): Promise<Table> {
  const stamps = stampsOf(found.map(({ version }) => version));
  if (withChange) stamps.set("change", labelsOf(found.map(({ change }) => change)));
  const batches: Batch[] = [];
  for (const [at, { schema: own, rows }] of found.entries()) {
    for (const batch of rows) {
      await pace.before(batch.rows * COST.row + 100 * COST.value);
      batches.push(stamped(conform(batch, own, schema), stamps, new Int32Array(batch.rows).fill(at)));
    }
  }
  const nullable = schema.withFields(schema.fields.map((field) => field.clone({ nullable: true })));
  const shape = { schema: stampedSchema(nullable, stamps), index };
  return toTable(shape.schema.toArrow(), index === null ? batches : await sortBatches(shape, batches, pace));
}
