// Brings many symbols back to an earlier state, in one transaction. Tables that have been renamed since go back to their names.

import { all, mapLimited } from "../../base/async/fan-out.ts";
import { inSymbol, unlessDamaged } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { quote } from "../../base/wording.ts";
import { confirmedUnder } from "../../rows/rules/confirm.ts";
import type { Root } from "../../rows/table/nodes.ts";
import { overtakenOn } from "../../storage/restart.ts";
import type { Snapshot } from "../../versions/pins/snapshot.ts";
import { readSnapshot, requireSnapshot } from "../../versions/pins/snapshot.ts";
import { isSameVersion } from "../../versions/version-map/log.ts";
import type { Base } from "../../versions/version-map/ref.ts";
import { Timeline } from "../../versions/version-map/timeline.ts";
import type { VersionLog } from "../../versions/version-map/version-map.ts";
import { VersionMap } from "../../versions/version-map/version-map.ts";
import type { LibraryCall, SymbolCall } from "../library-call.ts";
import { onSymbol } from "../library-call.ts";
import { mapCut } from "../read/cut.ts";
import { isSnapshot, noSuchSymbol, rootOf } from "../read/find-version.ts";
import type { Followed, PastTime } from "../read/past.ts";
import { checkBranchPast, follow, heldAt, orRecovered, versionOf } from "../read/past.ts";
import type { Moment } from "../read/types.ts";
import type { Chosen } from "../symbol-choice.ts";
import { chosen } from "../symbol-choice.ts";
import { Listings } from "../transaction/listings.ts";
import type { CopierFrom, Effect, Planner } from "../transaction/publisher.ts";
import { checkSize, Publisher, publishedOf, replacing } from "../transaction/publisher.ts";
import type { Draft } from "../write/draft.ts";
import { checkKnownAt, knownAtMsOf } from "../write/preconditions/known-at.ts";
import { arriving, hasChangedSince, numbersAfterMove } from "./carry.ts";
import type { Located } from "./diff/same-table.ts";
import { sameContent, tableOf } from "./diff/same-table.ts";
import type { Published, RestoreAllOptions } from "./types.ts";

const WIDTH = 64;

/** What a name is to hold. */
interface Wanted {
  /** Null for nothing, and `undefined` for whatever it has. */
  readonly source: Located | null | undefined;
  /** Set if only a snapshot keeps the version, so that it could be swept at any moment. */
  readonly isPinOnly?: boolean;
  /** The name that its table has now, if the rename is to be undone. */
  readonly from?: Followed | undefined;
}

type Target = (call: SymbolCall, base: Base, log: VersionLog) => Promise<Wanted>;

/** A rename that is to be undone. */
interface Return {
  readonly id: string;
  readonly from: Followed;
  readonly to: string;
}

export function restoreAll(call: LibraryCall, asOf: Moment, options: RestoreAllOptions): Promise<Published> {
  const { symbols, prefix, has } = chosen(options);
  const knownAtMs = knownAtMsOf(call, options.knownAt);
  return Publisher.run(call, async (publisher) => {
    if (!isSnapshot(asOf)) await checkBranchPast(call, asOf, options);
    const stored = isSnapshot(asOf) ? await requireSnapshot(call, asOf.snapshot) : undefined;
    const target = stored ? snapshotTarget(stored.snapshot, has) : timeTarget(asOf as PastTime, has);
    const listings = new Listings(call, () => overtakenOn("the list of symbols"));
    const listed = symbols ? [] : [...(await listings.of(prefix ?? ""))];
    const states = await mapCut(call, { symbols, prefix, forRows: false, withOnce: true }, async (each, base, log) => {
      if (symbols && base.ref.nextVersion === 0) throw noSuchSymbol(base.symbol);
      return { base, wanted: await target(each, base, log) };
    });
    // INVARIANT: the snapshot is read again after the refs, whose counts of erasures tell of any later change to it.
    if (stored && (await readSnapshot(call, stored.name))?.tag !== stored.tag) throw overtakenOn(quote(stored.name));
    const returns = states.flatMap(({ base, wanted: { from } }) =>
      from ? { id: call.random.id(), from, to: base.symbol } : [],
    );
    const restores = states.map(({ base }) => new SymbolRestore(onSymbol(call, base.symbol), base, target, returns));
    const effects = (
      await mapLimited([...restores.entries()], WIDTH, ([at, each]) =>
        each.predict(states[at]!.wanted, knownAtMs, options.dryRun),
      )
    ).flat();

    // A symbol that needs no change takes part too, or another transaction could change it and be undone by half.
    const names = new Set(
      symbols ?? [
        ...listed,
        ...states.flatMap(({ base, wanted }) => (base.ref.latest || wanted.source ? base.symbol : [])),
      ],
    );
    if (effects.length > 0)
      checkSize(names.size, say`Restore them in parts, with ${option("symbols")} or ${option("prefix")}.`);
    if (options.dryRun || effects.length === 0) {
      await call.confirmExists();
      return publishedOf(effects, call.clock.now(), false);
    }
    const planners = restores.filter((each) => names.has(each.call.symbol));
    if (planners.length < names.size) throw overtakenOn("the list of symbols");
    return publisher.commit(planners, options, (load) => listings.confirm((name) => names.has(name), load));
  });
}

