import { isDate, isRegExp, isUint8Array } from "node:util/types";
import { invalid } from "../base/errors.ts";
import { checkLimit } from "../base/limits.ts";
import { greatest } from "../base/lists.ts";
import { show } from "../base/wording.ts";

/** A time is a `Date`, an ISO 8601 string or a bigint in the column's unit. A decimal may be a string. */
export type Literal = number | bigint | string | boolean | Date | Uint8Array;

export type Comparison = "eq" | "lt" | "le" | "gt" | "ge";

export type FilterNode =
  | { readonly kind: Comparison; readonly column: string; readonly value: Literal }
  | { readonly kind: "in"; readonly column: string; readonly values: readonly (Literal | null)[] }
  | { readonly kind: "null"; readonly column: string }
  | { readonly kind: "matches"; readonly column: string; readonly pattern: RegExp }
  | { readonly kind: "not"; readonly parts: readonly [FilterNode] }
  | { readonly kind: "and" | "or"; readonly parts: readonly FilterNode[] };

const nodes = new WeakMap<object, { node: FilterNode; depth: number }>();

/**
 * A condition on rows, for `where`. It never changes, so it can be reused and shared.
 * As in SQL, a comparison with null is unknown, and so is its negation; a row is kept only if the whole is true.
 * NaN is a value, not a null: it fails every comparison but `ne`.
 */
export class Filter {
  /** @internal */
  constructor(node: FilterNode, depth = 0) {
    checkLimit("nestingDepth", depth, "levels of nesting in the filter");
    nodes.set(Object.freeze(this), { node, depth });
  }

  and(...others: Filter[]): Filter {
    return joined("and", [this, ...others]);
  }

  or(...others: Filter[]): Filter {
    return joined("or", [this, ...others]);
  }

  not(): Filter {
    return new Filter({ kind: "not", parts: [nodeOf(this)] }, nodes.get(this)!.depth + 1);
  }
}

/** The conditions on one column. Numbers and bigints compare with any numeric column, by exact value; against a Float32, they are first rounded to one. */
export interface ColumnFilters {
  eq(value: Literal): Filter;
  ne(value: Literal): Filter;
  lt(value: Literal): Filter;
  le(value: Literal): Filter;
  gt(value: Literal): Filter;
  ge(value: Literal): Filter;
  /** Both ends are included. */
  between(least: Literal, most: Literal): Filter;
  isIn(values: Iterable<Literal | null>): Filter;
  isNull(): Filter;
  isNotNull(): Filter;
  /** Text in which a regular expression finds a match. */
  matches(pattern: RegExp | string): Filter;
}

/** Starts a filter. An unknown column or a value of the wrong type is `E_SCHEMA` when it is used, before any row is fetched. */
export function col(column: string): ColumnFilters {
  if (typeof column !== "string") throw invalid(`col takes a column's name, but got ${show(column)}.`);
  const compared = (kind: Comparison) => (value: Literal) => new Filter({ kind, column, value: copyOf(value) });
  const isNull = (): Filter => new Filter({ kind: "null", column });
  return Object.freeze({
    eq: compared("eq"),
    ne: (value: Literal) => compared("eq")(value).not(),
    lt: compared("lt"),
    le: compared("le"),
    gt: compared("gt"),
    ge: compared("ge"),
    between: (least: Literal, most: Literal) => compared("ge")(least).and(compared("le")(most)),
    isIn(values: Iterable<Literal | null>) {
      if (typeof values !== "object" || !(Symbol.iterator in (values ?? {})))
        throw invalid(`isIn takes an array, but got ${show(values)}.`);
      return new Filter({
        kind: "in",
        column,
        values: Array.from(values, (value) => (value === null ? null : copyOf(value))),
      });
    },
    isNull,
    isNotNull: () => isNull().not(),
    matches: (pattern: RegExp | string) => new Filter({ kind: "matches", column, pattern: patternOf(pattern) }),
  });
}

export function nodeOf(filter: unknown): FilterNode {
  const found = nodes.get(filter as object);
  if (!found) throw invalid(`Expected a filter such as col("price").gt(100), but got ${show(filter)}.`);
  return found.node;
}

/** A chain of one operator stays flat, so that a long one is not a deep one. */
function joined(kind: "and" | "or", filters: readonly Filter[]): Filter {
  const parts = filters.map(nodeOf).flatMap((node) => (node.kind === kind ? node.parts : [node]));
  const depth = greatest(filters, (filter) => nodes.get(filter)!.depth + Number(nodeOf(filter).kind !== kind));
  return new Filter({ kind, parts }, depth);
}

function copyOf(value: Literal): Literal {
  if (isUint8Array(value)) return new Uint8Array(value);
  if (isDate(value) && !Number.isNaN(value.getTime())) return new Date(value);
  if (["number", "bigint", "boolean"].includes(typeof value) || (typeof value === "string" && value.isWellFormed()))
    return value;
  throw invalid(`A filter cannot compare with ${show(value)}.${value === null ? " Use isNull()." : ""}`);
}

function patternOf(pattern: RegExp | string): RegExp {
  if (typeof pattern !== "string" && !isRegExp(pattern))
    throw invalid(`matches takes a regular expression, but got ${show(pattern)}.`);
  try {
    // These two flags make a pattern remember where it last matched.
    return new RegExp(pattern, typeof pattern === "string" ? "" : pattern.flags.replace(/[gy]/g, ""));
  } catch (error) {
    throw invalid(`${show(pattern)} is not a regular expression.`, error);
  }
}
