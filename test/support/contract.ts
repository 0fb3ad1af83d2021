// What every backend must do. A new backend passes by calling `contract` with a way to make an empty one.

import { expect, test } from "vitest";
import { escapeName } from "../../packages/core/src/storage/names.ts";
import { fails, upTo } from "./helpers.ts";
import { listAll } from "./spy.ts";

const bytes = (text) => new TextEncoder().encode(text);
const textOf = (found) => found && new TextDecoder().decode(found.bytes);
const IF_ABSENT = { condition: { kind: "if-absent" } };
const ifMatch = (tag) => ({ condition: { kind: "if-match", tag } });

export const ODD_NAMES = [
  ...[
    "fx",
    "fx/eur",
    "a",
    "A",
    "a%2Fb",
    "a/b",
    "a~2fb",
    "!a",
    ".",
    "..",
    "../up",
    "/",
    "a//b",
    "日経",
    "S&P 500",
    " ",
    "a ",
    "a.",
  ],
  ...[
    "con",
    "NUL",
    "xl.meta",
    "ref",
    "é",
    "e\u0301",
    "🙂",
    "line\nbreak",
    "\u0000",
    "a+b",
    "a\\b",
    "?#<>",
    "__proto__",
  ],
  ...["x".repeat(210), "x".repeat(211), "X".repeat(255), "経".repeat(85)],
];

