// What a merge keeps of the versions that were made on a branch: when they were known, who made them and why.

import { all, mapLimited } from "../../../base/async/fan-out.ts";
import { LIMITS } from "../../../base/limits.ts";
import type { Ruled } from "../../../rows/rules/rules.ts";
import { keyOf, wholeKeyOf } from "../../../rows/rules/rules.ts";
import { ALL_KEYS } from "../../../rows/table/range.ts";
import type { TableShape } from "../../../rows/table/row-index.ts";
import type { StoredTable } from "../../../rows/table/tree.ts";
import type { Version } from "../../../versions/version-map/log.ts";
import { liveVersions } from "../../../versions/version-map/log.ts";
import type { Base } from "../../../versions/version-map/ref.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import type { SymbolCall } from "../../library-call.ts";
import type { Provenance } from "../../write/draft.ts";
import { changedIn, RangedRows, windowsOf } from "../diff/changed-keys.ts";
import { changesBetween } from "../diff/compare-rows.ts";
import type { Disputes } from "./merge-keys.ts";
import { keysOfRows } from "./merge-keys.ts";

export interface Loads {
  /** Those before the latest that arrive as versions of their own, oldest first. */
  readonly earlier: readonly Version[];
  /** Of the version that the merge ends with. */
  readonly last: Provenance;
}

/**
 * The branch's live versions after `after`. If the main line takes the branch's table, as `isTaken` says, those that
 * were given a `knownAt` arrive with it. Of all others, the last version names the authors and messages.
 */
export async function loadsOn(branch: SymbolCall, theirs: Base, after: number, isTaken: boolean): Promise<Loads> {
  const entries = await new VersionMap(branch).entries(theirs);
  // Only the entry that first issued a version tells. A rename, a copy or an undelete states it again, at a later time.
  const isDated = new Map(
    entries.toReversed().map(({ issued, knownAtMs }) => [issued?.version, knownAtMs !== issued?.committedAtMs]),
  );
  const versions = liveVersions(entries).filter(({ version }) => version > after);
  const arrives = ({ version }: Version): boolean => isTaken && isDated.get(version)!;
  const latest = versions.at(-1);
  const merged = creditsOf(versions.filter((version) => !arrives(version)));
  return {
    earlier: versions.slice(0, -1).filter(arrives),
    last: { ...(latest && arrives(latest) && provenanceOf(latest)), merged },
  };
}

export function provenanceOf({ author, message, knownAtMs }: Version): Provenance {
  return { message, load: { author, knownAtMs } };
}

/** Each pair of author and message once. They go into the ref, so the newest are kept up to the size of one message. */
function creditsOf(versions: readonly Version[]): Version["merged"] {
  const said = versions.flatMap(({ author, message }) =>
    author === null && message === null ? [] : { author, message },
  );
  let room = LIMITS.messageBytes;
  const distinct = [...new Map(said.map((each) => [JSON.stringify(each), each]))].reverse();
  return distinct
    .flatMap(([text, each], at) => {
      room -= text.length;
      return room >= 0 || at === 0 ? each : [];
    })
    .reverse();
}

/** Whether two tables of one branch differ, but only in rows that are in dispute. `table` holds the rows of both. */
export async function differOnlyIn(
  disputed: Disputes,
  table: Ruled,
  a: StoredTable<SymbolCall>,
  b: StoredTable,
): Promise<boolean> {
  const changed = await (keyOf(table)?.length ? changedKeys(table, a, b) : changedValues(table, a, b));
  return changed.length > 0 && changed.every((id) => disputed.has(id));
}

async function changedValues(shape: TableShape, a: StoredTable, b: StoredTable): Promise<string[]> {
  const tables = await all([RangedRows.of(a, shape), RangedRows.of(b, shape)]);
  const windows = windowsOf(tables).filter((range) => tables[0].idsWithin(range) !== tables[1].idsWithin(range));
  return (await mapLimited(windows, 1, async (range) => Array.from(await changedIn(...tables, range), String))).flat();
}

async function changedKeys(table: Ruled, a: StoredTable<SymbolCall>, b: StoredTable): Promise<string[]> {
  const [from, to] = [a, b].map(({ root }) => ({ ...table, range: ALL_KEYS, nodes: root.children }));
  const { added, removed } = await changesBetween(a.call, from!, to!);
  return [...added, ...removed].flatMap((batch) => {
    const keyAt = keysOfRows(table, wholeKeyOf(table)!, batch);
    return Array.from({ length: batch.rows }, (_, row) => keyAt(row));
  });
}
