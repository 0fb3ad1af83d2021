import type { Readable } from "node:stream";
import {
  DeleteObjectsCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
} from "@aws-sdk/client-s3";
import {
  FirnError,
  type GetOptions,
  invalid,
  type ListedObject,
  type ListOptions,
  type ObjectStore,
  type PutOptions,
  type PutResult,
  REMOTE_REQUEST_BYTES,
  type RequestOptions,
  type StoredObject,
} from "@firn/core/storage";
import { drainMs, MAX_SIGNED_BYTES, readBody, uploadBody } from "./bodies.ts";
import { broken, explain, failureOf, isRefusal } from "./failures.ts";
import { closingAfterRefusal, once, withMd5 } from "./middleware.ts";
import { retried, type Watchdog, watched } from "./requests.ts";

export interface S3StoreOptions {
  /** It stays yours to destroy. Its retry settings do not apply to Firn's requests. */
  readonly client: S3Client;
  readonly bucket: string;
  /** A folder within the bucket. */
  readonly prefix?: string | undefined;
  /** How long a request may go without progress. By default 10,000. */
  readonly timeoutMs?: number | undefined;
  /** Sends `If-Match` without the quotes around the ETag, for services that reject them. */
  readonly unquotedTags?: boolean | undefined;
}

const DELETED_AT_ONCE = 1000;

/** Keeps objects in a bucket of S3, or of a service like it that honours `If-None-Match` and `If-Match` on writes. */
export class S3Store implements ObjectStore {
  // Not `#private`: a caller may wrap a backend in a Proxy.
  private readonly options: S3StoreOptions;
  private readonly prefix: string;
  readonly requestBytes: number = REMOTE_REQUEST_BYTES;

  constructor(options: S3StoreOptions) {
    if (typeof options?.client?.send !== "function") throw invalid("S3Store needs `client`, an S3Client.");
    if (typeof options.bucket !== "string" || !/^[^/]+$/.test(options.bucket))
      throw invalid("S3Store needs `bucket`, a bucket's name.");
    if (options.timeoutMs !== undefined && !(options.timeoutMs > 0 && options.timeoutMs < 2 ** 30)) {
      throw invalid("`timeoutMs` must be a number of milliseconds above 0.");
    }
    const folders = (options.prefix ?? "").split("/").filter((folder) => folder !== "");
    if (folders.some((folder) => folder === "." || folder === ".."))
      throw invalid('An S3 prefix cannot have "." or ".." as a folder.');
    // Not enumerable, so that logging a store does not print its client's credentials.
    this.options = options;
    Object.defineProperty(this, "options", { enumerable: false });
    this.prefix = folders.map((folder) => `${folder}/`).join("");
  }

  get(key: string, { range, into, signal }: GetOptions = {}): Promise<StoredObject | undefined> {
    // HTTP has no empty range.
    const header = range && `bytes=${range.offset}-${range.offset + Math.max(range.length, 1) - 1}`;
    return this.request(`read ${key}`, signal, true, async (watchdog) => {
      try {
        const command = once(
          new GetObjectCommand({ Bucket: this.options.bucket, Key: this.prefix + key, Range: header }),
        );
        const reply = await this.options.client.send(command, { abortSignal: watchdog.signal });
        const { ETag: tag = "", ContentRange: contentRange } = reply;
        const bytes = await readBody(reply.Body as Readable, reply.ContentLength, into, watchdog);
        // SeaweedFS answers so for a key that is a folder.
        if (tag === '""' && bytes.length === 0) return undefined;
        const total = Number(/\/(\d+)$/.exec(contentRange ?? "")?.[1]);
        if (range && bytes.length < Math.min(range.length, total - range.offset))
          throw broken("the reply is a part of the range");
        // A service may answer a range with the whole object.
        const start = range && !contentRange ? range.offset : 0;
        return { bytes: bytes.subarray(start, range && start + range.length), tag };
      } catch (error) {
        const { name, status } = failureOf(error);
        if (name === "NoSuchKey") return undefined;
        if (status === 416) return { bytes: new Uint8Array(0), tag: "" };
        throw error;
      }
    });
  }

