// Finds what a commit has done to each of its symbols: the version that it left, and the one before it.

import { mapLimited } from "../../../base/async/fan-out.ts";
import { FirnError, invalid } from "../../../base/errors.ts";
import { say, see } from "../../../base/hints.ts";
import { quote } from "../../../base/wording.ts";
import { MAX_LEAD_MS } from "../../../versions/version-map/clock-lead.ts";
import type { Entry, Version } from "../../../versions/version-map/log.ts";
import { CARRIED, holdsTable, liveVersions, PINNED, versionId } from "../../../versions/version-map/log.ts";
import type { Base, Ref } from "../../../versions/version-map/ref.ts";
import { sinceRepeat } from "../../../versions/version-map/timeline.ts";
import type { VersionLog } from "../../../versions/version-map/version-map.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import type { LibraryCall, SymbolCall } from "../../library-call.ts";
import { onSymbol } from "../../library-call.ts";
import { mapCut } from "../../read/cut.ts";
import { findVersion } from "../../read/find-version.ts";
import { recoverable } from "../../read/past.ts";
import { withRef } from "../../read/view.ts";
import type { RevertTarget } from "../types.ts";

const WIDTH = 32;

/** One symbol's part in a commit. It is known by ids, which hold through renames, compactions and erasures. */
export interface Deed {
  readonly call: SymbolCall;
  /** Those of its first and its last version. Without them, it deleted the symbol. */
  readonly versions: readonly [first: string, last: string] | undefined;
  readonly commitId: string;
}

/** Null where the symbol had no table. */
export interface Step {
  readonly before: Version | null;
  readonly after: Version | null;
}

export function deedsOf(call: LibraryCall, target: RevertTarget): Promise<Deed[]> {
  if ("transaction" in target) return deedsOfTransaction(call, target.transaction);
  const own = onSymbol(call, target.symbol);
  return withRef(own, async (base, log) => {
    const id = versionId(await findVersion(own, log, base, target.version));
    return [{ call: own, versions: [id, id], commitId: "" }];
  });
}

/** INVARIANT: both versions are as safe from a sweep as a live one of `base` is. */
export async function stepOf({ call, versions, commitId }: Deed, base: Base, log: VersionLog): Promise<Step> {
  const whole = await log.entries(base);
  const entries = sinceRepeat(whole);
  const live = liveVersions(whole);
  const gone = (problem: string): FirnError =>
    new FirnError("E_NO_SUCH_VERSION", `In ${quote(call.symbol)}, ${problem}. Nothing was reverted.`);
  const after = versions ? live.find((version) => versionId(version) === versions[1]) : null;
  // A table that has left and come back has its entries twice. Those that count have its present numbers.
  const first = versions && live.find((version) => versionId(version) === versions[0]);
  const at = entries.findIndex((entry) =>
    versions ? entry.issued && entry.issued.version === first?.version : entry.commitId === commitId,
  );
  if (at < 0 || after === undefined) throw gone("a version that the commit made has been deleted");
  const [entry, previous] = [entries[at]!, entries[at - 1]];
  if (entry.commitId === PINNED && entry.latest! > 0)
    throw gone(`version ${entry.latest} was made before the branch began`);
  // A history that was brought here may begin at a branch's pin, which is no creation unless it has the number 0.
  if (entry.commitId === CARRIED && previous?.commitId !== CARRIED && first!.version > 0)
    throw gone(
      `it is not known what came before version ${first!.version}, with which the table's history here begins`,
    );
  if (!previous || (!holdsTable(previous) && !previous.issued)) return { before: null, after };
  const known = entry.issued && !entry.clears ? live : [...live, ...recoverable(base, whole, entry)];
  const before = known.find(({ version }) => version === previous.latest);
  if (!before) throw gone("the version before the commit has been deleted");
  return { before, after };
}

