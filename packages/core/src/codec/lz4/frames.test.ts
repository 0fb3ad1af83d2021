import fc from "fast-check";
import { compressFrame, compressSync, decompressFrame } from "lz4-napi";
import { expect, test } from "vitest";
import { fresh } from "../../memory.ts";
import { packFrame, unpackFrame } from "./frames.ts";
import { BLOCK_BYTES, runHere } from "./kernels.ts";

const PACKERS = ["packRepeats", "packNeighbours", "packBytes"];
const same = (a, b) => Buffer.compare(a, b) === 0;

/** Words from a small set, runs and noise, cut to any length. */
function sample(length, seed, distinct) {
  let state = seed | 1;
  const draw = (count) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 8) % count;
  };
  const words = new Float64Array(Math.ceil(length / 8));
  for (let at = 0; at < words.length; ) {
    const run = draw(50) === 0 ? draw(600) : 1;
    words.fill(draw(distinct) / 100, at, at + run);
    at += run;
  }
  const bytes = new Uint8Array(words.buffer, 0, length);
  for (let n = seed % 3 === 0 ? length >> 2 : 0; n > 0; n--) bytes[draw(length)] = draw(256);
  return bytes;
}

const samples = (maxLength) =>
  fc.tuple(fc.nat(maxLength), fc.nat(), fc.constantFrom(1, 3, 200, 2 ** 20)).map((settings) => sample(...settings));

test.for(PACKERS)("another decoder reads what %s writes", async (packer) => {
  const property = fc.asyncProperty(fc.oneof(samples(40), samples(3000), samples(200_000)), async (bytes) => {
    const frame = await packFrame(packer, bytes, fresh);
    expect(same(await decompressFrame(Buffer.from(frame)), bytes)).toBe(true);
    expect(same(await unpackFrame(frame, bytes.length, fresh), bytes)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

test("frames of many blocks are whole, with enough of them at once to start the threads", async () => {
  const lengths = [BLOCK_BYTES - 1, BLOCK_BYTES, BLOCK_BYTES + 1, 3 * BLOCK_BYTES + 12, 5 * BLOCK_BYTES];
  const inputs = lengths.map((length, seed) => sample(length, seed, seed === 3 ? 2 ** 20 : 200));
  for (const packer of [...PACKERS, ...PACKERS]) {
    const check = async (bytes) => {
      const frame = await packFrame(packer, bytes, fresh);
      expect(same(await decompressFrame(Buffer.from(frame)), bytes)).toBe(true);
      expect(same(await unpackFrame(frame, bytes.length, fresh), bytes)).toBe(true);
    };
    await Promise.all(inputs.map(check));
  }
});

test("another encoder's frames and blocks are read", async () => {
  const property = fc.asyncProperty(samples(100_000), async (bytes) => {
    expect(same(await unpackFrame(await compressFrame(Buffer.from(bytes)), bytes.length, fresh), bytes)).toBe(true);
    const block = compressSync(Buffer.from(bytes)).subarray(4);
    expect(runHere("unpack", block, (output) => same(output, bytes))).toBe(true);
  });
  await fc.assert(property, { seed: 2, numRuns: 200 });
});

test("a damaged block never shows bytes of an earlier job", () => {
  const property = fc.property(
    samples(2000),
    fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1 }),
    (bytes, edits) => {
      const block = runHere("packBytes", bytes, (output) => Buffer.from(output));
      for (const [at, value] of edits) block[at % block.length] = value;
      const [first, second] = [1, 2].map((filler) => {
        runHere("unpack", compressSync(Buffer.alloc(70_000, filler)).subarray(4), () => {});
        return runHere("unpack", block, (output) => output && Buffer.from(output).toString("hex"));
      });
      expect(first).toBe(second);
    },
  );
  fc.assert(property, { seed: 3, numRuns: 2000 });
});
