// What a change to a table starts from, and what it gives.

import type { SegmentSink } from "../../rows/splice/segment-sink.ts";
import type { Lineage, Node, Root, Rule } from "../../rows/table/nodes.ts";
import type { TableShape } from "../../rows/table/row-index.ts";
import { allSegments } from "../../rows/table/tree.ts";
import type { Tools } from "../../versions/commit/change.ts";
import type { Base } from "../../versions/version-map/ref.ts";
import type { SymbolCall } from "../library-call.ts";
import type { ListedChunk } from "../staging/chunk.ts";
import type { Numbers } from "./preconditions/once-numbers.ts";

export interface StartingPoint extends Tools {
  readonly base: Base;
  /** The table of the latest live version, which the new one builds on. */
  readonly stored: Root | undefined;
  readonly sink: SegmentSink;
  /** What the call gave, as JSON. */
  readonly metadata: string | undefined;
  /** The staged chunks that the same transaction has taken. They must stay in storage until it has committed. */
  readonly taken?: readonly string[];
  /** An edit that is made of several calls adds their `once` numbers here. */
  readonly numbers: Numbers;
}

export interface NewTable extends TableShape {
  readonly children: readonly Node[];
  readonly rowsAdded: number;
  /** By default, the stored table's. */
  readonly rules?: readonly Rule[];
  /**
   * Set if the edit has seen to it that the table keeps these of its rules, as long as the stored rows do. Every other rule
   * is checked afterwards, on the segments for which the stored table does not vouch.
   */
  readonly upheld?: readonly Rule[];
  /** The stored table with the names that its columns now have, and any other table whose segments it shares. */
  readonly vouchers?: readonly Root[];
  /** By default, each column is the stored table's of the same name. */
  readonly lineage?: Lineage | undefined;
  /** The number of the version that it brings back. */
  readonly restored?: number;
  /** By default, the kind of the edit. */
  readonly operation?: string;
  /** Used if the call gave none. */
  readonly defaultMetadata?: string;
  /** The ids of the staged chunks that it has taken in. */
  readonly consumed?: readonly string[];
  /** Those chunks, and any that an earlier commit consumed and did not get to delete. */
  readonly spentChunks?: readonly ListedChunk[];
}

/** In a library that deduplicates, lets a table that replaces the stored one share its segments. */
export async function offerForReuse(call: SymbolCall, { stored, sink }: StartingPoint): Promise<void> {
  if (call.config.dedup) sink.reuse(await allSegments(call, stored?.children ?? []));
}

export function keepsMetadata({ metadata }: StartingPoint, stored: Root): boolean {
  return (metadata ?? stored.metadata) === stored.metadata;
}
