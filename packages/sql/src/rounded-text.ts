// DuckDB converts text to the type of whatever it meets, and rounds it to fit: beside integers, '1.5' becomes 2.
// Such a query is refused. Its bound plan tells which type each text takes.
import { invalid, quote } from "@firn/core/base";
import { parseDecimal } from "@firn/core/columns";
import { literalOf } from "./parameters.ts";
import { deserialized, serialized, textFrom, treeOf } from "./parse.ts";
import type { Statement } from "./statement.ts";
import { type SyntaxNode, textOf } from "./syntax.ts";
import type { View } from "./view.ts";

interface PlanType {
  readonly id: string;
  readonly type_info?: { readonly scale?: number } | null;
}

interface PlanNode {
  readonly type?: unknown;
  readonly return_type?: PlanType;
  readonly children?: readonly { readonly value?: { readonly value?: unknown } }[];
}

const TIME_OF_DAY = /(?:^\s*|[ T])(?<clock>\d\d?:\d\d?(?::\d\d?)?)(?:\.(?<fraction>\d+))?/;
/** The decimal places of a second that each type keeps. */
const SECOND_PLACES: Record<string, number | undefined> = {
  TIMESTAMP_S: 0,
  TIMESTAMP_MS: 3,
  TIMESTAMP: 6,
  "TIMESTAMP WITH TIME ZONE": 6,
  TIME: 6,
};

/** A cast that the query spells out is left to do what it says. */
export async function refuseRoundedText(statement: Statement, views: readonly View[]): Promise<void> {
  const { engine, parsed, parameters } = statement;
  const given = [...parameters.values()].filter((value) => typeof value === "string");
  const quoted = parsed.nodes.flatMap((node) => textOf(node) ?? []);
  const suspects = new Set([...given, ...quoted].filter((text) => placesOf(text) > 0 || hasTimeOfDay(text)));
  if (suspects.size === 0) return;
  const written = await withLiterals(statement, suspects);
  for (const view of views) await view.show("outline");
  const plan = await textFrom(engine, "json_serialize_plan($1::VARCHAR, optimize := false)", written);
  // A query that cannot be bound has no casts here, and fails when it runs.
  JSON.parse(plan, (_, node: PlanNode | null) => {
    const text = node?.type === "OPERATOR_CAST" ? node.children?.[0]?.value?.value : undefined;
    if (typeof text !== "string" || !suspects.has(text) || !isRounded(text, node!.return_type!)) return node;
    throw invalid(
      `The text ${quote(text)} would be rounded to fit ${node!.return_type!.id}, the type of what it is used with. ` +
        "Give a number as a number, and a time as a Date or with a cast, such as ::timestamp_ns.",
    );
  });
}

/** The query with its parameters written out, and with nulls for the suspects that it casts itself. */
async function withLiterals({ engine, query, parameters }: Statement, suspects: ReadonlySet<string>): Promise<string> {
  const literals = ["NULL", ...[...parameters.values()].map((value) => literalOf(engine.duck, value))];
  const [nothing, ...nodes] = (await treeOf(engine, `SELECT ${literals.join(", ")}`)).select_list!;
  const byName = new Map([...parameters.keys()].map((name, at) => [name, nodes[at]!]));
  const tree: unknown = JSON.parse(await serialized(engine, query), (_, node: SyntaxNode | null) => {
    if (node?.class === "PARAMETER") return { ...byName.get(node.identifier!), alias: node.alias };
    return node?.class === "CAST" && suspects.has(textOf(node.child!)!) ? { ...node, child: nothing } : node;
  });
  return deserialized(engine, tree);
}

function isRounded(text: string, { id, type_info: info }: PlanType): boolean {
  if (/INT(EGER)?$/.test(id)) return placesOf(text) > 0;
  if (id === "DECIMAL") return placesOf(text) > (info?.scale ?? 0);
  if (id === "DATE") return hasTimeOfDay(text);
  const fraction = TIME_OF_DAY.exec(text)?.groups?.fraction ?? "";
  return fraction.replace(/0+$/, "").length > (SECOND_PLACES[id] ?? Infinity);
}

/** The decimal places that a number needs; 0 for any other text. */
function placesOf(text: string): number {
  const number = parseDecimal(text.trim().replaceAll("_", ""));
  if (!number || number.digits === 0n) return 0;
  const digits = String(number.digits);
  return Math.max(0, -number.exponent - (digits.length - digits.replace(/0+$/, "").length));
}

function hasTimeOfDay(text: string): boolean {
  const { clock = "", fraction = "" } = TIME_OF_DAY.exec(text)?.groups ?? {};
  return /[1-9]/.test(clock + fraction);
}
