// The decoders that we wrote, on bytes that lie. Each must answer or give a FirnError, and never believe a length.

import { crc32 } from "node:zlib";
import * as arrow from "apache-arrow";
import { backend, FirnError, sweep, toRows, verify } from "firndb";
import { afterEach, beforeEach, expect, test } from "vitest";
import { handleOf } from "../../../../packages/core/src/api/library.ts";
import { loadKernels } from "../../../../packages/core/src/base/kernels/kernels.ts";
import { fresh } from "../../../../packages/core/src/base/memory.ts";
import { Pace } from "../../../../packages/core/src/base/pace.ts";
import { packColumn } from "../../../../packages/core/src/rows/codec/packed/pack.ts";
import { PackedColumn } from "../../../../packages/core/src/rows/codec/packed/unpack.ts";
import { SchemaCache } from "../../../../packages/core/src/rows/codec/schema-cache.ts";
import { Malformed } from "../../../../packages/core/src/rows/columns/buffers.ts";
import { fromData } from "../../../../packages/core/src/rows/columns/from-arrow.ts";
import { readSegment } from "../../../../packages/core/src/rows/scan/read-segment.ts";
import { readRoot } from "../../../../packages/core/src/rows/table/page.ts";
import { Dice } from "../../../support/dice.ts";
import { INDEX, libraryOn, tableOf, upTo } from "../../../support/helpers.ts";
import { PACKABLE_TYPES, packableColumn } from "../../../support/packable.ts";
import { sized } from "../../../support/places.ts";
import { ALWAYS_PACKED } from "../../../support/segments.ts";
import { count } from "../../../support/shrink.ts";
import { intercept, keysOf, kindOf } from "../../../support/spy.ts";

const item = (type) => new arrow.Field("item", type, true);
const sample = () =>
  tableOf({
    ts: [new arrow.Int64(), upTo(40).map(BigInt)],
    flag: [new arrow.Bool(), upTo(40).map((n) => (n % 3 ? n % 2 === 0 : null))],
    text: [new arrow.Utf8(), upTo(40).map((n) => "é".repeat(n % 4))],
    view: [new arrow.Utf8View(), upTo(40).map((n) => "x".repeat(n))],
    large: [new arrow.LargeUtf8(), upTo(40).map(String)],
    tag: [new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8()), upTo(40).map((n) => `t${n % 3}`)],
    list: [
      new arrow.List(item(new arrow.Struct([item(new arrow.Float64())]))),
      upTo(40).map((n) => upTo(n % 3).map(() => ({ item: 1 }))),
    ],
    none: [new arrow.Null(), upTo(40).map(() => null)],
  });

/** Mostly it overwrites an aligned word with a length that would hurt. */
function mutate(original, dice) {
  const bytes = Buffer.from(original);
  for (let edits = dice.between(1, 3); edits > 0; edits--) {
    const at = dice.below(bytes.length >> 2) * 4;
    if (dice.chance(0.3)) bytes[at + dice.below(4)] ^= 1 << dice.below(8);
    else
      bytes.writeInt32LE(
        dice.pick([
          0,
          1,
          -1,
          -8,
          41,
          255,
          65_536,
          2 ** 27,
          2 ** 31 - 1,
          -(2 ** 31),
          bytes.readInt32LE(at) + 4 - 8 * dice.below(2),
        ]) | 0,
        at,
      );
  }
  return dice.chance(0.05) ? bytes.subarray(0, dice.below(bytes.length)) : bytes;
}

async function outcomeOf(work, allowed, label) {
  const error = await work().then(
    () => undefined,
    (reason) => reason,
  );
  if (error && !(error instanceof FirnError && allowed.includes(error.code)))
    throw new Error(`${label}: ${error.message}`, { cause: error.cause ?? error });
  return error?.code ?? "ok";
}

// No input here is over 30 KB, so no decoder has reason to ask for a large array.
const REAL = Object.fromEntries(["Uint8Array", "Int32Array"].map((name) => [name, globalThis[name]]));
beforeEach(() => {
  for (const [name, Class] of Object.entries(REAL)) {
    globalThis[name] = new Proxy(Class, {
      construct(_, args) {
        if (typeof args[0] === "number" && args[0] > 2 ** 25) throw new Error(`It asked for ${args[0]} items.`);
        return new Class(...args);
      },
    });
  }
});
afterEach(() => Object.assign(globalThis, REAL));

async function stored(kind) {
  const shared = backend("memory:");
  const library = await libraryOn(
    shared,
    kind === "packed" ? ALWAYS_PACKED : { encoding: "plain", compression: kind, tuning: { minCompressedBytes: 16 } },
  );
  await library.write("s", sample(), INDEX);
  return { shared, library, file: (await shared.get((await keysOf(shared, "data"))[0])).bytes };
}

test.for(["stream", "none", "lz4", "zstd"])(
  "a user's Arrow bytes (%s) are refused, or stored so that they read",
  async (kind) => {
    const original = kind === "stream" ? arrow.tableToIPC(sample(), "stream") : (await stored(kind)).file;
    const [dice, tally, library] = [new Dice(1), {}, await libraryOn()];
    for (const n of upTo(sized(350, 700))) {
      const outcome = await outcomeOf(
        () => library.write(`s${n}`, mutate(original, dice)),
        ["E_INVALID_ARGUMENT", "E_SCHEMA", "E_LIMIT"],
        `input ${n}`,
      );
      if (outcome === "ok") toRows((await library.read(`s${n}`)).table);
      count(tally, outcome);
    }
    expect(tally.ok).toBeGreaterThan(50);
    expect(tally.E_INVALID_ARGUMENT).toBeGreaterThan(150);
  },
);

