// From a comparison in SQL to the least and greatest value that can pass it. DuckDB tests each row again, so bounds may
// be too wide, and they are wherever it might round.
import type { DuckDBType } from "@duckdb/node-api";
import type { Comparison, Literal } from "@firn/core/calls";
import { isText, type TableSchema, type Ticks, widthOf } from "@firn/core/columns";
import { ceilDiv, DAY_MS, floorDiv, isInstant, NS_PER_MS, nsPerTick } from "@firn/core/time";
import { DataType } from "apache-arrow";
import { type Constant, type Constants, isWrittenOut } from "./constants.ts";
import { mappingOf } from "./from-duck.ts";
import type { SyntaxNode } from "./syntax.ts";
import { type Dialect, duckTypeOf } from "./to-duck.ts";
import { NEVER } from "./vectors/plain-form.ts";

/** The table that a condition is about, and what it takes to work out the condition's constants. */
export interface Target {
  readonly schema: TableSchema;
  readonly index: string | null;
  readonly constants: Constants;
  readonly dialect: Dialect;
}

/** Both ends are included. */
export interface Bounds {
  readonly least?: Literal | undefined;
  readonly most?: Literal | undefined;
}

/** A column, perhaps under a cast, and the constants that one condition compares it with. */
export interface Compared {
  readonly name: string;
  readonly type: DataType;
  readonly cast: SyntaxNode | undefined;
  readonly operands: readonly SyntaxNode[];
  /** Their values, if they are all text with no type of its own. */
  readonly texts: readonly string[] | undefined;
}

/** For each operand, the bounds of the values that stand in a relation to it. */
export type Bounders = readonly ((kind: Comparison) => Bounds)[];

const DAY_NS = BigInt(DAY_MS) * NS_PER_MS;

/** `undefined` if nothing is known. */
export async function boundersOf(compared: Compared, target: Target): Promise<Bounders | undefined> {
  const { type, cast, operands, texts } = compared;
  if (isInstant(type)) return (await timeBounders(compared, target))?.bounders;
  if (cast) return undefined;
  if (isText(type)) return texts?.map((text) => (kind) => sides(kind, text, text));
  const isNumber = [DataType.isInt, DataType.isFloat, DataType.isDecimal].some((is) => is(type));
  if (!isNumber || texts || !operands.every(isWrittenOut)) return undefined;
  const numbers = (await target.constants.valuesOf(operands))?.map(numberOf);
  if (!numbers?.every(Number.isFinite)) return undefined;
  // DuckDB compares in a common type, which may round either side.
  const share = DataType.isFloat(type) && widthOf(type) < 8 ? 1e-6 : 1e-14;
  return numbers.map((number) => {
    const slack = Math.abs(number) * share + 1e-12;
    return (kind) => sides(kind, number - slack, number + slack);
  });
}

export const lesser = <T extends Literal>(a: T, b: T): T => (a < b ? a : b);
export const greater = <T extends Literal>(a: T, b: T): T => (a > b ? a : b);

function sides<T extends Literal>(kind: Comparison, least: T, most: T): { least: T | undefined; most: T | undefined } {
  return { least: kind.startsWith("l") ? undefined : least, most: kind.startsWith("g") ? undefined : most };
}

export function numberOf({ value }: Constant): number {
  if (typeof value === "number" || typeof value === "bigint") return Number(value);
  return typeof value === "object" && value !== null && "scale" in value ? Number(String(value)) : Number.NaN;
}

/** They are exact if just the values within them pass. */
export async function timeBounders(
  { type, cast, operands, texts }: Compared,
  { constants, dialect }: Target,
): Promise<{ bounders: Bounders; areExact: boolean } | undefined> {
  const { duck } = dialect;
  const own = duckTypeOf(dialect, type)!;
  const seen = cast ? await constants.targetOf(cast) : own;
  const isOneOf = (...types: DuckDBType[]): boolean => types.some(({ typeId }) => typeId === seen?.typeId);
  if (!isOneOf(own, duck.DATE, duck.TIMESTAMP, duck.TIMESTAMPTZ)) return undefined;
  const values = await constants.valuesOf(operands, texts && seen);
  const times = values?.map((constant) => nanosecondsOf(constant, dialect));
  if (!times?.every((time) => time !== undefined)) return undefined;
  const tick = nsPerTick(type);
  // What the query sees of a value is a multiple of this.
  const step = isOneOf(duck.DATE) || DataType.isDate(type) ? DAY_NS : 1n;
  // Beside any other type, nanoseconds may be rounded to microseconds.
  const hasNanos = ({ typeId }: DuckDBType): boolean => duck.DuckDBTypeId[typeId]!.endsWith("_NS");
  const types = [own, seen!, ...values!.map((constant) => constant.type)];
  const slack = types.some(hasNanos) && types.some(({ typeId }) => typeId !== own.typeId) ? 1000n : 0n;
  const bounders: Bounders = times.map((ns) => (kind) => {
    const least = ceilDiv(ns - slack + BigInt(kind === "gt"), step) * step - slack;
    const most = (floorDiv(ns + slack - BigInt(kind === "lt"), step) + 1n) * step - 1n + slack;
    const [first, last] = [ceilDiv(least, tick), floorDiv(most, tick)];
    // A stored "never" lies beyond any time that a query can name.
    return sides(kind, lesser(first, NEVER), greater(last, -NEVER));
  });
  return { bounders, areExact: slack === 0n };
}

function nanosecondsOf({ type, value }: Constant, { duck }: Dialect): bigint | undefined {
  const mapping = mappingOf(duck, type);
  if (!isInstant(mapping.type) || !(value as { isFinite: boolean } | null)?.isFinite) return undefined;
  return (mapping.convert(value) as Ticks).count * nsPerTick(mapping.type);
}