/** `keepsEmptyFolders`: the service lists a folder for a while after its last key has gone. */
export function contract(newBackend, { keepsEmptyFolders = false } = {}) {
  const withBackend = (name, body) =>
    test(name, async () => {
      const backend = await newBackend();
      try {
        await body(backend);
      } finally {
        await backend.close?.();
      }
    });

  withBackend("get gives what put stored, and undefined for a missing key", async (backend) => {
    await backend.put("a/b", bytes("first"));
    await backend.put("a/b", bytes("second"));
    await backend.put("a/empty", bytes(""));
    expect(textOf(await backend.get("a/b"))).toBe("second");
    expect(textOf(await backend.get("a/empty"))).toBe("");
    expect(await backend.get("a/c")).toBeUndefined();
    expect(await backend.get("a")).toBeUndefined();
  });

  withBackend("a range is cut at the end of the object", async (backend) => {
    await backend.put("k", bytes("0123456789"));
    const part = async (offset, length) => textOf(await backend.get("k", { range: { offset, length } }));
    expect([await part(0, 3), await part(7, 3), await part(7, 9), await part(10, 2), await part(4, 0)]).toEqual([
      "012",
      "789",
      "789",
      "",
      "",
    ]);
    expect(await backend.get("none", { range: { offset: 0, length: 1 } })).toBeUndefined();
  });

  withBackend("a large object comes back whole", async (backend) => {
    const large = new Uint8Array(Uint32Array.from(upTo(1_500_001)).buffer);
    await backend.put("large", large);
    expect(Buffer.compare((await backend.get("large")).bytes, large)).toBe(0);
  });

  withBackend("it shares no bytes with its caller", async (backend) => {
    const given = bytes("kept");
    await backend.put("k", given);
    given.fill(0);
    (await backend.get("k")).bytes.fill(0);
    expect(textOf(await backend.get("k"))).toBe("kept");
  });

  withBackend("conditions are honoured, and a refusal is a value", async (backend) => {
    const first = await backend.put("k", bytes("1"), IF_ABSENT);
    expect(first).toEqual({ written: true, tag: (await backend.get("k")).tag });
    expect(await backend.put("k", bytes("x"), IF_ABSENT)).toEqual({ written: false });
    expect((await backend.put("k", bytes("2"), ifMatch(first.tag))).written).toBe(true);
    expect(await backend.put("k", bytes("y"), ifMatch(first.tag))).toEqual({ written: false });
    expect(textOf(await backend.get("k"))).toBe("2");
  });

  withBackend("of racing if-absent writes, exactly one wins", async (backend) => {
    for (const key of ["a", "b", "c"]) {
      const results = await Promise.all(upTo(12).map((n) => backend.put(key, bytes(String(n)), IF_ABSENT)));
      const winner = Number(textOf(await backend.get(key)));
      expect(results.map(({ written }) => written)).toEqual(upTo(12).map((n) => n === winner));
    }
  });

  withBackend("racing if-match writes lose nothing", async (backend) => {
    await backend.put("log", bytes("[]"), IF_ABSENT);
    const add = async (item) => {
      for (;;) {
        const found = await backend.get("log");
        const items = JSON.parse(textOf(found));
        if ((await backend.put("log", bytes(JSON.stringify([...items, item])), ifMatch(found.tag))).written) return;
      }
    };
    await Promise.all(
      upTo(6).map(async (writer) => {
        for (const step of upTo(6)) await add(writer * 6 + step);
      }),
    );
    expect(JSON.parse(textOf(await backend.get("log"))).sort((a, b) => a - b)).toEqual(upTo(36));
  });

  withBackend("list gives keys and sizes under a prefix, or folders with a delimiter", async (backend) => {
    for (const key of ["a/1", "a/22", "a/b/3", "a/b/c/4", "ab/5"]) await backend.put(key, bytes(key));
    const keys = async (...args) => (await listAll(backend, ...args)).map(({ key, size }) => `${key} ${size}`);
    expect(await keys("a/")).toEqual(["a/1 3", "a/22 4", "a/b/3 5", "a/b/c/4 7"]);
    expect(await keys("a/2")).toEqual(["a/22 4"]);
    expect(await keys("a/", { delimiter: "/" })).toEqual(["a/1 3", "a/22 4", "a/b/ 0"]);
    expect(await keys("", { delimiter: "/" })).toEqual(["a/ 0", "ab/ 0"]);
    expect(await keys("none/")).toEqual([]);
    await backend.delete(["a/b/3", "a/b/c/4", "never/there"]);
    expect(await keys("a/", { delimiter: keepsEmptyFolders ? undefined : "/" })).toEqual(["a/1 3", "a/22 4"]);
  });

  withBackend("a listing's tag, if it has one, changes with the content and with nothing else", async (backend) => {
    const tagAfter = async (text) => {
      if (text) await backend.put("tagged/a", Buffer.from(text));
      return (await listAll(backend, "tagged/"))[0].tag;
    };
    const [first, again, second] = [await tagAfter("one"), await tagAfter(), await tagAfter("two")];
    expect([again, second === first]).toEqual([first, first === undefined]);
    expect([undefined, (await backend.get("tagged/a")).tag]).toContain(second);
  });

  withBackend("more than a page of keys is listed and deleted", async (backend) => {
    const keys = upTo(1050).map((n) => `many/${1000 + n}`);
    for (let at = 0; at < keys.length; at += 50)
      await Promise.all(keys.slice(at, at + 50).map((key) => backend.put(key, bytes("x"))));
    expect((await listAll(backend, "many/")).map(({ key }) => key)).toEqual(keys);
    await backend.delete(keys.slice(1));
    expect((await listAll(backend)).map(({ key }) => key)).toEqual([keys[0]]);
  });

  withBackend("odd keys stay apart", async (backend) => {
    const keys = ODD_NAMES.map((name) => `ref/${escapeName(name)}`);
    for (const key of keys) expect((await backend.put(key, bytes(key), IF_ABSENT)).written).toBe(true);
    expect((await listAll(backend, "ref/")).map(({ key }) => key)).toEqual(keys.toSorted());
    for (const key of keys) expect(textOf(await backend.get(key))).toBe(key);
  });

  withBackend("an aborted signal stops every verb", async (backend) => {
    const options = { signal: AbortSignal.abort() };
    await backend.put("k", bytes("1"));
    await fails(backend.get("k", options), "E_ABORTED");
    await fails(backend.put("k", bytes("2"), options), "E_ABORTED");
    await fails(listAll(backend, "", options), "E_ABORTED");
    await fails(backend.delete(["k"], options), "E_ABORTED");
    expect(textOf(await backend.get("k"))).toBe("1");
  });
}
