import { S3Client } from "@aws-sdk/client-s3";
import { DirectTransport } from "./direct/transport.ts";
import { S3Store, type S3StoreOptions } from "./s3-store.ts";

export interface S3Address extends Omit<S3StoreOptions, "client"> {
  readonly endpoint?: string | undefined;
  readonly region?: string | undefined;
}

const QUIET = "AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED";

/** A store with a client of its own. Credentials, and whatever the address leaves out, come from the SDK's usual chain. */
export async function connect({
  endpoint,
  region,
  ...options
}: S3Address): Promise<{ store: S3Store; destroy(): void }> {
  const chain = quietClient({});
  const custom = endpoint ?? (await chain.config.serviceConfiguredEndpoint?.());
  chain.destroy();
  const client = quietClient({
    // Given outright, so that the SDK and the direct transport cannot differ about it.
    ...(custom && { endpoint: custom }),
    // Services with an endpoint of their own rarely care about the region, and asking the chain for one can be slow.
    region: region ?? (custom ? (process.env.AWS_REGION ?? "us-east-1") : chain.config.region),
    forcePathStyle: custom !== undefined,
    // Every object has Firn's own checksums.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    // The store bounds its requests. One that queued for a socket would look stalled.
    requestHandler: {
      httpAgent: { maxSockets: Number.POSITIVE_INFINITY },
      httpsAgent: { maxSockets: Number.POSITIVE_INFINITY },
    },
    expectContinueHeader: false,
  });
  const store = new S3Store({ ...options, client });
  const plain = custom !== undefined && /^http:/i.test(custom) && URL.canParse(custom) ? new URL(custom) : undefined;
  const direct =
    plain &&
    new DirectTransport({
      client,
      endpoint: plain,
      region: await client.config.region(),
      bucket: options.bucket,
      fallback: store.transport,
    });
  if (direct) store.transport = direct;
  return {
    store,
    destroy() {
      direct?.destroy();
      client.destroy();
    },
  };
}

/** On Node 20 the SDK warns about its own later releases, which this package does not take. The library prints nothing. */
function quietClient(config: ConstructorParameters<typeof S3Client>[0] & object): S3Client {
  const before = process.env[QUIET];
  process.env[QUIET] = "true";
  try {
    return new S3Client(config);
  } finally {
    if (before === undefined) delete process.env[QUIET];
    else process.env[QUIET] = before;
  }
}
