/// <reference path="./web-assembly.d.ts" />
// Runs the WebAssembly kernels: on a worker thread that has room, or else on this one. The threads hold no state, and
// serve the whole process as libuv's do.
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { asBuffer } from "../../columns/column.ts";
import { assert } from "../../errors.ts";
import { COMPILED } from "./compiled.ts";

export type Kernel = "packRepeats" | "packNeighbours" | "packBytes" | "unpack";

/** The most that a packer takes, and that `unpack` gives. */
export const BLOCK_BYTES = 2 ** 20;

/** Is shown a kernel's output, which is overwritten once it returns. `undefined` if the input was malformed. */
type Receiver<T> = (output: Uint8Array | undefined) => T;

/** Copying to and from the threads keeps this one busy, so it could not feed more. */
const MAX_THREADS = 3;
/** Enough that a thread has work while this one is busy. */
const SLOTS_EACH = 6;
/** A smaller job is done sooner than it is handed over. */
const MIN_HANDED_BYTES = 128 * 1024;
/** Starting the threads takes about as long as this much work, so small programs never start them. */
const START_AFTER_BYTES = 32 * 2 ** 20;
const PAGE_BYTES = 2 ** 16;
const MEMORY_PAGES = 512;

// As text, so that it needs no file of its own in a user's bundle.
const THREAD_SOURCE = `
const { parentPort, workerData: { compiled, memory } } = require("node:worker_threads");
const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
parentPort.on("message", ([kernel, slot, length]) => parentPort.postMessage(exports[kernel](slot, length)));
parentPort.postMessage(0);`;

type Exports = Record<Kernel, (slot: number, length: number) => number> &
  Record<"INPUT" | "OUTPUT" | "SLOT_BYTES", { readonly value: number }>;

let compiled: WebAssembly.Module | undefined;

/** Memory that a thread can share, cut into slots for one job each. */
class Bench {
  readonly memory = new WebAssembly.Memory({ initial: MEMORY_PAGES, maximum: MEMORY_PAGES, shared: true });
  readonly #bytes = Buffer.from(this.memory.buffer);
  readonly #exports: Exports;

  constructor() {
    compiled ??= new WebAssembly.Module(Buffer.from(COMPILED, "base64"));
    this.#exports = new WebAssembly.Instance(compiled, { env: { memory: this.memory } }).exports as Exports;
  }

  /** The first page is the compiler's. */
  slot(position: number): number {
    return PAGE_BYTES + position * this.#exports.SLOT_BYTES.value;
  }

  load(slot: number, input: Uint8Array): void {
    copyBytes(this.#bytes.subarray(slot + this.#exports.INPUT.value), input);
  }

  run(kernel: Kernel, slot: number, length: number): Uint8Array | undefined {
    return this.output(slot, this.#exports[kernel](slot, length));
  }

  output(slot: number, length: number): Uint8Array | undefined {
    const start = slot + this.#exports.OUTPUT.value;
    return length < 0 ? undefined : this.#bytes.subarray(start, start + length);
  }
}

class Thread {
  /** Empty until the thread has started, and once it has failed. */
  free: number[] = [];
  readonly #bench = new Bench();
  readonly #worker: Worker;
  /** In the order of their answers. With no length, the thread has failed. */
  readonly #jobs: ((length?: number) => void)[] = [];

  constructor() {
    const workerData = { compiled, memory: this.#bench.memory };
    this.#worker = new Worker(THREAD_SOURCE, { eval: true, workerData, execArgv: [], env: {} });
    this.#jobs.push((length) => {
      if (length !== undefined) this.free = Array.from({ length: SLOTS_EACH }, (_, at) => this.#bench.slot(at));
    });
    this.#worker.on("message", (length: number) => {
      this.#jobs.shift()!(length);
      if (this.#jobs.length === 0) this.#worker.unref();
    });
    this.#worker.on("error", () => {}).unref();
    this.#worker.on("exit", () => {
      for (const finish of this.#jobs.splice(0)) finish();
      this.free = [];
    });
  }

  run<T>(kernel: Kernel, input: Uint8Array, receive: Receiver<T>): Promise<T> {
    const slot = this.free.pop()!;
    this.#bench.load(slot, input);
    this.#worker.ref();
    this.#worker.postMessage([kernel, slot, input.length]);
    return new Promise((resolve, reject) => {
      this.#jobs.push((length) => {
        try {
          resolve(length === undefined ? runHere(kernel, input, receive) : receive(this.#bench.output(slot, length)));
        } catch (error) {
          reject(error);
        }
        this.free.push(slot);
      });
    });
  }
}

/** Null in a process that may not run WebAssembly, or that lacks the address space for it. */
let own: Bench | null | undefined;
let threads: Thread[] | undefined;
let workDone = 0;

export function hasKernels(): boolean {
  try {
    if (own === undefined) own = new Bench();
  } catch {
    own = null;
  }
  return own !== null;
}

export function runHere<T>(kernel: Kernel, input: Uint8Array, receive: Receiver<T>): T {
  assert(hasKernels() && own, "the kernels can run");
  own.load(own.slot(0), input);
  return receive(own.run(kernel, own.slot(0), input.length));
}

/** `plainBytes` is the size of the uncompressed side, which tells how long the job takes. */
export function run<T>(kernel: Kernel, input: Uint8Array, plainBytes: number, receive: Receiver<T>): T | Promise<T> {
  if (plainBytes < MIN_HANDED_BYTES) return runHere(kernel, input, receive);
  workDone += plainBytes;
  if (workDone > START_AFTER_BYTES) threads ??= startThreads();
  const idlest = threads?.toSorted((a, b) => b.free.length - a.free.length)[0];
  return idlest?.free.length ? idlest.run(kernel, input, receive) : runHere(kernel, input, receive);
}

function startThreads(): Thread[] {
  try {
    return Array.from({ length: Math.min(availableParallelism() - 1, MAX_THREADS) }, () => new Thread());
  } catch {
    // The process may be one that is not allowed threads.
    return [];
  }
}

/** `set` copies shared memory with atomic steps, up to twenty times slower than this. */
export function copyBytes(target: Uint8Array, source: Uint8Array): void {
  if (source.length > 0) asBuffer(target).fill(source, 0, source.length);
}
