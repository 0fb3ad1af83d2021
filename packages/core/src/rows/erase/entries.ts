// A dictionary may have entries that no row uses. So a value can be in segments that never had its row.

import type { Field } from "apache-arrow";
import { DataType, Type } from "apache-arrow";
import { fresh } from "../../base/memory.ts";
import { cellKeys } from "../columns/cell-key.ts";
import type { Column } from "../columns/column.ts";
import { isValid } from "../columns/column.ts";
import { indicesOf, integersOf, isBig } from "../columns/numbers.ts";
import { countingUp, takeAt } from "../columns/rows.ts";
import { containsType } from "../columns/types.ts";

/** Entries are known by `cellKeys`, whatever their column. */
export type Entries = Set<string>;

export function hasDictionary({ type }: Field): boolean {
  return containsType(type, Type.Dictionary);
}

/** Tells `visit` each entry of each dictionary in a column, at any depth, and whether a row uses it. */
export function eachEntry(column: Column, visit: (key: string, isUsed: boolean) => void): void {
  if (DataType.isDictionary(column.type)) {
    const [keyOf, used] = [cellKeys(column.children[0]!), usedIn(column)];
    for (const [entry, flag] of used.entries()) visit(keyOf(entry), flag === 1);
  }
  for (const child of column.children) eachEntry(child, visit);
}

/** The same rows, without those of the entries that none of them uses. The others keep their order. */
export function withoutEntries(column: Column, entries: Entries): Column {
  if (!DataType.isDictionary(column.type))
    return { ...column, children: column.children.map((child) => withoutEntries(child, entries)) };
  const dictionary = column.children[0]!;
  const [keyOf, used, indices] = [cellKeys(dictionary), usedIn(column), indicesOf(column)];
  const kept = countingUp(dictionary.length).filter((entry) => used[entry] || !entries.has(keyOf(entry)));
  const moved = new Int32Array(dictionary.length);
  for (const [place, entry] of kept.entries()) moved[entry] = place;
  const values = new Uint8Array(column.values.length);
  const target = integersOf({ type: column.type, values });
  for (let row = 0; row < column.length; row++) {
    const place = isValid(column, row) ? moved[indices[row]!]! : 0;
    target[row] = isBig(target) ? BigInt(place) : place;
  }
  return { ...column, values, children: [withoutEntries(takeAt(dictionary, kept, fresh), entries)] };
}

function usedIn(column: Column): Uint8Array {
  const [used, indices] = [new Uint8Array(column.children[0]!.length), indicesOf(column)];
  for (let row = 0; row < column.length; row++) if (isValid(column, row)) used[indices[row]!] = 1;
  return used;
}
