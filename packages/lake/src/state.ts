// All that Firn knows of one exported table, and how that moves on. Both formats' files follow from it.
//
// Swapping the state is the commit. Whoever reads a state publishes it before going on, so a killed run is finished by the next.
import { randomInt, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { sum } from "@firn/core/base";
import { hasKind, type LakeField, type Nanoseconds } from "./fields.ts";
import type { ColumnStatistics } from "./statistics.ts";

/** The columns of some data files. */
export interface Layout {
  /** `source` is the segment's column, or null if it has none. */
  readonly columns: readonly (readonly [id: number, name: string, source: string | null])[];
  /** Set if its rows have nanoseconds. */
  readonly nanoseconds: Nanoseconds | null;
}

export interface DataFile {
  /** Within the table's folder. */
  readonly path: string;
  readonly rows: number;
  readonly bytes: number;
}

export interface LiveFile extends DataFile {
  readonly segment: string;
  /** A position in `layouts`. */
  readonly layout: number;
  readonly statistics: readonly ColumnStatistics[];
}

/** The commit that added a file. */
export interface Origin {
  readonly commit: number;
  readonly snapshotId: number;
}

export interface Commit extends Origin {
  readonly id: string;
  readonly atMs: number;
  /** When a later commit was known to be published. Readers may use this one for the grace period after that. */
  readonly endedAtMs?: number;
  /** The symbol's. It is null if the symbol has been deleted. */
  readonly version: number | null;
  readonly schemaId: number;
  readonly parentId: number | undefined;
  /** The number of Iceberg's first metadata file that has it. */
  readonly metadata: number;
  readonly added: { readonly files: number; readonly rows: number };
  readonly total: { readonly files: number; readonly rows: number };
  readonly removed: readonly (DataFile & Origin)[];
}

export interface Contents {
  /** Iceberg's paths are absolute, so a folder that has moved needs a commit. */
  readonly location: string;
  readonly fields: readonly LakeField[];
  readonly lastFieldId: number;
  readonly layouts: readonly Layout[];
  readonly files: readonly LiveFile[];
}

export interface State extends Contents {
  readonly symbol: string;
  readonly tableId: string;
  /**
   * A new data file has the next epoch in its name, and only the swap that raises the epoch can take it in. So a file of
   * this epoch or an earlier one that the state does not name is garbage for good.
   */
  readonly epoch: number;
  /** The `mark` of the source that a run last found. */
  readonly mark?: string | undefined;
  readonly files: readonly (LiveFile & Origin)[];
  /** Those that readers may still use, the oldest first. */
  readonly commits: readonly Commit[];
  readonly schemas: readonly { readonly id: number; readonly fields: readonly LakeField[] }[];
  /** The numbers that were used last, by Delta and by Iceberg. They never go back. */
  readonly lastCommit: number;
  readonly lastMetadata: number;
  /** Delta's protocol may never be lowered. */
  readonly hasHadLocalTimes: boolean;
  readonly updatedAtMs: number;
}

export function firstState(symbol: string, location: string): State {
  const contents = { location, fields: [], lastFieldId: 0, layouts: [], files: [] };
  const history = {
    commits: [],
    schemas: [],
    lastCommit: -1,
    lastMetadata: 0,
    hasHadLocalTimes: false,
    updatedAtMs: 0,
  };
  return { symbol, tableId: randomUUID(), epoch: 0, ...contents, ...history };
}

/** Whether the latest commit has these contents. */
export function holds(state: State, { location, fields, files }: Contents, version: number | null): boolean {
  const latest = state.commits.at(-1);
  if (!latest || version === null) return version === null && (latest?.version ?? null) === null;
  const paths = new Set(state.files.map(({ path }) => path));
  const hasFiles = files.length === paths.size && files.every(({ path }) => paths.has(path));
  return latest.version !== null && hasFiles && location === state.location && isDeepStrictEqual(fields, state.fields);
}

export function withCommit(state: State, contents: Contents, version: number | null, nowMs: number): State {
  const [parent, atMs] = [state.commits.at(-1), Math.max(Math.floor(nowMs), state.updatedAtMs + 1)];
  const origin = { commit: state.lastCommit + 1, snapshotId: randomInt(1, 2 ** 48) };
  const before = new Map(state.files.map((file) => [file.path, file]));
  const files = contents.files.map((file) => ({ ...origin, ...before.get(file.path), ...file }));
  const kept = new Set(files.map(({ path }) => path));
  const isNewSchema = !parent || !isDeepStrictEqual(contents.fields, state.fields);
  const count = (some: readonly DataFile[]): Commit["total"] => ({
    files: some.length,
    rows: sum(some, ({ rows }) => rows),
  });
  const commit: Commit = {
    ...origin,
    id: randomUUID(),
    atMs,
    version,
    schemaId: isNewSchema ? origin.commit : parent.schemaId,
    parentId: parent?.snapshotId,
    metadata: state.lastMetadata + 1,
    added: count(files.filter(({ path }) => !before.has(path))),
    total: count(files),
    removed: state.files
      .filter(({ path }) => !kept.has(path))
      .map(({ path, rows, bytes, commit, snapshotId }) => ({ path, rows, bytes, commit, snapshotId })),
  };
  return {
    ...state,
    ...contents,
    files,
    epoch: state.epoch + 1,
    commits: [...state.commits, commit],
    schemas: isNewSchema ? [...state.schemas, { id: commit.schemaId, fields: contents.fields }] : state.schemas,
    lastCommit: commit.commit,
    lastMetadata: commit.metadata,
    hasHadLocalTimes: state.hasHadLocalTimes || hasKind(contents.fields, "timestamp"),
    updatedAtMs: atMs,
  };
}

/** For a state that has been published. It forgets the commits whose grace period has passed, and then a deleted table. */
export function aged(state: State, nowMs: number, graceMs: number): State {
  const dated = state.commits.map((each, at, all) => (at === all.length - 1 ? each : { endedAtMs: nowMs, ...each }));
  const live = dated.slice(dated.findIndex(({ endedAtMs = Infinity }) => endedAtMs + graceMs > nowMs));
  const commits = live.length === 1 && live[0]!.version === null ? [] : live;
  if (commits.length === dated.length) return { ...state, commits };
  return {
    ...state,
    commits,
    schemas: state.schemas.filter(({ id }) => commits.some(({ schemaId }) => schemaId === id)),
    lastMetadata: state.lastMetadata + 1,
    updatedAtMs: Math.max(Math.floor(nowMs), state.updatedAtMs + 1),
  };
}

/** The data files that some commit still has. */
export function neededFiles({ files, commits }: State): Set<string> {
  return new Set([...files, ...commits.slice(1).flatMap(({ removed }) => removed)].map(({ path }) => path));
}
