import { backend, open } from "firndb";
import { expect, test } from "vitest";
import { Relay } from "../../packages/explorer/src/relay.ts";
import { intercept } from "../support/spy.ts";

test("a call outlasts the calls on other applications, whose stores are closed once they are idle", async () => {
  const storage = backend("memory:");
  await (await (await open(storage, { application: "a" })).createLibrary("l")).write("s", [{ v: 1 }]);
  const [opened, signal] = [[], new AbortController().signal];
  let meanwhile;
  const slow = intercept(storage, async ({ key }, proceed) => {
    if (key.startsWith("a/")) await meanwhile?.();
    return proceed();
  });
  const relay = new Relay(async (application) => {
    opened.push(await open(slow, { application }));
    return opened.at(-1);
  }, {});
  const call = (name, on, args = []) => relay.call(JSON.stringify({ call: name, on, args, options: {} }), signal);
  const visitOthers = async () => {
    meanwhile = undefined;
    for (const application of ["b", "c", "d"]) await call("listLibraries", { application });
  };

  const place = { application: "a", ...(await call("library", { application: "a" }, ["l"])).value };
  meanwhile = visitOthers;
  const ask = { symbol: "s", asOf: 0, rows: { start: 0, end: 1 }, columns: { start: 0, end: 1 } };
  expect(await call("rows", place, [ask])).toMatchObject({ value: [["1"]] });

  await visitOthers();
  await expect(opened[0].listLibraries()).rejects.toThrow("closed");
  await relay.close();
});
