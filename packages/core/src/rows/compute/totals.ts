// Merges partial aggregates. It keeps each group once, with what its aggregates need.

import { DataType, Field, Int64 } from "apache-arrow";
import { firstWhere } from "../../base/lists.ts";
import { Arena, fresh } from "../../base/memory.ts";
import { COST, type Pace } from "../../base/pace.ts";
import type { Frame } from "../codec/ipc-reader.ts";
import { TableSchema } from "../codec/table-schema.ts";
import { inColumn } from "../columns/build.ts";
import { type Batch, type Column, makeColumn, sliceColumn } from "../columns/column.ts";
import { gather } from "../columns/gather.ts";
import { lookUp, stripesOf, takeAt } from "../columns/rows.ts";
import { Selection } from "../columns/selection.ts";
import { widthOf } from "../columns/types.ts";
import type { Aggregation, PartialAggregate, Unreduced } from "./aggregation.ts";
import type { Bars } from "./bars/bars.ts";
import { emptyBars } from "./bars/empty-bars.ts";
import { labelsOf } from "./bars/labels.ts";
import { type CodedPart, GroupKeys, orderOfGroups } from "./group-keys.ts";
import type { Reducer, ValueSpec } from "./reducers.ts";

/** The result comes in batches of this many groups, each of which is built in one step. */
const BATCH_ROWS = 32_768;
const START = new Int64();

export class Totals {
  readonly #aggregation: Aggregation;
  readonly #reducers: readonly Reducer[];
  readonly #keys: GroupKeys;
  /** The bars of the groups from `first` on. They differ between the symbols of a panel that has several zones. */
  readonly #zones: { readonly first: number; readonly bars: Bars }[] = [];
  readonly #arena = new Arena(fresh);

  constructor(aggregation: Aggregation) {
    this.#aggregation = aggregation;
    this.#reducers = aggregation.newReducers();
    this.#keys = new GroupKeys([...aggregation.by.map(({ type }) => type), ...(aggregation.bars ? [START] : [])]);
  }

  get groups(): number {
    return this.#keys.size;
  }

