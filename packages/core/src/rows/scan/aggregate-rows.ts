// Aggregates some rows of one segment or batch, a stripe at a time.
import { Dictionary, Int32 } from "apache-arrow";
import { sum } from "../../base/lists.ts";
import { fresh, type Workspace } from "../../base/memory.ts";
import { COST, type Pace } from "../../base/pace.ts";
import { asDictionary } from "../columns/codes.ts";
import { type Batch, type Column, viewAs } from "../columns/column.ts";
import { countOf, type Rows, type Stripe, takeAt } from "../columns/rows.ts";
import type { Aggregation, KeyPart, PartialAggregate, Unreduced } from "../compute/aggregation.ts";
import { Grouper, ownCodes } from "../compute/grouper.ts";
import type { Inputs } from "../compute/term.ts";
import type { TableShape } from "../table/row-index.ts";
import { decodedReader, inputsOf, type OpenColumn, openAll, sortedKeys } from "./column-reader.ts";
import { eachStripe } from "./each-stripe.ts";
import type { KeyCodes } from "./key-codes.ts";
import { barCodes, columnCodes } from "./key-codes.ts";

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
  const unreducedWith = async (groupOfRow: Int32Array | undefined): Promise<Unreduced> => {
    const names = [...new Set(left.flatMap((at) => all[at]!.inputs))];
    const columns: Column[] = [];
    for (const name of names) {
      const known = coded.get(name);
      await pace.before(count * COST.key);
      columns.push(known && !isCoded(known) ? known : readers.get(name)!.read(rows, allocate));
    }
    return { reducers: left, names, columns, groupOfRow };
  };
  if (!parts.every(isCoded)) {
    const whole = { ...rows, at: 0 };
    const key = parts.map((part) =>
      isCoded(part) ? { values: part.values, codes: part.codes(whole, fresh).slice() } : { values: part },
    );
    return { rows: count, groups: count, key, states: [], unreduced: await unreducedWith(undefined) };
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
    unreduced: groupOfRow && (await unreducedWith(groupOfRow)),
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
