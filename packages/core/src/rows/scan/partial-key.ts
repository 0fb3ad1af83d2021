// Names a segment's partial aggregate by all that it depends on, and by nothing that changes as the table grows.
import { createHash } from "node:crypto";
import { typeName } from "../columns/types.ts";
import { Predicate } from "../compute/predicate.ts";
import type { FilterNode } from "../compute/syntax.ts";
import { positionIn } from "../table/mapping.ts";
import type { SegmentTask } from "./plan.ts";
import { bind, type Scan } from "./scan.ts";

/** The build sets it to a hash of this package's source. */
declare const FIRN_CORE_HASH: string | undefined;

/** Other code may lay a partial out in another way, and another Node may have other rules for zones and for text. */
const MAKER = [
  typeof FIRN_CORE_HASH === "string" ? FIRN_CORE_HASH : "unbuilt",
  ...["node", "v8", "tz", "icu"].map((name) => process.versions[name]),
];

/** What all the segments of a scan have in common. */
interface Question {
  readonly digest: string;
  /** Those that the filter joins by `and`. */
  readonly conditions: readonly Condition[] | undefined;
}

interface Condition {
  readonly digest: string;
  /** Set if it only compares the index with a value: the rows that fail it. */
  readonly outside: Predicate | undefined;
}

const questions = new WeakMap<Scan, Question>();
/** The symbols of a panel share one filter, which may list very many values. */
const conditionDigests = new WeakMap<FilterNode, string>();

/** The task must take the whole of its segment, which lies at `place`. */
export function partialKey(scan: Scan, { segment, columns }: SegmentTask, place: string): string {
  const { digest, conditions } = questionOf(scan);
  // A bound that every row passes says nothing, so a period that moves with the clock still finds the partial.
  const tested = conditions?.filter(({ outside }) => outside?.mayMatch(segment) ?? true).map((each) => each.digest);
  const stored = (scan.index === null ? columns : [scan.index, ...columns]).map((name) => [
    name,
    positionIn(segment, name),
    typeName(scan.schema.field(name)!.type),
  ]);
  return digestOf([digest, tested, stored, place, segment.checksums.join(), segment.first, segment.last]);
}

function questionOf(scan: Scan): Question {
  if (!questions.has(scan)) {
    // Whatever else a scan has, or comes to have, is part of the question.
    const { id: _id, schema: _schema, range: _range, where, ...asked } = scan;
    const conditions = where && conditionsIn(where);
    questions.set(scan, {
      digest: digestOf([MAKER, asked]),
      conditions: conditions?.map((node) => {
        if (!conditionDigests.has(node)) conditionDigests.set(node, digestOf(node));
        const outside = boundsIndex(node, scan)
          ? new Predicate({ kind: "notTrue", parts: [node] }, bind(scan).terms)
          : undefined;
        return { digest: conditionDigests.get(node)!, outside };
      }),
    });
  }
  return questions.get(scan)!;
}

function conditionsIn(node: FilterNode): FilterNode[] {
  return node.kind === "and" ? node.parts.flatMap(conditionsIn) : [node];
}

function boundsIndex(node: FilterNode, { index }: Scan): boolean {
  return "value" in node && node.subject.kind === "column" && node.subject.name === index;
}

function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value, spelled)).digest("base64url");
}

/** JSON alone would take a Date for its text and NaN for null, and would lose a pattern. */
function spelled(this: Record<string, unknown>, key: string): unknown {
  const value = this[key];
  if (typeof value === "number" && Object.is(value, -0)) return "number -0";
  if (typeof value !== "object") return `${typeof value} ${value}`;
  if (value === null || Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) return value;
  return `object ${process.getBuiltinModule("node:v8").serialize(value).toString("base64")}`;
}