function timeTarget(time: PastTime, has: Chosen["has"]): Target {
  return async (call, base, log) => {
    const own = await heldAt(call, log, base, time);
    const followed = own?.movedTo && (await follow(call, own.movedTo, time, has));
    const held = followed ? orRecovered(followed.held, own) : own;
    if (!held || held.wasElsewhere) return { source: null };
    return { source: { ...held, version: versionOf(held, base.symbol, time) }, from: ifReturning(followed, has) };
  };
}

function snapshotTarget({ pins, whole, prefix, createdAtMs }: Snapshot, has: Chosen["has"]): Target {
  const pinned = new Map(pins.map(({ symbol, version }) => [symbol, version]));
  return async (call, base, log) => {
    const pin = pinned.get(base.symbol);
    const time = new Date(Math.max(createdAtMs, pin?.committedAtMs ?? 0));
    if (!pin) {
      // A snapshot of some symbols says nothing about the others. One of format 1 does not say which kind it is.
      const isCovered = prefix !== null && base.symbol.startsWith(prefix);
      const wasAbsent = isCovered || (whole ?? (await heldAt(call, log, base, time)) === null);
      return { source: wasAbsent ? null : undefined };
    }
    const [live] = await log.versions(base, pin.version, pin.version);
    if (live && isSameVersion(live, pin)) return { source: { call, base, version: live } };
    const move = (await heldAt(call, log, base, time))?.movedTo;
    const from = ifReturning(move ? await follow(call, move, time, has) : undefined, has);
    return { source: { call, base, version: pin }, isPinOnly: true, from };
  };
}

/** A name that was not chosen is left alone, so its table is only copied. */
function ifReturning(followed: Followed | null | undefined, has: Chosen["has"]): Followed | undefined {
  return followed?.isCurrent && has(followed.call.symbol) ? followed : undefined;
}

class SymbolRestore implements Planner {
  readonly call: SymbolCall;
  readonly #seen: Base;
  readonly #target: Target;
  readonly #leaving: Return | undefined;
  readonly #arriving: Return | undefined;

  constructor(call: SymbolCall, seen: Base, target: Target, returns: readonly Return[]) {
    this.call = call;
    this.#seen = seen;
    this.#target = target;
    this.#leaving = returns.find(({ from }) => from.call.symbol === call.symbol);
    this.#arriving = returns.find(({ to }) => to === call.symbol);
  }

  /** None if the symbol needs no change. */
  async predict(wanted: Wanted, knownAtMs: number | undefined, isDryRun = false): Promise<Effect[]> {
    const base = this.#seen;
    const { now, source, isDue } = await this.#judge(base, wanted);
    if (isDue && source) checkKnownAt(knownAtMs, now?.version ?? null);
    if (isDue && source && isDryRun) await restoredTable(now, source);
    const from = this.#arriving?.from;
    if (!from) return isDue || this.#leaving ? [replacing(base, source?.version.rows ?? null)] : [];
    const carried = await new VersionMap(from.call).versions(from.base);
    const rows = source!.version.rows;
    const { latest, next } = numbersAfterMove(from.base, carried, base);
    return [{ base, made: { version: isDue ? next : latest, rows, rowsAdded: rows } }];
  }

