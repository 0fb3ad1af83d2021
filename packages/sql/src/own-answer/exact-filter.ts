// A condition as a filter of Firn's that is true, false and unknown for the very rows for which DuckDB finds it so.
import { all } from "@firn/core/base";
import type { Comparison, FilterNode, Literal } from "@firn/core/calls";
import { isText, widthOf } from "@firn/core/columns";
import { isInstant } from "@firn/core/time";
import { DataType } from "apache-arrow";
import { type Bounds, type Compared, type Target, timeBounders } from "../bounds.ts";
import { COMPARISONS, columnOf, comparedOf } from "../pushdown.ts";
import type { Reference } from "../references.ts";
import type { SyntaxNode } from "../syntax.ts";

type Test = (kind: Comparison) => FilterNode;

const not = (part: FilterNode | undefined): FilterNode | undefined => part && { kind: "not", parts: [part] };

/** `undefined` if there is no such filter, or it is not sure. */
export async function exactFilter(
  condition: SyntaxNode,
  reference: Reference,
  target: Target,
): Promise<FilterNode | undefined> {
  const { type, children = [], left, right, input, lower, upper } = condition;
  const [first, ...rest] = children;
  const testsOf = (subject: SyntaxNode, operands: readonly SyntaxNode[]): Promise<Test[] | undefined> =>
    testsFor(comparedOf(subject, operands, reference, target), target);
  const compared = async ([columnFirst, columnSecond]: readonly Comparison[]): Promise<FilterNode | undefined> =>
    (await testsOf(left!, [right!]))?.[0]?.(columnFirst!) ?? (await testsOf(right!, [left!]))?.[0]?.(columnSecond!);
  switch (type) {
    case "CONJUNCTION_AND":
    case "CONJUNCTION_OR": {
      const parts = await all(children.map((child) => exactFilter(child, reference, target)));
      return parts.every((part) => part !== undefined)
        ? { kind: type === "CONJUNCTION_AND" ? "and" : "or", parts }
        : undefined;
    }
    case "OPERATOR_NOT":
      return not(await exactFilter(first!, reference, target));
    case "COMPARE_BETWEEN": {
      const tests = await testsOf(input!, [lower!, upper!]);
      return tests && { kind: "and", parts: [tests[0]!("ge"), tests[1]!("le")] };
    }
    case "COMPARE_IN":
    case "COMPARE_NOT_IN": {
      const parts = (await testsOf(first!, rest))?.map((test) => test("eq"));
      const listed = parts && anyOf(parts);
      return type === "COMPARE_IN" ? listed : not(listed);
    }
    case "OPERATOR_IS_NULL":
    case "OPERATOR_IS_NOT_NULL": {
      const name = columnOf(first!, reference, target);
      const isNull: FilterNode | undefined =
        name === undefined ? name : { kind: "null", subject: { kind: "column", name } };
      return type === "OPERATOR_IS_NULL" ? isNull : not(isNull);
    }
    case "COMPARE_NOTEQUAL":
      return not(await compared(["eq", "eq"]));
    default:
      return COMPARISONS[type as string] && compared(COMPARISONS[type as string]!);
  }
}

function anyOf(parts: readonly FilterNode[]): FilterNode {
  const values = parts.flatMap((part) => ("value" in part ? [part] : []));
  if (values.length < parts.length) return { kind: "or", parts };
  return { kind: "in", subject: values[0]!.subject, values: values.map(({ value }) => value) };
}

/** For each operand, the test of a column against it. */
async function testsFor(compared: Compared | undefined, target: Target): Promise<Test[] | undefined> {
  if (!compared) return undefined;
  const { constants, dialect } = target;
  const { name, type, cast, operands, texts } = compared;
  const subject = { kind: "column", name } as const;
  const against =
    (value: Literal): Test =>
    (kind) => ({ kind, subject, value });
  if (isInstant(type)) {
    const { bounders, areExact } = (await timeBounders(compared, target)) ?? {};
    const within = ({ least, most }: Bounds): FilterNode => ({
      kind: "and",
      parts: [least === undefined ? [] : against(least)("ge"), most === undefined ? [] : against(most)("le")].flat(),
    });
    return areExact ? bounders!.map((bounder) => (kind) => within(bounder(kind))) : undefined;
  }
  if (cast || texts) return !cast && isText(type) ? texts?.map(against) : undefined;

  const values = await constants.valuesOf(operands);
  const areOf = (names: RegExp): boolean =>
    values?.every(({ type, value }) => value !== null && names.test(String(type))) ?? false;
  if (DataType.isInt(type) && areOf(/^(TINYINT|SMALLINT|INTEGER|BIGINT)$/))
    return values!.map(({ value }) => against(BigInt(value as number)));
  if (!DataType.isFloat(type) || widthOf(type) < 8 || !areOf(/^(INTEGER|BIGINT|DOUBLE|DECIMAL.*)$/)) return undefined;
  const doubles = (await constants.valuesOf(operands, dialect.duck.DOUBLE))?.map(({ value }) => value as number);
  // To SQL, NaN is greater than any number. To Firn it fails every comparison.
  const OPPOSITES: Partial<Record<Comparison, Comparison>> = { gt: "le", ge: "lt" };
  return doubles?.every(Number.isFinite)
    ? doubles.map(against).map((test) => (kind) => (OPPOSITES[kind] ? not(test(OPPOSITES[kind]))! : test(kind)))
    : undefined;
}
