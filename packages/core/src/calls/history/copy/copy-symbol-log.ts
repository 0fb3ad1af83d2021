// One symbol's part in the copy of a library: what the target lacks, and the entries that bring it up to date.

import { isDeepStrictEqual } from "node:util";
import { all } from "../../../base/async/fan-out.ts";
import { FirnError } from "../../../base/errors.ts";
import { quoteAll } from "../../../base/wording.ts";
import { overtakenOn } from "../../../storage/restart.ts";
import { condense } from "../../../versions/version-map/forgetting.ts";
import type { Source } from "../../../versions/version-map/intent.ts";
import type { Entry, Version } from "../../../versions/version-map/log.ts";
import {
  BLANK,
  deletedThroughAfter,
  deletesSymbol,
  isSameVersion,
  liveVersions,
} from "../../../versions/version-map/log.ts";
import type { Ledger } from "../../../versions/version-map/once.ts";
import type { Base } from "../../../versions/version-map/ref.ts";
import type { VersionLog } from "../../../versions/version-map/version-map.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import { offerTarget } from "../../catalog/pin-copier.ts";
import type { LibraryCall, SymbolCall } from "../../library-call.ts";
import { onSymbol } from "../../library-call.ts";
import type { CopierFrom, Planner } from "../../transaction/publisher.ts";
import type { Draft } from "../../write/draft.ts";
import { copyVersions, withoutChunks } from "../carry.ts";
import { outdated } from "./copy-erasures.ts";
import { idOfLibrary } from "./copy-snapshots.ts";

/** A symbol is _joined_ to others if it has passed a transaction since the last copy. */
type CopyState = "current" | "due" | "joined" | "changed" | "diverged";

/** What the target lacks of the source's live versions, and what it has that the source has deleted. */
interface Gap {
  /** The source's. */
  readonly log: readonly Entry[];
  readonly held: readonly Version[];
  readonly missing: readonly Version[];
  readonly dropped: readonly number[];
  /** Whether the source has erased rows since the last copy. */
  readonly hasErased: boolean;
  /** Whether the two have different versions under one number. */
  readonly hasDiverged: boolean;
}

export function refuseChanged(symbols: readonly string[]): void {
  if (symbols.length === 0) return;
  throw new FirnError(
    "E_CONFLICT",
    `The target has changes of its own to ${quoteAll(symbols)}, which a copy would undo. Copy into a new library, or leave those out.`,
  );
}

export function refuseDiverged(symbols: readonly string[]): void {
  if (symbols.length === 0) return;
  throw new FirnError(
    "E_CONFLICT",
    `The target has a history of ${quoteAll(symbols)} that the source never had, as when the source has been put back from a file copy. Copy into a new library, or leave those out.`,
  );
}

export class SymbolCopy implements Planner {
  readonly call: SymbolCall;
  /** How many versions its last plan sends, and whether that deletes the symbol. */
  sent = 0;
  deletes = false;
  /** Set by `look`. */
  hasErased = false;
  readonly #from: SymbolCall;
  readonly #source: Base;
  readonly #hasHistory: boolean;

  constructor(from: LibraryCall, to: LibraryCall, source: Base, hasHistory: boolean) {
    this.call = onSymbol(to, source.symbol);
    this.#from = onSymbol(from, source.symbol);
    this.#source = source;
    this.#hasHistory = hasHistory;
  }

