// A filter, bound to a schema: what it says of each row, and what a segment's statistics say of it.

import { DataType } from "apache-arrow";
import { sum } from "../../base/lists.ts";
import { fresh } from "../../base/memory.ts";
import { COST } from "../../base/pace.ts";
import { decodeDictionary } from "../columns/cast.ts";
import { codesOf } from "../columns/codes.ts";
import type { Column } from "../columns/column.ts";
import { indicesOf } from "../columns/numbers.ts";
import { nearestDoubles } from "../columns/order.ts";
import { cellReader, hiddenNullTest } from "../columns/read-values.ts";
import { isText, valueType } from "../columns/types.ts";
import { nullsIn, positionIn } from "../table/mapping.ts";
import type { Segment } from "../table/nodes.ts";
import { hasExactNullCount, hasSameOrderKeys } from "../table/statistics.ts";
import { namesColumn } from "./filter-text.ts";
import { pairOrder } from "./pair-tests.ts";
import { type Comparison, type FilterNode, isWord } from "./syntax.ts";
import { type Inputs, type Term, wrongType } from "./term.ts";
import type { Terms } from "./terms.ts";
import { FALSE, join, markPairs, markWhere, negate, pickTrue, TRUE, UNKNOWN } from "./truths.ts";
import { holds, setTest, type ValueTest, valueTest } from "./value-tests.ts";

/** What statistics say about one truth value among a segment's rows. */
const NONE = 0;
const PERHAPS = 1;
const SOME = 2;
const ALL = 3;

interface Outcomes {
  readonly isTrue: number;
  readonly isFalse: number;
}

const UNFORESEEN: Outcomes = { isTrue: PERHAPS, isFalse: PERHAPS };

interface Condition {
  /** For each row. */
  readonly cost: number;
  truths(inputs: Inputs): Uint8Array;
  outcomes(segment: Segment): Outcomes;
}

export class Predicate {
  /** The stored columns that it reads. */
  readonly columns: readonly string[];
  readonly #condition: Condition;

  /** Throws `E_SCHEMA` for an unknown column or a value of the wrong type. */
  constructor(filter: FilterNode, terms: Terms) {
    const sources = new Set<string>();
    this.#condition = conditionOf(withPairs(filter, terms), (node) => {
      const term = terms.bind(node);
      for (const name of term.sources) sources.add(name);
      return term;
    });
    this.columns = [...sources];
  }

  get costPerRow(): number {
    return this.#condition.cost;
  }

  mayMatch(segment: Segment): boolean {
    return this.#condition.outcomes(segment).isTrue > NONE;
  }

  mustMatch(segment: Segment): boolean {
    return this.#condition.outcomes(segment).isTrue >= SOME;
  }

  /** Takes the rows from `firstRow` on. It puts the numbers of those that pass into `picks`, and counts them. */
  pick(inputs: Inputs, firstRow: number, picks: Int32Array): number {
    return pickTrue(this.#condition.truths(inputs), firstRow, picks);
  }
}

/** In a filter's text, as in `high >= low`, only the table can tell a column from a value. */
function withPairs(node: FilterNode, terms: Terms): FilterNode {
  if ("parts" in node) return { ...node, parts: node.parts.map((part) => withPairs(part, terms)) } as FilterNode;
  if (!("value" in node) || !isWord(node.value)) return node;
  const { kind, subject, value } = node;
  if (!namesColumn(value.word, terms.bind(subject).type, terms.schema)) return node;
  return { kind: "pair", subject, is: kind, other: { kind: "column", name: value.word } };
}

function conditionOf(node: FilterNode, termOf: Terms["bind"]): Condition {
  if ("parts" in node) {
    const parts = node.parts.map((part) => conditionOf(part, termOf));
    if (node.kind === "notTrue") return negation(withUnknownAsFalse(parts[0]!));
    return node.kind === "not" ? negation(parts[0]!) : junction(node.kind, parts);
  }
  const term = termOf(node.subject);
  if (node.kind === "pair") return pairTest(term, node.is, termOf(node.other));
  const condition = singleTest(node, term);
  return term.sources.length === 0 ? forConstant(condition) : condition;
}

function singleTest(node: Exclude<FilterNode, { parts: unknown } | { kind: "pair" }>, term: Term): Condition {
  const type = valueType(term.type);
  switch (node.kind) {
    case "null":
      return nullTest(term);
    case "matches":
      if (!isText(type) && !DataType.isNull(type)) throw wrongType(term, "is not text");
      return leaf(term, { mark: (column, truths) => markMatches(node.pattern, column, truths), isCostly: true });
    case "in": {
      const values = node.values.filter((value) => value !== null);
      const condition = leaf(term, setTest(term.label, type, values));
      return values.length < node.values.length ? withUnknownMisses(condition) : condition;
    }
    default:
      return leaf(term, valueTest(term.label, type, node.kind, node.value));
  }
}

/** What a test of a constant says of one row, it says of all. So a panel skips the symbols that a filter rules out. */
function forConstant(condition: Condition): Condition {
  const [truth] = condition.truths({ rows: 1, allocate: fresh } as Inputs);
  return {
    ...condition,
    outcomes: () => ({ isTrue: truth === TRUE ? ALL : NONE, isFalse: truth === FALSE ? ALL : NONE }),
  };
}

