// Groups a stream of batches by time bars and columns. Its memory grows with the groups, and not with the rows.
import { DataType, Field, Int64 } from "apache-arrow";
import type { Frame } from "../codec/ipc-reader.ts";
import { TableSchema } from "../codec/table-schema.ts";
import { buildColumn, inColumn } from "../columns/build.ts";
import { decodeDictionary } from "../columns/cast.ts";
import { type Batch, bytesOf, type Column, isValid, makeColumn, nullColumn } from "../columns/column.ts";
import { concatColumns, gather } from "../columns/gather.ts";
import { Interner, withRoom } from "../columns/interner.ts";
import { comparatorOf, hasOrder } from "../columns/order.ts";
import { cellReader } from "../columns/read-values.ts";
import { Selection } from "../columns/selection.ts";
import { valueType } from "../columns/types.ts";
import { invalid } from "../errors.ts";
import { firstWhere } from "../lists.ts";
import { indexType, keysOf, type TableShape } from "../table/row-index.ts";
import { quote } from "../wording.ts";
import { type Bars, barsOf } from "./bars.ts";
import { type AggregateFunction, type Reducer, reducerOf } from "./reducers.ts";
import { wrongType } from "./value-tests.ts";

export interface Grouping {
  /** The columns whose values make a group. Null is a value here. */
  readonly by?: readonly string[] | undefined;
  /** The length of a time bar, such as `"15m"`, `"1d"`, `"1w"` or `"1mo"`. */
  readonly every?: string | undefined;
  /** Whose calendar the bars follow. By default the index's zone, or UTC. */
  readonly timeZone?: string | undefined;
  /** For each column of the result, the column that it is taken from and how. */
  readonly values: Readonly<Record<string, readonly [column: string, fn: AggregateFunction]>>;
}

export class Aggregation {
  readonly #shape: TableShape;
  readonly #bars: Bars | undefined;
  readonly #barStarts: bigint[] = [];
  readonly #by: readonly { name: string; position: number; interner: Interner; firsts: Column[] }[];
  readonly #values: readonly { name: string; position: number; reducer: Reducer }[];
  /** One for each further part of the key: it numbers the pairs of the group so far and that part. */
  readonly #pairs: Interner[] = [];
  readonly #barOfGroup: number[] = [];
  #groupCount = 0;
  /** Room for each part of the key of each row at hand. */
  #ids = new Int32Array(0);