test.for(["none", "lz4", "packed"])(
  "a segment (%s) that lies under valid checksums gives E_CORRUPT, or rows",
  async (kind) => {
    const { library, file } = await stored(kind);
    const [dice, tally] = [new Dice(2), {}];
    await handleOf(library).runOn("s", { verb: "test" }, undefined, async (call) => {
      const [{ key }] = await call.objects.list("index/s/");
      const [segment] = (await readRoot({ ...call, schemas: new SchemaCache() }, key.split("/").at(-1))).children;
      for (const n of upTo(1000)) {
        const bytes = new Uint8Array(mutate(file, dice));
        const checksums = segment.pieceEnds.map((end, piece) =>
          crc32(bytes.subarray(segment.pieceEnds[piece - 1], end)),
        );
        const read = () =>
          readSegment(call, { ...segment, checksums }, segment.schema, { file: { key, read: async () => bytes } });
        count(tally, await outcomeOf(read, ["E_CORRUPT"], `segment ${n}`));
      }
    });
    expect(tally.E_CORRUPT).toBeGreaterThan(150);
  },
);

test("a packed column that lies is refused, or gives rows that owe nothing to earlier work", async () => {
  const [dice, tally, workspace] = [new Dice(4), {}, { allocate: fresh, pace: new Pace() }];
  const { memory, INPUT, DICTIONARY_BYTES } = loadKernels();
  for (const type of PACKABLE_TYPES) {
    const length = dice.pick([5, 70, 1100]);
    const column = fromData(type, packableColumn(dice, type, length).data, {
      seen: new WeakMap(),
      check: (each) => each,
    });
    const packed = await packColumn(column, { maxShare: 1e6 }, workspace);
    for (const _ of upTo(packed ? 150 : 0)) {
      // Most of a column is codes, in which any bits are valid, so half of the edits go to its start.
      const head = dice.chance(0.5) ? Math.min(48, packed.bytes.length) : packed.bytes.length;
      const bytes = new Uint8Array([...mutate(packed.bytes.subarray(0, head), dice), ...packed.bytes.subarray(head)]);
      const rows = { start: 0, end: length, picks: dice.chance(0.5) ? Int32Array.of(0, 3, length - 1) : undefined };
      const [first, second] = [0, 0xff].map((filler) => {
        for (const region of [INPUT, DICTIONARY_BYTES]) memory.fill(filler, region, region + 2 ** 16);
        try {
          const read = new PackedColumn(type, length, bytes, 2 ** 20).read(rows, (size) => fresh(size).fill(filler));
          return [read.values, read.offsets ?? []].map((array) => crc32(Buffer.from(array))).join();
        } catch (error) {
          if (error instanceof Malformed) return "refused";
          throw error;
        }
      });
      expect(first, String(type)).toBe(second);
      count(tally, first === "refused" ? first : "read");
    }
  }
  expect(tally.refused).toBeGreaterThan(500);
  expect(tally.read).toBeGreaterThan(500);
});

test("a record that lies under a valid checksum gives a FirnError, or an answer", async () => {
  const { shared, library: writer } = await stored("packed");
  await writer.createSnapshot("snap");
  await writer.append("s", sample().slice(39));
  await writer.stage("s", sample().slice(39), INDEX);
  await sweep(writer);
  const [dice, tally] = [new Dice(3), {}];
  const keys = (await keysOf(shared)).filter(
    (key) => !["data", "config"].includes(kindOf(key)) && !/bucket\/[1-7]/.test(key),
  );
  let forged;
  const library = await libraryOn(
    intercept(shared, ({ verb, key }, proceed) =>
      verb === "get" && key === forged?.key ? { bytes: new Uint8Array(forged.bytes), tag: "forged" } : proceed(),
    ),
  );
  const uses = {
    snapshot: () => library.read("s", { asOf: { snapshot: "snap" } }),
    append: () => library.read("s", { includeStaged: true }),
    queue: () => sweep(library, { dryRun: true }),
    version: () => library.read("s", { asOf: 0 }).then(() => verify(library)),
  };
  for (const n of upTo(sized(800, 2000))) {
    const key = dice.pick(keys);
    const bytes = mutate((await shared.get(key)).bytes, dice);
    const at = bytes.length - 22;
    if (at < 0) continue;
    const sum = crc32(bytes.subarray(at + 8), crc32(bytes.subarray(0, at), crc32(key.split("/").slice(2).join("/"))));
    bytes.write(sum.toString(16).padStart(8, "0"), at, "latin1");
    forged = { key, bytes };
    const use = uses[kindOf(key)] ?? (() => library.read("s").then(() => library.read("s", { asOf: 0 })));
    // A forged name or schema may just as well look like a symbol, a version or a column that is not there.
    const allowed = [
      "E_CORRUPT",
      "E_FORMAT_TOO_NEW",
      "E_NO_SUCH_SYMBOL",
      "E_NO_SUCH_VERSION",
      "E_NO_SUCH_SNAPSHOT",
      "E_SCHEMA",
    ];
    count(tally, await outcomeOf(use, allowed, `${key}, forgery ${n}`));
  }
  expect(tally.ok).toBeGreaterThan(200);
  expect(tally.E_CORRUPT).toBeGreaterThan(200);
});