  /** Partials come in the order of their rows. So a sum of floats is the same, whichever threads made them. */
  async merge(partial: PartialAggregate, pace: Pace): Promise<void> {
    const { unreduced } = partial;
    this.#noteBars(this.#aggregation.barsIn(partial.timeZone));
    const groups = await this.#keys.numbersOf(partial.key, partial.groups, pace);
    await this.#reserve(pace);
    for (const [at, reducer] of this.#reducers.entries()) {
      if (unreduced?.reducers.includes(at)) continue;
      await pace.before(groups.length * COST.row + partial.rows * (reducer.mergeCost ?? 0));
      await reducer.merge(partial.states[at], groups, this.#keys.size, pace);
    }
    if (unreduced) await this.#mergeRows(unreduced, partial.rows, groups, pace);
  }

  /** Sorted by bar, and then by each column of `by`, with nulls last. */
  async finish(pace: Pace): Promise<Frame> {
    const { index, bars, by, values, empty } = this.#aggregation;
    const full = this.#keys.size;
    const previous = bars && empty !== "skip" ? await this.#addEmptyBars(pace) : [];
    await this.#reserve(pace);
    for (const reducer of this.#reducers) await reducer.afterMerges?.(this.#keys.size, pace);
    const { parts } = await this.#keys.parts(pace);
    const starts = bars && parts.pop();
    const order = await orderOfGroups(starts ? [starts, ...parts] : parts, pace);

    const labels = (groups: Int32Array): Column =>
      inColumn(index!, () => labelsOf(bars!, valuesOf(starts!, groups), (at) => this.#barsOf(groups[at]!)));
    const makers = [
      ...(bars ? [{ name: index!, make: labels }] : []),
      ...by.map(({ name }, at) => ({ name, make: (groups: Int32Array) => valuesOf(parts[at]!, groups) })),
      ...values.map(({ name, fn }, at) => {
        const { finish } = this.#reducers[at]!;
        return { name, make: empty === "previous" ? carrying(fn, finish, full, previous) : finish };
      }),
    ];
    const batches: Batch[] = [];
    for (let start = 0; start < Math.max(order.length, 1); start += BATCH_ROWS) {
      const groups = order.subarray(start, start + BATCH_ROWS);
      const columns: Column[] = [];
      for (const { make } of makers) {
        await pace.before(groups.length * COST.row);
        columns.push(make(groups));
      }
      batches.push({ rows: groups.length, columns });
    }
    const fields = makers.map(({ name }, at) => new Field(name, batches[0]!.columns[at]!.type, true));
    return { schema: new TableSchema({ fields }), batches };
  }

  async #reserve(pace: Pace): Promise<void> {
    for (const { tallies } of this.#reducers) for (const tally of tallies) await tally.reserve(this.#keys.size, pace);
  }

  async #mergeRows(
    { reducers, names, columns, groupOfRow }: Unreduced,
    rows: number,
    groups: Int32Array,
    pace: Pace,
  ): Promise<void> {
    const { allocate } = this.#arena;
    const named = (name: string): Column => columns[names.indexOf(name)]!;
    for (const reducer of reducers.map((at) => this.#reducers[at]!)) {
      await reducer.reserve?.(named(reducer.inputs[0]!), pace);
      for (const { start, end } of stripesOf({ start: 0, end: rows })) {
        await pace.before((end - start) * (reducer.cost + (reducer.keepCost ?? 0) + COST.row));
        this.#arena.reset();
        const ofRows = groupOfRow ? lookUp(groups, groupOfRow.subarray(start, end)) : groups.subarray(start, end);
        const column = (name: string): Column => sliceColumn(named(name), start, end);
        reducer.mergeRows({ rows: end - start, allocate, column }, ofRows, this.#keys.size);
      }
    }
  }

  /** An empty bar is a group that has had no row, with the `by` values of another. It gives that other one for each. */
  async #addEmptyBars(pace: Pace): Promise<number[]> {
    const previous: number[] = [];
    const { parts, series } = await this.#keys.parts(pace);
    const starts = parts.pop()!;
    const barsOf = (group: number): Bars => this.#barsOf(group);
    for await (const empty of emptyBars(starts, series, barsOf, pace)) {
      this.#noteBars(empty.bars);
      const key = [...parts.map((part) => ({ values: valuesOf(part, empty.after) })), { values: empty.starts }];
      const first = this.#keys.size - previous.length;
      const groups = await this.#keys.numbersOf(key, empty.after.length, pace);
      for (const [at, group] of groups.entries()) if (group >= first) previous[group - first] = empty.after[at]!;
    }
    return previous;
  }

  #noteBars(bars: Bars): void {
    if (this.#zones.at(-1)?.bars !== bars) this.#zones.push({ first: this.#keys.size, bars });
  }

  #barsOf(group: number): Bars {
    const zones = this.#zones;
    return zones[firstWhere(zones.length, (at) => zones[at]!.first > group) - 1]!.bars;
  }
}

function valuesOf({ values, codes }: CodedPart, groups: Int32Array): Column {
  return takeAt(values, lookUp(codes, groups), fresh);
}

type Finish = (groups: Int32Array) => Column;

/** The groups from `full` on are empty bars. Each repeats the values of its `previous` one, but has counted and added up nothing. */
function carrying(fn: ValueSpec["fn"], finish: Finish, full: number, previous: readonly number[]): Finish {
  if (fn === "count" || fn === "countDistinct") return finish;
  if (fn !== "sum") return (groups) => finish(groups.map((group) => (group < full ? group : previous[group - full]!)));
  return (groups) => {
    const sums = finish(groups);
    if (DataType.isNull(sums.type)) return sums;
    const zero = makeColumn(sums.type, 1, { values: new Uint8Array(widthOf(sums.type)) });
    const rows = new Selection();
    for (const [at, group] of groups.entries()) rows.add(Number(group >= full), group < full ? at : 0);
    return gather([sums, zero], rows);
  };
}
