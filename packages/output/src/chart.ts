// Reduces any number of rows to what a picture can show. Each bucket keeps its least and greatest value, so no peak is lost.

import type { Description, Library, ReadOptions } from "@firn/core";
import { compare, FirnError, firstWhere, fresh, invalid, quote } from "@firn/core/base";
import {
  type Batch,
  type Column,
  castColumn,
  integersOf,
  isValid,
  nearestDoubles,
  readArrow,
  typeName,
  valueType,
} from "@firn/core/columns";
import { isInstant, nsPerTick, zoneNameOf } from "@firn/core/time";
import type { DataType } from "apache-arrow";
import { isNumeric } from "./cells.ts";
import { indexTypeOf } from "./description.ts";

/** One version's rows. */
export interface Layer {
  readonly library: Library;
  readonly description: Description;
  readonly options: ReadOptions;
  /** Its own names for the columns that are drawn. One that it lacks has no line. */
  readonly names?: ReadonlyMap<string, string>;
}

export interface Point {
  /** From 0 at the left to 1 at the right. */
  readonly x: number;
  readonly y: number;
  /** In the terms of an `Extent`. */
  readonly place: bigint;
}

export interface Line {
  readonly label: string;
  readonly points: readonly Point[];
}

/** Times are in nanoseconds. */
export interface Extent {
  readonly from: bigint;
  readonly to: bigint;
  readonly isTime: boolean;
  readonly zone: string | undefined;
}

export interface Chart {
  readonly title: string;
  readonly extent: Extent;
  readonly lines: readonly Line[];
  readonly least: number;
  readonly most: number;
}

/** The first, least, greatest and last point of each bucket, which draw the same picture as all of them. */
class Trace {
  readonly #buckets = new Map<number, Point[]>();

