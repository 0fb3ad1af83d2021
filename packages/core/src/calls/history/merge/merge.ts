// Publishes a branch: one transaction on the main line, over the symbols that the branch has changed since its last merge.

import { mapLimited } from "../../../base/async/fan-out.ts";
import { FirnError } from "../../../base/errors.ts";
import { option, say } from "../../../base/hints.ts";
import { quote } from "../../../base/wording.ts";
import { overtakenOn } from "../../../storage/restart.ts";
import { readHeads } from "../../../versions/pins/branch.ts";
import type { Base } from "../../../versions/version-map/ref.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import { findBranch, requireMainLine } from "../../catalog/branches.ts";
import { type LibraryCall, onBranch, onSymbol } from "../../library-call.ts";
import { takeCut } from "../../read/cut.ts";
import { checkSize, type Planner, Publisher, publishedOf } from "../../transaction/publisher.ts";
import { knownAtMsOf } from "../../write/preconditions/known-at.ts";
import { hasChangedSince } from "../carry.ts";
import type { MergeOptions, Published } from "../types.ts";
import type { Judgement } from "./judge.ts";
import { keepsMain } from "./judge.ts";
import type { Rename } from "./merge-renames.ts";
import { disputesOver, findRenames, namesOf, type Sides } from "./merge-renames.ts";
import { SymbolMerge } from "./merge-symbol.ts";

/** Judging a symbol may hold three of its segments in memory. */
const JUDGED_AT_ONCE = 8;
const WIDTH = 64;

interface Judged extends Sides {
  readonly merge: SymbolMerge;
  readonly judgement: Judgement;
}

export async function merge(call: LibraryCall, name: string, options: MergeOptions): Promise<Published> {
  requireMainLine(call);
  const knownAtMs = knownAtMsOf(call, options.knownAt);
  const branch = onBranch(call, await findBranch(call, name));
  return Publisher.run(call, async (publisher) => {
    const { views, due } = await judgeBranch(call, branch, options);
    refuseConflicts(due);
    checkSize(due.length);
    if (options.dryRun || due.length === 0) return predict(call, due, knownAtMs);

    const deleted = await deletedBranches(call, views);
    const planners = due.map(
      ({ merge, ours: seen }): Planner => ({
        call: merge.call,
        check(base) {
          // A move is planned on what has been seen of both its names.
          if (merge.renames && hasChangedSince(seen, base)) throw overtakenOn(quote(base.symbol));
        },
        async plan(draft, copierFrom) {
          const ours = draft.base;
          const judgement = await merge.judge(ours);
          refuseConflicts([{ ours, judgement }]);
          return merge.plan(draft, judgement, copierFrom, deleted);
        },
      }),
    );
    return publisher.commit(planners, options);
  });
}

/** `due` are the symbols in which the branch has something new, and `views` the main line's side of all that it has written to. */
export async function judgeBranch(
  call: LibraryCall,
  branch: LibraryCall,
  options: MergeOptions,
): Promise<{ views: Base[]; due: Judged[] }> {
  // A cut of a branch confirms that the branch still lives, so it never lacks refs that a purge has removed.
  const changed = (await takeCut(branch, { forRows: false, withOnce: true }))
    .all()
    .filter(({ ref }) => ref.sequence > 0);
  const map = new VersionMap(call);
  const views = await mapLimited(changed, WIDTH, ({ symbol }) => map.view(symbol));
  const judged = await mapLimited([...changed.entries()], JUDGED_AT_ONCE, async ([at, theirs]): Promise<Judged> => {
    const merge = new SymbolMerge(onSymbol(call, theirs.symbol), onSymbol(branch, theirs.symbol), theirs, options);
    const ours = views[at]!;
    return { merge, ours, theirs, fork: merge.forkOf(ours), judgement: await merge.judgeAlone(ours) };
  });
  const news = judged.filter(({ judgement }) => judgement.kind !== "skip");
  return { views, due: await withRenames(news, await findRenames(call, branch, news), options) };
}

/** Tells each symbol its part in the renames, and judges it again. */
function withRenames(
  news: readonly Judged[],
  found: readonly Rename[],
  { onConflict }: MergeOptions,
): Promise<Judged[]> {
  const byName = new Map(news.map((each) => [each.ours.symbol, each]));
  const outright = (name: string): Judgement => byName.get(name)!.judgement;
  // The main line may have made the same rename by itself.
  const open = found.filter((rename) => !namesOf(rename).map(outright).every(keepsMain));
  const disputes = disputesOver(open, (name) => outright(name).kind === "take", onConflict === "main");
  const repeated = open.filter(({ source }) => onConflict !== "main" || !disputes.has(source.symbol));
  for (const name of open.flatMap(namesOf)) {
    const arrival = repeated.find(({ to }) => to === name);
    byName.get(name)!.merge.renames = {
      departure: repeated.find(({ source }) => source.symbol === name),
      arrival: arrival && {
        ...arrival,
        isOverruled: disputes.has(arrival.source.symbol),
        tablesOfSource: () => byName.get(arrival.source.symbol)!.merge.tablesOf(arrival.source),
      },
      dispute: disputes.get(name),
    };
  }
  return mapLimited(news, 1, async (each) => ({ ...each, judgement: await each.merge.judge(each.ours) }));
}

function refuseConflicts(judged: readonly Pick<Judged, "ours" | "judgement">[]): void {
  const conflicts = judged.flatMap(({ ours, judgement }) =>
    judgement.kind === "conflict" ? `In ${quote(ours.symbol)}, ${judgement.reason}.` : [],
  );
  if (conflicts.length === 0) return;
  throw new FirnError(
    "E_CONFLICT",
    say`The branch and the main line disagree, so nothing was merged. ${conflicts.join(" ")} Make the two agree there, or choose a side with ${option("onConflict")}.`,
  );
}

async function predict(call: LibraryCall, due: readonly Judged[], knownAtMs: number | undefined): Promise<Published> {
  const effects = await mapLimited(due, JUDGED_AT_ONCE, ({ merge, ours, judgement }) =>
    merge.predict(ours, judgement, knownAtMs),
  );
  return publishedOf(effects.flat(), call.clock.now(), false);
}

/** The branches whose merges the refs record, and that are gone. The refs were read first, so a newer branch is not among them. */
async function deletedBranches(call: LibraryCall, views: readonly Base[]): Promise<Set<string>> {
  const ids = new Set(views.flatMap(({ ref }) => ref.sources.flatMap(({ id, timeMs }) => (timeMs === null ? id : []))));
  for (const { id } of ids.size > 0 ? await readHeads(call) : []) ids.delete(id);
  return ids;
}
