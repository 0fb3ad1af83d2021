// The SDK's middleware takes longer over a small object than a nearby server does. So once the SDK has worked out a
// bucket's address, reads and writes go straight to its signer and its handler. It still interprets every other reply.
import type { Readable } from "node:stream";
import { GetObjectCommand, PutObjectCommand, type S3Client } from "@aws-sdk/client-s3";

const PASSED = Symbol("passed");

type Signer = Awaited<ReturnType<S3Client["config"]["signer"]>>;
type Request = Parameters<Signer["sign"]>[0];

interface Reply {
  readonly statusCode: number;
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Readable;
}

interface Input {
  readonly Key: string;
  readonly Range?: string;
  readonly Body?: unknown;
  readonly ContentLength?: number;
  readonly IfMatch?: string;
  readonly IfNoneMatch?: string;
  /** The SDK builds its middleware anew for each command that has options, so these travel in the input. */
  [PASSED]?: { readonly abortSignal?: AbortSignal | undefined; readonly response?: Reply | undefined };
}

interface Endpoint {
  readonly url: URL;
  readonly properties?: {
    readonly authSchemes?: readonly { name: string; signingName?: string; signingRegion?: string }[];
  };
}

/** The client must serve one bucket. */
export function withShortcut(client: S3Client): S3Client {
  const { config } = client;
  const sendInFull = client.send.bind(client) as unknown as (command: object) => Promise<unknown>;
  let route: { readonly url: URL; sign(request: Request): Promise<Request> } | undefined;

  /** A directory bucket or an access point in many regions is signed in other ways, and keeps to the middleware. */
  async function learn({ url, properties }: Endpoint): Promise<void> {
    const scheme = properties?.authSchemes?.[0];
    if (scheme?.name !== "sigv4" || scheme.signingName !== "s3") return;
    const signer = await config.signer(scheme as never);
    const sign = (request: Request): Promise<Request> =>
      signer.sign(request, { signingDate: new Date(Date.now() + config.systemClockOffset) });
    route = { url, sign };
  }

  const lastStep =
    (_: unknown, context: { readonly endpointV2: Endpoint }) =>
    async ({ input, request }: { readonly input: Input; readonly request: never }): Promise<unknown> => {
      const { abortSignal, response } = input[PASSED]!;
      if (!route) await learn(context.endpointV2);
      return response ? { response } : config.requestHandler.handle(request, { abortSignal });
    };
  client.middlewareStack.add(lastStep as never, { name: "lastStep", step: "deserialize", priority: "low" });

  async function send(
    command: { input: Input },
    { abortSignal }: { abortSignal?: AbortSignal } = {},
  ): Promise<unknown> {
    const { input } = command;
    const method = command instanceof GetObjectCommand ? "GET" : command instanceof PutObjectCommand && "PUT";
    let response: Reply | undefined;
    if (route && method) {
      const request = await route.sign(requestOf(method, route.url, input));
      ({ response } = (await config.requestHandler.handle(request as never, { abortSignal })) as { response: Reply });
      const output = outputOf(method, response);
      if (output) return output;
    }
    input[PASSED] = { abortSignal, response };
    return sendInFull(command);
  }
  return Object.assign(client, { send: send as unknown as S3Client["send"] });
}

function requestOf(
  method: string,
  url: URL,
  { Key, Range, Body, ContentLength, IfMatch, IfNoneMatch }: Input,
): Request {
  const headers = {
    host: url.host,
    range: Range,
    "content-length": ContentLength?.toString(),
    "if-match": IfMatch,
    "if-none-match": IfNoneMatch,
  };
  const escaped = encodeURIComponent(Key).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return {
    method,
    protocol: url.protocol,
    hostname: url.hostname,
    ...(url.port && { port: Number(url.port) }),
    path: `${url.pathname.replace(/\/$/, "")}/${escaped.replaceAll("%2F", "/")}`,
    headers: Object.fromEntries(Object.entries(headers).filter(([, value]) => value)) as Record<string, string>,
    body: Body,
  };
}

/** `undefined` unless the reply is a plain success. */
function outputOf(method: string, { statusCode, headers, body }: Reply): object | undefined {
  const { etag: ETag, "content-range": ContentRange, "content-length": length } = headers;
  if (!ETag || length === undefined || (statusCode !== 200 && statusCode !== 206)) return undefined;
  if (method === "GET") return { ETag, ContentRange, ContentLength: Number(length), Body: body };
  if (length !== "0") return undefined;
  body.resume();
  return { ETag };
}
