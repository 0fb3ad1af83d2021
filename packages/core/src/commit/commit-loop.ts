// The loop above the version map: read the ref, plan, swap; after a lost race, plan again.
import { all } from "../async/fan-out.ts";
import type { LibraryCall } from "../call.ts";
import { FirnError, MissingObject, throwIfAborted } from "../errors.ts";
import { settleSwap, type Verdict } from "../storage/swap.ts";
import { describeLead } from "../version-map/clock-lead.ts";
import type { Attempt } from "../version-map/log-writer.ts";
import { leaveNote } from "../version-map/note.ts";
import type { Base } from "../version-map/ref.ts";
import { type Swap, VersionMap } from "../version-map/version-map.ts";
import { Uploads } from "./uploads.ts";

/** Every lost race is another writer's success, so this is only reached by a writer that is starved for minutes. */
const MAX_ATTEMPTS = 2000;

/** What a plan is given, for one attempt. */
export interface Draft {
  readonly map: VersionMap;
  readonly base: Base;
  /** The same for every attempt. */
  readonly uploads: Uploads;
  /** Call it once all uploads have been started, and pass the result to one method of the map. */
  beginAttempt(): Promise<Attempt>;
}

/** With no swap, the plan found nothing to change. The result stands only if the swap landed. */
export interface Planned<T> {
  readonly swap?: Swap | undefined;
  readonly result: T;
}

export type Plan<T> = (draft: Draft) => Promise<Planned<T>>;

/** Runs `plan` until its swap lands. Commits on one symbol through one store take turns instead of racing. */
export function commit<T>(call: LibraryCall, symbol: string, plan: Plan<T>, load = loadRef): Promise<T> {
  const key = call.objects.fullKey(symbol);
  return call.commitQueue.run(key, call.signal, async () => {
    const uploads = new Uploads(call);
    try {
      await call.courtesy.giveWay(call, key);
      return await loop(call, uploads, plan, (map) => load(map, symbol));
    } finally {
      await uploads.idle();
    }
  });
}

function loadRef(map: VersionMap, symbol: string): Promise<Base> {
  return map.load(symbol);
}

async function loop<T>(
  call: LibraryCall,
  uploads: Uploads,
  plan: Plan<T>,
  load: (map: VersionMap) => Promise<Base>,
): Promise<T> {
  const { clock, logger } = call;
  const map = new VersionMap(call);
  const calledAtMs = clock.now();
  const reload = async (): Promise<Base> => (await all([call.confirmWritable(), load(map)]))[1];
  let base = await reload();
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    throwIfAborted(call.signal);
    uploads.rebase(base.ref);
    let attemptedAtMs = clock.now();
    const beginAttempt = async (): Promise<Attempt> => {
      // A Date that the caller took before the call must lie before the commit, or `asOf` that Date would include it.
      await clock.leave(calledAtMs);
      attemptedAtMs = clock.now();
      const timeMs = Math.max(Math.floor(attemptedAtMs), base.ref.timeMs + 1);
      return { base, timeMs, uploaded: uploads.durable(), wasteFloor: uploads.wasteFloor };
    };
    try {
      const { swap, result } = await plan({ map, base, uploads, beginAttempt });
      if (!swap) await noteWaste(call, base, uploads);
      if (!swap || (await settle(call, map, swap, reload))) {
        const lead = swap && describeLead(swap.ref, clock.now());
        if (lead) logger.warn(`Committed to ${JSON.stringify(base.symbol)}, but ${lead}.`);
        return result;
      }
      logger.debug(`Lost a race on ${JSON.stringify(base.symbol)} in attempt ${attempt}; planning again.`);
      await call.courtesy.lost(
        call,
        call.objects.fullKey(base.symbol),
        Math.max(clock.now() - attemptedAtMs, 1),
        attempt,
      );
      base = await reload();
    } catch (error) {
      if (!(error instanceof MissingObject)) throw error;
      // A sweep removes what a newer ref no longer names. Under an unchanged ref, it is damage.
      const now = await reload();
      if (now.tag === base.tag) throw error;
      base = now;
    }
    uploads.markWaste();
  }
  throw new FirnError(
    "E_CONFLICT",
    `Other writers won ${MAX_ATTEMPTS} races in a row. Nothing was published. Try again, or use stage.`,
  );
}

/** With no commit to leave the note, the call leaves it itself. */
async function noteWaste(call: LibraryCall, { symbol, ref }: Base, uploads: Uploads): Promise<void> {
  await uploads.idle();
  if (uploads.wasteFloor !== undefined)
    await leaveNote(call.objects, call, { symbol, floor: uploads.wasteFloor, sequence: ref.sequence });
}

/** A swap can land though its reply is lost, and a retry of it is then refused: only the log can tell. */
function settle(call: LibraryCall, map: VersionMap, swap: Swap, reload: () => Promise<Base>): Promise<boolean> {
  const inspect = async (): Promise<Verdict> => map.verdict(swap, await reload());
  return settleSwap(call, swap.reply, inspect, async () => (await map.resend(swap)).reply);
}
