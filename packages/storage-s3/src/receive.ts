// Node gives every read of a socket a fresh buffer, and collecting those takes a fifth of a large download's time.
// So once a body that has a destination has begun, its socket reads the rest straight into its place.
import type { OnReadOpts, Socket } from "node:net";
import { setImmediate } from "node:timers";
import { fresh } from "@firn/core/storage";

const SMALL_BYTES = 16 * 1024;
/** Each read costs a pass through the HTTP parser, which also copies it. Larger ones would leave the processor's cache. */
const LARGE_BYTES = 2 ** 20;
/** Once one turn of the event loop has taken this much, each socket waits for the next after one more read. */
const TURN_BYTES = 6 * 2 ** 20;

/** Where the body of a reply is to go, by the signal of its request. */
export const destinations = new WeakMap<AbortSignal, Uint8Array>();

/** The memory of the read that is being parsed, and the place of the next bytes of the body to which it has added. */
let read: { readonly buffer: ArrayBufferLike; rest?: Uint8Array } | undefined;
let next: Uint8Array | undefined;
let turn = { bytes: 0, stopped: new Set<Socket>() };

/** Gives a function that puts each chunk of a body in its place, where it may lie already, and returns that place. */
export function moverInto(destination: Uint8Array, length: number): (chunk: Uint8Array) => Buffer {
  let filled = 0;
  return (chunk) => {
    destination.set(chunk, filled);
    filled += chunk.length;
    if (chunk.buffer === read?.buffer) read.rest = destination.subarray(filled, Math.min(filled + LARGE_BYTES, length));
    return Buffer.from(destination.buffer, destination.byteOffset + filled - chunk.length, chunk.length);
  };
}

/** Node asks for the next `buffer` of a socket when it connects, and straight after each `callback`. */
export const onread: OnReadOpts = {
  buffer() {
    const buffer = next ?? fresh(SMALL_BYTES);
    next = undefined;
    return buffer;
  },
  callback(this: Socket, length, buffer) {
    read = { buffer: buffer.buffer };
    this.push(buffer.subarray(0, length));
    this.emit("readable");
    // INVARIANT: a socket reads into a destination only when it holds no earlier bytes, and never past the body's end.
    next = read.rest?.length && this.readableLength === 0 ? read.rest : undefined;
    read = undefined;
    return !next || mayReadOn(this, length);
  },
};

/** Node reads every socket until it is empty, which for a nearby server is the whole of each body in one turn. */
function mayReadOn(socket: Socket, length: number): boolean {
  if (turn.bytes === 0) setImmediate(endTurn);
  turn.bytes += length;
  if (turn.bytes > TURN_BYTES) turn.stopped.add(socket);
  return turn.bytes <= TURN_BYTES;
}

function endTurn(): void {
  const { stopped } = turn;
  turn = { bytes: 0, stopped: new Set() };
  for (const socket of stopped) socket.read(0);
}
