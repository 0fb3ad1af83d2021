// Runs before every test file. Memory that goes back to a pool is overwritten, so that any later use of it shows.
import { BufferPool } from "../../packages/core/src/base/memory.ts";

const KEEP = Symbol.for("firn.test.keep");

BufferPool.prototype[KEEP] ??= BufferPool.prototype.keep;
BufferPool.prototype.keep = function (buffer) {
  if (buffer.byteLength > 0) new Uint8Array(buffer).fill(0xa5);
  this[KEEP](buffer);
};
