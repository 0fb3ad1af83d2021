// Holds rows against a table's rules as they pass, and counts those that break each.

import { prefetch } from "../../base/async/fan-out.ts";
import { FirnError } from "../../base/errors.ts";
import { atRow, say } from "../../base/hints.ts";
import { sum } from "../../base/lists.ts";
import { Arena, fresh } from "../../base/memory.ts";
import type { Pace } from "../../base/pace.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import type { Batch, Column } from "../columns/column.ts";
import { copyBatches, sliceBatch, sliceColumn, viewAs } from "../columns/column.ts";
import { checkHeldKeys, KeySet } from "../columns/key-set.ts";
import { stripesOf } from "../columns/rows.ts";
import { parseFilter } from "../compute/filter-text.ts";
import { Predicate } from "../compute/predicate.ts";
import { Terms } from "../compute/terms.ts";
import { readSegment } from "../scan/read-segment.ts";
import { conform } from "../splice/reconcile.ts";
import { cellsIn } from "../splice/row-keys.ts";
import type { TableContext } from "../table/context.ts";
import type { Node, Rule, Segment } from "../table/nodes.ts";
import { ALL_KEYS, withinRange } from "../table/range.ts";
import type { TableShape } from "../table/row-index.ts";
import { countBelow, keysIn } from "../table/row-index.ts";
import { countNulls } from "../table/statistics.ts";
import { inCheck } from "./checks.ts";
import { keySchemaOf, rangeOf, segmentsSharing } from "./keys.ts";
import type { Ruled } from "./rules.ts";
import { CHANGE_THEM, labelOf, wholeKeyOf } from "./rules.ts";

/** Rows that are stored, or that a merge would store. */
export interface TablePart extends Pick<Segment, "first" | "last" | "rawBytes"> {
  /** Set if it is a whole segment. */
  readonly segment?: Segment;
  read(schema: TableSchema): Promise<readonly Batch[]>;
}

export interface Passing {
  /** The schema of the batches, which has all the columns that the rules read. By default the table's. */
  readonly schema?: TableSchema;
  /** Whether they come in the order of the index. If so, only the keys of one index value are held at a time. */
  readonly isSorted: boolean;
  /** Whether they are the caller's own, in its order, so that a row's number means something. */
  readonly isInput?: boolean;
  /** Whether their memory may change once they have passed. */
  readonly isLent?: boolean;
}

/** The rows that break one rule. */
interface Breach {
  readonly rule: Rule;
  rows: number;
  /** The number and the values of the first. */
  readonly first: number;
  readonly cells: string;
}

export function partOf(call: TableContext, segment: Segment): TablePart {
  const { first, last, rawBytes } = segment;
  return { first, last, rawBytes, segment, read: async (schema) => [await readSegment(call, segment, schema)] };
}

export async function* readParts(
  call: TableContext,
  parts: readonly TablePart[],
  schema: TableSchema,
): AsyncGenerator<Batch> {
  const read = (part: TablePart): Promise<readonly Batch[]> => part.read(schema);
  for await (const batches of prefetch(parts, call.tuning.bytesInFlight, ({ rawBytes }) => rawBytes, read))
    yield* batches;
}

/** True of the rows that break a check, or that are null where they may not be. */
export function breachOf(rule: Rule, schema: TableSchema): Predicate {
  const { kind, columns, name, condition } = rule;
  const terms = new Terms(schema);
  if (kind === "notNull") return new Predicate({ kind: "null", subject: { kind: "column", name: columns[0]! } }, terms);
  const predicate = inCheck(name, () => new Predicate({ kind: "not", parts: [parseFilter(condition)] }, terms));
  // Beside a column that has become text, another's name would be taken for a value.
  if (predicate.columns.length < columns.length)
    throw new FirnError(
      "E_RULE",
      say`With these types, ${labelOf(rule, null)} would mean something else. ${CHANGE_THEM}`,
    );
  return predicate;
}

export class RowCheck {
  readonly #pace: Pace;
  readonly #table: Ruled;
  readonly #passing: Passing;
  readonly #tests: readonly { readonly rule: Rule; readonly predicate: Predicate }[];
  readonly #key: { readonly rule: Rule; readonly schema: TableSchema; readonly seen: KeySet } | undefined;
  /** The keys that a stored row could share: of sorted rows, those of the first index value, and otherwise all. */
  readonly #exposed: Batch[] = [];
  readonly #breaches = new Map<Rule, Breach>();
  /** Fresh memory for each stripe would set off full collections throughout a large load. */
  readonly #arena = new Arena(fresh);
  #rows = 0;