  /** The rows from `start` to `end` lie in one bucket. Those whose values are not finite are skipped. */
  add(bucket: number, values: Float64Array, start: number, end: number, pointAt: (row: number) => Point): void {
    let [first, last] = [start, end - 1];
    while (first < end && !Number.isFinite(values[first])) first++;
    if (first === end) return;
    while (!Number.isFinite(values[last])) last--;
    let [least, most, low, high] = [first, first, values[first]!, values[first]!];
    for (let row = first + 1; row <= last; row++) {
      const y = values[row]!;
      if (y < low && y > -Infinity) [least, low] = [row, y];
      else if (y > high && y < Infinity) [most, high] = [row, y];
    }
    const own = [...new Set([first, Math.min(least, most), Math.max(least, most), last])].map(pointAt);
    const all = [...(this.#buckets.get(bucket) ?? []), ...own];
    const extremes = [all.reduce((a, b) => (b.y < a.y ? b : a)), all.reduce((a, b) => (b.y > a.y ? b : a))];
    this.#buckets.set(
      bucket,
      all.filter((point, at) => at === 0 || at === all.length - 1 || extremes.includes(point)),
    );
  }

  points(): Point[] {
    return [...this.#buckets.values()].flat();
  }
}

/** A line may have points outside the extent, if its layer has such rows. `least` and `most` are infinite if there is no point. */
export async function traceLayers(
  layers: readonly Layer[],
  columns: readonly string[],
  extent: Extent,
  buckets: number,
): Promise<Chart> {
  const lines: Line[] = [];
  for (const layer of layers) {
    const suffix = layers.length > 1 ? `, version ${layer.description.version}` : "";
    const traces = await tracesOf(layer, columns, extent, buckets);
    lines.push(...traces.map((trace, at) => ({ label: columns[at] + suffix, points: trace.points() })));
  }
  const points = lines.flatMap((line) => line.points);
  const inside = points.filter(({ x }) => x >= 0 && x <= 1);
  const values = (inside.length > 1 ? inside : points).map(({ y }) => y);
  const { symbol, version } = layers[0]!.description;
  return {
    title: layers.length > 1 ? symbol : `${symbol}, version ${version}`,
    extent,
    lines,
    least: values.reduce((a, b) => Math.min(a, b), Infinity),
    most: values.reduce((a, b) => Math.max(a, b), -Infinity),
  };
}

async function tracesOf(
  { library, description, options, names }: Layer,
  drawn: readonly string[],
  { from, to }: Extent,
  buckets: number,
): Promise<Trace[]> {
  const traces = drawn.map(() => new Trace());
  const own = drawn.flatMap((name, at) =>
    !names || names.has(name) ? { name: names?.get(name) ?? name, trace: traces[at]! } : [],
  );
  const columns = own.map(({ name }) => name);
  if (columns.length === 0) return traces;
  let firstRow = options.rows?.start ?? 0;
  for await (const recordBatch of library.scan(description.symbol, { ...options, columns, reuse: true })) {
    const { schema, batches } = readArrow(recordBatch, (column) => column)!;
    for (const batch of batches) {
      const place = placesOf(batch, description, firstRow);
      const x = (row: number): number =>
        to > from ? Number(place(row) - from) / Number(to - from) : 0.5 + Number(place(row) - from);
      const bucketOf = (row: number): number => Math.floor(x(row) * buckets);
      const values = columns.map((name) => numbersOf(name, batch.columns[schema.position(name)]!));
      for (let start = 0, end = 0; start < batch.rows; start = end) {
        const bucket = bucketOf(start);
        end = start + firstWhere(batch.rows - start, (at) => bucketOf(start + at) > bucket);
        for (const [at, ys] of values.entries())
          own[at]!.trace.add(bucket, ys, start, end, (row) => ({ x: x(row), y: ys[row]!, place: place(row) }));
      }
      firstRow += batch.rows;
    }
  }
  return traces;
}

/** From the first row of any layer to the last. `undefined` if they have none. */
export async function extentOf(layers: readonly Layer[]): Promise<Extent | undefined> {
  const types = layers.map(({ description }) => indexTypeOf(description));
  const kinds = types.map((type) => type && isInstant(type));
  if (kinds.some((kind) => kind !== kinds[0])) throw invalid("The two versions have indexes of different kinds.");
  const ends: bigint[] = [];
  for (const layer of layers) {
    const { library, description, options } = layer;
    if (description.index !== null)
      ends.push(...(await placeIn(layer, { end: 1 })), ...(await placeIn(layer, { start: -1 })));
    else {
      let rows = options.where ? 0 : description.rows;
      for await (const batch of options.where ? library.scan(description.symbol, options) : []) rows += batch.numRows;
      if (rows > 0) ends.push(0n, BigInt(rows - 1));
    }
  }
  ends.sort(compare);
  const zone = types.at(-1) && zoneNameOf(types.at(-1)!);
  return ends.length === 0 ? undefined : { from: ends[0]!, to: ends.at(-1)!, isTime: kinds[0] === true, zone };
}

/** That of one of a layer's rows, if it is there. The table has an index. */
export async function placeIn({ library, description, options }: Layer, rows: ReadOptions["rows"]): Promise<bigint[]> {
  const { table } = await library.read(description.symbol, { ...options, rows, columns: [], onProgress: undefined });
  return table.numRows > 0 ? [placesOf(readArrow(table)!.batches[0]!, description, 0)(0)] : [];
}

/** The index comes first in a read of chosen columns. Without one, rows are counted. */
function placesOf({ columns }: Batch, { index }: Description, firstRow: number): (row: number) => bigint {
  if (index === null) return (row) => BigInt(firstRow + row);
  const keys = integersOf(columns[0]!);
  const unit = nsPerTick(columns[0]!.type);
  return (row) => BigInt(keys[row]!) * unit;
}

export function requireNumbers(name: string, type: DataType): void {
  if (!isNumeric(type))
    throw new FirnError("E_SCHEMA", `Column ${quote(name)} is ${typeName(type)}, and only numbers can be drawn.`);
}

/** NaN for null. */
function numbersOf(name: string, stored: Column): Float64Array {
  requireNumbers(name, stored.type);
  const column = castColumn(stored, valueType(stored.type));
  const doubles = nearestDoubles(column, fresh);
  return column.nullCount === 0 ? doubles : doubles.map((value, row) => (isValid(column, row) ? value : Number.NaN));
}
