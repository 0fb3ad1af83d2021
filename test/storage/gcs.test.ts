// Google Cloud Storage, on a fake, and on Google's testbench if STORAGE_EMULATOR_HOST has its address. Every store here names
// a loopback endpoint, so none looks for credentials.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { inspect } from "node:util";
import { backend, verify } from "firndb";
import { GcsStore } from "firndb/gcs";
import { GoogleAuth } from "google-auth-library";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { modelSuite } from "../model/suite.ts";
import { contract } from "../support/contract.ts";
import { damagedUploads } from "../support/damaged-uploads.ts";
import { startFakeGcs } from "../support/fake-gcs.ts";
import { counting, fails, INDEX, libraryOn, upTo, valuesOf, versionsOf } from "../support/helpers.ts";
import { killAtRandom } from "../support/kills.ts";
import { firn, race } from "../support/processes.ts";
import { startProxy } from "../support/proxy.ts";
import { runSeeds, tallyText } from "../support/shrink.ts";
import { wrongClock } from "../support/wrong-clock.ts";

const BUCKET = `firn-${randomUUID()}`;
const urlAt = (endpoint, bucket = BUCKET) => `gs://${bucket}/${randomUUID()}?endpoint=${endpoint}`;

function shared(endpointOf) {
  const newUrl = () => urlAt(endpointOf());
  contract(() => new GcsStore({ bucket: BUCKET, prefix: `a b+ü%/${randomUUID()}`, endpoint: endpointOf() }));
  damagedUploads(endpointOf, (origin) => backend(urlAt(origin)));

  test("a library that was copied in passes the trial of conditions, which sends a generation that cannot match", async () => {
    const url = newUrl();
    await libraryOn(backend(url));
    const proxy = await startProxy(endpointOf());
    onTestFinished(proxy.stop);
    await (await libraryOn(backend(url.replace(endpointOf(), proxy.endpoint)))).write("s", counting(0, 1));
    expect(proxy.requests.filter(({ url }) => url.includes("ifGenerationMatch=1&"))).toHaveLength(1);
  });

  test("the command takes its endpoint from STORAGE_EMULATOR_HOST, and names a bucket that is missing", async () => {
    const env = {
      ...process.env,
      STORAGE_EMULATOR_HOST: new URL(endpointOf()).host,
      FIRN_STORE: `gs://${BUCKET}/${randomUUID()}`,
    };
    await firn(["write", "s", "-"], { env, input: "a\n1\n" });
    expect((await firn(["read", "s"], { env })).stdout).toBe("a\n1\n");
    expect((await firn(["read", "s", "--store", "gs://absent"], { env })).stderr).toMatch(
      "The bucket absent does not exist",
    );
  });
}

