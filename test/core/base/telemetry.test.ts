// Spans and metrics, as OpenTelemetry's own SDK receives them.
import { context, metrics, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { backend, open, seal } from "firndb";
import { expect, onTestFinished, test } from "vitest";
import { CALLS, prepared } from "../../support/calls.ts";
import { counting, fails, INDEX, libraryOn } from "../../support/helpers.ts";
import { s3Url } from "../../support/minio.ts";
import { ENDPOINT } from "../../support/places.ts";
import { startProxy } from "../../support/proxy.ts";
import { PRICES, shell } from "../../support/shell.ts";
import { before, bytesOf, isSwapOfRef, recording } from "../../support/spy.ts";

class Reader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

/** Registers an SDK until the test ends. */
function listen() {
  const [exporter, reader] = [new InMemorySpanExporter(), new Reader()];
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  onTestFinished(() => [trace, metrics, context].forEach((api) => void api.disable()));
  const all = async () => (await reader.collect()).resourceMetrics.scopeMetrics.flatMap((scope) => scope.metrics);
  return {
    spans: () => exporter.getFinishedSpans(),
    all,
    points: async (name) => (await all()).find(({ descriptor }) => descriptor.name === name)?.dataPoints ?? [],
  };
}

const parentOf = (span) => span.parentSpanContext?.spanId;

test("a transaction is a span, with one inside for each of its calls, in each of its runs", async () => {
  const shared = backend("memory:");
  const rival = await libraryOn(shared);
  await rival.write("a", counting(0, 1), INDEX);
  const library = await libraryOn(before(shared, isSwapOfRef, () => rival.append("a", counting(1, 1))));
  const { spans, points } = listen();
  await library.transaction(async (tx) => {
    await tx.write("b", (await tx.read("a")).table);
    await tx.append("a", counting(5, 1));
  });
  const outer = spans().at(-1);
  expect([outer.name, parentOf(outer)]).toEqual(["firn.transaction", undefined]);
  expect(outer.attributes).toMatchObject({
    "db.system.name": "firn",
    "db.namespace": "lib",
    "firn.commit.lost_races": 1,
  });
  const inner = spans().filter((span) => parentOf(span) === outer.spanContext().spanId);
  const run = ["firn.read a", "firn.write b", "firn.append a"];
  expect(inner.map(({ name, attributes }) => `${name} ${attributes["db.collection.name"]}`)).toEqual([...run, ...run]);
  expect(await points("firn.commit.lost_races")).toMatchObject([
    { value: 1, attributes: { "db.operation.name": "transaction" } },
  ]);
  const reads = (await points("firn.call.duration")).find(
    ({ attributes }) => attributes["db.operation.name"] === "read",
  );
  expect(reads.value.count).toBe(2);
});

test.for(Object.keys(CALLS).filter((name) => name !== "symbol"))(
  "%s has a span, and the counts are those that storage saw",
  async (name) => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const library = await libraryOn(recorded);
    await library.write("s", counting(0, 10), INDEX);
    await library.createSnapshot("snap");
    const call = await prepared(name, library, { witness: (await seal(library, "snap")).witness });
    const { spans } = listen();
    const requests = await during(call);
    const total = (attribute) => spans().reduce((sum, span) => sum + span.attributes[`firn.storage.${attribute}`], 0);
    const spanName = { head: "read", tail: "read", writer: "flush", importFile: "write" }[name] ?? name;
    expect(spans().map((span) => span.name)).toContain(`firn.${spanName}`);
    // These two also ask another backend.
    if (!["copyLibrary", "exportTables"].includes(name))
      expect(["requests", "bytes_read", "bytes_written"].map(total)).toEqual([
        requests.length,
        bytesOf(requests, "get"),
        bytesOf(requests, "put"),
      ]);
  },
);

test("a failure is its code, and no value, filter or message is ever an attribute", async () => {
  const { spans, all } = listen();
  const library = await libraryOn(undefined, { open: { author: "secret author" } });
  const rules = { checks: { known: "who != 'secret rule'" } };
  await library.write("s", [{ who: "secret value" }], {
    message: "secret message",
    metadata: "secret metadata",
    rules,
  });
  await fails(library.append("s", [{ who: "secret rule" }]), "E_RULE", "secret");
  await library.erase("s", "who = 'secret value'");
  await expect(library.transaction(() => Promise.reject(new Error("secret error")))).rejects.toThrow("secret");
  const failed = spans().filter(({ status }) => status.code === SpanStatusCode.ERROR);
  expect(failed.map(({ name, attributes }) => [name, attributes["error.type"]])).toEqual([
    ["firn.append", "E_RULE"],
    ["firn.transaction", "_OTHER"],
  ]);
  const sent = [spans().map(({ name, attributes, events, status }) => [name, attributes, events, status]), await all()];
  expect(JSON.stringify(sent)).not.toMatch("secret");
});

test("calls lie within the program's span, a stream's ends when its reader leaves, and hits of the cache count", async () => {
  const library = await (await open("memory:", { cache: {} })).createLibrary("lib", { rowsPerSegment: 2 });
  await library.write("s", counting(0, 10), INDEX);
  await library.read("s");
  const { spans, points } = listen();
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  await trace.getTracer("program").startActiveSpan("job", async (job) => {
    for await (const _ of library.scan("s")) break;
    await library.appendBatch([{ symbol: "s", data: counting(10, 1) }]);
    job.end();
  });
  const nameOf = (id) => spans().find((span) => span.spanContext().spanId === id)?.name;
  expect(spans().map((span) => [span.name, nameOf(parentOf(span))])).toEqual([
    ["firn.scan", "job"],
    ["firn.append", "firn.appendBatch"],
    ["firn.appendBatch", "job"],
    ["job", undefined],
  ]);
  expect((await points("firn.cache.hits"))[0].value).toBeGreaterThan(0);
});

test.skipIf(!ENDPOINT)("--stats prints the counts of one command, with the requests that were sent again", async () => {
  const proxy = await startProxy(ENDPOINT);
  onTestFinished(proxy.stop);
  const { ok, run } = shell({ FIRN_STORE: s3Url(proxy.endpoint, "stats") });
  await ok("write wti - --index Date", PRICES);
  proxy.requests.length = 0;
  proxy.next(() => true, { status: 503, code: "SlowDown" }, 2);
  const { stdout, stderr } = await run("read wti --stats");
  expect(stdout).toBe(await ok("read wti"));
  expect(stderr).toMatch(
    /^firn: time [\d.]+ s, requests \d+, read [\d.]+ k?B, written 0 B, retries 2, lost races 0, cache hits 0, cache misses 0\n$/,
  );
  proxy.requests.length = 0;
  expect(JSON.parse((await run("ls --stats --json")).stderr)).toMatchObject({
    requests: proxy.requests.length,
    retries: 0,
  });
});
