// The one kernel that moves rows: concatenating, filtering, sorting and merging all come down to it.
import { DataType } from "apache-arrow";
import { LIMITS } from "../../base/limits.ts";
import { sum } from "../../base/lists.ts";
import { COST, type Pace } from "../../base/pace.ts";
import { bitmapBytes, copyBits } from "./bits.ts";
import { cellKeys } from "./cell-key.ts";
import { type Batch, type Column, columnBytes, isValid, makeColumn, viewAs } from "./column.ts";
import { indicesOf, integerRange, integersOf, isBig } from "./numbers.ts";
import { Selection } from "./selection.ts";
import { childByTypeId, childTypes, isDense, layoutOf, listSizeOf, widthOf } from "./types.ts";

/** The rows do not fit one column: too many bytes for its offsets, or too many values for its dictionary's indices. */
export class Overflow extends Error {}

/** Below this many bytes, a loop is quicker than making a view to copy from. */
const SHORT_RUN = 64;

/** The selected rows in new memory: one batch, unless they overflow it. The sources have the same column types. */
export function gatherBatches(sources: readonly Batch[], selection: Selection): Batch[] {
  if (selection.rows === 0) return [];
  try {
    const columns = sources[0]!.columns.map((_, position) => gather(columnsAt(sources, position), selection));
    return [{ rows: selection.rows, columns }];
  } catch (error) {
    if (!(error instanceof Overflow) || selection.rows === 1) throw error;
    const half = selection.rows >>> 1;
    return [selection.slice(0, half), selection.slice(half, selection.rows)].flatMap((part) =>
      gatherBatches(sources, part),
    );
  }
}

/** The same, a column at a time, so that the event loop can turn. */
export async function gatherInSteps(sources: readonly Batch[], selection: Selection, pace: Pace): Promise<Batch[]> {
  if (selection.rows === 0) return [];
  const share = selection.rows / sum(sources, ({ rows }) => rows);
  const columns: Column[] = [];
  try {
    for (const position of sources[0]!.columns.keys()) {
      const parts = columnsAt(sources, position);
      await pace.before(share * sum(parts, columnBytes) * COST.byte);
      columns.push(gather(parts, selection));
    }
  } catch (error) {
    if (error instanceof Overflow) return gatherBatches(sources, selection);
    throw error;
  }
  return [{ rows: selection.rows, columns }];
}

export function reversed(batch: Batch): Batch[] {
  const selection = new Selection();
  for (let row = batch.rows - 1; row >= 0; row--) selection.add(0, row);
  return gatherBatches([batch], selection);
}

export function concatBatches(batches: readonly Batch[]): Batch[] {
  return batches.length <= 1 ? [...batches] : gatherBatches(batches, Selection.all(batches.map(({ rows }) => rows)));
}

export async function concatInSteps(batches: readonly Batch[], pace: Pace): Promise<Batch[]> {
  return batches.length <= 1
    ? [...batches]
    : gatherInSteps(batches, Selection.all(batches.map(({ rows }) => rows)), pace);
}

export function concatColumns(columns: readonly Column[]): Column {
  return columns.length === 1 ? columns[0]! : gather(columns, Selection.all(columns.map(({ length }) => length)));
}

/** Makes a column a part at a time, so that the event loop can turn. */
export async function columnInParts(
  rows: number,
  pace: Pace,
  part: (start: number, end: number) => Column,
): Promise<Column> {
  return rows === 0 ? part(0, 0) : concatColumns(await pace.inParts(rows, COST.value, part));
}

export function gather(sources: readonly Column[], selection: Selection): Column {
  const { type } = sources[0]!;
  const length = selection.rows;
  const validity = gatherValidity(sources, selection);
  const children = (rows: Selection): Column[] =>
    childTypes(type).map((_, position) => gather(childrenAt(sources, position), rows));
  const values = sources.map((source) => source.values);
  switch (layoutOf(type)) {
    case "null":
      return makeColumn(type, length, {});
    case "bits":
      return makeColumn(type, length, { validity, values: gatherBits(values, selection) });
    case "fixed":
      return makeColumn(type, length, { validity, values: gatherFixed(values, selection, widthOf(type)) });
    case "bytes": {
      const { offsets, items } = gatherOffsets(sources, selection);
      return makeColumn(type, length, { validity, offsets, values: gatherFixed(values, items, 1) });
    }
    case "list": {
      const { offsets, items } = gatherOffsets(sources, selection);
      return makeColumn(type, length, { validity, offsets, children: children(items) });
    }
    case "struct":
      return makeColumn(type, length, { validity, children: children(selection) });
    case "fixedList": {
      const items = new Selection();
      const size = listSizeOf(type);
      selection.each((source, start, count) => items.add(source, start * size, count * size));
      return makeColumn(type, length, { validity, children: children(items) });
    }
    case "union": {
      const parts = isDense(type) ? gatherDense(sources, selection) : { children: children(selection) };
      return makeColumn(type, length, { values: gatherFixed(values, selection, 1), ...parts });
    }
    case "dictionary": {
      const dictionary = sources[0]!.children[0]!;
      if (sources.every((source) => source.children[0] === dictionary)) {
        return makeColumn(type, length, {
          validity,
          values: gatherFixed(values, selection, widthOf(type)),
          children: [dictionary],
        });
      }
      const merged = mergeDictionaries(sources, "all", selection) ?? mergeDictionaries(sources, "used", selection);
      if (!merged) throw new Overflow();
      return merged;
    }
  }
}

/**
 * Gathers dictionary columns over one dictionary, which has each value once: all of theirs, or those that the selected
 * rows use. It is `undefined` if the indices cannot count that far.
 */
