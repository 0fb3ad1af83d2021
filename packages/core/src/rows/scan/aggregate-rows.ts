// Aggregates some rows of one segment or batch, a stripe at a time.
import { Dictionary, Int32 } from "apache-arrow";
import { sum } from "../../base/lists.ts";
import { fresh, type Workspace } from "../../base/memory.ts";
import { COST, type Pace } from "../../base/pace.ts";
import { canonical, orderOfHashes } from "../columns/cells.ts";
import { asDictionary } from "../columns/codes.ts";
import { type Batch, type Column, viewAs } from "../columns/column.ts";
import { orderOfValues } from "../columns/radix-sort.ts";
import { countOf, lookUp, type Rows, type Stripe, takeAt } from "../columns/rows.ts";
import type { Aggregation, KeyPart, PartialAggregate, Unreduced } from "../compute/aggregation.ts";
import { Grouper, ownCodes } from "../compute/grouper.ts";
import type { Inputs } from "../compute/term.ts";
import type { TableShape } from "../table/row-index.ts";
import { decodedReader, inputsOf, type OpenColumn, openAll, sortedKeys } from "./column-reader.ts";
import { eachStripe } from "./each-stripe.ts";
import type { KeyCodes } from "./key-codes.ts";
import { barCodes, columnCodes } from "./key-codes.ts";

/** So many rows stay in the processor's cache, and need no order among themselves. */
const CACHED_ROWS = 1024;

/** Every row has the bar of `onlyKey`, if that is given. Only a result with unreduced rows shares memory with the columns. */
export async function aggregateRows(
  aggregation: Aggregation,
  open: OpenColumn,
  rows: Rows,
  workspace: Workspace,
  onlyKey?: bigint,
): Promise<PartialAggregate> {
  const { bars, by, index } = aggregation;
  const { allocate, pace } = workspace;
  const count = countOf(rows);
  const readers = await openAll(aggregation.columns, open, rows);
  const counted = aggregation.values.flatMap(({ column, fn }) => (fn === "countDistinct" ? column : []));
  const coded = new Map<string, KeyCodes | Column>();
  for (const name of new Set([...by.map(({ name }) => name), ...counted]))
    coded.set(name, await columnCodes(readers.get(name)!, rows, workspace));
  const parts = by.map(({ name }) => coded.get(name)!);
  if (bars) {
    const keys =
      onlyKey === undefined
        ? sortedKeys(await open(index!, rows), rows, allocate)
        : { from: () => BigInt64Array.of(onlyKey), firstReaching: () => rows.end };
    parts.push(await barCodes(bars, keys, rows, workspace));
  }

  const all = aggregation.newReducers();
  const isLeft = (at: number): boolean => {
    const { fn, column } = aggregation.values[at]!;
    return !parts.every(isCoded) || (fn === "countDistinct" && !isCoded(coded.get(column)!));
  };
  const left = [...all.keys()].filter(isLeft);
  // A table of very many values is far larger than the processor's cache, and a jump within it takes longer than all the
  // other work on a row. So rows are passed on in an order in which the merge runs through its memory.
  const inOrder = async (column: Column, order: Int32Array): Promise<Column> => {
    await pace.before(count * COST.row);
    return takeAt(column, order, allocate);
  };
  const unreducedIn = async (order: Int32Array, groupOfRow: Int32Array | undefined): Promise<Unreduced> => {
    const names = [...new Set(left.flatMap((at) => all[at]!.inputs))];
    const columns: Column[] = [];
    for (const name of names) {
      const known = coded.get(name);
      columns.push(await inOrder(known && !isCoded(known) ? known : readers.get(name)!.read(rows, allocate), order));
    }
    return {
      reducers: left,
      names,
      columns,
      groupOfRow: groupOfRow && (parts.length > 0 ? lookUp(groupOfRow, order) : groupOfRow),
    };
  };
  if (!parts.every(isCoded)) {
    // That of the key, which also serves the final sort.
    const order = await orderOfValues(canonical(parts.find((part) => !isCoded(part)) as Column), pace, CACHED_ROWS);
    const key: KeyPart[] = [];
    for (const part of parts) {
      const codes = isCoded(part) && lookUp(part.codes({ ...rows, at: 0 }, allocate), order);
      key.push(codes ? { values: part.values, codes } : { values: await inOrder(part as Column, order) });
    }
    return { rows: count, groups: count, key, states: [], unreduced: await unreducedIn(order, undefined) };
  }

  const reducers = all.filter((_, at) => !isLeft(at));
  const sizes = parts.map(({ values }) => values.length);
  const isOwn = parts.length === 1 && parts[0]!.usesEveryCode;
  const grouper = isOwn ? ownCodes(sizes[0]!) : new Grouper(sizes);
  const groupOfRow = left.length > 0 ? new Int32Array(count) : undefined;
  const costPerRow = parts.length * COST.key + sum(reducers, ({ cost }) => cost);
  await eachStripe(rows, costPerRow, workspace, (stripe, room) => {
    const codes = parts.map((part) => part.codes(stripe, room));
    const groups = grouper.assign(codes, viewAs(Int32Array, room(4 * countOf(stripe))));
    const inputs = withCodes(inputsOf(readers, stripe, room), coded, stripe);
    for (const reducer of reducers) reducer.add(inputs, groups, grouper.size);
    groupOfRow?.set(groups, stripe.at);
  });

  await pace.before(grouper.size * COST.row);
  const key = grouper.codesOfGroups().map((codes, at): KeyPart => {
    const { values } = parts[at]!;
    if (isOwn) return { values };
    return parts.length > 1 && values.length <= codes.length
      ? { values, codes }
      : { values: takeAt(values, codes, fresh) };
  });
  return {
    rows: count,
    groups: grouper.size,
    key,
    states: all.map((reducer, at) => (isLeft(at) ? undefined : reducer.state(grouper.size))),
    unreduced:
      groupOfRow &&
      (await unreducedIn(orderOfHashes(coded.get(all[left[0]!]!.inputs[0]!) as Column, allocate), groupOfRow)),
  };
}

function isCoded(part: KeyCodes | Column): part is KeyCodes {
  return "codes" in part;
}

/** A reducer that takes dictionary columns gets one wherever there are codes. */
function withCodes(inputs: Inputs, coded: ReadonlyMap<string, KeyCodes | Column>, stripe: Stripe): Inputs {
  return {
    ...inputs,
    column(name, asStored) {
      const part = asStored ? coded.get(name) : undefined;
      if (!part || !isCoded(part)) return inputs.column(name, asStored);
      const [codes, dictionary] = [part.codes(stripe, inputs.allocate), part.values];
      return asDictionary(new Dictionary(dictionary.type, new Int32(), 0), { codes, dictionary }, undefined);
    },
  };
}

/** For rows that are not simply those of some segments. */
export async function* partialsOfBatches(
  aggregation: Aggregation,
  { schema }: TableShape,
  batches: AsyncIterable<Batch>,
  pace: Pace,
): AsyncGenerator<PartialAggregate> {
  for await (const { rows, columns } of batches) {
    const open: OpenColumn = async (name) => decodedReader(columns[schema.position(name)]!, 0);
    if (rows > 0) yield aggregateRows(aggregation, open, { start: 0, end: rows }, { allocate: fresh, pace });
  }
}
