// Copies a symbol's versions, and the entries that date them, to another name or another library.

import { isDeepStrictEqual } from "node:util";
import { mapLimited } from "../../base/async/fan-out.ts";
import { firstWhere } from "../../base/lists.ts";
import type { TableCopier } from "../../rows/splice/table-copier.ts";
import { writeTree } from "../../rows/table/tree.ts";
import type { Uploads } from "../../versions/commit/uploads.ts";
import { condense } from "../../versions/version-map/forgetting.ts";
import { BLANK, CARRIED, type Entry, type Version, versionId } from "../../versions/version-map/log.ts";
import { spentIn } from "../../versions/version-map/once.ts";
import type { Base } from "../../versions/version-map/ref.ts";
import { Timeline } from "../../versions/version-map/timeline.ts";
import { VersionMap } from "../../versions/version-map/version-map.ts";
import type { SymbolCall } from "../library-call.ts";
import { rootOf } from "../read/find-version.ts";
import type { CopierFrom } from "../transaction/publisher.ts";
import type { Draft, OldVersions } from "../write/draft.ts";

const WIDTH = 8;

/** The two ends of a copy. */
export interface Route {
  readonly from: SymbolCall;
  readonly source: Base;
  readonly to: SymbolCall;
  readonly uploads: Uploads;
  readonly copier: TableCopier;
}

/** The versions as the target names them, and the root page of the last. */
export async function copyVersions(
  { from, source, to, uploads, copier }: Route,
  versions: readonly Version[],
): Promise<{ copies: Version[]; root: Uint8Array | undefined }> {
  let root: Uint8Array | undefined;
  const copies = await mapLimited(versions, WIDTH, async (version) => {
    const table = await rootOf(from, source, version);
    const { rootPage, rootBytes } = writeTree(to, uploads, { ...table, children: await copier.copy(table.children) });
    if (version === versions.at(-1)) root = rootBytes;
    return { ...version, id: versionId(version), rootPage };
  });
  return { copies, root };
}

export interface Carried extends OldVersions {
  readonly latest: Version;
  /** The target's number for one of the source's versions, or for the next that it has. */
  renumber(version: number): number;
}

/**
 * The live versions up to `through`, for another name in the same library. They keep their numbers, unless that name has
 * issued some: they then follow those.
 */
export async function carryHistory(
  route: Route,
  target: Base,
  through: number,
  operation: "renameSymbol" | "copySymbol",
): Promise<Carried> {
  const { from, source } = route;
  const timeline = new Timeline(await new VersionMap(from).entries(source));
  const versions = timeline.live.filter(({ version }) => version <= through);
  const { copies, root } = await copyVersions(route, versions);
  const first = target.ref.nextVersion;
  const renamed = new Map(
    copies.map((copy, at) => [copy.version, first === 0 ? copy : { ...copy, version: first + at }]),
  );
  const latest = renamed.get(through)!;

  // The past of the tables that the name held before stays there, even if an undelete has given this one their versions.
  const [stay, ...before] = timeline.stays.toReversed().map(({ carried, own }) => [...carried, ...own]);
  const revived = before
    .toReversed()
    .flat()
    .flatMap((entry) =>
      renamed.has(entry.issued?.version ?? -1) ? { ...entry, latest: null, absent: true, movedFrom: null } : [],
    );
  const past = stay!.slice(0, stay!.findLastIndex((entry) => entry.latest === through) + 1);
  const entries = condense([...revived, ...past].map(withoutChunks), renamed, from.tuning.versionKeyBytes).map(
    (entry): Entry => ({
      ...entry,
      ...BLANK,
      issued: entry.issued,
      commitId: CARRIED,
      movedFrom: operation === "renameSymbol" ? entry.movedFrom : null,
    }),
  );
  // The source's deleted versions may be in snapshots, so their numbers are not used again either.
  const isWhole = first === 0 && through === source.ref.latest?.version;
  const nextVersion = isWhole ? source.ref.nextVersion : latest.version + 1;
  const renumber = first === 0 ? (version: number): number => version : renumbering(versions, first);
  return { history: { entries, nextVersion, timeMs: source.ref.timeMs, operation }, latest, root, renumber };
}

/** For versions that get consecutive numbers from `first` on. Any other counts as the next of them, and -1 stays. */
export function renumbering(versions: readonly Pick<Version, "version">[], first: number): (version: number) => number {
  return (number) =>
    number < 0 ? number : first + firstWhere(versions.length, (at) => versions[at]!.version >= number);
}

/** The number that a rename gives the latest of the `live` versions, and the one that the new name issues next. */
export function numbersAfterMove(
  source: Base,
  live: readonly Version[],
  target: Base,
): { latest: number; next: number } {
  const next = target.ref.nextVersion + live.length;
  if (target.ref.nextVersion > 0) return { latest: next - 1, next };
  return { latest: source.ref.latest!.version, next: source.ref.nextVersion };
}

/** The new name's part in a rename: it gets the versions and the `once` numbers. */
export async function arriving(
  draft: Draft,
  from: SymbolCall,
  source: Base,
  copierFrom: CopierFrom,
  moveId: string,
): Promise<{ draft: Draft; renumber: Carried["renumber"] }> {
  const { once, latest } = source.ref;
  const route = { from, source, to: draft.call, uploads: draft.tools.uploads, copier: copierFrom(from) };
  const { renumber, ...carried } = await carryHistory(route, draft.base, latest!.version, "renameSymbol");
  const last = carried.latest.version;
  const spent = once.flatMap(spentIn).map((each) => ({
    ...each,
    version: Math.min(renumber(each.version), last),
    undoneAt: renumber(each.undoneAt),
    gaps: each.gaps?.map(([from, before]) => [renumber(from), renumber(before)] as const) ?? [],
  }));
  return { draft: draft.withOldVersions({ ...carried, movedFrom: moveId }).withSpent(spent, once), renumber };
}

/** Staged chunks stay with the source. */
export function withoutChunks(entry: Entry): Entry {
  return { ...entry, consumed: [] };
}

/** Compactions, sweeps and intents are no changes. */
export function hasChangedSince({ ref: before }: Base, { ref }: Base): boolean {
  return before.timeMs !== ref.timeMs || before.erasures !== ref.erasures || !isDeepStrictEqual(before.once, ref.once);
}
