// Retention: deletes each symbol's old versions, by their age or their number. The latest always stays.

import { all, mapLimited } from "../../base/async/fan-out.ts";
import { invalid } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { type Entry, liveVersions } from "../../versions/version-map/log.ts";
import type { Base } from "../../versions/version-map/ref.ts";
import { Timeline } from "../../versions/version-map/timeline.ts";
import type { VersionLog } from "../../versions/version-map/version-map.ts";
import { type LibraryCall, onSymbol, type SymbolCall } from "../library-call.ts";
import { noSuchSymbol } from "../read/find-version.ts";
import { listSymbols } from "../read/list-symbols.ts";
import { withRef } from "../read/view.ts";
import { chosen } from "../symbol-choice.ts";
import { commitDraft } from "../write/commit-draft.ts";
import type { PruneOptions, PruneResult, Retention } from "./types.ts";

const WIDTH = 16;

type Pruned = PruneResult["pruned"][number];

/** Each symbol is a commit of its own. One that fails does not stop the rest, and the first failure is thrown at the end. */
export async function prune(call: LibraryCall, options: PruneOptions): Promise<PruneResult> {
  const { keepMs, keepVersions, dryRun = false } = options;
  if (keepMs === undefined && keepVersions === undefined)
    throw invalid(say`Say what to keep, with ${option("keepMs")} or ${option("keepVersions")}.`);
  const { symbols: named, prefix } = chosen(options);
  // Reading the config also tells the service's time, in case the machine's clock has jumped since the last reply.
  const [live] = await all([listSymbols(call, { prefix }), call.confirmExists()]);
  const known = new Set(live);
  const missing = named?.find((symbol) => !known.has(symbol));
  if (missing !== undefined) throw noSuchSymbol(missing);

  const symbols = named ?? live;
  const nowMs = call.clock.now();
  call.advance({ totalSymbols: symbols.length });
  const outcomes = await mapLimited(symbols, WIDTH, async (symbol) => {
    const [outcome] = await Promise.allSettled([pruneSymbol(onSymbol(call, symbol), options, nowMs)]);
    call.advance({ symbols: 1 });
    return outcome;
  });
  const pruned = outcomes.map((outcome) => {
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  });
  return { dryRun, pruned: pruned.filter(({ versions }) => versions.length > 0) };
}

async function pruneSymbol(call: SymbolCall, options: PruneOptions, nowMs: number): Promise<Pruned> {
  const look = async (base: Base, log: VersionLog): Promise<Pruned> => {
    const entries = await log.entries(base);
    const live = liveVersions(entries).map(({ version }) => version);
    const oldest = oldestKept(entries, live, options, nowMs);
    const versions = live.filter((version) => version < oldest);
    return { symbol: call.symbol, versions, kept: live.length - versions.length };
  };
  if (options.dryRun) return withRef(call, look);
  let pruned!: Pruned;
  await commitDraft(call, options, async (draft) => {
    pruned = await look(draft.base, draft.tools.log);
    return draft.withoutThrough(pruned.versions.at(-1) ?? -1);
  });
  return pruned;
}

function oldestKept(entries: readonly Entry[], live: readonly number[], retention: Retention, nowMs: number): number {
  const { keepMs, keepVersions = 1 } = retention;
  const byCount = live.at(-keepVersions) ?? 0;
  if (keepMs === undefined) return byCount;
  // A read as of a time in the window, by either clock, finds the entry that was the last at the cutoff, or a later one.
  const cutoffMs = nowMs - keepMs;
  const committed = entries.findLastIndex(({ timeMs }) => timeMs <= cutoffMs);
  const known = entries.indexOf(new Timeline(entries).by({ clock: "knownAtMs", ms: cutoffMs }).at(-1)!);
  const window = entries.slice(Math.max(Math.min(committed, known), 0));
  return window.reduce((oldest, { latest }) => Math.min(oldest, latest ?? oldest), byCount);
}
