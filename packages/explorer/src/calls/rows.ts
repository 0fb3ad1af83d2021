// The grid's calls: a window of rows as text, and positions among the rows that pass a filter.
import { invalid, mapLimited, show, sum } from "@firn/core/base";
import { handleOf, lookUp, VERSION_OPTIONS, withVersion } from "@firn/core/calls";
import { type Root, resolveRange, rowsBelow } from "@firn/core/table";
import { lit } from "@firn/firndb";
import type { Cell, Counts, Rows, Window } from "../wire.ts";
import { type Ask, boundOf, type Context, cellsOf, optionsOf } from "./context.ts";

const MAX_CELLS = 50_000;
const MAX_WHOLE_CHARACTERS = 1_000_000;
/** A stretch has a multiple of this many rows, which is a segment's usual size. */
const STRETCH_ROWS = 100_000;
const MAX_STRETCHES = 128;

export async function rows(context: Context, ask: Ask<"rows">): Promise<Cell[][]> {
  const { symbol, skipped = 0, rows: window, isWhole } = ask;
  const options = optionsOf(context, ask);
  const { schema } = await lookUp(context.library, symbol, { asOf: ask.asOf, signal: context.signal });
  const columns = (schema.names as string[]).slice(ask.columns.start, ask.columns.end);
  const height = window.end - window.start;
  if (
    !(
      window.start >= 0 &&
      height >= 0 &&
      height * Math.max(columns.length, 1) <= MAX_CELLS &&
      (!isWhole || height <= 1)
    )
  )
    throw invalid("That is too many cells for one call.");
  const { table, release } = await context.library.read(symbol, {
    ...options,
    stored: { start: skipped },
    rows: window,
    columns,
  });
  const cells = cellsOf(table.select(columns), isWhole ? MAX_WHOLE_CHARACTERS : undefined);
  release();
  return cells;
}

export async function count(context: Context, ask: Rows): Promise<Counts> {
  const { rows: total } = await lookUp(context.library, ask.symbol, { asOf: ask.asOf, signal: context.signal });
  const stretch = STRETCH_ROWS * Math.max(Math.ceil(total / STRETCH_ROWS / MAX_STRETCHES), 1);
  const starts = Array.from({ length: Math.max(Math.ceil(total / stretch), 1) }, (_, at) => at * stretch);
  return {
    stretch,
    passing: await mapLimited(starts, 4, (start) => passingIn(context, ask, { start, end: start + stretch })),
  };
}

export async function seek(context: Context, ask: Ask<"seek">): Promise<number> {
  const { asOf, signal } = optionsOf(context, ask);
  const spec = { name: "read", verb: "go to that row of", caches: true, options: VERSION_OPTIONS };
  const stored = await handleOf(context.library).runOn(ask.symbol, spec, { asOf, signal }, (call, taken) =>
    withVersion(call, taken.asOf, ({ root }) => {
      const from = boundOf({ schema: root.schema.toArrow(), index: root.index }, ask.to);
      return rowsBelow(call, root, keyAt(root, from));
    }),
  );
  if (!ask.counts) return stored;
  const { stretch, passing } = ask.counts;
  const before = Math.floor(stored / stretch);
  return (
    sum(passing.slice(0, before), (rows) => rows) +
    (await passingIn(context, ask, { start: before * stretch, end: stored }))
  );
}

function keyAt(root: Root, from: string | bigint): bigint {
  try {
    return resolveRange(root, { from }).min;
  } catch (error) {
    throw root.index === null
      ? error
      : invalid(`${show(from)} is no value of the index. Give a time such as 2024-03-01T09:30, or its start.`);
  }
}

async function passingIn(context: Context, ask: Rows, stored: Window): Promise<number> {
  const counting = { compute: { [ONE]: lit(1) }, values: { rows: [ONE, "count"] as const } };
  const { table } = await context.library.aggregate(ask.symbol, { ...optionsOf(context, ask), stored, ...counting });
  return Number(table.getChildAt(0)!.get(0) ?? 0);
}

/** The name of a column that is never null. */
const ONE = "\0 one";
