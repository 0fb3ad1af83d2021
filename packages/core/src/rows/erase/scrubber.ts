// Writes tables again without what a search has found. Tables that shared a segment share the one that takes its place.

import { createHash } from "node:crypto";
import { mapLimited } from "../../base/async/fan-out.ts";
import { COST } from "../../base/pace.ts";
import type { Column } from "../columns/column.ts";
import { columnBytes } from "../columns/column.ts";
import { readSegment } from "../scan/read-segment.ts";
import type { Destination } from "../splice/segment-sink.ts";
import { SegmentSink } from "../splice/segment-sink.ts";
import type { TableContext, TableUploads } from "../table/context.ts";
import { keptIn, positionIn, unmapped } from "../table/mapping.ts";
import type { Node, Root, Segment } from "../table/nodes.ts";
import { encodingOf, isSegment, segmentCount } from "../table/nodes.ts";
import { readPage } from "../table/page.ts";
import type { TableShape } from "../table/row-index.ts";
import { withoutEntries } from "./entries.ts";
import type { Search, Sighting, Traces } from "./search.ts";
import { fileIdOf, withoutRows } from "./search.ts";

const WIDTH = 4;

export class Scrubber {
  readonly #call: TableContext;
  readonly #uploads: TableUploads;
  readonly #destination: Destination | undefined;
  /** It outlives an attempt. Null where no row is left. */
  readonly #written = new Map<string, Promise<Segment | null>>();

  constructor(call: TableContext, uploads: TableUploads, destination?: Destination) {
    this.#call = call;
    this.#uploads = uploads;
    this.#destination = destination;
  }

  /** The table's new nodes. `sightings` are those of its segments, in their order. */
  async scrub(
    search: Search,
    { index, children }: Pick<Root, "index" | "children">,
    sightings: readonly Sighting[],
  ): Promise<Node[]> {
    const traces = await mapLimited(sightings, WIDTH, (each) => search.tracesIn(each));
    const within = async (nodes: readonly Node[], first: number): Promise<Node[]> => {
      let next = first;
      const placed = nodes.map((node) => {
        next += segmentCount(node);
        return { node, at: next - segmentCount(node) };
      });
      const parts = await mapLimited(placed, WIDTH, async ({ node, at }) => {
        if (!traces.slice(at, at + segmentCount(node)).some(Boolean)) return [node];
        return isSegment(node)
          ? this.#replace(node, index, sightings[at]!, traces[at]!)
          : within(await readPage(this.#call, node), at);
      });
      return parts.flat();
    };
    return within(children, 0);
  }

  async #replace(segment: Segment, index: string | null, sighting: Sighting, traces: Traces): Promise<Segment[]> {
    const schema = traces.isInDropped ? keptIn(segment) : segment.schema;
    const shape = { schema, index: index === null ? null : segment.schema.names[positionIn(segment, index)!]! };
    const id = createHash("sha256")
      .update(JSON.stringify([fileIdOf(segment), schema.names, shape.index, [...traces.entries].sort()]))
      .update(sighting.picks)
      .digest("hex");
    const earlier = this.#written.get(id);
    const isLost = async (): Promise<boolean> => {
      const written = await earlier?.catch(() => undefined);
      return written === undefined || (written !== null && !this.#destination && !this.#uploads.isSafe(written.name));
    };
    if ((!earlier || (await isLost())) && this.#written.get(id) === earlier)
      this.#written.set(id, this.#write(shape, sighting, traces));
    const written = await this.#written.get(id);
    // The file has the names that it had, so the mapping still holds.
    return written ? [{ ...written, mapping: segment.mapping?.filter(({ from }) => written.schema.field(from)) }] : [];
  }

  async #write(
    shape: TableShape,
    { call, segment, file, picks }: Sighting,
    { entries }: Traces,
  ): Promise<Segment | null> {
    const rows = segment.rows - picks.length;
    if (rows === 0) return null;
    const columns: Column[] = [];
    for (const column of (await readSegment(call, unmapped(segment), shape.schema, { file })).columns) {
      await call.pace.before(columnBytes(column) * COST.byte);
      const rest = withoutRows(column, picks);
      columns.push(entries.size > 0 ? withoutEntries(rest, entries) : rest);
    }
    const config = { ...this.#call.config, encoding: encodingOf(segment) };
    const sink = new SegmentSink({ ...this.#call, config }, this.#uploads, this.#destination);
    return (await sink.write(shape, { rows, columns })).segment;
  }
}
