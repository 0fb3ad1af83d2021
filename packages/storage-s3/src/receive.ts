// Node gives every read of a socket a fresh buffer, and collecting those takes a fifth of a large download's time.
// So a body that has a destination is copied there as it is parsed, and its socket reads into one buffer again and again.
import type { OnReadOpts, Socket } from "node:net";
import { setImmediate } from "node:timers";
import { fresh } from "@firn/core/storage";

const SMALL_BYTES = 16 * 1024;
const LARGE_BYTES = 256 * 1024;
/** Once one turn of the event loop has taken this much, each socket waits for the next after one more read. */
const TURN_BYTES = 6 * 2 ** 20;

/** Where the body of a reply is to go, by the signal of its request. */
export const destinations = new WeakMap<AbortSignal, Uint8Array>();

const reusable = new WeakMap<Socket, Uint8Array>();
/** What has become of the bytes of the current read. */
const read = { moved: 0, isInBody: false };
let next: Uint8Array | undefined;
let turn = { bytes: 0, stopped: new Set<Socket>() };

/** Gives a function that moves each chunk of a body to its place, and returns that place. */
export function moverInto(destination: Uint8Array, length: number): (chunk: Uint8Array) => Buffer {
  let filled = 0;
  return (chunk) => {
    destination.set(chunk, filled);
    filled += chunk.length;
    read.moved += chunk.length;
    read.isInBody = filled < length;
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
    Object.assign(read, { moved: 0, isInBody: false });
    this.push(buffer.subarray(0, length));
    this.emit("readable");
    // INVARIANT: a buffer is read into again only if all that it held has been moved. Anything else may still be in use.
    const isSpent = read.moved === length && this.readableLength === 0;
    if (!isSpent && reusable.get(this) === buffer) reusable.delete(this);
    if (read.isInBody && !reusable.has(this)) reusable.set(this, fresh(LARGE_BYTES));
    next = read.isInBody ? reusable.get(this) : undefined;
    return !read.isInBody || mayReadOn(this, length);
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
