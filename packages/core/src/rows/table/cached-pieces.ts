// Reads parts of a segment through the cache. An entry is one piece, or a run of small ones, so any choice of columns can use it.
import { all } from "../../base/async/fan-out.ts";
import type { CacheKey } from "../../base/cache.ts";
import { throwIfAborted } from "../../base/errors.ts";
import type { Allocate } from "../../base/memory.ts";
import { COST } from "../../base/pace.ts";
import type { ByteRange } from "../../storage/object-store.ts";
import { checksum } from "../codec/checksum.ts";
import type { CachingContext } from "./context.ts";
import type { Segment } from "./nodes.ts";
import { endOf, joinNear, piecesFor, type SegmentFile, startOf } from "./segment-file.ts";

/** Pieces share an entry up to this size, since a file for each would cost a wide table more than its bytes do. */
const RUN_BYTES = 128 * 1024;

/** Consecutive pieces. Where they start and end depends on the segment alone. */
interface Run extends ByteRange {
  readonly pieces: readonly number[];
}

export class CachedPieces {
  readonly #call: CachingContext;
  readonly #file: SegmentFile;
  readonly #segment: Segment;
  readonly #runs: readonly Run[];
  readonly #wanted: ReadonlySet<number>;

  /** `columns` are all that will be decoded. */
  constructor(call: CachingContext, file: SegmentFile, segment: Segment, columns: readonly string[]) {
    this.#call = call;
    this.#file = file;
    this.#segment = segment;
    this.#runs = runsOf(segment);
    this.#wanted = new Set(piecesFor(segment, columns));
  }

  /**
   * As the file's own `read`, except that the gaps between the wanted columns may hold anything. Damage is passed on as it
   * came, for the decoder to report, and is never stored.
   */
  async read(range: ByteRange, allocate: Allocate): Promise<Uint8Array> {
    const { cache, files, signal } = this.#call;
    const within = this.#runs.filter((run) => run.offset < endOf(range) && endOf(run) > range.offset);
    // Only the whole file starts at 0, and all its pieces are checked.
    const runs = within.filter(({ pieces }) => range.offset === 0 || pieces.some((piece) => this.#wanted.has(piece)));
    const start = within[0]!.offset;
    const memory = allocate(Math.max(endOf(within.at(-1)!), endOf(range)) - start);
    const placeOf = (part: ByteRange): Uint8Array => memory.subarray(part.offset - start, endOf(part) - start);

    const hits = await all(runs.map((run) => cache.get(this.#keyOf(run), placeOf(run))));
    throwIfAborted(signal);
    const missed = runs.filter((_, at) => !hits[at]);
    const fileEnds = await all(
      joinNear(missed, files.requestBytes).map((span) => {
        // A range that goes past the end does so to see whether the file has grown.
        const end = endOf(span) === this.#segment.bytes ? Math.max(endOf(span), endOf(range)) : endOf(span);
        return this.#fetch(span.offset, placeOf({ offset: span.offset, length: end - span.offset }));
      }),
    );
    const wrongEnds = fileEnds.filter((end) => end !== undefined);
    if (wrongEnds.length === 0) await all(missed.map((run) => this.#keep(run, placeOf(run))));
    const end = wrongEnds.length > 0 ? Math.min(...wrongEnds) : this.#segment.bytes;
    return memory.subarray(range.offset - start, Math.min(end, endOf(range)) - start);
  }

  /** Gives where the reply ended, if that shows the file to have another length than it should. */
  async #fetch(offset: number, into: Uint8Array): Promise<number | undefined> {
    const bytes = await this.#file.read({ offset, length: into.length }, into);
    const length = Math.min(bytes.length, into.length);
    if (bytes.buffer !== into.buffer || bytes.byteOffset !== into.byteOffset)
      await this.#call.pace.inParts(length, COST.byte, (from, to) => into.set(bytes.subarray(from, to), from));
    return offset + length === Math.min(offset + into.length, this.#segment.bytes) ? undefined : offset + length;
  }

  async #keep(run: Run, bytes: Uint8Array): Promise<void> {
    const segment = this.#segment;
    const isSound = (piece: number): boolean =>
      checksum(bytes.subarray(startOf(segment, piece) - run.offset, segment.pieceEnds[piece]! - run.offset)) ===
      segment.checksums[piece];
    await this.#call.pace.before(run.length * COST.byte + run.pieces.length * COST.value);
    if (run.pieces.every(isSound)) await this.#call.cache.put(this.#keyOf(run), bytes);
  }

  #keyOf({ offset, length, pieces }: Run): CacheKey {
    const content = checksum(pieces.map((piece) => this.#segment.checksums[piece]).join());
    return { kind: "rows", name: `${this.#call.files.places.place(this.#file.key)} ${offset} ${length} ${content}` };
  }
}

function runsOf(segment: Segment): Run[] {
  const runs: { offset: number; length: number; pieces: number[] }[] = [];
  for (const [piece, end] of segment.pieceEnds.entries()) {
    const offset = startOf(segment, piece);
    if (end === offset) continue;
    if (runs.length === 0 || end - runs.at(-1)!.offset > RUN_BYTES) runs.push({ offset, length: 0, pieces: [] });
    const run = runs.at(-1)!;
    run.length = end - run.offset;
    run.pieces.push(piece);
  }
  return runs;
}