export function mergeDictionaries(
  sources: readonly Column[],
  keep: "all" | "used",
  selection: Selection,
): Column | undefined {
  const { type } = sources[0]!;
  const indices = sources.map(indicesOf);
  const dictionaries = [...new Set(childrenAt(sources, 0))];
  // Of ordered dictionaries, the fullest knows the order best.
  if (DataType.isDictionary(type) && type.isOrdered) dictionaries.sort((a, b) => b.length - a.length);
  const UNUSED = -2;
  const USED = -1;
  const moves = new Map(
    dictionaries.map((values) => [values, new Int32Array(values.length).fill(keep === "all" ? USED : UNUSED)]),
  );
  const movesOf = sources.map((source) => moves.get(source.children[0]!)!);
  const eachIndex = (visit: (moved: Int32Array, index: number, at: number) => void): void =>
    selection.each((source, start, count, at) => {
      for (let row = 0; row < count; row++) {
        if (isValid(sources[source]!, start + row)) visit(movesOf[source]!, indices[source]![start + row]!, at + row);
      }
    });
  if (keep === "used") {
    eachIndex((moved, index) => {
      moved[index] = USED;
    });
  }

  const kept = new Selection();
  const positions = new Map<string, number>();
  for (const [source, dictionary] of dictionaries.entries()) {
    const moved = moves.get(dictionary)!;
    const keyOf = cellKeys(dictionary);
    for (let index = 0; index < moved.length; index++) {
      if (moved[index] === UNUSED) continue;
      const key = keyOf(index);
      if (!positions.has(key)) {
        positions.set(key, kept.rows);
        kept.add(source, index);
      }
      moved[index] = positions.get(key)!;
    }
  }
  if (kept.rows - 1 > integerRange(type)[1]) return undefined;

  const values = new Uint8Array(selection.rows * widthOf(type));
  const target = integersOf({ type, values });
  eachIndex((moved, index, at) => {
    target[at] = isBig(target) ? BigInt(moved[index]!) : moved[index]!;
  });
  const validity = gatherValidity(sources, selection);
  return makeColumn(type, selection.rows, { validity, values, children: [gather(dictionaries, kept)] });
}

export function columnsAt(batches: readonly Batch[], position: number): Column[] {
  return batches.map((batch) => batch.columns[position]!);
}

export function childrenAt(columns: readonly Column[], position: number): Column[] {
  return columns.map((column) => column.children[position]!);
}

function gatherValidity(sources: readonly Column[], selection: Selection): Uint8Array | undefined {
  const bitmaps = sources.map((source) => source.validity);
  return bitmaps.some(Boolean) ? gatherBits(bitmaps, selection) : undefined;
}

function gatherBits(sources: readonly (Uint8Array | undefined)[], selection: Selection): Uint8Array {
  const target = new Uint8Array(bitmapBytes(selection.rows));
  selection.each((source, start, count, at) => copyBits(target, at, sources[source], start, count));
  return target;
}

function gatherFixed(sources: readonly Uint8Array[], selection: Selection, width: number): Uint8Array {
  if (selection.rows * width > LIMITS.columnBytes) throw new Overflow();
  const target = new Uint8Array(selection.rows * width);
  const asWords = (bytes: Uint8Array): Int32Array => viewAs(Int32Array, bytes);
  if (width % 4 === 0) copyWords(asWords(target), sources.map(asWords), selection, width / 4);
  else copyBytes(target, sources, selection, width);
  return target;
}

// These two are alike on purpose: a loop that sees one kind of array runs several times faster.
function copyWords(target: Int32Array, sources: readonly Int32Array[], { runs, end }: Selection, words: number): void {
  for (let run = 0, at = 0; run < end; run += 3) {
    const source = sources[runs[run]!]!;
    const from = runs[run + 1]! * words;
    const count = runs[run + 2]! * words;
    if (count * 4 > SHORT_RUN) target.set(source.subarray(from, from + count), at);
    else for (let word = 0; word < count; word++) target[at + word] = source[from + word]!;
    at += count;
  }
}

function copyBytes(target: Uint8Array, sources: readonly Uint8Array[], { runs, end }: Selection, width: number): void {
  for (let run = 0, at = 0; run < end; run += 3) {
    const source = sources[runs[run]!]!;
    let from = runs[run + 1]! * width;
    const to = from + runs[run + 2]! * width;
    if (to - from <= SHORT_RUN) while (from < to) target[at++] = source[from++]!;
    else {
      target.set(source.subarray(from, to), at);
      at += to - from;
    }
  }
}

/** The result's offsets, and which bytes or list items they cover. */
function gatherOffsets(sources: readonly Column[], selection: Selection): { offsets: Int32Array; items: Selection } {
  const offsets = new Int32Array(selection.rows + 1);
  const items = new Selection();
  selection.each((source, start, count, at) => {
    const from = sources[source]!.offsets;
    const shift = items.rows - from[start]!;
    if (from[start + count]! + shift > LIMITS.columnBytes) throw new Overflow();
    for (let row = 1; row <= count; row++) offsets[at + row] = from[start + row]! + shift;
    items.add(source, from[start]!, from[start + count]! - from[start]!);
  });
  return { offsets, items };
}

function gatherDense(sources: readonly Column[], selection: Selection): { offsets: Int32Array; children: Column[] } {
  const childOf = childByTypeId(sources[0]!.type);
  const items = sources[0]!.children.map(() => new Selection());
  const offsets = new Int32Array(selection.rows);
  selection.each((source, start, count, at) => {
    for (let row = 0; row < count; row++) {
      const child = items[childOf[sources[source]!.values[start + row]!]!]!;
      offsets[at + row] = child.rows;
      child.add(source, sources[source]!.offsets[start + row]!);
    }
  });
  return { offsets, children: items.map((rows, position) => gather(childrenAt(sources, position), rows)) };
}