async function deedsOfTransaction(call: LibraryCall, id: string): Promise<Deed[]> {
  const record = /^\d{15}-[0-9a-f]{16}$/.test(id) ? await new VersionMap(call).committed(id) : undefined;
  // The id starts with its owner's time, and the transaction is no older than that.
  const sinceMs = Number(id.slice(0, 15)) - MAX_LEAD_MS;
  const choice = { symbols: record?.symbols.map(({ symbol }) => symbol), forRows: false };
  const logs = await mapCut(call, choice, async (each, base, log) => {
    const entries = base.ref.lastApplied > 0 && base.ref.timeMs >= sinceMs ? await log.entries(base) : [];
    const at = entries.findIndex(({ transaction }) => transaction === id);
    const own = entries.filter(({ transaction }) => transaction === id);
    return { call: each, ref: base.ref, entries, own, previous: entries[at - 1] };
  });
  const timeMs = record?.timeMs ?? logs.flatMap(({ own }) => own)[0]?.timeMs;
  if (timeMs === undefined)
    throw new FirnError("E_NO_SUCH_VERSION", say`The log has no such transaction. ${see("log")}`);
  const writers = new Set(record?.symbols.flatMap(({ symbol, version }) => (version === null ? [] : symbol)));
  const unsure = logs.find(
    ({ call: { symbol }, ref, entries, own }) =>
      own.length === 0 && (record ? writers.has(symbol) : mayHaveForgotten(ref, entries, timeMs)),
  );
  if (unsure)
    throw new FirnError(
      "E_NO_SUCH_VERSION",
      `A sweep has dropped what ${quote(unsure.call.symbol)} held then, so the transaction cannot be undone whole. Revert its versions one by one.`,
    );
  const deeds = await mapLimited(
    logs.filter(({ own }) => own.length > 0),
    WIDTH,
    (each) => deedIn(each.call, each.own, each.previous),
  );
  if (deeds.flat().length === 0)
    throw invalid("The transaction made no version and deleted no symbol, so it has nothing to revert.");
  return deeds.flat();
}

/** Whether a transaction of that time may lie in a stretch of entries that a sweep has made one. */
function mayHaveForgotten({ lastApplied }: Ref, entries: readonly Entry[], timeMs: number): boolean {
  const stretch = entries.findLast((entry) => entry.timeMs < timeMs && entry.commitId !== CARRIED);
  return stretch !== undefined && stretch.latest === null && holdsTable(stretch) && lastApplied > stretch.sequence;
}

async function deedIn(call: SymbolCall, own: readonly Entry[], previous: Entry | undefined): Promise<Deed[]> {
  const [first, last] = [own[0]!, own.at(-1)!];
  const { commitId } = last;
  const name = quote(call.symbol);
  if (last.movedTo || last.movedFrom || last.operation)
    throw invalid(
      say`The transaction renamed ${name}, which revert does not undo. ${see("restoreAll", "Rename it back, or use restoreAll.")}`,
    );
  if (first.issued && last.issued) {
    const versions = [versionId(first.issued), versionId(last.issued)] as const;
    return [{ call: await homeOf(call, versions[1]), versions, commitId }];
  }
  if (!holdsTable(last)) return previous && holdsTable(previous) ? [{ call, versions: undefined, commitId }] : [];
  if (last.latest !== null && last.latest === previous?.latest) return [];
  throw new FirnError(
    "E_NO_SUCH_VERSION",
    `In ${name}, a version that is needed has been deleted. Nothing was reverted.`,
  );
}

/** The name under which a version lies now. If it has been deleted, that is the last name that it had. */
async function homeOf(call: SymbolCall, id: string, passed: ReadonlySet<string> = new Set()): Promise<SymbolCall> {
  const move = await withRef(call, async (base, log) => {
    const entries = await log.entries(base);
    if (liveVersions(entries).some((version) => versionId(version) === id)) return undefined;
    const at = entries.findLastIndex(({ issued }) => issued && versionId(issued) === id);
    const issued = entries[at]?.issued;
    // The commit that issued it may also have moved the name's earlier table away.
    return issued && entries.slice(at).find(({ movedTo }) => movedTo && movedTo.through >= issued.version)?.movedTo;
  });
  return move && !passed.has(move.id) ? homeOf(onSymbol(call, move.symbol), id, new Set([...passed, move.id])) : call;
}