  constructor(pace: Pace, table: Ruled, passing: Passing) {
    const schema = passing.schema ?? table.schema;
    const rule = table.rules.find(({ kind }) => kind === "key");
    this.#pace = pace;
    this.#table = { ...table, schema };
    this.#passing = { ...passing, isSorted: passing.isSorted && table.index !== null };
    this.#tests = table.rules.flatMap((each) =>
      each === rule ? [] : { rule: each, predicate: breachOf(each, schema) },
    );
    this.#key = rule && { rule, schema: keySchemaOf(this.#table), seen: new KeySet(pace) };
  }

  /** Refuses at once so many rows that their keys could not all be held. */
  expect(rows: number): void {
    if (this.#key && this.#table.index === null) checkHeldKeys(rows);
  }

  async take(batch: Batch): Promise<void> {
    if (this.#key && batch.rows > 0) await this.#takeKeys(conform(batch, this.#table.schema, this.#key.schema), batch);
    const tests = this.#tests.filter(({ rule }) => rule.kind === "check" || this.#hasNulls(batch, rule));
    for (const { start, end } of tests.length > 0 ? stripesOf({ start: 0, end: batch.rows }) : []) {
      await this.#pace.before((end - start) * sum(tests, ({ predicate }) => predicate.costPerRow));
      this.#arena.reset();
      const { allocate } = this.#arena;
      const picks = viewAs(Int32Array, allocate(4 * (end - start)));
      const column = (name: string): Column =>
        sliceColumn(batch.columns[this.#table.schema.position(name)]!, start, end);
      for (const { rule, predicate } of tests) {
        const count = predicate.pick({ rows: end - start, allocate, column }, start, picks);
        if (count > 0) this.#note(rule, batch, picks[0]!, count);
      }
    }
    this.#rows += batch.rows;
  }

  /** Passes the batches on until one breaks a rule. It then counts through the rest, and throws. */
  async *through(batches: Iterable<Batch> | AsyncIterable<Batch>): AsyncGenerator<Batch> {
    for await (const batch of batches) {
      await this.take(batch);
      if (this.#breaches.size === 0) yield batch;
    }
    this.finish();
  }

  /** Throws `E_RULE` if a row so far has broken a rule. */
  finish(): void {
    const [breach, ...others] = [...this.#breaches.values()].sort((a, b) => a.first - b.first);
    if (breach) throw ruleBroken(this.#table, breach, { isInput: this.#passing.isInput, others });
  }

  /** Throws `E_RULE` if one of the rows has the key of a stored one. With an index, they follow all those. */
  async confirmNewTo(call: TableContext, stored: readonly Node[]): Promise<void> {
    if (this.#exposed.length === 0) return;
    const segments = await segmentsSharing(call, this.#table, stored, this.#exposed, this.#passing.isSorted);
    await this.confirmNewToParts(
      call,
      segments.map((segment) => partOf(call, segment)),
    );
  }

  async confirmNewToParts(call: TableContext, parts: readonly TablePart[]): Promise<void> {
    if (parts.length === 0 || this.#exposed.length === 0) return;
    const { rule, schema, seen } = this.#key!;
    const shape = { schema, index: this.#table.index };
    const own = this.#passing.isSorted ? new KeySet(this.#pace) : seen;
    if (own !== seen) for (const batch of this.#exposed) await own.add(batch, () => {});
    const range = this.#passing.isSorted ? rangeOf(shape, this.#exposed, true) : ALL_KEYS;
    const breach = { rule, rows: 0, first: Infinity, cells: "" };
    for await (const whole of readParts(call, parts, schema)) {
      const batch = withinRange(shape, whole, range);
      await own.find(batch, (row, number) => {
        breach.rows++;
        if (number <= breach.first) [breach.first, breach.cells] = [number, cellsIn(shape, schema.names, batch, row)];
      });
    }
    if (breach.rows > 0) throw ruleBroken(this.#table, breach, { isInput: this.#passing.isInput, isStored: true });
  }

  async #takeKeys(given: Batch, whole: Batch): Promise<void> {
    const { rule, seen } = this.#key!;
    const { isSorted, isLent } = this.#passing;
    const own = (batch: Batch): Batch => (isLent ? copyBatches([batch])[0]! : batch);
    const onRepeat = (row: number): void => this.#note(rule, whole, row, 1);
    if (!isSorted) {
      this.#exposed.push(own(given));
      return seen.add(this.#exposed.at(-1)!, onRepeat);
    }
    const values = keysIn(given.columns[0]!);
    const head = countBelow(values, (this.#exposed[0] ? keysIn(this.#exposed[0].columns[0]!) : values)[0]! + 1n);
    if (head > 0) this.#exposed.push(own(sliceBatch(given, 0, head)));
    await seen.add({ rows: given.rows, columns: given.columns.slice(1) }, onRepeat, values);
  }

  #hasNulls({ columns }: Batch, rule: Rule): boolean {
    return countNulls(columns[this.#table.schema.position(rule.columns[0]!)]!) > 0;
  }

  /** The rows of one rule are noted in their order. */
  #note(rule: Rule, batch: Batch, row: number, count: number): void {
    if (!this.#breaches.has(rule)) {
      const { index } = this.#table;
      const names = [...(wholeKeyOf(this.#table) ?? (index === null ? [] : [index])), ...rule.columns];
      this.#breaches.set(rule, {
        rule,
        rows: 0,
        first: this.#rows + row,
        cells: cellsIn(this.#table, names, batch, row),
      });
    }
    this.#breaches.get(rule)!.rows += count;
  }
}

export function ruleBroken(
  { index }: TableShape,
  { rule, rows, first, cells }: Breach,
  { isInput, isStored, others = [] }: { isInput?: boolean | undefined; isStored?: boolean; others?: readonly Breach[] },
): FirnError {
  const counted = (count: number): string =>
    count === 1 ? "1 row breaks" : `${count.toLocaleString("en-US")} rows break`;
  const how = rule.kind === "key" ? `, by repeating ${isStored ? "a stored" : "an earlier"} one` : "";
  const subject = rows === 1 ? "It" : "The first";
  const example = isInput
    ? say`${subject} is ${atRow(first, `at row ${first} (counting from 0)`)}, with ${cells}.`
    : `${subject} has ${cells}.`;
  const more = others.slice(0, 4).map((other) => ` Also, ${counted(other.rows)} ${labelOf(other.rule, index)}.`);
  return new FirnError("E_RULE", say`${counted(rows)} ${labelOf(rule, index)}${how}. ${example}${more.join("")}`);
}