  /** A move is planned on what the cut has shown of both its names. */
  check(base: Base): void {
    if (base.ref.erasures !== this.#seen.ref.erasures) throw overtakenOn(quote(base.symbol));
    if ((this.#leaving || this.#arriving) && hasChangedSince(this.#seen, base)) throw overtakenOn(quote(base.symbol));
  }

  async plan(start: Draft, copierFrom: CopierFrom): Promise<Draft> {
    const { call } = this;
    const { base, tools } = start;
    const wanted = await this.#target(call, base, tools.log);
    if (wanted.from?.call.symbol !== this.#arriving?.from.call.symbol) throw overtakenOn(quote(base.symbol));
    const { now, source, isDue } = await this.#judge(base, wanted);
    let draft = start;
    let restored = source?.call.symbol === call.symbol ? source.version.version : undefined;
    if (this.#leaving) draft = await draft.withoutSymbol({ id: this.#leaving.id, symbol: this.#leaving.to });
    else if (this.#arriving || (isDue && !source)) draft = (await draft.withoutSymbol()).backAt(-1);
    if (this.#arriving) {
      const { id, from } = this.#arriving;
      const arrived = await arriving(draft, from.call, from.base, copierFrom, id);
      const same = (await new VersionMap(from.call).versions(from.base)).find((each) =>
        isSameVersion(each, source!.version),
      );
      [draft, restored] = [arrived.draft, same && arrived.renumber(same.version)];
    }
    if (!isDue || !source) return draft;

    const root = await restoredTable(now, source);
    const isKept = source.call.symbol === call.symbol && !wanted.isPinOnly;
    const copier = copierFrom(source.call);
    if (!isKept && base.ref.latest) await copier.offer((await rootOf(call, base, base.ref.latest)).children);
    const table = isKept ? root : { ...root, children: await copier.copy(root.children) };
    return (restored === undefined ? draft : draft.backAt(restored)).withTable(table, "restore");
  }

  /** What it holds once the renames are undone, what it is to hold, and whether that takes a new version or a delete. */
  async #judge(base: Base, wanted: Wanted): Promise<{ now: Located | null; source: Located | null; isDue: boolean }> {
    const { latest } = base.ref;
    const own = latest && !this.#leaving ? { call: this.call, base, version: latest } : null;
    const from = this.#arriving?.from;
    const now = from ? { ...from, version: from.base.ref.latest! } : own;
    const isLeavingToo = this.#leaving && !from && wanted.source && (await this.#isOfLatest(base, wanted));
    const source = isLeavingToo ? null : wanted.source === undefined ? now : wanted.source;
    return { now, source, isDue: await differ(now, source) };
  }

  /** Whether what the name "held" is only the past of the table that came later. */
  async #isOfLatest(base: Base, { source, isPinOnly }: Wanted): Promise<boolean> {
    if (isPinOnly || source!.call.symbol !== base.symbol) return false;
    const { carried, own } = new Timeline(await new VersionMap(this.call).entries(base)).current;
    return [...carried, ...own].some(({ latest }) => latest === source!.version.version);
  }
}

async function differ(a: Located | null, b: Located | null): Promise<boolean> {
  if (isSameVersion(a?.version, b?.version)) return false;
  if (!a || !b || a.version.rows !== b.version.rows) return true;
  return !(await sameContent(...(await all([tableOf(a), tableOf(b)]))));
}

/** The table of `source`, under the rules of the one that it replaces. Throws `E_RULE`. */
async function restoredTable(now: Located | null, source: Located): Promise<Root> {
  const [old, latest] = await all([tableOf(source), now && unlessDamaged(tableOf(now))]);
  if (!latest) return old.root;
  return confirmedUnder(latest, old).catch(inSymbol(source.call.symbol));
}
