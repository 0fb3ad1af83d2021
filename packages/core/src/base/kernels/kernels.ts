/// <reference path="./web-assembly.d.ts" />
// This thread's instance of the WebAssembly kernels, whose source in packages/core/assembly describes each.
// Their memory is scratch space that all work on the thread shares: nothing in it outlasts an `await`.

import { FirnError } from "../errors.ts";
import { KERNELS } from "./compiled.ts";

/** The most bytes that a kernel takes or gives at once. */
export const WINDOW_BYTES = 2 ** 20;
/** The rows that are worked on at once: few enough that their columns stay in the processor's cache. */
export const STRIPE_ROWS = 8192;
/** For fewer rows, a loop in JavaScript is done before a kernel is called. */
export const MIN_KERNEL_ROWS = 64;

/** Each is where a region starts in `memory`. */
type Regions = Record<
  "INPUT" | "OUTPUT" | "ROWS" | "CODES" | "VALIDITY" | "SUMMARY" | "DICTIONARY_OFFSETS" | "DICTIONARY_BYTES",
  number
>;

interface Functions {
  compressRepeats(length: number): number;
  compressNeighbours(length: number): number;
  compressBytes(length: number): number;
  decompress(length: number, enough: number): number;
  packBlocks(rows: number, size: number, isSigned: boolean, isFloat: boolean, hasNulls: boolean): number;
  unpackBlocks(firstRow: number, rows: number, size: number, picks: number, entries: number, ofNull: number): number;
  startDictionary(): void;
  encodeCells(rows: number, size: number, hasNulls: boolean): number;
  hashCells(rows: number, size: number): void;
  expandCodes(rows: number, start: number): number;
  dropNulls(rows: number, size: number): number;
  findBars(rows: number, origin: bigint, length: bigint, last: bigint): number;
  boundCells(count: number): void;
  boundFloats(count: number, size: number, hasNulls: boolean): void;
  boundIntegers(count: number): void;
  shiftOffsets(count: number, first: number): void;
  narrowOffsets(count: number, first: bigint): number;
  widenIntegers(rows: number, size: number, isSigned: boolean): void;
  widenFloats(rows: number): void;
  ascends(count: number, size: number): number;
  markIntegers(rows: number, low: bigint, high: bigint): void;
  markDoubles(rows: number, low: number, high: number): void;
  markPairs(rows: number, less: boolean, equal: boolean): void;
  negateTruths(rows: number): void;
  joinTruths(rows: number, isLesser: boolean): void;
  hasTies(rows: number): number;
  hasRepeatedHash(rows: number): number;
  pickTrue(rows: number, first: number): number;
  reaches(rows: number, limit: number): number;
  multiply(rows: number): void;
  toDoubles(rows: number): void;
  endsOfRuns(rows: number, isLast: boolean): number;
  greatestDoubleOfRuns(rows: number, direction: number): number;
  greatestIntegerOfRuns(rows: number, flipped: bigint): number;
  addDoubles(rows: number): void;
  addHalves(rows: number): void;
}

export interface Kernels extends Readonly<Regions>, Functions {
  readonly memory: Uint8Array;
  put(region: number, content: ArrayBufferView): void;
  /** A view, which the next kernel may overwrite. */
  get(region: number, length: number): Uint8Array;
}

let instance: Kernels | undefined;

export function loadKernels(): Kernels {
  instance ??= instantiate();
  return instance;
}

const modules = new Map<string, WebAssembly.Module>();

/** What a new instance of one of the compiled modules exports. */
export function newInstance(base64: string): unknown {
  try {
    if (!modules.has(base64)) modules.set(base64, new WebAssembly.Module(Buffer.from(base64, "base64")));
    return new WebAssembly.Instance(modules.get(base64)!).exports;
  } catch (cause) {
    const advice = "Start Node without --jitless, and without a limit on its address space.";
    throw new FirnError("E_UNSUPPORTED_STORE", `Firn needs WebAssembly, which this process cannot run. ${advice}`, {
      cause,
    });
  }
}

interface Numbers extends ArrayBufferView {
  readonly length: number;
  subarray(start: number, end: number): Numbers;
}

/** Takes `from` through a kernel that reads `INPUT` and writes `OUTPUT`, a stripe at a time. `to` is as long as `from`. */
export function convert(from: Numbers, to: Numbers, kernel: (rows: number, start: number) => void): void {
  const kernels = loadKernels();
  for (let start = 0; start < to.length; start += STRIPE_ROWS) {
    const stripe = to.subarray(start, start + STRIPE_ROWS);
    kernels.put(kernels.INPUT, from.subarray(start, start + STRIPE_ROWS));
    kernel(stripe.length, start);
    new Uint8Array(to.buffer, stripe.byteOffset).set(kernels.get(kernels.OUTPUT, stripe.byteLength));
  }
}

function instantiate(): Kernels {
  const exports = newInstance(KERNELS) as Record<string, { readonly value?: number }>;
  const memory = new Uint8Array((exports.memory as WebAssembly.Memory).buffer);
  const members = Object.fromEntries(Object.entries(exports).map(([name, member]) => [name, member.value ?? member]));
  return {
    ...(members as unknown as Regions & Functions),
    memory,
    put: (region, { buffer, byteOffset, byteLength }) =>
      memory.set(new Uint8Array(buffer, byteOffset, byteLength), region),
    get: (region, length) => memory.subarray(region, region + length),
  };
}
