// A state's latest commit in Delta's log. Each commit has a checkpoint, so any older ones can be deleted.
import { buildColumn } from "@firn/core/columns";
import { formatIso } from "@firn/core/time";
import {
  Bool,
  type DataType,
  DateDay,
  Field,
  Int32,
  Int64,
  List,
  Map_,
  Schema,
  Struct,
  TimestampMicrosecond,
  Utf8,
} from "apache-arrow";
import type { LakeField } from "./fields.ts";
import type { TableFolder } from "./folder.ts";
import { parquetOf } from "./parquet.ts";
import type { Commit, DataFile, LiveFile, State } from "./state.ts";
import type { ColumnStatistics } from "./statistics.ts";

export const LAST_CHECKPOINT = "_delta_log/_last_checkpoint";
const NAMES: Record<string, string> = { int: "integer", timestamp: "timestamp_ntz", timestamptz: "timestamp" };
/** Readers may take a number in JSON as a double, which keeps this many digits. */
const MAX_DECIMAL_DIGITS = 15;

const logPath = (commit: number, ending: string): string => `_delta_log/${String(commit).padStart(20, "0")}.${ending}`;
export const deltaCommitPath = (commit: number): string => logPath(commit, "json");

/** `NaN` for any other file. */
export const deltaCommitOf = (path: string): number => Number(/^_delta_log\/(\d{20})\./.exec(path)?.[1]);

/** Gives false if another writer's commit has its number. */
export async function publishDelta(folder: TableFolder, state: State, commit: Commit): Promise<boolean> {
  const path = deltaCommitPath(commit.commit);
  await folder.ensure(path, () => Buffer.from(linesOf(state, commit).join("")));
  if (!(await folder.read(path)).includes(commit.id)) return false;
  const removed = state.commits.slice(1).flatMap((each) => each.removed.map((file) => removal(file, each, false)));
  await folder.ensure(logPath(commit.commit, "checkpoint.parquet"), () =>
    checkpointOf([
      ...declarationOf(state),
      ...state.files.map((file) => addition(state, file, commit, false)),
      ...removed,
    ]),
  );
  const size = 2 + state.files.length + removed.length;
  await folder.raise(LAST_CHECKPOINT, commit.commit, JSON.stringify({ version: commit.commit, size }));
  return true;
}

/** One for each of the commit's actions. */
function linesOf(state: State, commit: Commit): string[] {
  const commitInfo = {
    timestamp: commit.atMs,
    operation: "WRITE",
    operationParameters: { mode: commit.removed.length > 0 ? "Overwrite" : "Append" },
    engineInfo: "Firn",
    txnId: commit.id,
    userMetadata: JSON.stringify({ symbol: state.symbol, version: commit.version }),
  };
  return [
    { commitInfo },
    ...declarationOf(state),
    ...commit.removed.map((file) => removal(file, commit, true)),
    ...state.files.filter((file) => file.commit === commit.commit).map((file) => addition(state, file, commit, true)),
  ].map((action) => `${JSON.stringify(action)}\n`);
}

function declarationOf(state: State): object[] {
  const { tableId, fields, hasHadLocalTimes } = state;
  const features = ["timestampNtz"];
  const protocol = hasHadLocalTimes
    ? { minReaderVersion: 3, minWriterVersion: 7, readerFeatures: features, writerFeatures: features }
    : { minReaderVersion: 1, minWriterVersion: 2 };
  const format = { provider: "parquet", options: {} };
  const schemaString = JSON.stringify(structOf(fields));
  return [
    { protocol },
    { metaData: { id: tableId, format, schemaString, partitionColumns: [], configuration: configurationOf(state) } },
  ];
}

/** Names the columns whose bounds every file has. deltalake takes a missing bound for null, and then skips the file. */
function configurationOf({ fields, files }: State): Record<string, string> {
  const isBounded = (field: LakeField): boolean =>
    files.every(({ rows, statistics }) => {
      const own = statistics.find(({ id }) => id === field.id);
      return own && (own.nulls === rows || boundsOf(field, own));
    });
  const bounded = fields.filter((field) => files.length > 0 && isBounded(field));
  // deltalake finds no name in the list that needs quotes. It can still be given a count of the first columns.
  const isPlain = ({ name }: LakeField): boolean => /^[a-z_]\w*$/i.test(name);
  const leading = bounded.filter((field, at) => field === fields[at]);
  const names = bounded.filter(isPlain).map(({ name }) => name);
  return names.length > 0 && leading.every(isPlain)
    ? { "delta.dataSkippingStatsColumns": names.join() }
    : { "delta.dataSkippingNumIndexedCols": String(leading.length) };
}