function pairTest(first: Term, kind: Comparison, second: Term): Condition {
  const orderOf = pairOrder(first, second);
  const isSlow = [first, second].some(({ type }) => DataType.isDecimal(valueType(type)));
  // A double holds every value of these types.
  const areDoubles = [first, second]
    .map(({ type }) => valueType(type))
    .every((type) => DataType.isFloat(type) || (DataType.isInt(type) && type.bitWidth < 64));
  return {
    cost: first.cost + second.cost + (isSlow ? COST.value : areDoubles ? COST.key : COST.row),
    truths(inputs) {
      const [a, b] = [decodeDictionary(first.evaluate(inputs)), decodeDictionary(second.evaluate(inputs))];
      const truths = allFalse(inputs);
      if (areDoubles) markPairs(nearestDoubles(a, inputs.allocate), kind, nearestDoubles(b, inputs.allocate), truths);
      else {
        const order = orderOf(a, b, inputs.allocate);
        markWhere(truths, (row) => holds(kind, order(row)));
      }
      return withNulls(a, withNulls(b, truths, UNKNOWN), UNKNOWN);
    },
    outcomes: () => UNFORESEEN,
  };
}

function allFalse({ rows, allocate }: Inputs): Uint8Array {
  return allocate(rows).fill(FALSE);
}

function markMatches(pattern: RegExp, column: Column, truths: Uint8Array): void {
  const read = cellReader(column);
  markWhere(truths, (row) => pattern.test((read(row) as string | null) ?? ""));
}

function leaf(term: Term, { mark, keys, isCostly }: ValueTest): Condition {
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
    cost: term.cost + (isCostly ? COST.row : COST.key),
    truths(inputs) {
      const column = term.evaluate(inputs, true);
      const truths = allFalse(inputs);
      if (DataType.isDictionary(column.type)) spread(truthsOfEntries(column.children[0]!), indicesOf(column), truths);
      else if (!isCostly) mark(column, truths);
      else {
        const { codes, dictionary } = codesOf(column, fresh);
        spread(truthsOfEntries(dictionary), codes, truths);
      }
      return withNulls(column, truths, UNKNOWN);
    },
    outcomes: (segment) =>
      term.stored === undefined ? UNFORESEEN : outcomesOf(segment, term.stored, valueType(term.type), keys),
  };
}

/** With no `keys`, statistics say nothing about the values. */
function outcomesOf(segment: Segment, name: string, type: DataType, keys: ValueTest["keys"]): Outcomes {
  const at = positionIn(segment, name);
  if (at === undefined || segment.nulls[at] === segment.rows) return { isTrue: NONE, isFalse: NONE };
  const stored = segment.schema.types[at]!;
  if (!keys || !hasSameOrderKeys(stored, type)) return UNFORESEEN;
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
function withUnknownMisses(part: Condition): Condition {
  return {
    cost: part.cost,
    truths: (inputs) => part.truths(inputs).map((truth) => Math.max(truth, UNKNOWN)),
    outcomes: (segment) => ({ ...part.outcomes(segment), isFalse: NONE }),
  };
}

function withUnknownAsFalse(part: Condition): Condition {
  return {
    cost: part.cost,
    truths: (inputs) => part.truths(inputs).map((truth) => (truth === TRUE ? TRUE : FALSE)),
    outcomes(segment) {
      const { isTrue, isFalse } = part.outcomes(segment);
      return { isTrue, isFalse: isTrue === ALL ? NONE : isTrue === NONE ? ALL : Math.max(isFalse, PERHAPS) };
    },
  };
}

function nullTest(term: Term): Condition {
  return {
    cost: term.cost + COST.key,
    truths(inputs) {
      const column = term.evaluate(inputs, true);
      const truths = allFalse(inputs);
      const isNull = hiddenNullTest(column);
      return isNull ? truths.map((_, row) => (isNull(row) ? TRUE : FALSE)) : withNulls(column, truths, TRUE);
    },
    outcomes(segment) {
      if (term.stored === undefined || !hasExactNullCount(term.type)) return UNFORESEEN;
      const nulls = nullsIn(segment, term.stored);
      if (nulls === 0) return { isTrue: NONE, isFalse: ALL };
      return nulls === segment.rows ? { isTrue: ALL, isFalse: NONE } : { isTrue: SOME, isFalse: SOME };
    },
  };
}

function negation(part: Condition): Condition {
  return {
    cost: part.cost,
    truths: (inputs) => negate(part.truths(inputs)),
    outcomes(segment) {
      const { isTrue, isFalse } = part.outcomes(segment);
      return { isTrue: isFalse, isFalse: isTrue };
    },
  };
}

function junction(kind: "and" | "or", parts: readonly Condition[]): Condition {
  const [forTrue, forFalse] = kind === "and" ? [ofEvery, ofAny] : [ofAny, ofEvery];
  return {
    cost: sum(parts, ({ cost }) => cost),
    truths: (inputs) =>
      parts.slice(1).reduce((truths, part) => join(truths, kind, part.truths(inputs)), parts[0]!.truths(inputs)),
    outcomes(segment) {
      const each = parts.map((part) => part.outcomes(segment));
      return {
        isTrue: forTrue(each.map(({ isTrue }) => isTrue)),
        isFalse: forFalse(each.map(({ isFalse }) => isFalse)),
      };
    },
  };
}

function ofAny(outcomes: readonly number[]): number {
  return outcomes.reduce((a, b) => Math.max(a, b));
}

/** Two conditions that each hold for some rows may hold for none together. */
function ofEvery(outcomes: readonly number[]): number {
  return outcomes.reduce((a, b) => (a === SOME && b === SOME ? PERHAPS : Math.min(a, b)));
}
