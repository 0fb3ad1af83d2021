// The S3 backend's sockets read large bodies straight into their places. No byte may ever land in another's place.
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setImmediate } from "node:timers/promises";
import { backend } from "firndb";
import { expect, test } from "vitest";
import { Dice } from "../support/dice.ts";
import { upTo } from "../support/helpers.ts";
import { s3Url } from "../support/minio.ts";
import { ENDPOINT } from "../support/places.ts";

/** Passes replies on in pieces of any size, so that headers and bodies are cut anywhere. */
async function startChopper(dice) {
  const server = createServer({ noDelay: true }, async (client) => {
    const upstream = connect(Number(new URL(ENDPOINT).port), "127.0.0.1");
    client.on("error", () => {}).on("close", () => upstream.end());
    client.pipe(upstream);
    for await (const chunk of upstream) {
      for (let at = 0, size = 0; at < chunk.length; at += size) {
        size = dice.pick([1, 7, 100, 5000, 70_000]);
        client.write(chunk.subarray(at, at + size));
        await setImmediate();
      }
    }
    client.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

test.skipIf(!ENDPOINT)("replies that come in odd pieces, side by side, keep their bytes and their tags", async () => {
  const dice = new Dice(1);
  const server = await startChopper(dice);
  const store = backend(s3Url(`http://127.0.0.1:${server.address().port}`, randomUUID()));
  try {
    const objects = await Promise.all(
      [0, 100, 16_384, 300_000, 1_500_000].map(async (length) => {
        const bytes = randomBytes(length);
        return { key: `k${length}`, bytes, tag: (await store.put(`k${length}`, bytes)).tag };
      }),
    );
    const reader = async () => {
      const replies = [];
      for (const _ of upTo(15)) {
        const object = dice.pick(objects);
        const { length } = object.bytes;
        const into = dice.pick([new Uint8Array(length + 50_000), new Uint8Array(length >> 1), undefined]);
        replies.push({ ...object, into, got: await store.get(object.key, { into }) });
      }
      return replies;
    };
    // Checked last, since the harm would come from a later reply on the same socket.
    for (const { key, bytes, tag, into, got } of (await Promise.all(upTo(4).map(reader))).flat()) {
      expect({ tag: got.tag, differs: Buffer.compare(got.bytes, bytes) }, key).toEqual({ tag, differs: 0 });
      expect(into?.subarray(bytes.length).some(Boolean) ?? false, `${key} ran over its end`).toBe(false);
    }
  } finally {
    await store.close();
    server.close();
  }
});