  /** A conditional write is sent once. If it had landed unanswered, a second would be refused by its own success. */
  async put(key: string, bytes: Uint8Array, { condition, signal }: PutOptions = {}): Promise<PutResult> {
    const tag = condition?.kind === "if-match" ? condition.tag : undefined;
    // MinIO takes an empty `If-Match` for no condition at all.
    if (tag === "")
      throw new FirnError(
        "E_UNSUPPORTED_STORE",
        `The service gave no ETag for ${key}, so it cannot be swapped safely.`,
      );
    const IfMatch = this.options.unquotedTags ? tag?.replaceAll('"', "") : tag;
    const IfNoneMatch = condition?.kind === "if-absent" ? "*" : undefined;
    return this.request(`write ${key}`, signal, !condition, async (watchdog) => {
      try {
        // MinIO blocks a key while a conditional write to it is open, so that kind is sent in one piece.
        const Body = condition ? bytes : uploadBody(bytes, watchdog);
        if (condition && bytes.length > MAX_SIGNED_BYTES) watchdog.progress(drainMs(bytes.length));
        const object = { Bucket: this.options.bucket, Key: this.prefix + key, Body, ContentLength: bytes.length };
        const command = closingAfterRefusal(once(new PutObjectCommand({ ...object, IfMatch, IfNoneMatch })));
        const { ETag } = await this.options.client.send(command, { abortSignal: watchdog.signal });
        if (!ETag) throw new Error("the reply has no ETag, so it may not be from S3");
        return { written: true, tag: ETag };
      } catch (error) {
        if (condition && isRefusal(failureOf(error))) return { written: false };
        throw error;
      }
    });
  }

  /** Pages by the service's own token. Some list out of order, and get `StartAfter` wrong. */
  async *list(prefix: string, { delimiter, signal }: ListOptions = {}): AsyncIterable<ListedObject> {
    const query = { Bucket: this.options.bucket, Prefix: this.prefix + prefix, Delimiter: delimiter };
    let token: string | undefined;
    do {
      const page = await this.request(`list ${prefix}`, signal, true, async (watchdog) => {
        const reply = await this.options.client.send(
          once(new ListObjectsV2Command({ ...query, ContinuationToken: token })),
          { abortSignal: watchdog.signal },
        );
        if (reply.IsTruncated === undefined && reply.KeyCount === undefined)
          throw new Error("the reply is not a listing");
        if (reply.IsTruncated && (reply.NextContinuationToken ?? token) === token)
          throw new Error("the listing is cut short, with no way to go on");
        return reply;
      });
      for (const { Key, Size = 0 } of page.Contents ?? []) {
        // Consoles make empty objects that stand for folders.
        if (Key && !Key.endsWith("/")) yield { key: Key.slice(this.prefix.length), size: Size };
      }
      for (const { Prefix } of page.CommonPrefixes ?? [])
        if (Prefix) yield { key: Prefix.slice(this.prefix.length), size: 0 };
      token = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (token);
  }

  async delete(keys: readonly string[], { signal }: RequestOptions = {}): Promise<void> {
    for (let start = 0; start < keys.length; start += DELETED_AT_ONCE) {
      let left = keys.slice(start, start + DELETED_AT_ONCE).map((key) => this.prefix + key);
      await this.request(`delete ${keys[start]}`, signal, true, async (watchdog) => {
        watchdog.progress(left.length * 20);
        const command = new DeleteObjectsCommand({
          Bucket: this.options.bucket,
          Delete: { Objects: left.map((Key) => ({ Key })), Quiet: true },
        });
        const reply = await this.options.client.send(withMd5(once(command)), { abortSignal: watchdog.signal });
        // The request succeeds even if every key fails.
        const errors = (reply.Errors ?? []).filter(({ Code }) => Code !== "NoSuchKey");
        if (errors.length === 0) return;
        left = errors.flatMap(({ Key }) => Key ?? left);
        const { Code: name = "Error", Key } = errors[0]!;
        const status = name === "InternalError" || name === "SlowDown" ? 503 : undefined;
        const failure = {
          name,
          message: `${errors.length} keys were not deleted, among them ${Key}`,
          $metadata: { httpStatusCode: status },
        };
        throw status ? failure : explain(failure, `delete ${Key}`, this.options.bucket);
      });
    }
  }

  url(key: string): string {
    return `s3://${this.options.bucket}/${this.prefix}${key}`;
  }

  private async request<T>(
    what: string,
    signal: AbortSignal | undefined,
    repeatable: boolean,
    send: (watchdog: Watchdog) => Promise<T>,
  ): Promise<T> {
    const sendOnce = (): Promise<T> => watched(this.options.timeoutMs ?? 10_000, signal, send);
    // A request that was refused for its date has done nothing, and the client has learnt the server's time from it.
    const attempt = (): Promise<T> =>
      sendOnce().catch((error: unknown) =>
        failureOf(error).name === "RequestTimeTooSkewed" ? sendOnce() : Promise.reject(error),
      );
    try {
      return await (repeatable ? retried(signal, attempt) : attempt());
    } catch (error) {
      throw error instanceof FirnError ? error : explain(failureOf(error), what, this.options.bucket);
    }
  }
}
