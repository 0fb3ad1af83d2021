// Iceberg's two kinds of Avro file: a manifest of data files, and a list of manifests. The ids are the specification's.
import { buffer } from "node:stream/consumers";
import { sum } from "@firn/core/base";
import avro from "avsc";
import type { LakeField } from "./fields.ts";
import type { Commit, DataFile, LiveFile, Origin, State } from "./state.ts";

const [EXISTING, ADDED, DELETED] = [0, 1, 2];

type Members = Record<string, readonly [id: number, type: unknown]>;

function record(name: string, members: Members): object {
  const fields = Object.entries(members).map(([member, [id, type]]) => ({
    name: member,
    type,
    "field-id": id,
    ...(Array.isArray(type) && { default: null }),
  }));
  return { type: "record", name, fields };
}

const optional = (type: unknown): unknown[] => ["null", type];

/** Avro's own maps have only text for keys. */
const byColumn = (keyId: number, valueId: number, type: string): unknown[] =>
  optional({
    type: "array",
    logicalType: "map",
    items: record(`k${keyId}_v${valueId}`, { key: [keyId, "int"], value: [valueId, type] }),
  });

const ENTRY = record("manifest_entry", {
  status: [0, "int"],
  snapshot_id: [1, optional("long")],
  sequence_number: [3, optional("long")],
  file_sequence_number: [4, optional("long")],
  data_file: [
    2,
    record("r2", {
      content: [134, "int"],
      file_path: [100, "string"],
      file_format: [101, "string"],
      partition: [102, record("r102", {})],
      record_count: [103, "long"],
      file_size_in_bytes: [104, "long"],
      value_counts: [109, byColumn(119, 120, "long")],
      null_value_counts: [110, byColumn(121, 122, "long")],
      nan_value_counts: [137, byColumn(138, 139, "long")],
      lower_bounds: [125, byColumn(126, 127, "bytes")],
      upper_bounds: [128, byColumn(129, 130, "bytes")],
    }),
  ],
});

const MANIFEST = record("manifest_file", {
  manifest_path: [500, "string"],
  manifest_length: [501, "long"],
  partition_spec_id: [502, "int"],
  content: [517, "int"],
  sequence_number: [515, "long"],
  min_sequence_number: [516, "long"],
  added_snapshot_id: [503, "long"],
  added_files_count: [504, "int"],
  existing_files_count: [505, "int"],
  deleted_files_count: [506, "int"],
  added_rows_count: [512, "long"],
  existing_rows_count: [513, "long"],
  deleted_rows_count: [514, "long"],
});

/** Iceberg's first is 1, and Delta's 0. */
export const sequenceOf = ({ commit }: Origin): number => commit + 1;

function avroFile(
  schema: object,
  values: readonly object[],
  properties: Record<string, string | number>,
): Promise<Buffer> {
  const entries = Object.entries({ ...properties, "format-version": 2 }).map(([name, value]) => [
    name,
    Buffer.from(String(value)),
  ]);
  const options = { writeHeader: true, metadata: Object.fromEntries(entries) };
  const encoder = new avro.streams.BlockEncoder(schema as avro.Schema, options);
  const bytes = buffer(encoder);
  for (const value of values) encoder.write(value);
  encoder.end();
  return bytes;
}

/** It has every file of the commit, and those that the commit removed. */
export function manifestOf({ location, fields, files }: State, commit: Commit, schema: object): Promise<Buffer> {
  const byId = new Map(fields.map((field) => [field.id, field]));
  const entry = (file: DataFile & Origin, status: number, more: object = {}): object => ({
    status,
    snapshot_id: (status === DELETED ? commit : file).snapshotId,
    sequence_number: sequenceOf(file),
    file_sequence_number: sequenceOf(file),
    data_file: {
      content: 0,
      file_path: `${location}/${file.path}`,
      file_format: "PARQUET",
      partition: {},
      record_count: file.rows,
      file_size_in_bytes: file.bytes,
      ...more,
    },
  });
  const entries = [
    ...files.map((file) => entry(file, file.commit === commit.commit ? ADDED : EXISTING, metricsOf(file, byId))),
    ...commit.removed.map((file) => entry(file, DELETED)),
  ];
  const properties = { schema: JSON.stringify(schema), "schema-id": commit.schemaId, content: "data" };
  return avroFile(ENTRY, entries, { ...properties, "partition-spec": "[]", "partition-spec-id": 0 });
}

function metricsOf({ rows, statistics }: LiveFile, fields: ReadonlyMap<number, LakeField>): object {
  const columns = statistics.filter(({ id }) => fields.has(id));
  const boundsAt = (end: 0 | 1): object[] =>
    columns.flatMap(({ id, bounds }) => (bounds ? { key: id, value: bytesOfBound(fields.get(id)!, bounds[end]) } : []));
  return {
    value_counts: columns.map(({ id }) => ({ key: id, value: rows })),
    null_value_counts: columns.map(({ id, nulls }) => ({ key: id, value: nulls })),
    nan_value_counts: columns.flatMap(({ id, nans }) =>
      ["float", "double"].includes(fields.get(id)!.kind) ? { key: id, value: nans } : [],
    ),
    lower_bounds: boundsAt(0),
    upper_bounds: boundsAt(1),
  };
}

/**
 * A decimal is big-endian, in as few bytes as hold it with its sign. But a negative one gets 16, since Polars does not
 * extend the sign. All else is little-endian.
 */
function bytesOfBound({ kind }: LakeField, bound: string): Buffer {
  if (kind === "decimal") {
    const value = BigInt.asUintN(128, BigInt(bound));
    const length = Math.min((value.toString(2).length >> 3) + 1, 16);
    return Buffer.from(value.toString(16).padStart(2 * length, "0"), "hex");
  }
  const bytes = Buffer.alloc(["int", "date", "float"].includes(kind) ? 4 : 8);
  if (kind === "float") bytes.writeFloatLE(Number(bound));
  else if (kind === "double") bytes.writeDoubleLE(Number(bound));
  else if (bytes.length === 4) bytes.writeInt32LE(Number(bound));
  else bytes.writeBigInt64LE(BigInt(bound));
  return bytes;
}

export function manifestListOf(
  { files }: State,
  commit: Commit,
  manifest: { url: string; bytes: number },
): Promise<Buffer> {
  const { added, total, removed, snapshotId, parentId } = commit;
  const item = {
    manifest_path: manifest.url,
    manifest_length: manifest.bytes,
    partition_spec_id: 0,
    content: 0,
    sequence_number: sequenceOf(commit),
    min_sequence_number: files.reduce((least, file) => Math.min(least, sequenceOf(file)), sequenceOf(commit)),
    added_snapshot_id: snapshotId,
    added_files_count: added.files,
    existing_files_count: total.files - added.files,
    deleted_files_count: removed.length,
    added_rows_count: added.rows,
    existing_rows_count: total.rows - added.rows,
    deleted_rows_count: sum(removed, ({ rows }) => rows),
  };
  const properties = {
    "snapshot-id": snapshotId,
    "parent-snapshot-id": parentId ?? "null",
    "sequence-number": sequenceOf(commit),
  };
  return avroFile(MANIFEST, [item], properties);
}
