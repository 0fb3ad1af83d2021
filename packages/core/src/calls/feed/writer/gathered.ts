// Many small appends to one symbol, which make one version. Each is judged as if it came alone, after those before it.

import { FirnError, hasCode } from "../../../base/errors.ts";
import { option, say } from "../../../base/hints.ts";
import { COST } from "../../../base/pace.ts";
import { isRecord } from "../../../rows/columns/build.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { keyOf } from "../../../rows/rules/rules.ts";
import { TakenKeys } from "../../../rows/rules/taken-keys.ts";
import { confirmWidening, conformAll } from "../../../rows/splice/reconcile.ts";
import { sortBatches } from "../../../rows/splice/sort.ts";
import { appendRows } from "../../../rows/splice/splice.ts";
import { Upsert } from "../../../rows/splice/upsert.ts";
import type { Root } from "../../../rows/table/nodes.ts";
import { keysOf, showKey, type TableShape } from "../../../rows/table/row-index.ts";
import { countRows } from "../../../rows/table/tree.ts";
import type { Once } from "../../../versions/version-map/once.ts";
import { isArrow } from "../../input/arrow-objects.ts";
import { Intake } from "../../input/intake.ts";
import type { SymbolCall } from "../../library-call.ts";
import type { NewTable, StartingPoint } from "../../write/starting-point.ts";
import type { WriterOptions } from "../../write/types.ts";

/** Its data is no stream, and borrows nothing. */
export interface SmallAppend {
  readonly data: unknown;
  readonly once: Once | undefined;
}

export class Gathered {
  /** The appends that the last attempt left out. */
  refused: ReadonlyMap<SmallAppend, FirnError> = new Map();
  /** Those that it has skipped for their `once`. */
  repeats: ReadonlySet<SmallAppend> = new Set();
  readonly #pieces: readonly SmallAppend[];
  readonly #options: WriterOptions;

  constructor(pieces: readonly SmallAppend[], options: WriterOptions) {
    this.#pieces = pieces;
    this.#options = options;
  }

