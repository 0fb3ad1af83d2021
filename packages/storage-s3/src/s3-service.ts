// S3's requests, each sent once.
import type { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import * as s3 from "@aws-sdk/client-s3";
import {
  BEYOND_END,
  CHUNK_BYTES,
  drainMs,
  type Failure,
  lengthToAsk,
  listedUnder,
  partOf,
  type RemoteService,
  readBody,
  Stalled,
  tagToMatch,
  uploadBody,
  type Watchdog,
} from "@firn/storage-remote";
import { UploadChecksums } from "./checksums.ts";
import { detailsOf, isExpired, isRefusal, judge, slowCredentials } from "./failures.ts";
import { closingAfterRefusal, once, reportingDate, withMd5, withUnsignedBody } from "./middleware.ts";
import { destinations } from "./receive.ts";

export interface Bucket {
  readonly client: s3.S3Client;
  readonly bucket: string;
  /** Empty, or it ends in `/`. */
  readonly prefix: string;
  readonly unquotedTags: boolean;
  readonly requesterPays: boolean;
  readonly encryption: Pick<s3.PutObjectCommandInput, "ServerSideEncryption" | "SSEKMSKeyId">;
}

/** After this long, a request is sent again although its new credentials have not come. */
const RENEWAL_MS = 5000;

export function s3Service({ client, bucket, prefix, unquotedTags, requesterPays, encryption }: Bucket): RemoteService {
  const common = { Bucket: bucket, RequestPayer: requesterPays ? ("requester" as const) : undefined };
  const checksums = new UploadChecksums();
  let renewing: Promise<unknown> | undefined;

  const get: RemoteService["get"] = async (key, { range, into }, watchdog) => {
    const Range = range && `bytes=${range.offset}-${range.offset + lengthToAsk(range) - 1}`;
    if (into) destinations.set(watchdog.signal, into);
    try {
      let dateMs: number | undefined;
      const command = reportingDate(once(new s3.GetObjectCommand({ ...common, Key: prefix + key, Range })), (ms) => {
        dateMs = ms;
      });
      const reply = await client.send(command, { abortSignal: watchdog.signal });
      const { ETag: tag = "" } = reply;
      const bytes = await readBody(reply.Body as Readable, reply.ContentLength, into, watchdog);
      // SeaweedFS answers so for a key that is a folder.
      if (tag === '""' && bytes.length === 0) return undefined;
      return { bytes: partOf(bytes, range, reply.ContentRange), tag, dateMs };
    } catch (error) {
      const { name, status } = detailsOf(error);
      if (name === "NoSuchKey") return undefined;
      if (status === 416) return BEYOND_END;
      throw error;
    }
  };

  const put: RemoteService["put"] = async (key, bytes, condition, watchdog) => {
    const tag = tagToMatch(condition, key, "The service");
    const IfMatch = unquotedTags ? tag?.replaceAll('"', "") : tag;
    const IfNoneMatch = condition?.kind === "if-absent" ? "*" : undefined;
    const object = { ...common, ...encryption, Key: prefix + key, ContentLength: bytes.length, IfMatch, IfNoneMatch };
    try {
      const { ETag } = await checksums.send(bytes, condition !== undefined, watchdog, (sums) => {
        // MinIO blocks a key while a conditional write to it is open, so that kind is sent in one piece.
        const Body = condition ? bytes : uploadBody(bytes, watchdog);
        if (condition && bytes.length > CHUNK_BYTES) watchdog.progress(drainMs(bytes.length));
        const command = withUnsignedBody(once(new s3.PutObjectCommand({ ...object, ...sums, Body })));
        return client.send(closingAfterRefusal(command), { abortSignal: watchdog.signal });
      });
      if (!ETag) throw new Error("the reply has no ETag, so it may not be from S3");
      return { written: true, tag: ETag };
    } catch (error) {
      const details = detailsOf(error);
      if (!condition || !isRefusal(details)) throw error;
      return details.status === 409 ? { written: false, isBusy: true } : { written: false };
    }
  };

  /** Pages by the service's own token. Some list out of order, and get `StartAfter` wrong. */
  const list: RemoteService["list"] = async (folder, { delimiter }, token, watchdog) => {
    const query = { ...common, Prefix: prefix + folder, Delimiter: delimiter, ContinuationToken: token };
    const page = await client.send(once(new s3.ListObjectsV2Command(query)), { abortSignal: watchdog.signal });
    if (page.IsTruncated === undefined && page.KeyCount === undefined) throw new Error("the reply is not a listing");
    if (page.IsTruncated && (page.NextContinuationToken ?? token) === token)
      throw new Error("the listing is cut short, with no way to go on");
    const files = (page.Contents ?? []).flatMap(({ Key, Size = 0, ETag }) =>
      Key ? { key: Key, size: Size, ...(ETag && { tag: ETag }) } : [],
    );
    const folders = (page.CommonPrefixes ?? []).flatMap(({ Prefix }) => Prefix || []);
    const next = page.IsTruncated ? page.NextContinuationToken : undefined;
    return { objects: listedUnder(prefix, files, folders), next };
  };

  async function remove(keys: readonly string[], watchdog: Watchdog): Promise<void> {
    watchdog.progress(keys.length * 20);
    const Delete = { Objects: keys.map((key) => ({ Key: prefix + key })), Quiet: true };
    const command = withMd5(once(new s3.DeleteObjectsCommand({ ...common, Delete })));
    const reply = await client.send(command, { abortSignal: watchdog.signal });
    // The request succeeds even if every key fails.
    const errors = (reply.Errors ?? []).filter(({ Code }) => Code !== "NoSuchKey");
    if (errors.length === 0) return;
    const { Code: name = "Error", Key } = errors[0]!;
    const httpStatusCode = name === "InternalError" ? 500 : name === "SlowDown" ? 503 : undefined;
    const message = `${errors.length} keys were not deleted, among them ${Key}`;
    throw Object.assign(new Error(message), { name, $metadata: { httpStatusCode } });
  }

  /** The client keeps credentials until the time that they state, but the service may end them sooner. */
  function renewCredentials(): Promise<unknown> {
    const asked = async (): Promise<unknown> => client.config.credentials({ forceRefresh: true });
    renewing ??= Promise.race([Promise.allSettled([asked()]), setTimeout(RENEWAL_MS, null, { ref: false })]).then(
      () => {
        renewing = undefined;
      },
    );
    return renewing;
  }

  async function judgeFailure(error: unknown, what: string): Promise<Failure> {
    const details = detailsOf(error);
    const failure = judge(details, what, bucket);
    if (isExpired(details)) await renewCredentials();
    if (!(error instanceof Stalled)) return failure;
    // The SDK waits for credentials before it sends anything, and that looks like a silent endpoint.
    const asked = Promise.allSettled([(async () => client.config.credentials())()]);
    return (await Promise.race([asked, setTimeout(10, "waiting")])) === "waiting" ? slowCredentials(failure) : failure;
  }

  return { deletedAtOnce: 1000, get, put, list, delete: remove, judge: judgeFailure };
}
