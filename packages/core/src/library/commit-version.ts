// What every call that issues a version has in common: its options, its index, and its one commit.
import type { SymbolCall } from "../call.ts";
import { commit, type Draft } from "../commit/commit-loop.ts";
import type { Uploads } from "../commit/uploads.ts";
import { DamagedObject, FirnError, invalid } from "../errors.ts";
import type { Node, Root } from "../table/nodes.ts";
import { allowNullsOf } from "../table/reconcile.ts";
import type { TableShape } from "../table/row-index.ts";
import { SegmentSink } from "../table/segment-sink.ts";
import { allSegments, checkOrder, countRows, writeTree } from "../table/tree.ts";
import type { Version } from "../version-map/log.ts";
import type { Base } from "../version-map/ref.ts";
import { rootOf } from "./find-version.ts";
import { metadataText } from "./metadata.ts";
import type { Commit, CommitOptions } from "./types.ts";

export interface Editing extends Omit<Draft, "beginAttempt"> {
  /** The latest live version, which the new one builds on. */
  readonly stored: Root | undefined;
  /** The same for every attempt. */
  readonly sink: SegmentSink;
}

/** The new version's table. */
export interface Edited extends TableShape {
  readonly children: readonly Node[];
  readonly rowsAdded: number;
  /** Used if the call gave none. */
  readonly defaultMetadata?: string;
  readonly consumed?: readonly string[];
}

/** Runs once for each attempt. `undefined` means that nothing would change. */
export type Edit = (editing: Editing) => Promise<Edited | undefined>;

export interface VersionPlan extends CommitOptions {
  /** The edit can do without the latest version, so it may replace one whose index is damaged. */
  readonly standsAlone?: boolean;
}

export function commitVersion(call: SymbolCall, operation: string, options: VersionPlan, edit: Edit): Promise<Commit> {
  const { prunePrevious, ifVersion, message = null } = options;
  const metadata = options.metadata === undefined ? undefined : metadataText(options.metadata);
  const once = options.once && { writer: options.once.writer, sequence: options.once.sequence };
  const knownAtMs = options.knownAt?.getTime();
  let sink: SegmentSink | undefined;
  const sinkFor = (uploads: Uploads): SegmentSink => {
    sink ??= new SegmentSink(call, uploads);
    return sink;
  };

  return commit(call, call.symbol, async ({ map, base, uploads, beginAttempt }) => {
    const { latest } = base.ref;
    // Before `ifVersion`: a retried job finds the version that its first run made.
    if (base.ref.once.some(({ writer, sequence }) => writer === once?.writer && sequence >= once.sequence))
      return { result: notApplied(base) };
    checkIfVersion(ifVersion, latest?.version ?? null);
    checkKnownAt(knownAtMs, latest);

    const stored = await (latest ? rootOf(call, base, latest) : undefined)?.catch((error: unknown) => {
      if (options.standsAlone && error instanceof DamagedObject) return undefined;
      throw error;
    });
    const edited = await edit({ map, base, uploads, stored, sink: sinkFor(uploads) });
    if (!edited)
      return { swap: once && (await map.markSpent(await beginAttempt(), { once })), result: notApplied(base) };

    const { children, index, rowsAdded, consumed } = edited;
    if (sink?.isBorrowing && index !== null) checkOrder(children);
    const schema = allowNullsOf(edited.schema, children);
    const page = writeTree(call, uploads, {
      schema,
      index,
      children,
      metadata: metadata ?? edited.defaultMetadata ?? "null",
    });
    const attempt = await beginAttempt();
    const rows = countRows(children);
    const swap = await map.addVersion(attempt, {
      ...page,
      rows,
      operation,
      message,
      knownAtMs: knownAtMs ?? attempt.timeMs,
      prunePrevious,
      once,
      consumed,
    });
    const result = {
      symbol: call.symbol,
      version: base.ref.nextVersion,
      committedAt: new Date(attempt.timeMs),
      applied: true,
      rows,
      rowsAdded,
      rowsRemoved: (latest?.rows ?? 0) + rowsAdded - rows,
    };
    return { swap, result };
  });
}

/** In a library that deduplicates, lets a table that replaces the stored one share its segments. */
export async function offerForReuse(call: SymbolCall, { stored, sink }: Editing): Promise<void> {
  if (call.config.dedup) sink.reuse(await allSegments(call, stored?.children ?? []));
}

function checkIfVersion(expected: number | null | undefined, actual: number | null): void {
  if (expected === undefined || expected === actual) return;
  const wanted = expected === null ? "it not to exist" : `version ${expected} to be the latest`;
  const found = actual === null ? "it does not exist" : `the latest is version ${actual}`;
  throw new FirnError(
    "E_CONFLICT",
    `You expected ${wanted}, but ${found}. Nothing was published. Read it again, and decide.`,
  );
}

function checkKnownAt(knownAtMs: number | undefined, latest: Version | null): void {
  if (latest && knownAtMs !== undefined && knownAtMs < latest.knownAtMs) {
    const [given, last] = [knownAtMs, latest.knownAtMs].map((ms) => new Date(ms).toISOString());
    throw invalid(
      `\`knownAt\` is ${given}, but version ${latest.version} was known at ${last}, and knowledge never goes back. If that time is wrong, delete that version.`,
    );
  }
}

function notApplied({ symbol, ref }: Base): Commit {
  return {
    symbol,
    version: ref.latest?.version ?? ref.nextVersion - 1,
    committedAt: new Date(ref.latest?.committedAtMs ?? ref.timeMs),
    applied: false,
    rows: ref.latest?.rows ?? 0,
    rowsAdded: 0,
    rowsRemoved: 0,
  };
}
