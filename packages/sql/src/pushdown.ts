// Which rows of a table a query can need. Firn fetches at least those, and DuckDB then applies the whole query to them.
import { all } from "@firn/core/base";
import type { Comparison, FilterNode, Query } from "@firn/core/calls";
import { valueType } from "@firn/core/columns";
import { type Bounds, boundersOf, type Compared, greater, lesser, numberOf, type Target } from "./bounds.ts";
import type { Constants } from "./constants.ts";
import { plainLimit, type Reference } from "./references.ts";
import { folded, type SyntaxNode } from "./syntax.ts";
import { duckTypeOf } from "./to-duck.ts";

/** A filter that the rows pass, and bounds of their index values. With neither, it is every row. */
interface Needed {
  readonly where?: FilterNode | undefined;
  readonly from?: number | bigint | undefined;
  readonly to?: number | bigint | undefined;
}

export const COMPARISONS: Record<string, readonly [columnFirst: Comparison, columnSecond: Comparison] | undefined> = {
  COMPARE_EQUAL: ["eq", "eq"],
  COMPARE_LESSTHAN: ["lt", "gt"],
  COMPARE_LESSTHANOREQUALTO: ["le", "ge"],
  COMPARE_GREATERTHAN: ["gt", "lt"],
  COMPARE_GREATERTHANOREQUALTO: ["ge", "le"],
};
/** Of a longer list of numbers or times, only the ends count. */
const MAX_LISTED = 32;

/** For all the mentions of one table together. */
export async function pushdown(
  references: readonly Reference[],
  target: Target,
): Promise<Pick<Query, "where" | "range" | "windows">> {
  const limits = await all(references.map((reference) => limitOf(reference, target.constants)));
  const end = limits.reduce((a, b) => Math.max(a, b));
  if (Number.isSafeInteger(end)) return { windows: [{ end }] };
  const needs = references.map((reference) => {
    const condition = reference.select?.where_clause;
    return condition ? neededFor(condition, reference, target) : {};
  });
  const { where, from, to } = joined("or", await all(needs));
  if (from !== undefined && to !== undefined && from > to) return { windows: [{ end: 0 }] };
  return { where, range: { from, to }, windows: [] };
}

/** How many of the first rows it needs. Not finite unless that is known. */
async function limitOf(reference: Reference, constants: Constants): Promise<number> {
  const nodes = plainLimit(reference);
  const counts = nodes && (await constants.valuesOf(nodes))?.map(numberOf);
  return counts?.every((count) => Number.isInteger(count) && count >= 0) ? counts.reduce((a, b) => a + b) : Infinity;
}

async function neededFor(condition: SyntaxNode, reference: Reference, target: Target): Promise<Needed> {
  const { type, children = [], left, right, input, lower, upper } = condition;
  const [first, ...rest] = children;
  const compare = (subject: SyntaxNode, operands: SyntaxNode[], kinds: Comparison[]): Promise<Needed> =>
    neededToPass(comparedOf(subject, operands, reference, target), kinds, target);
  switch (type) {
    case "CONJUNCTION_AND":
    case "CONJUNCTION_OR":
      return joined(
        type === "CONJUNCTION_AND" ? "and" : "or",
        await all(children.map((child) => neededFor(child, reference, target))),
      );
    case "COMPARE_BETWEEN":
      return compare(input!, [lower!, upper!], ["ge", "le"]);
    case "COMPARE_IN":
      return compare(
        first!,
        rest,
        rest.map(() => "eq"),
      );
    case "OPERATOR_IS_NULL":
    case "OPERATOR_IS_NOT_NULL": {
      const name = columnOf(first!, reference, target);
      if (name === undefined) return {};
      const isNull: FilterNode = { kind: "null", subject: { kind: "column", name } };
      if (type === "OPERATOR_IS_NOT_NULL") return { where: { kind: "not", parts: [isNull] } };
      return reference.mayBeNulled ? {} : { where: isNull };
    }
    default: {
      const kinds = COMPARISONS[type as string];
      if (!kinds) return {};
      return joined("and", await all([compare(left!, [right!], [kinds[0]]), compare(right!, [left!], [kinds[1]])]));
    }
  }
}

/** The column of this table that a node names, if DuckDB can hold it. */
export function columnOf(
  { column_names: path }: SyntaxNode,
  reference: Reference,
  { schema, dialect }: Target,
): string | undefined {
  const [name, alias, more] = path?.map(folded).reverse() ?? [];
  if (name === undefined || more !== undefined) return undefined;
  if (alias === undefined ? reference.isMerged(name) : alias !== reference.alias) return undefined;
  return schema.fields.find((field) => folded(field.name) === name && duckTypeOf(dialect, field.type))?.name;
}

/** `undefined` unless the subject is a column of this table, perhaps under a cast. */
export function comparedOf(
  subject: SyntaxNode,
  operands: readonly SyntaxNode[],
  reference: Reference,
  target: Target,
): Compared | undefined {
  const cast = subject.class === "CAST" ? subject : undefined;
  const name = columnOf(cast?.child ?? subject, reference, target);
  const texts = operands.flatMap((operand) => target.constants.textOf(operand) ?? []);
  // Text takes the type of whatever else is there.
  if (name === undefined || (texts.length > 0 && texts.length < operands.length)) return undefined;
  const type = valueType(target.schema.field(name)!.type);
  return { name, type, cast, operands, texts: texts.length > 0 ? texts : undefined };
}

/** The column is equal to one of the operands, or else it stands in each of the relations. */
async function neededToPass(compared: Compared | undefined, kinds: Comparison[], target: Target): Promise<Needed> {
  const bounders = compared && (await boundersOf(compared, target));
  if (!bounders) return {};
  const { name } = compared;
  const bounds = bounders.map((bounder, at) => bounder(kinds[at]!));
  const within = (each: Bounds): Needed => neededWithin(name, each, name === target.index);
  if (kinds[0] !== "eq") return joined("and", bounds.map(within));
  const values = bounds.map(({ least }) => least!);
  if (typeof values[0] === "string") return { where: { kind: "in", subject: { kind: "column", name }, values } };
  if (bounds.length <= MAX_LISTED) return joined("or", bounds.map(within));
  return within({ least: values.reduce(lesser), most: bounds.map(({ most }) => most!).reduce(greater) });
}

function neededWithin(name: string, { least, most }: Bounds, isIndex: boolean): Needed {
  const subject = { kind: "column", name } as const;
  const parts: FilterNode[] = [];
  // To SQL, NaN is greater than any number. To Firn it fails `ge`, and it fails `lt` too.
  if (least !== undefined) parts.push({ kind: "not", parts: [{ kind: "lt", subject, value: least }] });
  if (most !== undefined) parts.push({ kind: "le", subject, value: most });
  const where: FilterNode = { kind: "and", parts };
  return isIndex ? { where, from: least as Needed["from"], to: most as Needed["to"] } : { where };
}

function joined(kind: "and" | "or", needs: readonly Needed[]): Needed {
  /** What one part leaves open, an `or` leaves open. */
  const known = <T>(values: (T | undefined)[]): T[] | undefined => {
    const present = values.filter((value) => value !== undefined);
    return present.length >= (kind === "or" ? values.length : 1) ? present : undefined;
  };
  const parts = known(needs.map(({ where }) => where));
  return {
    where: parts && { kind, parts },
    from: known(needs.map(({ from }) => from))?.reduce(kind === "or" ? lesser : greater),
    to: known(needs.map(({ to }) => to))?.reduce(kind === "or" ? greater : lesser),
  };
}
