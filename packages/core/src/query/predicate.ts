// A filter, bound to a schema: what it says of each row, and what a segment's statistics say of it.
import { DataType, Type } from "apache-arrow";
import { sum } from "../base/lists.ts";
import { fresh } from "../base/memory.ts";
import { COST } from "../base/pace.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { codesOf } from "../columns/codes.ts";
import type { Column } from "../columns/column.ts";
import { indicesOf } from "../columns/numbers.ts";
import { cellReader } from "../columns/read-values.ts";
import { isText, sameType, valueType } from "../columns/types.ts";
import type { Segment } from "../table/nodes.ts";
import type { FilterNode } from "./filter.ts";
import { FALSE, pickTrue, TRUE, UNKNOWN } from "./truths.ts";
import { setTest, type ValueTest, valueTest, wrongType } from "./value-tests.ts";

/** What statistics say about one truth value among a segment's rows. */
const NONE = 0;
const PERHAPS = 1;
const SOME = 2;
const ALL = 3;

interface Outcomes {
  readonly isTrue: number;
  readonly isFalse: number;
}

interface Bound {
  /** For each row. */
  readonly cost: number;
  truths(columnOf: (name: string) => Column): Uint8Array;
  outcomes(segment: Segment): Outcomes;
}

export class Predicate {
  /** The columns that it reads. */
  readonly columns: readonly string[];
  readonly #positions = new Map<string, number>();
  readonly #bound: Bound;

