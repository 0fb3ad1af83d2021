// From `asOf` to a version.
import { FirnError, invalid } from "../../base/errors.ts";
import { option, say, see } from "../../base/hints.ts";
import { quote } from "../../base/wording.ts";
import type { Query, Selected } from "../../rows/compute/query.ts";
import type { Root } from "../../rows/table/nodes.ts";
import { readRoot } from "../../rows/table/page.ts";
import { type Anchor, restarting } from "../../storage/restart.ts";
import { changesVersions, holdsTable, type Version } from "../../versions/version-map/log.ts";
import type { Base } from "../../versions/version-map/ref.ts";
import { type VersionLog, VersionMap } from "../../versions/version-map/version-map.ts";
import type { SymbolCall } from "../library-call.ts";
import { heldAt, instantOf, type PastTime } from "./past.ts";
import type { ListSymbolsOptions, Moment } from "./types.ts";
import { loadView } from "./view.ts";

export interface Found {
  readonly version: Version;
  readonly root: Root;
}

export interface VersionAnchor extends Anchor {
  find(): Promise<Found>;
}

export function isSnapshot(asOf: Moment | number | undefined): asOf is { readonly snapshot: string } {
  return typeof asOf === "object" && "snapshot" in asOf && asOf.snapshot !== undefined;
}

/** For the calls that take `snapshot` as a short form. */
export function momentOf({ asOf, snapshot }: Pick<ListSymbolsOptions, "asOf" | "snapshot">): Moment | undefined {
  if (snapshot === undefined) return asOf;
  if (asOf !== undefined) throw invalid(say`Give ${option("snapshot")} or ${option("asOf")}, but not both.`);
  return { snapshot };
}

/** An anchor from which rows can be selected. */
export interface RowSource extends Anchor {
  select(query: Query): Promise<Selected & { readonly found: Found | undefined }>;
}

/** A call on many symbols gives the `name`. */
export function noSuchSymbol(name?: string): FirnError {
  const symbol = name === undefined ? "such symbol" : `symbol ${quote(name)}`;
  return new FirnError("E_NO_SUCH_SYMBOL", say`There is no ${symbol}. ${see("listSymbols")}`);
}

export function rootOf(call: SymbolCall, { ref }: Base, version: Version): Promise<Root> {
  return readRoot(call, version.rootPage, version.rootPage === ref.latest?.rootPage ? ref.root : null);
}

export async function loadAnchor(
  call: SymbolCall,
  asOf: Moment | number | undefined,
  afresh = false,
): Promise<VersionAnchor> {
  if (isSnapshot(asOf)) {
    const { versions, tag, forget } = await call.pins.of(call, asOf.snapshot);
    const version = versions.get(call.symbol);
    if (!version) throw new FirnError("E_NO_SUCH_SYMBOL", `The snapshot ${quote(asOf.snapshot)} does not have it.`);
    return { tag, forget, find: async () => ({ version, root: await readRoot(call, version.rootPage) }) };
  }
  const map = new VersionMap(call);
  const base = await loadView(call, afresh);
  return {
    tag: base.tag,
    async find() {
      const version = await findVersion(call, map, base, asOf);
      return { version, root: await rootOf(call, base, version) };
    },
  };
}

export function withVersion<T>(
  call: SymbolCall,
  asOf: Moment | number | undefined,
  use: (found: Found) => Promise<T> | T,
): Promise<T> {
  return restarting(
    (afresh) => loadAnchor(call, asOf, afresh),
    async (anchor) => use(await anchor.find()),
  );
}

export async function findVersion(
  call: SymbolCall,
  log: VersionLog,
  base: Base,
  asOf: PastTime | number | undefined,
): Promise<Version> {
  const { latest, nextVersion } = base.ref;
  if (!latest && (asOf === undefined || nextVersion === 0)) throw await absence(log, base);
  if (asOf === undefined) return latest!;
  const refuse = (problem: string): FirnError =>
    new FirnError("E_NO_SUCH_VERSION", say`${problem} ${see("listVersions")}`);

  if (typeof asOf !== "number") {
    const held = await heldAt(call, log, base, asOf);
    if (held?.version) return held.version;
    const { when } = instantOf(asOf);
    if (held?.movedTo)
      throw new FirnError(
        "E_NO_SUCH_VERSION",
        `The table that it held ${when} has been renamed to ${quote(held.movedTo.symbol)}.`,
      );
    if (!held) throw refuse(`It had no version yet ${when}, or had been deleted.`);
    throw refuse(
      held.number === undefined
        ? `What it held ${when} cannot be told: ${held.reason}.`
        : `Version ${held.number}, the latest ${when}, has been deleted.`,
    );
  }
  const number = asOf < 0 ? nextVersion + asOf : asOf;
  if (number < 0 || number >= nextVersion)
    throw refuse(`It has no version ${asOf}: the last one issued is ${nextVersion - 1}.`);
  const [version] = await log.versions(base, number, number);
  if (version) return version;
  const move = (await log.entries(base)).find(({ movedTo }) => movedTo && movedTo.through >= number)?.movedTo;
  throw refuse(
    move
      ? `Version ${number} is no longer here: its table was renamed to ${quote(move.symbol)}.`
      : `Version ${number} has been deleted.`,
  );
}

/** For a symbol that has no live version. If a rename took its last table, the error says where that went. */
export async function absence(log: VersionLog, base: Base): Promise<FirnError> {
  const last = (await log.entries(base)).findLast(
    (entry) => changesVersions(entry) || entry.movedTo || holdsTable(entry),
  );
  if (!last?.movedTo || holdsTable(last)) return noSuchSymbol();
  return new FirnError(
    "E_NO_SUCH_SYMBOL",
    `There is no such symbol: it has been renamed to ${quote(last.movedTo.symbol)}.`,
  );
}
