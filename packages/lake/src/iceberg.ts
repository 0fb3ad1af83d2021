// A state as an Iceberg table of format version 2, laid out as one that needs no catalog.
import type { LakeField } from "./fields.ts";
import type { TableFolder } from "./folder.ts";
import { manifestListOf, manifestOf, sequenceOf } from "./manifests.ts";
import type { Commit, State } from "./state.ts";

export const VERSION_HINT = "metadata/version-hint.text";
/** Partition fields are numbered from 1000, and there is none. */
const LAST_PARTITION_ID = 999;

export const metadataPath = (number: number): string => `metadata/v${number}.metadata.json`;
const avroPath = ({ commit }: Commit, kind: "manifest" | "list"): string => `metadata/${commit}-${kind}.avro`;

/** Each is `NaN` for any other file. Metadata under a name that Firn does not give has an infinite number. */
export const icebergCommitOf = (path: string): number =>
  Number(/^metadata\/(\d+)-(manifest|list)\.avro$/.exec(path)?.[1]);
export const metadataNumberOf = (path: string): number =>
  /^metadata\/.*\.metadata\.json/.test(path)
    ? Number(/^metadata\/v(\d+)\.metadata\.json$/.exec(path)?.[1] ?? Infinity)
    : Number.NaN;

/** Gives false if another writer's metadata has its number. */
export async function publishIceberg(folder: TableFolder, state: State, commit: Commit): Promise<boolean> {
  const manifest = avroPath(commit, "manifest");
  const bytes = await folder.ensure(manifest, () =>
    manifestOf(state, commit, schemaOf({ id: commit.schemaId, fields: state.fields })),
  );
  await folder.ensure(avroPath(commit, "list"), () =>
    manifestListOf(state, commit, { url: `${state.location}/${manifest}`, bytes }),
  );
  const path = metadataPath(state.lastMetadata);
  await folder.ensure(path, () => Buffer.from(JSON.stringify(metadataOf(state, commit))));
  if (!(await folder.read(path)).includes(`"last-updated-ms":${state.updatedAtMs},`)) return false;
  await folder.raise(VERSION_HINT, state.lastMetadata, String(state.lastMetadata));
  return true;
}

function metadataOf(state: State, latest: Commit): object {
  return {
    "format-version": 2,
    "table-uuid": state.tableId,
    location: state.location,
    "last-sequence-number": sequenceOf(latest),
    "last-updated-ms": state.updatedAtMs,
    "last-column-id": state.lastFieldId,
    "current-schema-id": latest.schemaId,
    schemas: state.schemas.map(schemaOf),
    "default-spec-id": 0,
    "partition-specs": [{ "spec-id": 0, fields: [] }],
    "last-partition-id": LAST_PARTITION_ID,
    "default-sort-order-id": 0,
    "sort-orders": [{ "order-id": 0, fields: [] }],
    // Engines then refuse to delete its files, which Delta has too.
    properties: { "gc.enabled": "false", "firn.symbol": state.symbol },
    "current-snapshot-id": latest.snapshotId,
    refs: { main: { "snapshot-id": latest.snapshotId, type: "branch" } },
    snapshots: state.commits.map((commit) => snapshotOf(state, commit)),
    "snapshot-log": state.commits.map(({ snapshotId, atMs }) => ({ "snapshot-id": snapshotId, "timestamp-ms": atMs })),
  };
}

function snapshotOf({ location }: State, commit: Commit): object {
  const { added, removed, total, version } = commit;
  const summary = {
    operation: removed.length === 0 ? "append" : added.files === 0 ? "delete" : "overwrite",
    "added-data-files": added.files,
    "added-records": added.rows,
    "deleted-data-files": removed.length,
    "total-data-files": total.files,
    "total-records": total.rows,
    "total-delete-files": 0,
    "total-position-deletes": 0,
    "total-equality-deletes": 0,
    "firn.version": version,
  };
  return {
    "snapshot-id": commit.snapshotId,
    "parent-snapshot-id": commit.parentId,
    "sequence-number": sequenceOf(commit),
    "timestamp-ms": commit.atMs,
    "manifest-list": `${location}/${avroPath(commit, "list")}`,
    "schema-id": commit.schemaId,
    summary: Object.fromEntries(Object.entries(summary).map(([name, value]) => [name, String(value)])),
  };
}

function schemaOf({ id, fields }: State["schemas"][number]): object {
  return { ...structOf(fields), "schema-id": id };
}

function structOf(fields: readonly LakeField[]): object {
  return {
    type: "struct",
    fields: fields.map((field) => ({ id: field.id, name: field.name, required: false, type: typeOf(field) })),
  };
}

function typeOf({ kind, precision, scale, children }: LakeField): string | object {
  if (kind === "struct") return structOf(children);
  const [first, second] = children as [LakeField, LakeField];
  if (kind === "list")
    return { type: "list", "element-id": first.id, element: typeOf(first), "element-required": false };
  if (kind === "map")
    return {
      type: "map",
      "key-id": first.id,
      key: typeOf(first),
      "value-id": second.id,
      value: typeOf(second),
      "value-required": false,
    };
  return kind === "decimal" ? `decimal(${precision}, ${scale})` : kind;
}
