// The keys under a library's id. Their types say how each may be written.
import { groupBy } from "../base/lists.ts";
import type { Random } from "../base/runtime.ts";
import { escapeName, unescapeName } from "./names.ts";

/** Written once and never changed. */
export type ImmutableKey = string & { readonly writtenBy: "create" };
/** Changed only by a conditional write. */
export type SwappedKey = string & { readonly writtenBy: "swap" };

/** The folders of a symbol whose objects carry a stamp. */
export const STAMPED_FOLDERS = ["version", "index", "data"] as const;
export type SymbolFolder = (typeof STAMPED_FOLDERS)[number] | "append";

export function refKey(symbol: string): SwappedKey {
  return `ref/${escapeName(symbol)}` as SwappedKey;
}

export function snapshotKey(name: string): SwappedKey {
  return `snapshot/${escapeName(name)}` as SwappedKey;
}

export const BRANCH_HEADS = "branches/";
export const BRANCH_LAYERS = "branch/";

export function branchKey(name: string): SwappedKey {
  return (BRANCH_HEADS + escapeName(name)) as SwappedKey;
}

/** All that a branch stores lies under this, in the same folders as a library's. */
export function layerPrefix(branchId: string): string {
  return `${BRANCH_LAYERS}${branchId}/`;
}

/** On a branch, a key that starts with this is the main line's. */
export const MAIN_LINE = "../../";
const INHERITED = "^";

/** How a branch names a page or a segment of the main line. */
export function inherited(name: string): string {
  return INHERITED + name;
}

/** The main line's own name for it. */
export function onMainLine(name: string): string {
  return name.slice(INHERITED.length);
}

export function isInherited(name: string): boolean {
  return name.startsWith(INHERITED);
}

export const TRANSACTIONS = "transaction/";

export function transactionKey(id: string): SwappedKey {
  return (TRANSACTIONS + id) as SwappedKey;
}

export function sealPrefix(snapshotId: string): string {
  return `seal/${escapeName(snapshotId)}/`;
}

export function symbolPrefix(folder: SymbolFolder, symbol: string): string {
  return `${folder}/${escapeName(symbol)}/`;
}

export function symbolKey(folder: SymbolFolder, symbol: string, name: string): ImmutableKey {
  const prefix = symbolPrefix(folder, symbol);
  return (isInherited(name) ? MAIN_LINE + prefix + onMainLine(name) : prefix + name) as ImmutableKey;
}

/** The user's name in a ref's or a snapshot's key. */
export function nameInKey(key: string): string | undefined {
  return unescapeName(key.slice(key.indexOf("/") + 1));
}

/** The inverse of `symbolKey`. */
export function splitSymbolKey(key: string): { symbol: string | undefined; name: string } {
  const slash = key.lastIndexOf("/");
  return { symbol: nameInKey(key.slice(0, slash)), name: key.slice(slash + 1) };
}

/** A new object's name. Its stamp is the sequence of the ref that its writer read. */
export function stampedName(stamp: number, id: string): string {
  return `${String(stamp).padStart(10, "0")}-${id}`;
}

/** The random part of a name. A segment's copies keep it, so segments with the same id have the same bytes. */
export function idOf(name: string): string {
  return name.slice(-16);
}

/** `NaN` for a name that Firn did not write, so that it is never below a fence. */
export function stampOf(name: string): number {
  return Number(/^(\d{10,})-[0-9a-f]{16}$/.exec(name)?.[1]);
}

/** The id of a chunk, a note or a transaction. Ids sort by their writer's time. */
export function timedId(timeMs: number, random: Random): string {
  return `${String(Math.max(0, Math.floor(timeMs))).padStart(15, "0")}-${random.id()}`;
}

/** Sorts the objects of one of the symbols' folders by symbol. */
export function groupBySymbol<T extends { readonly key: string }>(objects: readonly T[]): Map<string, T[]> {
  const groups = groupBy(objects, ({ key }) => splitSymbolKey(key).symbol);
  groups.delete(undefined);
  return groups as Map<string, T[]>;
}
