// What a query asks of every segment. It is plain data, so that any thread can be handed it.
import { Aggregation, type GroupingSpec } from "../query/aggregation.ts";
import type { FilterNode } from "../query/filter.ts";
import { Predicate } from "../query/predicate.ts";
import type { KeyRange } from "../table/range.ts";
import type { TableShape } from "../table/row-index.ts";

export interface Scan extends TableShape {
  /** Tells the scans of one thread apart, so that a worker binds each only once. */
  readonly id: number;
  readonly range?: KeyRange | undefined;
  readonly where?: FilterNode | undefined;
  /** The columns to give, unless there is a grouping. */
  readonly columns: readonly string[];
  readonly grouping?: GroupingSpec | undefined;
}

/** A scan's filter and grouping, bound to its schema. */
export interface Binding {
  readonly predicate: Predicate | undefined;
  readonly aggregation: Aggregation | undefined;
}

const bindings = new WeakMap<Scan, Binding>();
let scans = 0;

export function newScan(parts: Omit<Scan, "id">): Scan {
  return { ...parts, id: scans++ };
}

/** Throws if the filter or the grouping does not fit the table. */
export function bind(scan: Scan): Binding {
  if (!bindings.has(scan)) {
    bindings.set(scan, {
      predicate: scan.where && new Predicate(scan.where, scan.schema),
      aggregation: scan.grouping && new Aggregation(scan, scan.grouping),
    });
  }
  return bindings.get(scan)!;
}
