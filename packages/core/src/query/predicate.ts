// A filter, bound to a schema: what it says of each row, and what a segment's statistics say of it.
import { DataType, Type } from "apache-arrow";
import type { TableSchema } from "../codec/table-schema.ts";
import { asBuffer, type Batch, type Column, isValid } from "../columns/column.ts";
import { gather, gatherBatches } from "../columns/gather.ts";
import { Interner } from "../columns/interner.ts";
import { indicesOf } from "../columns/numbers.ts";
import { cellReader } from "../columns/read-values.ts";
import { Selection } from "../columns/selection.ts";
import { isText, sameType, valueType } from "../columns/types.ts";
import type { Segment } from "../table/nodes.ts";
import { type FilterNode, nodeOf } from "./filter.ts";
import { FALSE, TRUE, UNKNOWN, type ValueTest, valueTest, wrongType } from "./value-tests.ts";

interface Bound {
  truths(columnOf: (name: string) => Column): Uint8Array;
  /** Whether some row of the segment might make it true, and might make it false. */
  outcomes(segment: Segment): { mayBeTrue: boolean; mayBeFalse: boolean };
}

export class Predicate {
  /** The columns that it reads. */
  readonly columns: string[];
  readonly #bound: Bound;

  /** Throws `E_SCHEMA` for an unknown column or a value of the wrong type. */
  constructor(filter: unknown, schema: TableSchema) {
    const names = new Set<string>();
    this.#bound = bind(nodeOf(filter), schema, names);
    this.columns = [...names];
  }

  mayMatch(segment: Segment): boolean {
    return this.#bound.outcomes(segment).mayBeTrue;
  }