  async appendTo(call: SymbolCall, start: StartingPoint): Promise<NewTable | undefined> {
    const taken = new TakenRows(call, start, this.#options);
    [this.refused, this.repeats] = [taken.refused, taken.repeats];
    await call.pace.before(this.#pieces.length * COST.value);
    for (const group of groupsAlike(this.#pieces)) await taken.take(group.filter((piece) => taken.isDue(piece)));
    const { shape, batches } = taken;
    const rowsAdded = countRows(batches);
    if (!shape || (rowsAdded === 0 && start.stored?.schema.equals(shape.schema))) return undefined;

    const nodes = start.stored?.children ?? [];
    const upheld = start.stored?.rules ?? [];
    const merges = this.#options.late === "merge" && shape.index !== null && rowsAdded > 0;
    const rest = merges ? await sortBatches(shape, batches, call.pace) : batches;
    if (merges && nodes.length > 0 && keysOf(shape, rest[0]!)[0]! < nodes.at(-1)!.last) {
      const merged = await new Upsert(call, start.sink, shape, undefined, nodes).run(rest);
      return { ...shape, ...merged!, upheld, operation: "insert" };
    }
    return {
      ...shape,
      children: await appendRows(call, start.sink, nodes, { ...shape, segments: [], rest }),
      rowsAdded,
      upheld,
    };
  }
}

/** The rows of the appends that fit, in the table's shape. */
class TakenRows {
  readonly refused = new Map<SmallAppend, FirnError>();
  readonly repeats = new Set<SmallAppend>();
  shape: TableShape | undefined;
  batches: Batch[] = [];
  readonly #call: SymbolCall;
  readonly #start: StartingPoint;
  readonly #options: WriterOptions;
  /** The last index value so far. */
  #last: bigint | undefined;
  #keys: TakenKeys | undefined;

  constructor(call: SymbolCall, start: StartingPoint, options: WriterOptions) {
    const { stored } = start;
    this.shape = stored && { schema: stored.schema, index: stored.index };
    this.#call = call;
    this.#start = start;
    this.#options = options;
    this.#last = stored?.children.at(-1)?.last;
  }

  /** Whether its `once` lets it be taken. */
  isDue(piece: SmallAppend): boolean {
    try {
      if (!this.#start.numbers.isRepeat(piece.once)) return true;
      this.repeats.add(piece);
    } catch (error) {
      if (!hasCode(error, "E_CONFLICT")) throw error;
      this.refused.set(piece, error);
    }
    return false;
  }

  /** Converting rows together is much quicker, so a group is halved only to find out which of its appends is at fault. */
  async take(group: readonly SmallAppend[]): Promise<void> {
    if (group.length === 0) return;
    try {
      await this.#takeTogether(group);
    } catch (error) {
      if (!hasCode(error, "E_SCHEMA", "E_RULE", "E_INVALID_ARGUMENT", "E_LIMIT")) throw error;
      if (group.length === 1) return void this.refused.set(group[0]!, error);
      await this.#takeHalves(group);
    }
  }

  async #takeHalves(group: readonly SmallAppend[]): Promise<void> {
    await this.take(group.slice(0, group.length >> 1));
    await this.take(group.slice(group.length >> 1));
  }

  async #takeTogether(group: readonly SmallAppend[]): Promise<void> {
    const call = this.#call;
    const { stored, sink } = this.#start;
    // The first append alone decides the types.
    if (!this.shape && group.length > 1) return this.take(group.slice(0, 1)).then(() => this.take(group.slice(1)));
    const data = group.length === 1 ? group[0]!.data : group.flatMap((piece) => piece.data);
    const intake = new Intake(call, data, {
      index: this.#options.index,
      schema: this.#options.schema,
      unordered: true,
    });
    const table = this.shape && { ...this.shape, rules: stored?.rules ?? [] };
    const { schema, index, batches } = await intake.read({ mode: "extend", stored: table }, sink);
    // So does one that changes them, or it would be given the types that its neighbours need.
    if (group.length > 1 && !schema.equals(this.shape!.schema)) return this.#takeHalves(group);
    const rows = batches as readonly Batch[];
    const order =
      index !== null && this.#options.late !== "merge" ? this.#judge({ schema, index }, group, rows) : undefined;
    if (order?.late.size) {
      for (const [piece, error] of order.late) this.refused.set(piece, error);
      return this.take(group.filter((piece) => !order.late.has(piece)));
    }
    if (stored && schema !== this.shape!.schema) await confirmWidening(call, stored, schema);
    const earlier = await conformAll(this.batches, this.shape?.schema ?? schema, schema, call.pace);
    if (stored && keyOf(stored)) await this.#takeKeys({ ...stored, schema }, earlier, rows);
    if (earlier !== this.batches) this.batches = [...earlier];
    for (const batch of rows) this.batches.push(batch);
    for (const { once } of group) if (once) this.#start.numbers.add(once);
    this.shape = { schema, index };
    this.#last = order?.last;
  }

  async #takeKeys(table: Root, earlier: readonly Batch[], rows: readonly Batch[]): Promise<void> {
    if (!this.#keys?.schema.equals(table.schema)) {
      this.#keys = new TakenKeys(this.#call, table);
      await this.#keys.add(earlier);
    }
    await this.#keys.confirmFree(rows);
    await this.#keys.add(rows);
  }

  /** Finds the appends that go back in the index. */
  #judge(
    shape: TableShape,
    group: readonly SmallAppend[],
    batches: readonly Batch[],
  ): { late: Map<SmallAppend, FirnError>; last: bigint | undefined } {
    const keys = batches.flatMap((batch) => [...keysOf(shape, batch)]);
    const late = new Map<SmallAppend, FirnError>();
    let last = this.#last;
    let row = 0;
    for (const piece of group) {
      const end = group.length === 1 ? keys.length : row + (piece.data as unknown[]).length;
      let previous = last;
      for (; row < end && (previous === undefined || keys[row]! >= previous); row++) previous = keys[row];
      if (row === end) last = previous;
      else late.set(piece, lateRow(shape, keys[row]!, previous!));
      row = end;
    }
    return { late, last };
  }
}

/**
 * Runs of arrays of rows that have the same properties. Any other data is a group of its own.
 * Within a group each writer's numbers ascend, so whether an append is a repeat does not depend on the others there.
 */
function groupsAlike(pieces: readonly SmallAppend[]): SmallAppend[][] {
  const groups: SmallAppend[][] = [];
  let names: string[] | undefined;
  const highest = new Map<string, number>();
  for (const piece of pieces) {
    const own = columnsOf(piece.data);
    const { once } = piece;
    const ascends = !once || once.sequence > (highest.get(once.writer) ?? -Infinity);
    if (ascends && own && own.length === names?.length && own.every((name, at) => name === names![at]))
      groups.at(-1)!.push(piece);
    else groups.push([piece]);
    if (once && ascends) highest.set(once.writer, once.sequence);
    names = own;
  }
  return groups;
}

/** `undefined` unless it is an array of rows. */
function columnsOf(data: unknown): string[] | undefined {
  if (!Array.isArray(data) || data.length === 0 || !data.every((row) => isRecord(row) && !isArrow(row)))
    return undefined;
  const names = new Set<string>();
  for (const row of data) for (const name of Object.keys(row)) if (row[name] !== undefined) names.add(name);
  return [...names];
}

function lateRow(shape: TableShape, key: bigint, previous: bigint): FirnError {
  return new FirnError(
    "E_UNSORTED",
    say`The row at ${showKey(shape, key)} comes after one at ${showKey(shape, previous)}. To put such rows in their place, set the writer's ${option("late")} to "merge".`,
  );
}
