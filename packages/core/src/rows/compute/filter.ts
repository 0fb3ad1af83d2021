import { invalid } from "../../base/errors.ts";
import { checkLimit } from "../../base/limits.ts";
import { greatest } from "../../base/lists.ts";
import { show } from "../../base/wording.ts";
import { parseFilter } from "./filter-text.ts";
import type { FilterNode } from "./syntax.ts";

const nodes = new WeakMap<object, { node: FilterNode; depth: number }>();

export type TestsOf<F> = F extends Filter<infer Tests> ? Tests : never;

/**
 * A condition on rows, for `where`. It never changes, so it can be reused and shared.
 * As in SQL, a comparison with null is unknown, and so is its negation; a row is kept only if the whole is true.
 * NaN is a value, not a null: it fails every comparison but `ne`.
 *
 * `Tests` lets a typed symbol check the filter's columns and values. Any filter can be assigned to any other.
 */
export class Filter<Tests = never> {
  /** @internal */
  constructor(node: FilterNode, depth = 0) {
    checkLimit("nestingDepth", depth, "levels of nesting in the filter");
    nodes.set(Object.freeze(this), { node, depth });
  }

  and<Others extends (Filter | string)[]>(...others: Others): Filter<Tests | TestsOf<Others[number]>> {
    return joined("and", [this, ...others]);
  }

  or<Others extends (Filter | string)[]>(...others: Others): Filter<Tests | TestsOf<Others[number]>> {
    return joined("or", [this, ...others]);
  }

  not(): Filter<Tests> {
    return new Filter({ kind: "not", parts: [nodeOf(this)] }, nodes.get(this)!.depth + 1);
  }
}

/** It also takes a filter's text. */
export function nodeOf(filter: unknown): FilterNode {
  if (typeof filter === "string") return parseFilter(filter);
  const found = nodes.get(filter as object);
  if (!found)
    throw invalid(`Expected a filter such as col("price").gt(100) or "price > 100", but got ${show(filter)}.`);
  return found.node;
}

/** A chain of one operator stays flat, so that a long one is not a deep one. */
function joined(kind: "and" | "or", given: readonly (Filter | string)[]): Filter {
  const filters = given.map((each) => (typeof each === "string" ? new Filter(nodeOf(each)) : each));
  const parts = filters.map(nodeOf).flatMap((node) => (node.kind === kind ? node.parts : [node]));
  const depth = greatest(filters, (filter) => nodes.get(filter)!.depth + Number(nodeOf(filter).kind !== kind));
  return new Filter({ kind, parts }, depth);
}
