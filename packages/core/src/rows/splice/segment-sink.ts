import { throwIfAborted, unlessDamaged } from "../../base/errors.ts";
import { COST } from "../../base/pace.ts";
import { idOf } from "../../storage/keys.ts";
import { type Batch, batchBytes } from "../columns/column.ts";
import type { TableContext, TableUploads } from "../table/context.ts";
import { unmapped } from "../table/mapping.ts";
import { hasPackedColumn, type Segment } from "../table/nodes.ts";
import type { TableShape } from "../table/row-index.ts";
import { dataFile, readSegmentFile } from "../table/segment-file.ts";
import { draftSegment, encodeDraft } from "./segment-draft.ts";

/** What a request holds besides its rows, so that tiny segments are bounded too. */
const OVERHEAD_BYTES = 64 * 1024;

/** Names an encoded segment and starts its upload. There is none if the same bytes are stored already. */
export type Destination = (bytes: Uint8Array) => { name: string; stored?: Promise<void> };

/** Turns one call's batches into stored segments. Encoding overlaps uploading, within the store's budget of bytes. */
export class SegmentSink {
  readonly #call: TableContext;
  readonly #uploads: TableUploads;
  readonly #destination: Destination;
  /** Whether a segment's bytes are free again once it is stored. */
  readonly #recycles: boolean;
  /** Lets an attempt after a lost race keep what the one before it uploaded. */
  readonly #written = new WeakMap<Batch, { index: string | null; segment: Segment }>();
  #reusable = new Map<string | null, Segment>();
  #latest: Omit<Segment, "name"> | undefined;
  /** Set if its batches may lie in memory that the caller can change. */
  isBorrowing = false;

  constructor(call: TableContext, uploads: TableUploads, destination?: Destination) {
    this.#call = call;
    this.#uploads = uploads;
    this.#recycles = call.files.keepsNoBytes && !destination;
    this.#destination =
      destination ??
      ((bytes) => {
        const name = uploads.newName();
        return { name, stored: uploads.put(call.files.keyOf("data", name), bytes) };
      });
  }

  /** Offers the base version's segments in place of new ones with the same rows. No others are safe from a sweep. */
  reuse(segments: readonly Segment[]): void {
    const fits = (segment: Segment): boolean =>
      segment.digest !== null && (this.#call.config.encoding === "packed" || !hasPackedColumn(segment));
    this.#reusable = new Map(segments.filter(fits).map((segment) => [segment.digest, unmapped(segment)]));
  }

  /** Whether the current attempt may commit a segment that an earlier one got from `write`. */
  isSafe({ name, digest }: Segment): boolean {
    return this.#uploads.isSafe(name) || this.#reusable.get(digest)?.name === name;
  }

  /** Waits for room in the budget. `segment` resolves once it is encoded, which is before it is stored. */
  async write(shape: TableShape, batch: Batch): Promise<{ segment: Promise<Segment> }> {
    const earlier = this.#written.get(batch);
    if (earlier?.index === shape.index && this.isSafe(earlier.segment))
      return { segment: Promise.resolve(earlier.segment) };
    const held = batchBytes(batch) + OVERHEAD_BYTES;
    return this.#withBudget(held, () => this.#encode(shape, batch));
  }

  /** Starts to store the checked bytes of another segment under a new name. `durable` tells if that fails. */
  async copy(segment: Segment, read: () => Promise<Uint8Array>): Promise<Segment> {
    const name = this.#uploads.newName(idOf(segment.name));
    let reading: Promise<Uint8Array> | undefined;
    const send = async (): Promise<Upload> => {
      reading = read();
      // A failed upload ends the whole call. A source that has gone fails only this copy, so that the call can start again.
      const bytes = await reading.catch(() => undefined);
      if (bytes) await this.#uploads.put(this.#call.files.keyOf("data", name), bytes);
      if (bytes) this.#call.advance({ rows: segment.rows, bytes: segment.bytes });
      return { segment };
    };
    await this.#withBudget(segment.bytes + OVERHEAD_BYTES, send);
    await reading;
    return { ...segment, name };
  }

  /** Resolves once all that was written can be read back. */
  durable(): Promise<void> {
    return this.#uploads.durable();
  }

  async #withBudget(bytes: number, work: () => Promise<Upload>): Promise<{ segment: Promise<Segment> }> {
    const { byteBudget, signal } = this.#call;
    await byteBudget.acquire(bytes, signal);
    try {
      this.#uploads.throwIfFailed();
    } catch (error) {
      byteBudget.release(bytes);
      throw error;
    }
    const upload = work();
    this.#uploads.track(upload.then(({ stored }) => stored).finally(() => byteBudget.release(bytes)));
    return { segment: this.#uploads.track(upload.then(({ segment }) => segment)) };
  }

  async #encode(shape: TableShape, batch: Batch): Promise<Upload> {
    const { config, pace, pool, signal } = this.#call;
    await pace.before(Number(config.dedup) * batchBytes(batch) * COST.byte + batch.columns.length * COST.value);
    throwIfAborted(signal);
    const lease = pool.lease();
    const copyInto = this.isBorrowing ? { allocate: lease.allocate, pace } : undefined;
    const draft = await draftSegment(config, shape, batch, copyInto);
    const twin = this.#reusable.get(draft.digest);
    if (twin && (await this.#isSound(twin))) {
      this.#call.advance({ rows: twin.rows });
      lease.release();
      return { segment: twin };
    }
    const { file, segment } = await encodeDraft(this.#call, draft, lease, () => this.#latest);
    this.#latest = segment;
    const isPooled = lease.buffers.delete(file.buffer);
    lease.release();
    const upload = this.#send(file, segment);
    if (isPooled && this.#recycles)
      upload.stored?.then(
        () => pool.keep(file.buffer),
        () => {},
      );
    this.#written.set(batch, { index: shape.index, segment: upload.segment });
    return upload;
  }

  /** Writing a table again is how damage is mended, so a damaged segment must not be shared. */
  async #isSound(segment: Segment): Promise<boolean> {
    const reading = readSegmentFile(dataFile(this.#call, segment.name), segment, this.#call.pace);
    return (await unlessDamaged(reading)) !== undefined;
  }

  #send(bytes: Uint8Array, segment: Omit<Segment, "name">): Upload {
    const { name, stored } = this.#destination(bytes);
    const progress = { rows: segment.rows, bytes: bytes.length };
    return { segment: { ...segment, name }, stored: stored?.then(() => this.#call.advance(progress)) };
  }
}

interface Upload {
  readonly segment: Segment;
  readonly stored?: Promise<void> | undefined;
}
