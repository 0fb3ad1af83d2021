import type { Library } from "@firn/core";
import { hasCode, MissingObject } from "@firn/core/base";
import { aBoolean, handleOf, noSuchSymbol, restarting, type SymbolCall } from "@firn/core/calls";
import { refKey } from "@firn/core/stored";
import {
  type Base,
  type Change,
  changesVersions,
  commit,
  decodeRef,
  liveVersions,
  NEVER_WRITTEN,
  refOfPin,
  withTimesBefore,
} from "@firn/core/versions";
import { type Recovered, recoverLog, recoverRef } from "./recover.ts";
import type { RepairOptions, RepairReport } from "./reports.ts";
import { salvageLog } from "./salvage.ts";

/**
 * Rebuilds a lost or damaged ref from the version keys, or a log that has lost one of its keys, and reports what it chose.
 * It writes the ref once, last, and deletes nothing. A symbol whose ref and log are sound is left alone.
 * With `times`, it also brings back commit times and `knownAt` times that lie in the future.
 * It cannot bring back a lost segment: that takes a backup.
 */
export async function repair(library: Library, symbol: string, options: RepairOptions = {}): Promise<RepairReport> {
  const spec = {
    name: "repair",
    verb: "repair",
    writes: true,
    options: { dryRun: aBoolean, times: aBoolean },
  };
  return handleOf(library).runOn(symbol, spec, options, async (call, options) => {
    const { dryRun = false, times = false } = options;
    const examine = async (base: Base): Promise<Diagnosis> => {
      const diagnosis = await diagnose(call, base, dryRun);
      return times ? withTimesMended(diagnosis, Math.floor(call.clock.now())) : diagnosis;
    };
    const load = (): Promise<Base> => loadWhateverIsThere(call);
    const reportOf = ({ fault, state, entries, choices }: Diagnosis): RepairReport => ({
      symbol,
      dryRun,
      fault,
      repaired: fault !== null && !dryRun,
      latest: state.latest?.version ?? null,
      versions: liveVersions(entries).filter(({ version }) => version > state.deletedThrough).length,
      choices,
    });
    if (dryRun) return reportOf(await restarting(load, examine));

    const change: Change<RepairReport> = {
      load,
      async plan(base) {
        const diagnosis = await examine(base);
        const { fault, state, entries } = diagnosis;
        return {
          update: fault === null ? undefined : { kind: "rebuild", state, entries },
          result: reportOf(diagnosis),
        };
      },
    };
    return (await commit(call, change)).result;
  });
}

interface Diagnosis extends Recovered {
  readonly fault: string | null;
}

function withTimesMended(diagnosis: Diagnosis, nowMs: number): Diagnosis {
  const { state, choices, fault } = diagnosis;
  if (Math.max(state.timeMs, state.latest?.knownAtMs ?? 0) <= nowMs) return diagnosis;
  const entries = withTimesBefore(diagnosis.entries, nowMs);
  const moved = entries.filter((entry, at) => entry !== diagnosis.entries[at] && changesVersions(entry));
  const latest = liveVersions(entries).find(({ version }) => version === state.latest?.version) ?? null;
  return {
    fault: fault ?? "Its times lie ahead of this machine's clock.",
    state: { ...state, latest, timeMs: Math.min(state.timeMs, nowMs - 1) },
    entries,
    choices: [...choices, `Moved the times of ${moved.length} commits to before ${new Date(nowMs).toISOString()}.`],
  };
}

/** A damaged ref keeps its tag, so that the swap replaces exactly what was seen. */
async function loadWhateverIsThere({ objects, symbol }: SymbolCall): Promise<Base> {
  const found = await objects.get(refKey(symbol));
  try {
    return { symbol, ref: found ? decodeRef(objects, symbol, found.bytes) : NEVER_WRITTEN, tag: found?.tag };
  } catch (error) {
    if (!hasCode(error, "E_CORRUPT")) throw error;
    return { symbol, ref: NEVER_WRITTEN, tag: found?.tag };
  }
}

async function diagnose(call: SymbolCall, { ref, tag }: Base, dryRun: boolean): Promise<Diagnosis> {
  if (ref === NEVER_WRITTEN) {
    const recovered = await recoverRef(call, dryRun);
    const pin = call.origin?.pins.get(call.symbol);
    if (!recovered && pin && tag === undefined)
      return diagnose(call, { symbol: call.symbol, ref: refOfPin(pin), tag }, dryRun);
    if (!recovered) throw noSuchSymbol();
    return { ...recovered, fault: tag === undefined ? "The ref is missing." : "The ref is damaged." };
  }
  const log = await salvageLog(call, ref.spans);
  if (log.lost.length === 0) return { state: ref, entries: log.entries, choices: [], fault: null };
  // Under a ref that has moved on, a missing key was only merged and swept.
  const { damage } = log.lost[0]!;
  if (damage instanceof MissingObject && (await loadWhateverIsThere(call)).tag !== tag) throw damage;
  return { ...(await recoverLog(call, ref, log)), fault: "A version key is missing or damaged." };
}
