// Which symbols a panel has, and which version of each.
import { mapLimited } from "../../base/async/fan-out.ts";
import { FirnError, hasCode, MissingObject } from "../../base/errors.ts";
import { say } from "../../base/hints.ts";
import { quote } from "../../base/wording.ts";
import type { Anchor } from "../../storage/restart.ts";
import { anchorAfter, restarting, StartOver } from "../../storage/restart.ts";
import type { Version } from "../../versions/version-map/log.ts";
import { type LibraryCall, onSymbol, type SymbolCall, type Views } from "../library-call.ts";
import { Cut, listLayer, withCut } from "../read/cut.ts";
import { type Found, findVersion, isSnapshot, loadAnchor, rootOf, type VersionAnchor } from "../read/find-version.ts";
import { unlessDeleted } from "../read/inspect.ts";
import { listSymbols } from "../read/list-symbols.ts";
import type { Held } from "../read/past.ts";
import { checkBranchPast, heldAmong, untold } from "../read/past.ts";
import type { Moment, PanelChoice } from "../read/types.ts";
import { withRef } from "../read/view.ts";
import type { Chosen } from "../symbol-choice.ts";
import { chosen } from "../symbol-choice.ts";

export const WIDTH = 64;

/** A version that was being read has gone. Unless rows have been handed out, the read can start again on a newer one. */
export class Overtaken extends StartOver {
  constructor(symbol: string, cause: unknown) {
    const problem = `The rows of ${quote(symbol)} were removed while they were being read.`;
    super("E_EXPIRED", `${problem} Read again, or give sweeps a longer grace period.`, { cause });
  }
}

/** One version of one symbol. */
export class Member {
  /** Its name in the panel. A table that has been renamed since is read under another. */
  readonly symbol: string;
  readonly call: SymbolCall;
  found: Found;
  readonly #pinned: Moment | number;
  #anchor: Anchor;
  #starts = 0;

  constructor(symbol: string, call: SymbolCall, anchor: Anchor, found: Found, asOf: Moment | number | undefined) {
    this.symbol = symbol;
    // The version is fixed from here on, so a later look at the ref cannot break a cut.
    this.call = call.views instanceof Cut ? { ...call, views: undefined } : call;
    this.found = found;
    this.#anchor = anchor;
    this.#pinned = isSnapshot(asOf) ? asOf : found.version.version;
  }

  /** Of the ref or the snapshot that its version was found in. */
  get tag(): string | undefined {
    return this.#anchor.tag;
  }

