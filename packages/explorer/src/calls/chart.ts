// A picture of any stretch of a table, with a few points for each pixel.
import { compare, invalid } from "@firn/core/base";
import { lookUp } from "@firn/core/calls";
import { namesIn } from "@firn/core/history";
import { formatIso, nsPerTick } from "@firn/core/time";
import type { ReadOptions } from "@firn/firndb";
import { type Extent, extentOf, indexTypeOf, type Layer, placeIn, traceLayers } from "@firn/output";
import { heightOf, indexTicks, valueTicks } from "@firn/output/axes";
import { TimestampNanosecond } from "apache-arrow";
import type { Chart, Side, Span } from "../wire.ts";
import { type Ask, type Context, libraryOf, optionsOf, rootOf } from "./context.ts";

const MAX_COLUMNS = 8;
const MAX_PIXELS = 4000;
const CHARACTER_PX = 8;

/** Null if there is no row. */
export async function chart(context: Context, ask: Ask<"chart">): Promise<Chart | null> {
  const { columns, overlay } = ask;
  if (columns.length > MAX_COLUMNS) throw invalid(`A chart has room for ${MAX_COLUMNS} columns.`);
  const [width, height] = [ask.width, ask.height].map((pixels) =>
    Math.min(Math.max(Math.round(pixels) || 0, 100), MAX_PIXELS),
  ) as [number, number];
  const sides: Side[] = [{ asOf: ask.asOf }, ...(overlay ? [overlay] : [])];
  const layers = await Promise.all(sides.map((side) => layerOf(context, ask, side)));
  const whole = await extentOf(layers);
  if (!whole) return null;
  const extent = { ...whole, ...(ask.shown && spanIn(ask.shown)) };
  const traced = await traceLayers(
    ask.shown ? await Promise.all(layers.map((layer) => around(layer, extent))) : layers,
    columns,
    extent,
    width,
  );

  const type = indexTypeOf(layers[0]!.description);
  // The grid counts rows from 1.
  const first = type ? 0n : 1n;
  const placeText = (place: bigint): string =>
    extent.isTime ? formatIso(place / nsPerTick(type!), type!) : String(place + first);
  const isFlat = !(traced.least <= traced.most);
  const rounded = (share: number): number => Math.round(share * 1e5) / 1e5;
  return {
    whole: { from: String(whole.from), to: String(whole.to) },
    shown: { from: String(extent.from), to: String(extent.to) },
    selection: ask.shown ? selectionOf(layers[0]!, extent) : {},
    lines: traced.lines.map(({ points }, at) => ({
      column: columns[at % columns.length]!,
      isOverlay: at >= columns.length,
      points: points.map(({ x, y, place }) => [rounded(x), rounded(heightOf(traced, y)), placeText(place), String(y)]),
    })),
    xTicks: indexTicks({ ...extent, from: extent.from + first, to: extent.to + first }, width / CHARACTER_PX),
    yTicks: isFlat ? [] : valueTicks(traced, Math.max(Math.floor(height / 60), 2)),
  };
}

async function layerOf(context: Context, ask: Ask<"chart">, side: Side): Promise<Layer> {
  const library = await libraryOf(context, side);
  const description = await lookUp(library, ask.symbol, { asOf: side.asOf, signal: context.signal });
  const asOf = side.asOf ?? description.version;
  const [shown, own] = await Promise.all([
    rootOf(context, context.library, ask.symbol, ask.asOf),
    rootOf(context, library, ask.symbol, asOf),
  ]);
  const names = new Map([...namesIn(own, shown)].filter(([, name]) => own.schema.field(name)));
  return { library, description, options: optionsOf(context, { ...ask, asOf }), names };
}

function spanIn({ from, to }: Span): { from: bigint; to: bigint } {
  if (![from, to].every((end) => /^-?\d{1,30}$/.test(end))) throw invalid("The ends of a chart must be whole numbers.");
  const ends = [from, to].map(BigInt).sort(compare);
  return { from: ends[0]!, to: ends[1]! };
}

function boundText({ isTime, zone }: Extent, place: bigint): string {
  return isTime ? formatIso(place, new TimestampNanosecond(zone && "UTC")) : String(place);
}

function selectionOf({ description }: Layer, extent: Extent): Chart["selection"] {
  const { from, to } = extent;
  if (description.index === null)
    return { rows: { start: Math.max(Number(from), 0), end: Math.max(Number(to) + 1, 0) } };
  return { range: { from: boundText(extent, from), to: boundText(extent, to) } };
}

/** With the nearest row on either side, so that a line runs to the edges. */
async function around(layer: Layer, extent: Extent): Promise<Layer> {
  const narrowed = (more: ReadOptions): Layer => ({ ...layer, options: { ...layer.options, ...more } });
  const { from, to } = extent;
  if (layer.description.index === null)
    return narrowed(selectionOf(layer, { ...extent, from: from - 1n, to: to + 1n }) as ReadOptions);
  const bound = (place: bigint): string | bigint => (extent.isTime ? boundText(extent, place) : place);
  const [[first = from], [last = to]] = await Promise.all([
    placeIn(narrowed({ range: { before: bound(from) } }), { start: -1 }),
    placeIn(narrowed({ range: { from: bound(to + 1n) } }), { end: 1 }),
  ]);
  return narrowed({ range: { from: bound(first), before: bound(last + 1n) } });
}
