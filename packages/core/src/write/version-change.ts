// What every call that makes a version has in common: its options, its root page, and its one commit.
import { DamagedObject, FirnError, invalid } from "../base/errors.ts";
import { option, say } from "../base/hints.ts";
import { quote } from "../base/wording.ts";
import type { Change, Prepared, Tools } from "../commit/change.ts";
import { commit } from "../commit/commit.ts";
import { allowNullsOf } from "../edit/reconcile.ts";
import { SegmentSink } from "../edit/segment-sink.ts";
import type { SymbolCall } from "../library-call.ts";
import { rootOf } from "../read/find-version.ts";
import { metadataText } from "../records/metadata.ts";
import { type ListedChunk, removeChunks } from "../staging/chunk.ts";
import type { Root } from "../table/nodes.ts";
import { checkOrder, countRows, writeTree } from "../table/tree.ts";
import type { Version } from "../version-map/log.ts";
import type { Base } from "../version-map/ref.ts";
import { newTable, type TableEdit, toleratesDamagedBase } from "./new-table.ts";
import type { Commit, CommitOptions } from "./types.ts";

/** What a commit that makes a version has done to the table. */
interface Applied {
  readonly rowsAdded: number;
  readonly rowsRemoved: number;
  /** The staged chunks that the log now calls consumed. */
  readonly spentChunks: readonly ListedChunk[];
}

export async function commitVersion(call: SymbolCall, edit: TableEdit): Promise<Commit> {
  const committing = commit(call, new VersionChange(call, edit));
  const { result: applied, ref } = await ("intake" in edit ? edit.intake.closeAfter(committing) : committing);
  const version = ref.latest?.version ?? ref.nextVersion - 1;
  if (applied && edit.kind === "finalize") {
    // INVARIANT: only after the ref. A crash before this leaves chunks that the log calls consumed, never lost rows.
    await removeChunks(call, applied.spentChunks);
    call.logger.debug(`Finalized ${applied.rowsAdded} staged rows of ${quote(call.symbol)} as version ${version}.`);
  }
  return {
    symbol: call.symbol,
    version,
    committedAt: new Date(ref.latest?.committedAtMs ?? ref.timeMs),
    applied: applied !== undefined,
    rows: ref.latest?.rows ?? 0,
    rowsAdded: applied?.rowsAdded ?? 0,
    rowsRemoved: applied?.rowsRemoved ?? 0,
  };
}

class VersionChange implements Change<Applied | undefined> {
  readonly #call: SymbolCall;
  readonly #edit: TableEdit;
  readonly #metadata: string | undefined;
  /** It outlives an attempt, so that the next one can keep what has been uploaded. */
  #sink: SegmentSink | undefined;

  constructor(call: SymbolCall, edit: TableEdit) {
    this.#call = call;
    this.#edit = edit;
    this.#metadata = edit.options.metadata === undefined ? undefined : metadataText(edit.options.metadata);
  }

  async prepare(base: Base, tools: Tools): Promise<Prepared<Applied | undefined>> {
    const call = this.#call;
    const { prunePrevious, ifVersion, once, knownAt, message = null } = this.#edit.options;
    const { latest } = base.ref;
    const knownAtMs = knownAt?.getTime();
    // Before `ifVersion`: a retried job finds the version that its first run made.
    if (isAlreadyApplied(base, once)) return { result: undefined };
    checkIfVersion(ifVersion, latest?.version ?? null);
    checkKnownAt(knownAtMs, latest);

    this.#sink ??= new SegmentSink(call, tools.uploads);
    const start = { ...tools, base, stored: await this.#latestTable(base), sink: this.#sink, metadata: this.#metadata };
    const table = await newTable(call, start, this.#edit);
    if (!table) return { update: once && { kind: "markSpent", once }, result: undefined };

    const { children, index, rowsAdded, consumed, spentChunks = [] } = table;
    // The caller may have changed its arrays since their order was checked.
    if (this.#sink.isBorrowing && index !== null) checkOrder(children);
    const metadata = this.#metadata ?? table.defaultMetadata ?? "null";
    const schema = allowNullsOf(table.schema, children);
    const page = writeTree(call, tools.uploads, { schema, index, children, metadata });
    const rows = countRows(children);
    const version = { ...page, rows, operation: this.#edit.kind, message, knownAtMs, prunePrevious, once, consumed };
    return {
      update: { kind: "addVersion", version },
      result: { rowsAdded, rowsRemoved: (latest?.rows ?? 0) + rowsAdded - rows, spentChunks },
    };
  }

  async #latestTable(base: Base): Promise<Root | undefined> {
    try {
      return base.ref.latest ? await rootOf(this.#call, base, base.ref.latest) : undefined;
    } catch (error) {
      if (error instanceof DamagedObject && toleratesDamagedBase(this.#edit)) return undefined;
      throw error;
    }
  }
}

function isAlreadyApplied({ ref }: Base, once: CommitOptions["once"]): boolean {
  return ref.once.some(({ writer, sequence }) => writer === once?.writer && sequence >= once.sequence);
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
      say`${option("knownAt")} is ${given!}, but version ${latest.version} was known at ${last!}, and knowledge never goes back. If that time is wrong, delete that version.`,
    );
  }
}