  /** Takes the failure of a read of `used`. It returns if a compaction has only moved the rows, and `found` then has them. */
  async relocate(error: unknown, used: Found): Promise<void> {
    if (used !== this.found && hasCode(error, "E_CORRUPT")) return;
    const { symbol } = this;
    try {
      const load = (): Promise<VersionAnchor> => loadAnchor(this.call, this.#pinned, true);
      const anchor = await anchorAfter(error, this.#anchor, load, ++this.#starts);
      this.#anchor = anchor;
      const found = await anchor.find().catch((reason: unknown) => this.relocate(reason, used).then(() => this.found));
      if (found.version.version !== used.version.version) throw new Overtaken(symbol, error);
      this.found = found;
    } catch (reason) {
      const isGone = hasCode(reason, "E_NO_SUCH_VERSION", "E_NO_SUCH_SYMBOL", "E_NO_SUCH_SNAPSHOT");
      throw isGone ? new Overtaken(symbol, error) : reason;
    }
  }
}

/** Says which symbol a failure is about. */
export function aboutSymbol(symbol: string, error: unknown): unknown {
  if (!(error instanceof FirnError) || error instanceof StartOver || error.code === "E_ABORTED") return error;
  return error.withMessage(say`The symbol ${quote(symbol)}: ${error.phrase}`);
}

/** Runs `use` on a call that sees all the chosen symbols with no transaction in half. */
export function withViews<T>(
  call: LibraryCall,
  choices: readonly PanelChoice[],
  use: (call: LibraryCall) => Promise<T>,
): Promise<T> {
  for (const choice of choices) chosen(choice, { isRequired: true });
  if (call.views) return use(call);
  const moving = choices.filter(({ asOf }) => !isSnapshot(asOf));
  const symbols = moving.flatMap((choice) => choice.symbols ?? []);
  const prefixes = moving.flatMap((choice) => choice.prefix ?? []);
  return withCut(call, { symbols, prefixes, forRows: true }, (views) => use({ ...call, views }));
}

/** Sorted by symbol. `call` comes from `withViews`. */
export async function findMembers(call: LibraryCall, choice: PanelChoice): Promise<Member[]> {
  const symbols = [...new Set(choice.symbols ?? (await candidates(call, call.views!, choice)))].sort();
  const { asOf } = choice;
  const { has } = chosen(choice);
  if (typeof asOf === "object" && !isSnapshot(asOf)) await checkBranchPast(call, asOf, choice);
  const members = await mapLimited(symbols, WIDTH, (symbol) =>
    findMember(onSymbol(call, symbol), choice, has).catch((error: unknown) => {
      throw aboutSymbol(symbol, error);
    }),
  );
  return unlessDeleted(call, members.flat());
}

async function candidates(call: LibraryCall, views: Views, choice: PanelChoice): Promise<string[]> {
  const { prefix = "", asOf, missing } = choice;
  if (isSnapshot(asOf)) {
    const pinned = [...(await call.pins.of(call, asOf.snapshot)).versions.keys()];
    const live = missing === "fail" ? await listSymbols(call, { prefix }) : [];
    return [...pinned.filter((symbol) => symbol.startsWith(prefix)), ...live];
  }
  // A transaction lists only the live symbols, and one that has been deleted since may have existed then.
  const deleted = asOf === undefined || views instanceof Cut ? [] : (await listLayer(call, prefix)).refs.keys();
  return [...(await views.listSymbols(prefix)), ...deleted];
}

/** None if the symbol is left out. */
async function findMember(
  call: SymbolCall,
  { prefix, missing, asOf }: PanelChoice,
  has: Chosen["has"],
): Promise<Member[]> {
  const skips = (missing ?? (prefix === undefined ? "fail" : "skip")) === "skip";
  if (isSnapshot(asOf)) {
    if (skips && !(await call.pins.of(call, asOf.snapshot)).versions.has(call.symbol)) return [];
    return restarting(
      (afresh) => loadAnchor(call, asOf, afresh),
      async (anchor) => [new Member(call.symbol, call, anchor, await anchor.find(), asOf)],
    );
  }
  return withRef(call, async (base, log) => {
    const memberOf = async (holder: Pick<Held, "call" | "base">, version: Version): Promise<Member[]> => {
      const found = { version, root: await rootOf(holder.call, holder.base, version) };
      return [new Member(call.symbol, holder.call, { tag: holder.base.tag }, found, asOf)];
    };
    const { latest, nextVersion } = base.ref;
    // A prefix does not ask for a symbol that exists neither then nor now.
    const mayLack = skips || (prefix !== undefined && !latest);
    if (asOf === undefined || typeof asOf === "number") {
      if (mayLack && (!latest || (asOf !== undefined && (asOf >= nextVersion || asOf < -nextVersion)))) return [];
    } else {
      const held = await heldAmong(call, log, base, asOf, has);
      if (!held && mayLack) return [];
      // A name that is asked for answers as it does in a read.
      if (held?.version && (prefix !== undefined || held.call === call))
        return memberOf(held, held.version).catch((error: unknown) => {
          throw error instanceof MissingObject && held.call !== call ? new Overtaken(call.symbol, error) : error;
        });
      if (held && prefix !== undefined) throw untold(call.symbol, asOf, held.reason!);
    }
    return memberOf({ call, base }, await findVersion(call, log, base, asOf));
  });
}
