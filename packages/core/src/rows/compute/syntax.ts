// Expressions and filters as plain data, which any thread can be handed.
import { isRegExp } from "node:util/types";
import { invalid } from "../../base/errors.ts";
import { show } from "../../base/wording.ts";

/** A time is a `Date`, an ISO 8601 string or a bigint in the column's unit. A decimal may be a string. */
export type Literal = number | bigint | string | boolean | Date | Uint8Array;

/** A value in a filter's text. Its column says what it is. */
export interface Word {
  readonly word: string;
}

/** A duration or a time of day, from a caller who does not know the column's unit. */
export interface Span {
  readonly nanoseconds: bigint;
}

export type Comparand = Literal | Word | Span;

export type Operator = "add" | "sub" | "mul" | "div" | "abs" | "neg";

export type ExpressionNode =
  | { readonly kind: "column"; readonly name: string }
  | { readonly kind: "constant"; readonly value: number | bigint | string }
  | { readonly kind: Operator; readonly parts: readonly ExpressionNode[] };

/** A column that is computed as it is read. */
export interface Computed {
  readonly name: string;
  readonly expression: ExpressionNode;
}

export type Comparison = "eq" | "lt" | "le" | "gt" | "ge";

export type FilterNode =
  | { readonly kind: Comparison; readonly subject: ExpressionNode; readonly value: Comparand }
  | { readonly kind: "pair"; readonly subject: ExpressionNode; readonly is: Comparison; readonly other: ExpressionNode }
  | { readonly kind: "in"; readonly subject: ExpressionNode; readonly values: readonly (Comparand | null)[] }
  | { readonly kind: "null"; readonly subject: ExpressionNode }
  | { readonly kind: "matches"; readonly subject: ExpressionNode; readonly pattern: RegExp }
  | { readonly kind: "not"; readonly parts: readonly [FilterNode] }
  /** Unlike `not`, it also passes the rows of which its part is unknown. */
  | { readonly kind: "notTrue"; readonly parts: readonly [FilterNode] }
  | { readonly kind: "and" | "or"; readonly parts: readonly FilterNode[] };

export const isWord = (value: Comparand): value is Word => typeof value === "object" && "word" in value;

export const isSpan = (value: unknown): value is Span => typeof (value as Span | null)?.nanoseconds === "bigint";

export function patternOf(pattern: RegExp | string): RegExp {
  if (typeof pattern !== "string" && !isRegExp(pattern))
    throw invalid(`matches takes a regular expression, but got ${show(pattern)}.`);
  try {
    // These two flags make a pattern remember where it last matched.
    return new RegExp(pattern, typeof pattern === "string" ? "" : pattern.flags.replace(/[gy]/g, ""));
  } catch (error) {
    throw invalid(`${show(pattern)} is not a regular expression.`, error);
  }
}

/** No signal can interrupt a regular expression, and some run for minutes. */
export function hasPattern(node: FilterNode): boolean {
  return node.kind === "matches" || ("parts" in node && node.parts.some(hasPattern));
}
