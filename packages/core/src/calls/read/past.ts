// What a name held at a past time. Every read, panel, listing, snapshot, restore and comparison asks here.

import { all, mapLimited } from "../../base/async/fan-out.ts";
import { FirnError } from "../../base/errors.ts";
import { quote } from "../../base/wording.ts";
import type { Entry, Move, Version } from "../../versions/version-map/log.ts";
import { applyRewrites, deletesSymbol, holdsTable, liveVersions } from "../../versions/version-map/log.ts";
import type { Base } from "../../versions/version-map/ref.ts";
import type { Instant } from "../../versions/version-map/timeline.ts";
import { Timeline } from "../../versions/version-map/timeline.ts";
import type { VersionLog } from "../../versions/version-map/version-map.ts";
import type { LibraryCall, SymbolCall } from "../library-call.ts";
import { onSymbol } from "../library-call.ts";
import type { Chosen } from "../symbol-choice.ts";
import { listLayer } from "./cut.ts";
import type { Moment, SymbolChoice } from "./types.ts";
import { withRef } from "./view.ts";

export type PastTime = Exclude<Moment, { snapshot: string }>;

/** A table that a name held. Without `version`, what it held is no longer known. */
export interface Held {
  /** Where its files lie now. */
  readonly call: SymbolCall;
  readonly base: Base;
  readonly version: Version | undefined;
  /**
   * A version that went with its whole symbol, if no sweep has passed that delete. No read gives it, but until then
   * it is as safe as a live one, so the calls that undo may use it.
   */
  readonly recoverable?: Version | undefined;
  /** That of its version. If even this is not known, neither is it sure that there was a table. */
  readonly number?: number;
  /** Why there is no `version`. It completes "… cannot be told: ". */
  readonly reason?: string;
  /** Set if the table has gone to another name since. */
  readonly movedTo?: Move | undefined;
  /** Set if a rename of format 2 has brought it here since. Its old name answers for it too, so calls on many symbols leave it to that one. */
  readonly wasElsewhere?: boolean;
}

/** Where a table is now, after all its renames. */
export interface Followed {
  readonly held: Held | null;
  readonly call: SymbolCall;
  readonly base: Base;
  /** Whether it is the live table of that name. */
  readonly isCurrent: boolean;
  /** Whether a read of that name gives it, for that time. It does not if the name then held another table. */
  readonly isVisible: boolean;
}

/** `when` words it for a message. The checks of a call's arguments have turned any string into a `Date`. */
export function instantOf(time: PastTime): Instant & { readonly when: string } {
  const isKnown = typeof time === "object" && "knownAt" in time;
  const date = new Date(isKnown ? time.knownAt : time);
  const when = `${isKnown ? "as known at" : "at"} ${date.toISOString()}`;
  return { clock: isKnown ? "knownAtMs" : "timeMs", ms: date.getTime(), when };
}

/** Null means that it held nothing. */
export async function heldAt(call: SymbolCall, log: VersionLog, base: Base, time: PastTime): Promise<Held | null> {
  const instant = instantOf(time);
  const { latest, timeMs } = base.ref;
  const live = (version: Version): Held => ({ call, base, version, number: version.version });
  if (instant.ms >= Math.max(timeMs, instant.clock === "knownAtMs" && latest ? latest.knownAtMs : 0))
    return latest && live(latest);

  const quick = await log.quickEntryAt(base, instant);
  if (quick === "none") return beforeLog(call, base);
  if (quick?.absent) return null;
  const [version] = quick && quick.latest !== null ? await log.versions(base, quick.latest, quick.latest) : [];
  // An undelete may have brought back an earlier version that is known later.
  if (version && (instant.clock === "timeMs" || version.knownAtMs <= instant.ms)) return live(version);

  const entries = await log.entries(base);
  const timeline = new Timeline(entries);
  const { entry, movedTo, wasElsewhere } = timeline.at(instant);
  if (!entry) return timeline.by(instant).length === 0 ? beforeLog(call, base) : null;
  const held = heldAfter(call, base, entries, timeline, entry);
  if (held && wasElsewhere) return { ...held, wasElsewhere };
  return held && !held.version && movedTo
    ? { ...held, movedTo, reason: `it has been renamed to ${quote(movedTo.symbol)}` }
    : held;
}

/**
 * As `heldAt`, for a call on the symbols that `has` chooses. That call gets each table once: under its new name if that is
 * chosen and a read finds it there, and otherwise under the name that it had.
 */
export async function heldAmong(
  call: SymbolCall,
  log: VersionLog,
  base: Base,
  time: PastTime,
  has: Chosen["has"],
): Promise<Held | null> {
  const held = await heldAt(call, log, base, time);
  if (held?.wasElsewhere) return null;
  const followed = held?.movedTo && (await follow(call, held.movedTo, time, has));
  if (!followed) return held;
  return followed.isVisible && has(followed.call.symbol) ? null : orRecovered(followed.held, held);
}

