// What a merge would meet, for those who look before they merge. Nothing here writes.

import { all, mapLimited } from "../../../base/async/fan-out.ts";
import { hasCode } from "../../../base/errors.ts";
import { quote } from "../../../base/wording.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { parseFilter } from "../../../rows/compute/filter-text.ts";
import { hasPattern } from "../../../rows/compute/syntax.ts";
import { restartingAll } from "../../../storage/restart.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import type { LibraryCall, SymbolCall } from "../../library-call.ts";
import { rulesToConfirm } from "./judge.ts";
import { judgeBranch } from "./merge.ts";
import { disputeIdsOf } from "./merge-rows.ts";
import { SymbolMerge } from "./merge-symbol.ts";

export interface Preview {
  readonly symbol: string;
  /** Why the merge would fail on this symbol, if it would. */
  readonly obstacle: string | null;
}

/** One for each symbol in which the branch has something new. Rows are not held against a regular expression, which could run for long. */
export function previewMerge(main: LibraryCall, branch: LibraryCall): Promise<Preview[]> {
  return restartingAll(async () =>
    mapLimited((await judgeBranch(main, branch, {})).due, 1, async ({ merge, ours, judgement }) => {
      const { symbol } = ours;
      if (judgement.kind === "conflict") return { symbol, obstacle: `In ${quote(symbol)}, ${judgement.reason}.` };
      const checks = rulesToConfirm(judgement).filter(({ kind }) => kind === "check");
      try {
        if (!checks.some(({ condition }) => hasPattern(parseFilter(condition))))
          await merge.confirmRules(ours, judgement);
        return { symbol, obstacle: null };
      } catch (error) {
        if (!hasCode(error, "E_RULE")) throw error;
        return { symbol, obstacle: error.message };
      }
    }),
  );
}

/** A test of whether a row of either side's latest table is one that both have changed. */
export async function disputesOf(
  main: SymbolCall,
  branch: SymbolCall,
): Promise<(batch: Batch, row: number) => boolean> {
  const [ours, theirs] = await all([main, branch].map((call) => new VersionMap(call).view(call.symbol)));
  // With a winner, the search does not stop at the first few.
  const judgement = await new SymbolMerge(main, branch, theirs!, { onConflict: "main" }).judgeAlone(ours!);
  if (judgement.kind !== "combine") return () => false;
  const readers = new WeakMap<Batch, (row: number) => string>();
  return (batch, row) => {
    if (!readers.has(batch)) readers.set(batch, disputeIdsOf(judgement.table, batch));
    return judgement.rows.disputed.has(readers.get(batch)!(row));
  };
}