describe("on a fake that pages", () => {
  let fake;
  beforeAll(async () => {
    fake = await startFakeGcs(BUCKET);
  });
  afterAll(() => fake.stop());
  shared(() => fake.endpoint);
  describe("a wrong clock", () => wrongClock(() => urlAt(fake.endpoint)));

  test("racing writers and transactions ride out the limit on writes to one object", async () => {
    Object.assign(fake, { gapMs: 100, throttled: 0 });
    onTestFinished(() => void Object.assign(fake, { gapMs: 0 }));
    const url = urlAt(fake.endpoint);
    await libraryOn(backend(url));
    const writers = await Promise.all(upTo(3).map(() => libraryOn(backend(url))));
    await Promise.all(
      writers.map(async (library, n) => {
        await library.append("s", [{ v: n }]);
        await library.appendBatch(
          ["s", "t"].map((symbol) => ({ symbol, data: [{ v: 3 + n }] })),
          { atomic: true },
        );
      }),
    );
    expect([(await valuesOf(writers[0], "s")).sort(), (await valuesOf(writers[0], "t")).sort()]).toEqual([
      upTo(6),
      [3, 4, 5],
    ]);
    expect([fake.throttled > 5, (await verify(writers[0])).ok]).toEqual([true, true]);
  });

  async function proxied(query = "") {
    const proxy = await startProxy(fake.endpoint);
    onTestFinished(proxy.stop);
    const library = await libraryOn(backend(urlAt(proxy.endpoint) + query));
    await library.write("s", counting(0, 1), INDEX);
    return { proxy, library };
  }
  const isSwap = ({ url }) => /ifGenerationMatch=\d{9}/.test(url);

  test("lost replies, cut bodies and failures of the service lose and repeat nothing", async () => {
    const { proxy, library } = await proxied();
    let count = 0;
    const troubles = [{ status: 503 }, { status: 409 }, { fault: "reset" }, { fault: "cut-body" }];
    proxy.rule = (request) =>
      (++count % 3 === 0 ? troubles[(count / 3) % 4] : isSwap(request) && { fault: "drop-reply" }) || undefined;
    for (const n of upTo(8)) await library.append("s", counting(n + 1, 1));
    expect([await valuesOf(library, "s"), await versionsOf(library, "s")]).toEqual([upTo(9), upTo(9).reverse()]);
  });

  test.for([
    [429, "Slow down.", "E_STORAGE", "one commit a second"],
    [403, "No storage.objects.delete access. Bearer hunter2", "E_PERMISSION", "storage.objects.delete"],
    [
      412,
      "Request violates constraint 'constraints/gcp.restrictNonCmekServices'",
      "E_STORAGE",
      "restrictNonCmekServices",
    ],
  ])("a commit that is always answered with %d fails with the reason", async ([status, message, code, said]) => {
    const { proxy, library } = await proxied("&timeoutMs=200");
    proxy.rule = (request) => (isSwap(request) ? { status, body: JSON.stringify({ error: { message } }) } : undefined);
    expect(inspect(await fails(library.append("s", counting(1, 1)), code, said), { depth: 9 })).not.toMatch("hunter2");
  });

  test("a gateway's page is no empty listing", async () => {
    const { proxy, library } = await proxied();
    proxy.rule = ({ url }) => (url.includes("prefix=") ? { status: 200, body: "{}" } : undefined);
    await fails(library.listSymbols(), "E_STORAGE", "not a listing");
  });

  test("an endpoint that is not Google's gets only the credentials that it is given, and they stay out of errors and logs", async () => {
    const lastLogin = async (options) => {
      const store = new GcsStore({ bucket: BUCKET, endpoint: fake.endpoint, ...options });
      await store.get("k");
      expect(inspect(store, { depth: 9 })).not.toMatch(/PRIVATE KEY|Bearer/);
      return fake.requests.at(-1).headers.authorization;
    };
    expect(await lastLogin()).toBeUndefined();
    // With this setting the library signs its own token, and asks no server.
    const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs8", format: "pem" });
    const auth = new GoogleAuth({
      scopes: "storage",
      credentials: { client_email: "firn@example.invalid", private_key: key },
    });
    auth.useJWTAccessWithScope = true;
    expect(await lastLogin({ auth })).toMatch(/^Bearer ey/);

    const broken = { getRequestHeaders: async () => JSON.parse("hunter2") };
    expect(
      inspect(await fails(lastLogin({ auth: broken }), "E_PERMISSION", "not valid JSON"), { depth: 9 }),
    ).not.toMatch("hunter2");
  });
});

const TESTBENCH = process.env.STORAGE_EMULATOR_HOST?.replace(/^(?!http)/, "http://");

describe.skipIf(!/^http:\/\/(127\.0\.0\.1|localhost):\d+$/.test(TESTBENCH))("on Google's testbench", () => {
  beforeAll(async () => {
    const request = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ name: BUCKET }),
    };
    expect((await fetch(`${TESTBENCH}/storage/v1/b?project=test`, request)).status).toBe(200);
  });
  shared(() => TESTBENCH);

  test("random sequences of calls agree with the model", { timeout: 600_000 }, async () => {
    expect(
      tallyText(
        await runSeeds(
          modelSuite(() => [urlAt(TESTBENCH)]),
          0,
          4,
        ),
      ),
    ).toMatch("sweep");
  });

  test("four processes append at once, and every row is there", async () => {
    const url = urlAt(TESTBENCH);
    const commits = await race(url, "append", 10);
    const values = await valuesOf(await libraryOn(backend(url)), "s");
    expect([values.length, commits.map(({ version }) => values[version])]).toEqual([40, upTo(40)]);
  });

  test("writers, finalizers and sweepers that are killed lose no row", async () => {
    expect(await killAtRandom(urlAt(TESTBENCH), 10, 1)).toBeGreaterThan(0);
  });
});