  matches(schema: TableSchema, batch: Batch): Selection {
    // A Buffer's search is many times quicker than an array's.
    const truths = asBuffer(this.#bound.truths((name) => batch.columns[schema.position(name)]!));
    const selection = new Selection();
    for (let start = truths.indexOf(TRUE); start >= 0; ) {
      let end = start + 1;
      while (truths[end] === TRUE) end++;
      selection.add(0, start, end - start);
      start = truths.indexOf(TRUE, end);
    }
    return selection;
  }
}

/** The selected rows of one batch. */
export function keepRows(batch: Batch, selection: Selection): Batch[] {
  return selection.rows === batch.rows ? [batch] : gatherBatches([batch], selection);
}

function bind(node: FilterNode, schema: TableSchema, names: Set<string>): Bound {
  if ("parts" in node) {
    const parts = node.parts.map((part) => bind(part, schema, names));
    return node.kind === "not" ? negation(parts[0]!) : junction(node.kind, parts);
  }
  const name = node.column;
  const type = valueType(schema.fields[schema.position(name)]!.type);
  names.add(name);
  switch (node.kind) {
    case "null":
      return nullTest(name);
    case "matches": {
      if (!isText(type) && !DataType.isNull(type)) throw wrongType(name, type, "is not text");
      return leaf(name, type, [], FALSE, (column, truths) => {
        const read = cellReader(column);
        for (let row = 0; row < truths.length; row++)
          if (node.pattern.test((read(row) as string | null) ?? "")) truths[row] = TRUE;
      });
    }
    case "in": {
      const tests = node.values.flatMap((value) => (value === null ? [] : [valueTest(name, type, "eq", value)]));
      const mark: ValueTest["mark"] = (column, truths) => {
        for (const test of tests) test.mark(column, truths);
      };
      const bound = leaf(name, type, tests, node.values.includes(null) ? UNKNOWN : FALSE, mark);
      return tests.length > 0 ? bound : { ...bound, outcomes: () => ({ mayBeTrue: false, mayBeFalse: true }) };
    }
    default: {
      const test = valueTest(name, type, node.kind, node.value);
      return leaf(name, type, [test], FALSE, test.mark);
    }
  }
}

/** With no `tests`, statistics say nothing about the values. */
function leaf(
  name: string,
  type: DataType,
  tests: readonly ValueTest[],
  otherwise: number,
  mark: ValueTest["mark"],
): Bound {
  // A pattern or a long list costs more for each value than finding the distinct ones does.
  const costly = tests.length === 0 || tests.length > 4;
  function truthsOf(column: Column, distinct: boolean): Uint8Array {
    const truths = new Uint8Array(column.length).fill(otherwise);
    const spread = (values: Column, ids: ArrayLike<number>): void => {
      const known = truthsOf(values, true);
      for (let row = 0; row < truths.length; row++) truths[row] = known[ids[row]!] ?? UNKNOWN;
    };
    if (DataType.isDictionary(column.type)) spread(column.children[0]!, indicesOf(column));
    else if (distinct || !costly) mark(column, truths);
    else {
      const [ids, firsts] = [new Interner().intern(column), new Selection()];
      for (let row = 0; row < ids.length; row++) if (ids[row] === firsts.rows) firsts.add(0, row);
      spread(gather([column], firsts), ids);
    }
    for (let row = 0; column.nullCount > 0 && row < truths.length; row++)
      if (!isValid(column, row)) truths[row] = UNKNOWN;
    return truths;
  }
  return {
    truths: (columnOf) => truthsOf(columnOf(name), false),
    outcomes(segment) {
      const at = segment.schema.find(name);
      if (at === undefined || segment.nulls[at] === segment.rows) return { mayBeTrue: false, mayBeFalse: false };
      const own = valueType(segment.schema.fields[at]!.type);
      const sameKeys =
        sameType(own, type) || [own, type].every((each) => DataType.isInt(each) || DataType.isFloat(each));
      if (tests.length === 0 || !sameKeys) return { mayBeTrue: true, mayBeFalse: true };
      const [min, max] = [segment.min[at]!, segment.max[at]!];
      return {
        mayBeTrue: tests.some(({ keys: [low, high] }) => max >= low && min <= high),
        mayBeFalse: segment.nans[at]! > 0 || !tests.some(({ keys: [low, high] }) => low < min && max < high),
      };
    },
  };
}

function nullTest(name: string): Bound {
  return {
    truths(columnOf) {
      const column = columnOf(name);
      // A dictionary's value, or a union's member, may be the null.
      const read = cellReader(column, ({ type }) =>
        type.typeId === Type.Union || type.typeId === Type.Dictionary ? undefined : () => true,
      );
      return new Uint8Array(column.length).map((_, row) => (read(row) === null ? TRUE : FALSE));
    },
    outcomes(segment) {
      const nulls = segment.nulls[segment.schema.find(name) ?? -1] ?? segment.rows;
      return { mayBeTrue: nulls > 0, mayBeFalse: nulls < segment.rows };
    },
  };
}

function negation(part: Bound): Bound {
  return {
    truths(columnOf) {
      const truths = part.truths(columnOf);
      for (let row = 0; row < truths.length; row++) truths[row] = TRUE - truths[row]!;
      return truths;
    },
    outcomes(segment) {
      const { mayBeTrue, mayBeFalse } = part.outcomes(segment);
      return { mayBeTrue: mayBeFalse, mayBeFalse: mayBeTrue };
    },
  };
}

function junction(kind: "and" | "or", parts: readonly Bound[]): Bound {
  const [forTrue, forFalse] = kind === "and" ? (["every", "some"] as const) : (["some", "every"] as const);
  return {
    truths(columnOf) {
      const truths = parts[0]!.truths(columnOf);
      for (const part of parts.slice(1)) {
        const other = part.truths(columnOf);
        if (kind === "and")
          for (let row = 0; row < truths.length; row++) truths[row] = Math.min(truths[row]!, other[row]!);
        else for (let row = 0; row < truths.length; row++) truths[row] = Math.max(truths[row]!, other[row]!);
      }
      return truths;
    },
    outcomes(segment) {
      const each = parts.map((part) => part.outcomes(segment));
      return {
        mayBeTrue: each[forTrue](({ mayBeTrue }) => mayBeTrue),
        mayBeFalse: each[forFalse](({ mayBeFalse }) => mayBeFalse),
      };
    },
  };
}
