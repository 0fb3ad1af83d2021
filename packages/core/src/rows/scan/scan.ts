// What a query asks of every segment. It is plain data, so that any thread can be handed it.
import { Aggregation, type GroupingSpec } from "../compute/aggregation.ts";
import { Predicate } from "../compute/predicate.ts";
import type { Computed, FilterNode } from "../compute/syntax.ts";
import { Terms } from "../compute/terms.ts";
import type { KeyRange } from "../table/range.ts";
import type { TableShape } from "../table/row-index.ts";

export interface Scan extends TableShape {
  /** Tells the scans of one thread apart, so that a worker binds each only once. */
  readonly id: number;
  readonly range?: KeyRange | undefined;
  readonly compute?: readonly Computed[] | undefined;
  readonly where?: FilterNode | undefined;
  /** The columns to give, unless there is a grouping. */
  readonly columns: readonly string[];
  readonly keepsCodes?: boolean | undefined;
  readonly grouping?: GroupingSpec | undefined;
}

/** A scan's expressions, filter and grouping, bound to its schema. */
export interface Binding {
  readonly terms: Terms;
  readonly predicate: Predicate | undefined;
  readonly aggregation: Aggregation | undefined;
}

const bindings = new WeakMap<Scan, Binding>();
let scans = 0;

export function newScan(parts: Omit<Scan, "id">): Scan {
  return { ...parts, id: scans++ };
}

/** Throws if any of them does not fit the table. */
export function bind(scan: Scan): Binding {
  if (!bindings.has(scan)) {
    const terms = new Terms(scan.schema, scan.compute);
    bindings.set(scan, {
      terms,
      predicate: scan.where && new Predicate(scan.where, terms),
      aggregation: scan.grouping && new Aggregation({ schema: terms.schema, index: scan.index }, scan.grouping),
    });
  }
  return bindings.get(scan)!;
}
