// Changes to single commands. The client may be the caller's, so its own stack is left alone.

import { createHash } from "node:crypto";
import type { Readable } from "node:stream";
import { refusal } from "./failures.ts";

interface Command {
  readonly middlewareStack: { add(middleware: never, options: never): void };
}

interface Arguments {
  readonly request: { body: string; headers: Record<string, string> };
}

interface Response {
  readonly statusCode: number;
  readonly headers: Record<string, string | undefined>;
  readonly body?: Readable;
}

type Handler = (args: Arguments) => Promise<{ readonly response: Response }>;

function use<C extends Command>(command: C, options: object, middleware: (next: Handler) => Handler): C {
  command.middlewareStack.add(middleware as never, options as never);
  return command;
}

/** Takes the SDK's retries out, whatever the client's settings. */
export function once<C extends Command>(command: C): C {
  const inPlaceOfRetries = { name: "retryMiddleware", step: "finalizeRequest", priority: "high", override: true };
  return use(command, inPlaceOfRetries, (next) => next);
}

/** The SDK now sends a CRC with DeleteObjects, but older services insist on MD5. */
export function withMd5<C extends Command>(command: C): C {
  return use(command, { name: "contentMd5", step: "build" }, (next) => (args) => {
    args.request.headers["content-md5"] = createHash("md5").update(args.request.body).digest("base64");
    return next(args);
  });
}

/** The signature covers the upload's checksum, so the SDK need not hash the body again to sign it. */
export function withUnsignedBody<C extends Command>(command: C): C {
  return use(command, { name: "unsignedBody", step: "build" }, (next) => (args) => {
    args.request.headers["x-amz-content-sha256"] = "UNSIGNED-PAYLOAD";
    return next(args);
  });
}

/** Reports the time of a reply, which the SDK's output leaves out. One with an `Age` is a cache's, and has an old date. */
export function reportingDate<C extends Command>(command: C, report: (dateMs: number) => void): C {
  return use(command, { name: "reportDate", step: "build" }, (next) => async (args) => {
    const output = await next(args);
    const { date, age } = output.response.headers;
    if (date && age === undefined) report(Date.parse(date));
    return output;
  });
}

/** MinIO drops the connection after a 412 without saying so. Destroying the unread reply keeps the next request off it. */
export function closingAfterRefusal<C extends Command>(command: C): C {
  return use(command, { name: "closeAfterRefusal", step: "deserialize", priority: "low" }, (next) => async (args) => {
    const output = await next(args);
    if (output.response.statusCode !== 412) return output;
    output.response.body?.on("error", () => {}).destroy();
    throw refusal();
  });
}
