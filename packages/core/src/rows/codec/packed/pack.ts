// Packs a column, where that makes it small enough.
import { DataType, Int32 } from "apache-arrow";
import { loadKernels, STRIPE_ROWS } from "../../../base/kernels/kernels.ts";
import type { Workspace } from "../../../base/memory.ts";
import { COST } from "../../../base/pace.ts";
import { addKernelSummary, emptySummary, type Summary } from "../../columns/bounds.ts";
import { padded } from "../../columns/buffers.ts";
import { codesOf, encodeCells } from "../../columns/codes.ts";
import { bytesOf, type Column, columnBytes, sliceColumn } from "../../columns/column.ts";
import { isUnsigned } from "../../columns/numbers.ts";
import { lacksRepeats } from "../../columns/repeats.ts";
import { widthOf } from "../../columns/types.ts";
import { type Codec, trialOf } from "../compression/compression.ts";
import * as layout from "./layout.ts";

export interface Packed {
  readonly bytes: Uint8Array;
  /** Of a column of codes. */
  readonly dictionary?: Column;
  /** Of a column of numbers. */
  readonly summary?: Summary;
}

export interface PackOptions {
  /** The most that packing may leave of a column's plain size. */
  readonly maxShare: number;
  /** What the column would be compressed with otherwise. */
  readonly codec: Codec | undefined;
}

const SAMPLE_BYTES = 2048;
/** A packed column reads faster than a compressed one, which is worth a few more bytes. */
const PREFERENCE = 1.5;
/** A column that packs to this share is packed, however well it would compress. */
const NEGLIGIBLE_SHARE = 0.05;
/** Floats that are no decimals are read in place when they are plain, so packing them must save much more. */
const RAW_FLOAT_SHARE = 0.5;
/** A block's header, its bitmap and the padding of its codes take no more. */
const MAX_BLOCK_OVERHEAD = 256;
const CODE_TYPE = new Int32();
const NO_BITS = new Uint8Array(8);

/** `undefined` for a type that is not packed, and for a column that would not gain. */
export async function packColumn(
  column: Column,
  options: PackOptions,
  workspace: Workspace,
): Promise<Packed | undefined> {
  const packing = layout.packingOf(column.type);
  if (!packing) return undefined;
  return (packing === "codes" ? packCodes : packNumbers)(column, options, workspace);
}

async function packNumbers(
  column: Column,
  { maxShare, codec }: PackOptions,
  workspace: Workspace,
): Promise<Packed | undefined> {
  const width = widthOf(column.type);
  const sampleRows = Math.min(column.length, SAMPLE_BYTES / width);
  const sampleStart = (column.length - sampleRows) >> 1;
  const sample = sliceColumn(column, sampleStart, sampleStart + sampleRows);
  const block = packStripe(sample, 0);
  const isRawFloat = DataType.isFloat(column.type) && block[layout.HEADER.exponent] === layout.NO_EXPONENT;
  if (block.length > maxShare * (isRawFloat ? RAW_FLOAT_SHARE : 1) * columnBytes(sample)) return undefined;

  const compressedShare = codec ? (await trialOf(codec, column.values, width === 8)).share : 1;
  const allowed = Math.min(1, Math.max(PREFERENCE * compressedShare || 0, NEGLIGIBLE_SHARE));
  const summary = emptySummary();
  const bytes = await packBlocks(column, [], maxShare * allowed * columnBytes(column), workspace, summary);
  return bytes && { bytes, summary };
}

async function packCodes(column: Column, { maxShare }: PackOptions, workspace: Workspace): Promise<Packed | undefined> {
  const isDictionary = DataType.isDictionary(column.type);
  await workspace.pace.before(column.length * COST.key + column.values.length * COST.byte);
  if (!isDictionary && maxShare <= 1 && lacksRepeats(column, workspace.allocate)) return undefined;
  const coded = isDictionary
    ? codesOf(column, workspace.allocate)
    : encodeCells(column, (maxShare * column.length) / 2, workspace.allocate);
  if (!coded || !fitsFormat(coded.dictionary)) return undefined;

  const { dictionary } = coded;
  const sizes = Uint32Array.of(dictionary.length, dictionary.values.length, isDictionary ? 0 : column.values.length);
  const preface = [bytesOf(sizes), bytesOf(dictionary.offsets), dictionary.values];
  const codes = { ...column, type: CODE_TYPE, values: bytesOf(coded.codes), children: [] };
  const plainBytes =
    columnBytes(column) + (isDictionary ? columnBytes(dictionary) + layout.DICTIONARY_HEADER_BYTES : 0);
  const bytes = await packBlocks(codes, preface, maxShare * plainBytes, workspace);
  return bytes && { bytes, dictionary };
}

function fitsFormat({ length, nullCount, offsets, values }: Column): boolean {
  const isSmall = length <= layout.MAX_ENTRIES && values.length <= layout.MAX_DICTIONARY_BYTES;
  return length > 0 && nullCount === 0 && isSmall && layout.longestEntry(offsets) <= layout.MAX_ENTRY_BYTES;
}

/** The parts of `preface`, padded, and then the column's blocks; or `undefined` if they take more than `maxBytes`. */
async function packBlocks(
  column: Column,
  preface: readonly Uint8Array[],
  maxBytes: number,
  { allocate, pace }: Workspace,
  summary?: Summary,
): Promise<Uint8Array | undefined> {
  const head = Buffer.concat(preface);
  let end = padded(head.length);
  const worst = end + column.values.length + Math.ceil(column.length / layout.BLOCK_ROWS) * MAX_BLOCK_OVERHEAD;
  const bytes = allocate(Math.floor(Math.min(maxBytes, worst)));
  if (end > bytes.length) return undefined;
  bytes.fill(0, head.length, end).set(head);
  for (let start = 0; start < column.length; start += STRIPE_ROWS) {
    if (start % (16 * STRIPE_ROWS) === 0) await pace.before(Math.min(column.length, 16 * STRIPE_ROWS) * COST.key);
    const blocks = packStripe(column, start);
    if (summary) addKernelSummary(summary);
    if (end + blocks.length > bytes.length) return undefined;
    bytes.set(blocks, end);
    end += blocks.length;
  }
  return bytes.subarray(0, end);
}

/** The result lasts until the next kernel runs. */
function packStripe(column: Column, start: number): Uint8Array {
  const kernels = loadKernels();
  const { type, length, values, validity } = column;
  const rows = Math.min(STRIPE_ROWS, length - start);
  const width = widthOf(type);
  const isFloat = DataType.isFloat(type);
  kernels.put(kernels.INPUT, values.subarray(start * width, (start + rows) * width));
  if (validity) {
    const bits = validity.subarray(start >> 3, (start + STRIPE_ROWS) >> 3);
    kernels.put(kernels.VALIDITY, bits);
    kernels.put(kernels.VALIDITY + bits.length, NO_BITS);
  }
  const isSigned = !isFloat && !isUnsigned(type);
  return kernels.get(kernels.OUTPUT, kernels.packBlocks(rows, width, isSigned, isFloat, validity !== undefined));
}