  async look(): Promise<CopyState> {
    const map = new VersionMap(this.call);
    const target = await map.view(this.call.symbol);
    const copied = this.#lastCopy(target);
    const { ref } = this.#source;
    if (this.#hasChanged(target)) return "changed";
    if (copied && copied.sequence > ref.sequence) {
      // Another copy has got further, or the source has been put back to an earlier state.
      const now = await new VersionMap(this.#from).view(this.call.symbol);
      if (now.ref.sequence < copied.sequence) return "diverged";
      throw overtakenOn("the target");
    }
    const { missing, dropped, hasDiverged, hasErased } = await this.#gap(target, map);
    this.hasErased = hasErased;
    if (hasDiverged) return "diverged";
    const isCurrent = copied && !hasErased && ref.timeMs <= target.ref.timeMs && this.#newLedgers(target).length === 0;
    if (isCurrent && missing.length + dropped.length === 0) return "current";
    return ref.lastApplied > (copied?.sequence ?? 0) ? "joined" : "due";
  }

  check(target: Base): void {
    if (this.#hasChanged(target)) refuseChanged([target.symbol]);
    if ((this.#lastCopy(target)?.sequence ?? 0) > this.#source.ref.sequence) throw overtakenOn("the target");
  }

  async plan(draft: Draft, copierFrom: CopierFrom): Promise<Draft> {
    const [from, source, to] = [this.#from, this.#source, this.call];
    const { base: target, tools } = draft;
    const gap = await this.#gap(target, tools.log);
    if (gap.hasDiverged) refuseDiverged([target.symbol]);
    const copier = copierFrom(from);
    if (!this.#hasHistory) copier.leaveOutDropped();
    const stale = gap.hasErased ? await outdated(from, to, liveVersions(gap.log), gap.held) : [];
    const due = [...stale, ...gap.missing].sort((a, b) => a.version - b.version);
    if (due.length > 0) await offerTarget(to, target, copier);
    const { copies, root } = await copyVersions({ from, source, to, uploads: tools.uploads, copier }, due);
    const { sequence, latest, nextVersion, erasures } = source.ref;
    this.sent = copies.length;
    this.deletes = !latest && target.ref.latest !== null;
    const versions = new Map([...gap.held, ...copies].map((version) => [version.version, version]));
    // A version may have inherited its `knownAt` from one that is no longer there.
    const kept = latest && { ...latest, rootPage: versions.get(latest.version)!.rootPage };
    const timeMs = Math.max(source.ref.timeMs, target.ref.timeMs);
    const id = idOfLibrary(from);
    const copied: Source = { id, sequence, version: latest?.version ?? null, into: null, timeMs, erasures };

    const timeline = this.#timeline(target, gap, versions);
    const entries = [...timeline, ...(await this.#correction(target, tools.log, timeline, gap))];
    const deletedThrough = entries.reduce(deletedThroughAfter, target.ref.deletedThrough);
    const history = {
      entries,
      nextVersion,
      timeMs,
      operation: null,
      ...(deletedThrough !== target.ref.deletedThrough && { deletedThrough }),
    };
    const latestRoot = copies.at(-1)?.version === latest?.version ? root : undefined;
    const copy = draft
      .withOldVersions({ history, latest: kept, root: latestRoot })
      .withSources([...target.ref.sources.filter((other) => other.id !== id), copied])
      .withLedgers(this.#newLedgers(target));
    const rewrites = stale.map(({ version, rows }) => ({ version, rows, rootPage: versions.get(version)!.rootPage }));
    // What the target has deleted may have the rows, and nothing says which those are.
    return gap.hasErased ? copy.withErasure({ rows: 0, rewrites, bars: true }, null, latestRoot) : copy;
  }

  #lastCopy({ ref }: Base): Source | undefined {
    return ref.sources.find(({ id }) => id === idOfLibrary(this.#from));
  }

  /** Compactions and sweeps of the target are no changes. */
  #hasChanged(target: Base): boolean {
    const copied = this.#lastCopy(target);
    return copied ? copied.timeMs !== target.ref.timeMs : target.ref.nextVersion > 0;
  }

  #newLedgers({ ref }: Base): Ledger[] {
    const held = new Map(ref.once.map((ledger) => [ledger.writer, ledger]));
    return this.#source.ref.once.filter((ledger) => !isDeepStrictEqual(ledger, held.get(ledger.writer)));
  }

  async #gap(target: Base, targetLog: VersionLog): Promise<Gap> {
    const [log, held] = await all([new VersionMap(this.#from).entries(this.#source), targetLog.versions(target)]);
    const live = liveVersions(log);
    const [inSource, inTarget] = [live, held].map((versions) => new Set(versions.map(({ version }) => version)));
    const issued = new Map(log.flatMap(({ issued }) => (issued ? [[issued.version, issued]] : [])));
    const rows = new Map(live.map((each) => [each.version, each.rows]));
    const copied = this.#lastCopy(target);
    // A source that has been put back from a file copy may have come to the same count by other erasures.
    const hasErased =
      copied !== undefined &&
      (copied.erasures !== this.#source.ref.erasures ||
        held.some((each) => (rows.get(each.version) ?? each.rows) !== each.rows));
    return {
      log,
      held,
      hasErased,
      missing: (this.#hasHistory ? live : live.slice(-1)).filter(({ version }) => !inTarget!.has(version)),
      dropped: [...inTarget!].filter((version) => !inSource!.has(version)),
      hasDiverged:
        target.ref.nextVersion > this.#source.ref.nextVersion ||
        held.some((version) => !isSameVersion(version, issued.get(version.version) ?? version)),
    };
  }

  /** The source's new entries, after its older ones if those must be repeated. Only its last delete of the symbol keeps its effect. */
  #timeline(target: Base, { log, missing }: Gap, versions: ReadonlyMap<number, Version>): Entry[] {
    const copied = this.#lastCopy(target);
    const condensed = (part: readonly Entry[]): Entry[] =>
      condense(part.map(withoutChunks), versions, this.call.tuning.versionKeyBytes).map((entry) => ({
        ...entry,
        tombstoneAll: null,
      }));
    const older = log.filter(({ sequence }) => sequence <= (copied?.sequence ?? -1));
    const fresh = log.slice(older.length);

    // An earlier copy has left out the versions that were deleted then, or that it was not asked for, and does not say when
    // those were the latest. Or it saw commits of a source that has been put back since. Either way its entries are replaced.
    const numbers = new Set(missing.map(({ version }) => version));
    const isOutdated = older.some(
      ({ issued, timeMs }) => issued && (numbers.has(issued.version) || timeMs > copied!.timeMs!),
    );
    const repeated = isOutdated
      ? condensed(older).map((entry) => ({ ...entry, transaction: null, repeated: true }))
      : [];

    const at = fresh.findLastIndex((entry) => deletesSymbol(entry) || entry.revivedFrom !== null);
    const deletion = fresh[at];
    if (!deletion || !deletesSymbol(deletion)) return [...repeated, ...condensed(fresh)];
    // It takes all that the target has, so that an undelete there gives back what the last copy left.
    const tombstoneAll = Math.max(deletion.tombstoneAll!, target.ref.latest?.version ?? -1);
    const { clears, author, message } = deletion;
    const own = { ...condensed([deletion])[0]!, tombstoneAll, clears, author, message };
    return [...repeated, ...condensed(fresh.slice(0, at)), own, ...condensed(fresh.slice(at + 1))];
  }

  /** An entry that deletes and undeletes whatever is needed to leave just the source's versions live. */
  async #correction(
    target: Base,
    log: VersionLog,
    timeline: readonly Entry[],
    { held, missing, dropped }: Gap,
  ): Promise<Entry[]> {
    const { timeMs, latest } = this.#source.ref;
    const oldest = missing[0]?.version ?? Infinity;
    const revivedFrom = oldest <= target.ref.deletedThrough ? oldest : null;
    const entry: Entry = {
      ...BLANK,
      sequence: 0,
      commitId: this.call.random.id(),
      timeMs,
      knownAtMs: Math.max(timeMs, latest?.knownAtMs ?? 0),
      latest: latest?.version ?? null,
      absent: !latest,
      revivedFrom,
    };
    if (dropped.length === 0 && revivedFrom === null) return [];
    const wanted = new Set([...held, ...missing].map(({ version }) => version));
    for (const version of dropped) wanted.delete(version);
    const live = liveVersions([...(await log.entries(target)), ...timeline, entry]);
    const tombstones = live.flatMap(({ version }) => (wanted.has(version) ? [] : version));
    // However the source lost its last version, and even if a sweep there has forgotten how, the target can undelete it.
    if (!latest && tombstones.length > 0) return [{ ...entry, tombstoneAll: tombstones.at(-1)! }];
    return tombstones.length > 0 || revivedFrom !== null ? [{ ...entry, tombstones }] : [];
  }
}
