import { S3Client, type S3ClientConfig } from "@aws-sdk/client-s3";
import { newAgent } from "@firn/storage-remote/agent";
import { UndiciHttpHandler } from "@smithy/undici-http-handler";
import type { Dispatcher } from "undici";
import { refusal } from "./failures.ts";
import { destinations, moverInto, onread } from "./receive.ts";

const QUIET = "AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED";

/** On Node 20 the SDK warns about its own later releases, which this package does not take. The library prints nothing. */
export function quietClient(config: S3ClientConfig): S3Client {
  const before = process.env[QUIET];
  process.env[QUIET] = "true";
  try {
    return new S3Client(config);
  } finally {
    if (before === undefined) delete process.env[QUIET];
    else process.env[QUIET] = before;
  }
}

export function ownClient(config: S3ClientConfig): S3Client {
  return quietClient({
    ...config,
    // Each upload brings its checksum, and every object has Firn's own.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: requestHandler(),
    expectContinueHeader: false,
  });
}

/** undici takes a large reply with less than half the work of node:http. */
function requestHandler(): UndiciHttpHandler {
  const dispatcher = newAgent({ onread }).compose(
    (dispatch) => (options, handler) => dispatch(options, intercepted(handler, (options as Signalled).signal)),
  );
  return new UndiciHttpHandler({ dispatcher });
}

type Signalled = { readonly signal?: AbortSignal };

function intercepted(handler: Dispatcher.DispatchHandler, signal: AbortSignal | undefined): Dispatcher.DispatchHandler {
  const destination = signal && destinations.get(signal);
  let move = (chunk: Buffer): Buffer => chunk;
  return {
    onRequestStart: (...event) => handler.onRequestStart?.(...event),
    onResponseStart(controller, httpStatusCode, headers, message) {
      const length = Number(headers["content-length"]);
      if (destination && httpStatusCode < 300 && length <= destination.length) move = moverInto(destination, length);
      // MinIO drops the connection after a 412 without saying so, and the next request on it would be reset.
      if (httpStatusCode !== 412) handler.onResponseStart?.(controller, httpStatusCode, headers, message);
      else controller.abort(refusal());
    },
    onResponseData: (controller, chunk) => handler.onResponseData?.(controller, move(chunk)),
    onResponseEnd: (...event) => handler.onResponseEnd?.(...event),
    onResponseError: (...event) => handler.onResponseError?.(...event),
  };
}
