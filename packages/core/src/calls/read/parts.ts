// What an engine needs in order to share a version's rows out among its tasks.

import type { Schema } from "apache-arrow";
import { compare } from "../../base/lists.ts";
import { nullsIn } from "../../rows/table/mapping.ts";
import { ALL_KEYS, isBounded, overlaps, resolveRange } from "../../rows/table/range.ts";
import { findSegments } from "../../rows/table/tree.ts";
import type { SymbolCall } from "../library-call.ts";
import { withVersion } from "./find-version.ts";
import type { ReadOptions } from "./types.ts";

export interface Parts {
  readonly version: number;
  readonly schema: Schema;
  readonly index: string | null;
  /** The columns that have a null in one of the segments. */
  readonly nullable: string[];
  /** Those that overlap the range. Their first and last index values are cut to it. */
  readonly segments: {
    readonly firstRow: number;
    readonly rows: number;
    readonly first: bigint;
    readonly last: bigint;
  }[];
}

export function parts(call: SymbolCall, { asOf, range }: Pick<ReadOptions, "asOf" | "range">): Promise<Parts> {
  return withVersion(call, asOf, async ({ version, root }) => {
    const keys = isBounded(range) ? resolveRange(root, range) : ALL_KEYS;
    const placed = await findSegments(call, root.children, (node) => overlaps(node, keys));
    const hasNulls = (name: string): boolean => placed.some(({ segment }) => nullsIn(segment, name) > 0);
    return {
      version: version.version,
      schema: root.schema.toArrow(),
      index: root.index,
      nullable: root.schema.names.filter(hasNulls),
      segments: placed.map(({ firstRow, segment: { rows, first, last } }) => ({
        firstRow,
        rows,
        first: [first, keys.min].sort(compare)[1]!,
        last: [last, keys.max].sort(compare)[0]!,
      })),
    };
  });
}