  /** Throws if the grouping does not fit the table. */
  constructor(shape: TableShape, { by = [], every, timeZone, values }: Grouping) {
    const { schema, index } = shape;
    const typeOf = (name: string): DataType => valueType(schema.fields[schema.position(name)]!.type);
    if (timeZone !== undefined && every === undefined) throw invalid("`timeZone` needs `every`.");
    this.#shape = shape;
    this.#bars =
      every === undefined ? undefined : barsOf(every, index === null ? undefined : indexType(shape), timeZone);
    this.#by = by.map((name) => {
      if (!hasOrder(typeOf(name))) throw wrongType(name, typeOf(name), "cannot be grouped by");
      return { name, position: schema.position(name), interner: new Interner(), firsts: [nullColumn(typeOf(name), 0)] };
    });
    this.#values = Object.entries(values).map(([name, [column, fn]]) => ({
      name,
      position: schema.position(column),
      reducer: reducerOf(column, typeOf(column), fn),
    }));
    const names = [...(this.#bars ? [index!] : []), ...by, ...Object.keys(values)];
    const repeated = names.find((name, at) => names.indexOf(name) < at);
    if (repeated !== undefined) throw invalid(`The result would have two columns named ${quote(repeated)}.`);
    if (names.length === 0) throw invalid("There is nothing to give: `values` is empty.");
    // With no key there is one group, even of no rows.
    if (!this.#bars && by.length === 0) this.#groupCount = 1;
  }

  add(batch: Batch): void {
    const { rows, columns } = batch;
    this.#ids = withRoom(this.#ids, rows * (this.#by.length + 1));
    const room = (part: number): Int32Array => this.#ids.subarray(part * rows, (part + 1) * rows);
    const bars = this.#bars && this.#barIds(this.#bars, batch, room(0));
    const keys = this.#by.map(({ position }) => canonical(columns[position]!));
    const [first = room(0).fill(0), ...others] = [
      ...(bars ? [bars] : []),
      ...this.#by.map(({ interner }, at) => interner.intern(keys[at]!, room(at + 1))),
    ];
    const groups = others.reduce((ids, part, at) => this.#paired(at, ids, part), first);

    // Ids are given in the order of first appearance, so a new group is always the next number.
    const known = (this.#pairs.at(-1) ?? this.#by[0]?.interner)?.size ?? this.#barStarts.length;
    const fresh = new Selection();
    for (let row = 0; this.#groupCount < known; this.#groupCount++) {
      row = groups.indexOf(this.#groupCount, row);
      fresh.add(0, row);
      if (bars) this.#barOfGroup.push(bars[row]!);
    }
    if (fresh.rows > 0)
      for (const [at, { firsts }] of this.#by.entries()) firsts.push(plain(gather([keys[at]!], fresh)));
    for (const { position, reducer } of this.#values) reducer.add(plain(columns[position]!), groups, this.#groupCount);
  }

  /** Sorted by bar, and then by each column of `by`, with nulls last. */
  finish(): Frame {
    const rows = this.#groupCount;
    const keys: [string, Column][] = this.#by.map(({ name, firsts }) => [name, concatColumns(firsts)]);
    const [index, bars] = [this.#shape.index!, this.#bars];
    if (bars)
      keys.unshift([
        index,
        inColumn(index, () =>
          buildColumn(
            bars.type,
            this.#barOfGroup.map((bar) => this.#barStarts[bar]),
          ),
        ),
      ]);
    const comparators = keys.map(([, column]) => {
      const compare = comparatorOf(column);
      return (a: number, b: number): number =>
        isValid(column, a) && isValid(column, b)
          ? compare(a, b)
          : Number(isValid(column, b)) - Number(isValid(column, a));
    });
    const order = new Selection();
    const groups = Array.from({ length: rows }, (_, group) => group);
    for (const group of groups.sort((a, b) => comparators.reduce((found, compare) => found || compare(a, b), 0)))
      order.add(0, group);
    const named = [...keys, ...this.#values.map(({ name, reducer }): [string, Column] => [name, reducer.finish(rows)])];
    const schema = new TableSchema({ fields: named.map(([name, { type }]) => new Field(name, type, true)) });
    return { schema, batches: [{ rows, columns: named.map(([, column]) => gather([column], order)) }] };
  }

  /** The index is sorted, so a bar's end is found by doubling and then halving, without looking at each row. */
  #barIds({ startOf }: Bars, batch: Batch, ids: Int32Array): Int32Array {
    const keys = keysOf(this.#shape, batch);
    for (let row = 0; row < ids.length; ) {
      const start = startOf(keys[row]!);
      const isPast = (offset: number): boolean => row + offset >= ids.length || startOf(keys[row + offset]!) !== start;
      let reach = 1;
      while (!isPast(reach)) reach *= 2;
      const inside = reach >> 1;
      const end = row + inside + 1 + firstWhere(reach - inside - 1, (offset) => isPast(inside + 1 + offset));
      if (this.#barStarts.at(-1) !== start) this.#barStarts.push(start);
      ids.fill(this.#barStarts.length - 1, row, end);
      row = end;
    }
    return ids;
  }

  #paired(part: number, a: Int32Array, b: Int32Array): Int32Array {
    const pairs = new Int32Array(a.length * 2);
    for (let row = 0; row < a.length; row++) {
      pairs[row * 2] = a[row]!;
      pairs[row * 2 + 1] = b[row]!;
    }
    this.#pairs[part] ??= new Interner();
    return this.#pairs[part].intern(makeColumn(new Int64(), a.length, { values: bytesOf(pairs) }));
  }
}

function plain(column: Column): Column {
  return DataType.isDictionary(column.type) ? decodeDictionary(column) : column;
}

/** Floats that are equal, or that are both NaN, may have other bytes. */
function canonical(column: Column): Column {
  if (!DataType.isFloat(valueType(column.type))) return column;
  const read = cellReader(column);
  const same = (value: unknown): unknown => (value === 0 ? 0 : Number.isNaN(value) ? Number.NaN : value);
  return buildColumn(
    valueType(column.type),
    Array.from({ length: column.length }, (_, row) => same(read(row))),
  );
}
