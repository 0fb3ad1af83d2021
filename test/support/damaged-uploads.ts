// What every service on a network must do with an upload that is damaged on its way.
import { expect, onTestFinished, test } from "vitest";
import { fails } from "./helpers.ts";
import { startProxy } from "./proxy.ts";

const isPut = ({ method }) => method === "PUT" || method === "POST";
const UPLOADS = [1000, 3_000_000].flatMap((size) =>
  [undefined, { kind: "if-absent" }].flatMap((condition) =>
    [true, false].map((isFirst) => ({ size, condition, isFirst })),
  ),
);

/** `storeAt` gives a new, empty store that sends its requests to the origin that it is given. */
export function damagedUploads(originOf, storeAt) {
  async function proxied() {
    const proxy = await startProxy(originOf());
    const store = storeAt(proxy.endpoint);
    onTestFinished(async () => {
      await store.close?.();
      proxy.stop();
    });
    return { proxy, store };
  }

  test.for(UPLOADS)("an upload in which a bit flips is sent again: %j", async ({ size, condition, isFirst }) => {
    const { proxy, store } = await proxied();
    if (!isFirst) await store.put("earlier", Uint8Array.of(1));
    const bytes = new Uint8Array(size).map((_, at) => at);
    proxy.next(isPut, { flip: true });
    expect((await store.put("k", bytes, { condition })).written).toBe(true);
    expect(Buffer.compare((await store.get("k")).bytes, bytes)).toBe(0);
  });

  test("an upload that is damaged at every try fails, and leaves what was there", async () => {
    const { proxy, store } = await proxied();
    await store.put("k", Uint8Array.of(1));
    proxy.rule = (request) => isPut(request) && { flip: true };
    await fails(store.put("k", new Uint8Array(300_000)), "E_STORAGE", "damaged on their way");
    expect([...(await store.get("k")).bytes]).toEqual([1]);
  });
}