/** The old name may still be able to bring back a version that the new one has lost. */
export function orRecovered(now: Held | null, then: Held): Held | null {
  return now && !now.version && !now.recoverable && then.recoverable ? then : now;
}

/** `undefined` if the trail is lost, as in a copy that lacks the new name. */
export async function follow(
  from: SymbolCall,
  move: Move,
  time: PastTime,
  has: Chosen["has"],
): Promise<Followed | undefined> {
  const [call, instant] = [onSymbol(from, move.symbol), instantOf(time)];
  return withRef(call, async (base, log) => {
    const entries = await log.entries(base);
    const timeline = new Timeline(entries);
    const stay = timeline.stayAfter(move);
    if (!stay) return undefined;
    const entry = timeline.within(stay, instant);
    const isVisible = timeline.at(instant).entry === entry;
    if (!stay.movedTo) {
      const held = entry ? heldAfter(call, base, entries, timeline, entry) : null;
      return { held, call, base, isCurrent: stay === timeline.current && base.ref.latest !== null, isVisible };
    }
    // A load under this name can be known earlier than the rename. The table is then this name's to give.
    const isOwnHere = entry !== undefined && stay.own.includes(entry) && has(call.symbol);
    return isOwnHere ? { held: null, call, base, isCurrent: false, isVisible } : follow(call, stay.movedTo, time, has);
  });
}

/** The version for a call that undoes or pins, and so may use a recoverable one. */
export function versionOf(held: Held, symbol: string, time: PastTime): Version {
  const version = held.version ?? held.recoverable;
  if (!version) throw untold(symbol, time, held.reason!);
  return version;
}

export function untold(symbol: string, time: PastTime, reason: string): FirnError {
  return new FirnError(
    "E_NO_SUCH_VERSION",
    `What ${quote(symbol)} held ${instantOf(time).when} cannot be told: ${reason}.`,
  );
}

/** The versions that a delete of the symbol took, if it lies above the fence. A sweep may have freed those of any other. */
export function recoverable({ ref }: Base, entries: readonly Entry[], deletion: Entry): Version[] {
  const at = entries.indexOf(deletion);
  const since = entries.slice(at);
  if (deletion.sequence <= ref.fence || since.some(({ erasure }) => erasure?.bars)) return [];
  const before = liveVersions([...entries.slice(0, at), { ...deletion, issued: null, tombstoneAll: null }]);
  const taken = new Map(
    before.flatMap((each) => (each.version <= deletion.tombstoneAll! ? [[each.version, each]] : [])),
  );
  for (const entry of since) applyRewrites(taken, entry);
  return [...taken.values()];
}

/** A branch knows only the symbols that it started with. So it cannot tell what all symbols were, before one of them went. */
export async function checkBranchPast(
  { branch, main }: LibraryCall,
  time: PastTime,
  { symbols, prefix }: SymbolChoice,
): Promise<void> {
  if (!branch || symbols || instantOf(time).ms >= branch.createdAtMs) return;
  const others = [...(await listLayer(main!, prefix ?? "")).refs.keys()].filter((symbol) => !branch.pins.has(symbol));
  await mapLimited(others, 32, (symbol) => {
    const call = onSymbol({ ...main!, views: undefined }, symbol);
    return withRef(call, async (base, log) => {
      const [then, atStart] = await all(
        [time, new Date(branch.createdAtMs)].map((each) => heldAt(call, log, base, each)),
      );
      if (then && !atStart) throw untold(symbol, time, "it was deleted or renamed before the branch began");
    });
  });
}

function beforeLog(call: SymbolCall, base: Base): Held | null {
  if (!call.origin?.pins.get(base.symbol)?.version.version) return null;
  const reason = "the branch has only the version that it started from, which is later";
  return { call, base, version: undefined, reason };
}

function heldAfter(
  call: SymbolCall,
  base: Base,
  entries: readonly Entry[],
  { live }: Timeline,
  entry: Entry,
): Held | null {
  if (!holdsTable(entry)) return null;
  const number = entry.latest;
  if (number === null)
    return {
      call,
      base,
      version: undefined,
      reason: "whichever version it had has been deleted and swept",
    };
  const version = live.find((each) => each.version === number);
  if (version) return { call, base, version, number };
  const deletes = entries.filter((each) => deletesSymbol(each) && each.tombstoneAll! >= number);
  const taken = deletes.flatMap((each) => recoverable(base, entries, each)).findLast((each) => each.version === number);
  return {
    call,
    base,
    version,
    recoverable: taken,
    number,
    reason: `its version ${number} has been deleted`,
  };
}
