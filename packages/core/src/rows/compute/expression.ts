// How callers write expressions and start filters.
import { isDate, isUint8Array } from "node:util/types";
import { invalid } from "../../base/errors.ts";
import { say, see } from "../../base/hints.ts";
import { checkLimit } from "../../base/limits.ts";
import { sum } from "../../base/lists.ts";
import { show } from "../../base/wording.ts";
import { Filter } from "./filter.ts";
import { type Comparison, type ExpressionNode, isSpan, type Literal, type Operator, patternOf } from "./syntax.ts";

/** For the compiler alone: what an expression is made of. It is a column's name, or arithmetic on some columns. */
export type Origin = string | { readonly arithmetic: string | Marks };

/** Among the names in an origin, these say that it has a division, or a number that may be a fraction. */
export type Division = 0;
export type SomeNumber = 1;
type Marks = Division | SomeNumber;

/** For the compiler alone: an expression, and the value or the expression that a filter compares it with. */
export interface Test<Subject, Value> {
  readonly subject: Subject;
  readonly value: Value;
}

export type OriginOf<E> = E extends Expression<infer O> ? O : never;
export type PartsOf<O> = O extends { readonly arithmetic: infer Parts extends string | Marks } ? Parts : O & string;

type Operand = number | bigint | Expression;
type MarkOf<Value> = Value extends number ? SomeNumber : never;
type Combined<O, Other = never, Mark extends Marks = never> = Expression<{
  readonly arithmetic: PartsOf<O | OriginOf<Other>> | MarkOf<Other> | Mark;
}>;

/** The conditions on one column. Numbers and bigints compare with any numeric column, by exact value; against a Float32, they are first rounded to one. */
export interface ColumnFilters<O extends Origin = never> {
  eq<V extends Literal | Expression>(value: V): Filter<Test<O, V>>;
  ne<V extends Literal | Expression>(value: V): Filter<Test<O, V>>;
  lt<V extends Literal | Expression>(value: V): Filter<Test<O, V>>;
  le<V extends Literal | Expression>(value: V): Filter<Test<O, V>>;
  gt<V extends Literal | Expression>(value: V): Filter<Test<O, V>>;
  ge<V extends Literal | Expression>(value: V): Filter<Test<O, V>>;
  /** Both ends are included. */
  between<Least extends Literal | Expression, Most extends Literal | Expression>(
    least: Least,
    most: Most,
  ): Filter<Test<O, Least | Most>>;
  isIn<V extends Literal | null>(values: Iterable<V>): Filter<Test<O, NonNullable<V>>>;
  isNull(): Filter<Test<O, never>>;
  isNotNull(): Filter<Test<O, never>>;
  /** Text in which a regular expression finds a match. */
  matches(pattern: RegExp | string): Filter<Test<O, RegExp>>;
}

/**
 * A value for each row, for `compute` and for filters. It never changes. It is null wherever an operand is.
 * With a float it is a Float64. With integers and decimals alone it is exact, or `E_LIMIT`.
 */
export interface Expression<O extends Origin = never> extends ColumnFilters<O> {
  add<Other extends Operand>(other: Other): Combined<O, Other>;
  sub<Other extends Operand>(other: Other): Combined<O, Other>;
  mul<Other extends Operand>(other: Other): Combined<O, Other>;
  /** Always a Float64. Dividing by zero gives an infinity, or NaN for zero itself. */
  div<Other extends Operand>(other: Other): Combined<O, Other, Division>;
  abs(): Combined<O>;
  neg(): Combined<O>;
}

/** A program that copies its options in depth copies only plain objects, and a copy of an expression is none. */
class Opaque {}

const known = new WeakMap<object, { node: ExpressionNode; terms: number }>();

/** Starts a filter or an expression. An unknown column or a value of the wrong type is `E_SCHEMA` when it is used, before any row is fetched. */
export function col<Name extends string>(column: Name): Expression<Name> {
  if (typeof column !== "string") throw invalid(`col takes a column's name, but got ${show(column)}.`);
  return expressionOf({ kind: "column", name: column }, 1);
}

/** A number as an expression, for where it comes first, as in `lit(1).div(col("rate"))`. */
export function lit<Value extends number | bigint>(value: Value): Combined<never, Value> {
  if (typeof value !== "number" && typeof value !== "bigint")
    throw invalid(`Arithmetic takes a number, a bigint or an expression such as col("size"), but got ${show(value)}.`);
  return expressionOf({ kind: "constant", value }, 1);
}

export function expressionNodeOf(expression: unknown): ExpressionNode {
  const found = known.get(expression as object);
  if (!found) throw invalid(`Expected an expression such as col("price").mul(2), but got ${show(expression)}.`);
  return found.node;
}

function expressionOf(subject: ExpressionNode, terms: number): Expression {
  checkLimit("expressionTerms", terms, "terms in the expression");
  const compared = (kind: Comparison) => (value: Literal | Expression) =>
    known.has(value as object)
      ? new Filter({ kind: "pair", subject, is: kind, other: expressionNodeOf(value) })
      : new Filter({ kind, subject, value: copyOf(value) });
  const isNull = (): Filter => new Filter({ kind: "null", subject });
  const expression: Expression = Object.assign(new Opaque(), {
    eq: compared("eq"),
    ne: (value: Literal | Expression) => compared("eq")(value).not(),
    lt: compared("lt"),
    le: compared("le"),
    gt: compared("gt"),
    ge: compared("ge"),
    between: (least: Literal | Expression, most: Literal | Expression) =>
      compared("ge")(least).and(compared("le")(most)),
    isIn: (values: Iterable<Literal | null>) => new Filter({ kind: "in", subject, values: listOf(values) }),
    isNull,
    isNotNull: () => isNull().not(),
    matches: (pattern: RegExp | string) => new Filter({ kind: "matches", subject, pattern: patternOf(pattern) }),
    add: (other: Operand) => applied("add", expression, other),
    sub: (other: Operand) => applied("sub", expression, other),
    mul: (other: Operand) => applied("mul", expression, other),
    div: (other: Operand) => applied("div", expression, other),
    abs: () => applied("abs", expression),
    neg: () => applied("neg", expression),
  });
  known.set(Object.freeze(expression), { node: subject, terms });
  return expression;
}

function applied(kind: Operator, ...operands: Operand[]): Expression {
  const parts = operands.map((operand) => known.get(operand as object) ?? known.get(lit(operand as number))!);
  return expressionOf({ kind, parts: parts.map(({ node }) => node) }, 1 + sum(parts, ({ terms }) => terms));
}

function listOf(values: Iterable<Literal | null>): (Literal | null)[] {
  if (typeof values !== "object" || !(Symbol.iterator in (values ?? {})))
    throw invalid(`isIn takes an array, but got ${show(values)}.`);
  return Array.from(values, (value) => (value === null ? null : copyOf(value)));
}

function copyOf(value: unknown): Literal {
  if (isUint8Array(value)) return new Uint8Array(value);
  if (isSpan(value)) return { ...value } as never;
  if (isDate(value) && !Number.isNaN(value.getTime())) return new Date(value);
  if (["number", "bigint", "boolean"].includes(typeof value) || (typeof value === "string" && value.isWellFormed()))
    return value as Literal;
  throw invalid(
    say`A filter cannot compare with ${show(value)}.${value === null ? see("isNull", " Use isNull().") : ""}`,
  );
}
