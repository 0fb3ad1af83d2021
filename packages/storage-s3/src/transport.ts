// The two requests that carry an object's bytes. They go through the SDK, or around it where that is much quicker.
import type { Readable } from "node:stream";
import { GetObjectCommand, PutObjectCommand, type S3Client } from "@aws-sdk/client-s3";
import { drainMs, MAX_SIGNED_BYTES, readBody, uploadBody } from "./bodies.ts";
import { closingAfterRefusal, once } from "./middleware.ts";
import type { Watchdog } from "./requests.ts";

export interface Get {
  readonly key: string;
  /** As the header has it. */
  readonly range: string | undefined;
  /** Memory that the body may go into, if it fits. */
  readonly into: Uint8Array | undefined;
}

export interface Got {
  readonly bytes: Uint8Array;
  readonly tag: string;
  /** Absent if the reply is the whole object. */
  readonly contentRange: string | undefined;
}

export interface Put {
  readonly key: string;
  readonly bytes: Uint8Array;
  readonly ifMatch: string | undefined;
  readonly ifNoneMatch: "*" | undefined;
}

/** Each request is sent once, and fails as the SDK's would. */
export interface Transport {
  get(request: Get, watchdog: Watchdog): Promise<Got>;
  /** Gives the new tag. */
  put(request: Put, watchdog: Watchdog): Promise<string>;
}

export function sdkTransport(client: S3Client, Bucket: string): Transport {
  return {
    async get({ key, range, into }, watchdog) {
      const command = once(new GetObjectCommand({ Bucket, Key: key, Range: range }));
      const reply = await client.send(command, { abortSignal: watchdog.signal });
      const bytes = await readBody(reply.Body as Readable, reply.ContentLength, into, watchdog);
      return { bytes, tag: reply.ETag ?? "", contentRange: reply.ContentRange };
    },
    async put({ key, bytes, ifMatch: IfMatch, ifNoneMatch: IfNoneMatch }, watchdog) {
      const isSwap = Boolean(IfMatch ?? IfNoneMatch);
      // MinIO blocks a key while a conditional write to it is open, so that kind is sent in one piece.
      const Body = isSwap ? bytes : uploadBody(bytes, watchdog);
      const command = once(
        new PutObjectCommand({ Bucket, Key: key, Body, ContentLength: bytes.length, IfMatch, IfNoneMatch }),
      );
      if (isSwap) closingAfterRefusal(command);
      if (isSwap && bytes.length > MAX_SIGNED_BYTES) watchdog.progress(drainMs(bytes.length));
      return (await client.send(command, { abortSignal: watchdog.signal })).ETag ?? "";
    },
  };
}
