// The service as any client meets it. Python's tests cover its pipes, and its answers.
import { tableFromArrays, tableFromIPC, tableToIPC } from "apache-arrow";
import { expect, test } from "vitest";
import { Service } from "../../packages/service/src/service.ts";

async function client() {
  const [waiting, heard] = [new Map(), []];
  const service = new Service(async (message, attachments = []) => {
    heard.push(message);
    const tables = attachments.map((pieces) => tableFromIPC(Buffer.concat(pieces)));
    if ("warnings" in message) waiting.get(message.id)({ ...message, tables });
  });
  const call = (on, name, args = [], options = {}, attachments = []) =>
    new Promise((resolve) => {
      const id = waiting.size;
      waiting.set(id, resolve);
      service.receive({ id, on, call: name, args, options }, attachments);
    });
  const store = { key: "k", store: ["memory:", {}] };
  const library = { ...store, ...(await call(store, "createLibrary", ["lib"])).value };
  const rows = tableToIPC(tableFromArrays({ v: Int32Array.of(1, 2, 3) }));
  await call(library, "write", ["s", { $: "table", at: 0 }], { metadata: { $: "entries", of: [["$", "time"]] } }, [
    rows,
  ]);
  return { service, call, store, library, heard, lastId: () => waiting.size - 1 };
}

const term = (name, ...of) => ({ $: "term", name, of });

test("rows travel as Arrow, a filter as JSON, and a user's key $ stays a key", async () => {
  const { call, library } = await client();
  const { value, tables } = await call(library, "read", ["s"], { where: term("gt", term("col", "v"), 1) });
  expect([...tables[value.table.at].getChild("v")]).toEqual([2, 3]);
  expect(value.metadata).toEqual({ $: "entries", of: [["$", "time"]] });
});

test("only the table's calls and the filters' methods can be reached", async () => {
  const { call, library } = await client();
  for (const name of ["constructor", "toString", "__proto__", "hasOwnProperty", "deleteLibrary"]) {
    expect((await call(library, name, ["lib"])).failure.code).toBe("E_INVALID_ARGUMENT");
    const where = term(name, term("col", "v"));
    expect((await call(library, "read", ["s"], { where })).failure.code).toBe("E_INVALID_ARGUMENT");
  }
});

test("a failure keeps its code and its hints", async () => {
  const { call, library } = await client();
  const { failure } = await call(library, "read", ["t"]);
  expect(failure.code).toBe("E_NO_SUCH_SYMBOL");
  expect(failure.parts).toContainEqual({ text: "See listSymbols.", hint: { kind: "call", name: "listSymbols" } });
});

test("a cancelled transaction publishes nothing, and its object is gone", async () => {
  const { service, call, library, heard, lastId } = await client();
  const ending = call(library, "transaction", [{ $: "function", number: 0 }]);
  const id = lastId();
  await expect.poll(() => heard.at(-1).ask).toBeDefined();
  const [{ number: transaction }] = heard.at(-1).args;
  expect(await call(transaction, "deleteSymbol", ["s"])).toHaveProperty("value");
  await service.receive({ cancel: id });
  expect((await ending).failure.code).toBe("E_ABORTED");
  expect((await call(transaction, "hasSymbol", ["s"])).failure.code).toBe("E_INVALID_ARGUMENT");
  expect((await call(library, "hasSymbol", ["s"])).value).toBe(true);
});

test("a stream that is released ends its wait", async () => {
  const { service, call, library } = await client();
  const { number } = (await call(library, "watch", ["s"])).value;
  const next = call(number, "next");
  await service.receive({ release: number });
  expect((await next).value?.done ?? (await next).failure.code).toBeOneOf([true, "E_ABORTED"]);
});

test("a library that has been deleted and made again is not the one of an old address", async () => {
  const { call, store, library } = await client();
  await call(store, "deleteLibrary", ["lib"]);
  await call(store, "createLibrary", ["lib"]);
  expect((await call(library, "write", ["s", [{ v: 1 }]])).failure.code).toBe("E_NO_SUCH_LIBRARY");
});