  /** Throws `E_SCHEMA` for an unknown column or a value of the wrong type. */
  constructor(filter: FilterNode, schema: TableSchema) {
    this.#bound = bind(filter, schema, this.#positions);
    this.columns = [...this.#positions.keys()];
  }

  get costPerRow(): number {
    return this.#bound.cost;
  }

  mayMatch(segment: Segment): boolean {
    return this.#bound.outcomes(segment).isTrue > NONE;
  }

  mustMatch(segment: Segment): boolean {
    return this.#bound.outcomes(segment).isTrue >= SOME;
  }

  /** Takes the rows of `columns` from `firstRow` on. It puts the numbers of those that pass into `picks`, and counts them. */
  pick(columns: readonly Column[], firstRow: number, picks: Int32Array): number {
    const truths = this.#bound.truths((name) => columns[this.#positions.get(name)!]!);
    return pickTrue(truths, firstRow, picks);
  }
}

function bind(node: FilterNode, schema: TableSchema, positions: Map<string, number>): Bound {
  if ("parts" in node) {
    const parts = node.parts.map((part) => bind(part, schema, positions));
    return node.kind === "not" ? negation(parts[0]!) : junction(node.kind, parts);
  }
  const name = node.column;
  const type = valueType(schema.fields[schema.position(name)]!.type);
  if (!positions.has(name)) positions.set(name, positions.size);
  switch (node.kind) {
    case "null":
      return nullTest(name);
    case "matches":
      if (!isText(type) && !DataType.isNull(type)) throw wrongType(name, type, "is not text");
      return leaf(name, type, { mark: (column, truths) => markMatches(node.pattern, column, truths), isCostly: true });
    case "in": {
      const values = node.values.filter((value) => value !== null);
      const bound = leaf(name, type, setTest(name, type, values));
      return values.length < node.values.length ? withUnknownMisses(bound) : bound;
    }
    default:
      return leaf(name, type, valueTest(name, type, node.kind, node.value));
  }
}

function markMatches(pattern: RegExp, column: Column, truths: Uint8Array): void {
  const read = cellReader(column);
  for (let row = 0; row < truths.length; row++)
    if (pattern.test((read(row) as string | null) ?? "")) truths[row] = TRUE;
}

function leaf(name: string, type: DataType, { mark, keys, isCostly }: ValueTest): Bound {
  /** The stripes of a segment share its dictionary. */
  const ofDictionaries = new WeakMap<Column, Uint8Array>();
  function truthsOfEntries(dictionary: Column): Uint8Array {
    if (!ofDictionaries.has(dictionary)) {
      // One more, for the code of null.
      const truths = new Uint8Array(dictionary.length + 1);
      mark(dictionary, truths.subarray(0, dictionary.length));
      ofDictionaries.set(dictionary, withNulls(dictionary, truths, UNKNOWN));
    }
    return ofDictionaries.get(dictionary)!;
  }
  return {
    cost: isCostly ? COST.row : COST.key,
    truths(columnOf) {
      const column = columnOf(name);
      const truths = new Uint8Array(column.length);
      if (DataType.isDictionary(column.type)) spread(truthsOfEntries(column.children[0]!), indicesOf(column), truths);
      else if (!isCostly) mark(column, truths);
      else {
        const { codes, dictionary } = codesOf(column, fresh);
        spread(truthsOfEntries(dictionary), codes, truths);
      }
      return withNulls(column, truths, UNKNOWN);
    },
    outcomes: (segment) => outcomesOf(segment, name, type, keys),
  };
}

/** With no `keys`, statistics say nothing about the values. */
function outcomesOf(segment: Segment, name: string, type: DataType, keys: ValueTest["keys"]): Outcomes {
  const at = segment.schema.find(name);
  if (at === undefined || segment.nulls[at] === segment.rows) return { isTrue: NONE, isFalse: NONE };
  const stored = segment.schema.types[at]!;
  const own = valueType(stored);
  const sameKeys = sameType(own, type) || [own, type].every((each) => DataType.isInt(each) || DataType.isFloat(each));
  if (!keys || !sameKeys) return { isTrue: PERHAPS, isFalse: PERHAPS };
  const min = segment.min[at]!;
  const max = segment.max[at]!;
  const hasNans = segment.nans[at]! > 0;
  const everyValue = segment.nulls[at] === 0 ? ALL : SOME;
  if (!keys.some(([low, high]) => max >= low && min <= high)) return { isTrue: NONE, isFalse: everyValue };
  if (!hasNans && keys.some(([low, high]) => low < min && max < high)) return { isTrue: everyValue, isFalse: NONE };
  // Each bound is some row's value, unless it is a dictionary's.
  const passes = (key: number): boolean => keys.some(([low, high]) => low < key && key < high);
  const isCertain = !DataType.isDictionary(stored) && (passes(min) || passes(max));
  return { isTrue: isCertain ? SOME : PERHAPS, isFalse: hasNans ? SOME : PERHAPS };
}

function spread(known: Uint8Array, codes: ArrayLike<number>, truths: Uint8Array): void {
  for (let row = 0; row < truths.length; row++) truths[row] = known[codes[row]!]!;
}

function withNulls({ validity, nullCount, length }: Column, truths: Uint8Array, ofNull: number): Uint8Array {
  if (!validity) return nullCount === 0 ? truths : truths.fill(ofNull, 0, length);
  for (let row = 0; row < length; row++) if (((validity[row >> 3]! >> (row & 7)) & 1) === 0) truths[row] = ofNull;
  return truths;
}

/** A list with a null in it may hold any value, so it is never known that a value is not in it. */
function withUnknownMisses(part: Bound): Bound {
  return {
    cost: part.cost,
    truths: (columnOf) => part.truths(columnOf).map((truth) => Math.max(truth, UNKNOWN)),
    outcomes: (segment) => ({ ...part.outcomes(segment), isFalse: NONE }),
  };
}

function nullTest(name: string): Bound {
  return {
    cost: COST.key,
    truths(columnOf) {
      const column = columnOf(name);
      const truths = new Uint8Array(column.length);
      const isPlain = ({ type }: Column): boolean => type.typeId !== Type.Union && type.typeId !== Type.Dictionary;
      const entries = DataType.isDictionary(column.type) ? column.children[0]! : undefined;
      if (isPlain(column) || (entries?.nullCount === 0 && isPlain(entries))) return withNulls(column, truths, TRUE);
      // A dictionary's value, or a union's member, may be the null.
      const read = cellReader(column, (each) => (isPlain(each) ? () => true : undefined));
      return truths.map((_, row) => (read(row) === null ? TRUE : FALSE));
    },
    outcomes(segment) {
      const nulls = segment.nulls[segment.schema.find(name) ?? -1] ?? segment.rows;
      if (nulls === 0) return { isTrue: NONE, isFalse: ALL };
      return nulls === segment.rows ? { isTrue: ALL, isFalse: NONE } : { isTrue: SOME, isFalse: SOME };
    },
  };
}

function negation(part: Bound): Bound {
  return {
    cost: part.cost,
    truths(columnOf) {
      const truths = part.truths(columnOf);
      for (let row = 0; row < truths.length; row++) truths[row] = TRUE - truths[row]!;
      return truths;
    },
    outcomes(segment) {
      const { isTrue, isFalse } = part.outcomes(segment);
      return { isTrue: isFalse, isFalse: isTrue };
    },
  };
}

function junction(kind: "and" | "or", parts: readonly Bound[]): Bound {
  const [forTrue, forFalse] = kind === "and" ? [ofEvery, ofAny] : [ofAny, ofEvery];
  return {
    cost: sum(parts, ({ cost }) => cost),
    truths(columnOf) {
      const truths = parts[0]!.truths(columnOf);
      for (const part of parts.slice(1)) {
        const other = part.truths(columnOf);
        if (kind === "and")
          for (let row = 0; row < truths.length; row++) truths[row] = LESSER[truths[row]! * 3 + other[row]!]!;
        else for (let row = 0; row < truths.length; row++) truths[row] = GREATER[truths[row]! * 3 + other[row]!]!;
      }
      return truths;
    },
    outcomes(segment) {
      const each = parts.map((part) => part.outcomes(segment));
      return {
        isTrue: forTrue(each.map(({ isTrue }) => isTrue)),
        isFalse: forFalse(each.map(({ isFalse }) => isFalse)),
      };
    },
  };
}

/** Of two truths, by table: comparing them would branch in no order. */
const LESSER = Uint8Array.from({ length: 9 }, (_, pair) => Math.min(Math.floor(pair / 3), pair % 3));
const GREATER = Uint8Array.from({ length: 9 }, (_, pair) => Math.max(Math.floor(pair / 3), pair % 3));

function ofAny(outcomes: readonly number[]): number {
  return outcomes.reduce((a, b) => Math.max(a, b));
}

/** Two conditions that each hold for some rows may hold for none together. */
function ofEvery(outcomes: readonly number[]): number {
  return outcomes.reduce((a, b) => (a === SOME && b === SOME ? PERHAPS : Math.min(a, b)));
}