function structOf(fields: readonly LakeField[]): object {
  return {
    type: "struct",
    fields: fields.map((field) => ({ name: field.name, type: typeOf(field), nullable: true, metadata: {} })),
  };
}

function typeOf({ kind, precision, scale, children }: LakeField): string | object {
  if (kind === "struct") return structOf(children);
  const [first, second] = children.map(typeOf);
  if (kind === "list") return { type: "array", elementType: first, containsNull: true };
  if (kind === "map") return { type: "map", keyType: first, valueType: second, valueContainsNull: true };
  return kind === "decimal" ? `decimal(${precision},${scale})` : (NAMES[kind] ?? kind);
}

function addition({ fields }: State, file: LiveFile, { atMs }: Commit, dataChange: boolean): object {
  const { path, bytes: size } = file;
  return {
    add: { path, partitionValues: {}, size, modificationTime: atMs, dataChange, stats: statisticsText(file, fields) },
  };
}

function removal({ path }: DataFile, { atMs }: Commit, dataChange: boolean): object {
  return { remove: { path, deletionTimestamp: atMs, dataChange } };
}

/** It is put together as text, since JSON.stringify would round a long. */
function statisticsText({ rows, statistics }: LiveFile, fields: readonly LakeField[]): string {
  const byId = new Map(statistics.map((each) => [each.id, each]));
  const columns = fields.flatMap((field) => {
    const own = byId.get(field.id);
    return own ? { name: JSON.stringify(field.name), nulls: own.nulls, bounds: boundsOf(field, own) } : [];
  });
  const object = (pick: (column: (typeof columns)[number]) => string | number | undefined): string =>
    `{${columns.flatMap((column) => (pick(column) === undefined ? [] : `${column.name}:${pick(column)}`)).join()}}`;
  const [least, greatest] = [0, 1].map((end) => object(({ bounds }) => bounds?.[end]));
  return `{"numRecords":${rows},"minValues":${least},"maxValues":${greatest},"nullCount":${object(({ nulls }) => nulls)}}`;
}

function boundsOf(field: LakeField, { bounds }: ColumnStatistics): string[] | undefined {
  const texts = bounds?.map((bound) => jsonOf(field, bound));
  return texts?.every((text) => text !== undefined) ? texts : undefined;
}

function jsonOf({ kind, scale = 0 }: LakeField, bound: string): string | undefined {
  if (kind === "float" || kind === "double")
    return Number.isFinite(Number(bound)) ? bound.replace(/^-?\d+$/, "$&.0") : undefined;
  if (kind === "decimal")
    return bound.replace("-", "").length <= MAX_DECIMAL_DIGITS ? String(Number(`${bound}e-${scale}`)) : undefined;
  if (kind === "int" || kind === "long") return bound;
  const text = formatIso(
    BigInt(bound),
    kind === "date" ? new DateDay() : new TimestampMicrosecond(kind === "timestamptz" ? "UTC" : null),
  );
  return /^(?!0000)\d{4}-/.test(text) ? `"${text}"` : undefined;
}

function checkpointOf(actions: readonly object[]): Promise<Uint8Array> {
  const struct = (members: Record<string, DataType>): Struct =>
    new Struct(Object.entries(members).map(([name, type]) => new Field(name, type, name !== "key")));
  const [text, long, int, flag] = [new Utf8(), new Int64(), new Int32(), new Bool()];
  const texts = new List(new Field("element", text, true));
  const pairs = new Map_(new Field("key_value", struct({ key: text, value: text }), false) as never);
  const { children } = struct({
    protocol: struct({ minReaderVersion: int, minWriterVersion: int, readerFeatures: texts, writerFeatures: texts }),
    metaData: struct({
      id: text,
      format: struct({ provider: text, options: pairs }),
      schemaString: text,
      partitionColumns: texts,
      configuration: pairs,
    }),
    add: struct({
      path: text,
      partitionValues: pairs,
      size: long,
      modificationTime: long,
      dataChange: flag,
      stats: text,
    }),
    remove: struct({ path: text, deletionTimestamp: long, dataChange: flag }),
    txn: struct({ appId: text, version: long }),
  });
  const columns = children.map(({ name, type }) =>
    buildColumn(
      type,
      actions.map((action) => Reflect.get(action, name) ?? null),
    ),
  );
  return parquetOf(new Schema(children), { rows: actions.length, columns });
}
