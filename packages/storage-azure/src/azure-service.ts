// Azure Blob Storage's requests, each sent once.
import type { Readable } from "node:stream";
import type { BlobHierarchyListSegment, ContainerClient } from "@azure/storage-blob";
import {
  BEYOND_END,
  broken,
  drainMs,
  type Failure,
  lengthToAsk,
  listedUnder,
  md5Of,
  partOf,
  type RemoteService,
  readBody,
  tagToMatch,
  uploadBody,
  type Watchdog,
} from "@firn/storage-remote";
import { detailsOf, isRefusal, judge } from "./failures.ts";

/** An account with a hierarchical namespace keeps each folder as an empty blob with this mark. */
const isFolder = (metadata: Record<string, string> | undefined): boolean => metadata?.hdi_isfolder === "true";

/** Its message says which key of a group the failure belongs to. */
class NotDeleted extends Error {}

/** `prefix` is empty, or ends in `/`. */
export function azureService(connect: () => Promise<ContainerClient>, name: string, prefix: string): RemoteService {
  const get: RemoteService["get"] = async (key, { range, into }, watchdog) => {
    const blob = (await connect()).getBlobClient(prefix + key);
    try {
      const count = range && lengthToAsk(range);
      const reply = await blob.download(range?.offset, count, { abortSignal: watchdog.signal, maxRetryRequests: 0 });
      const bytes = await readBody(reply.readableStreamBody as Readable, reply.contentLength, into, watchdog).catch(
        () => Promise.reject(broken("the body was cut short")),
      );
      if (isFolder(reply.metadata)) return undefined;
      return { bytes: partOf(bytes, range, reply.contentRange), tag: reply.etag ?? "", dateMs: reply.date?.getTime() };
    } catch (error) {
      const { code, status } = detailsOf(error);
      if (code === "BlobNotFound") return undefined;
      if (status === 416) return BEYOND_END;
      throw error;
    }
  };

  const put: RemoteService["put"] = async (key, bytes, condition, watchdog) => {
    const ifMatch = tagToMatch(condition, key, "Azure");
    const conditions = ifMatch ? { ifMatch } : condition && { ifNoneMatch: "*" };
    const blob = (await connect()).getBlockBlobClient(prefix + key);
    // Azure checks this against the body of a Put Blob. Its only other checksum, a CRC-64, is not checked by its emulator.
    const blobHTTPHeaders = { blobContentMD5: await md5Of(bytes, watchdog) };
    const body = uploadBody(bytes, watchdog);
    watchdog.progress(drainMs(bytes.length));
    try {
      const options = { ...(conditions && { conditions }), blobHTTPHeaders, abortSignal: watchdog.signal };
      const { etag } = await blob.upload(body instanceof Uint8Array ? body : () => body, bytes.length, options);
      if (!etag) throw new Error("the reply has no ETag, so it may not be from Azure");
      return { written: true, tag: etag };
    } catch (error) {
      if (condition && isRefusal(detailsOf(error))) return { written: false };
      throw error;
    }
  };

  /** A page may be empty though more follow. */
  const list: RemoteService["list"] = async (folder, { delimiter }, token, watchdog) => {
    const client = await connect();
    const options = { prefix: prefix + folder, includeMetadata: true, abortSignal: watchdog.signal };
    const from = token === undefined ? {} : { continuationToken: token };
    const listing = delimiter ? client.listBlobsByHierarchy(delimiter, options) : client.listBlobsFlat(options);
    for await (const { segment, continuationToken } of listing.byPage(from)) {
      const files = segment.blobItems
        .filter(({ metadata }) => !isFolder(metadata))
        // A listing gives an ETag without the quotes that it has in a header.
        .map(({ name, properties: { contentLength = 0, etag } }) => ({
          key: name,
          size: contentLength,
          tag: etag?.replace(/^[^"].*/, '"$&"'),
        }));
      const folders = ((segment as BlobHierarchyListSegment).blobPrefixes ?? []).map(({ name }) => name);
      return { objects: listedUnder(prefix, files, folders), next: continuationToken || undefined };
    }
    throw new Error("the reply is not a listing");
  };

  /** Azure's batches are not open to every kind of account and credential, so each key takes a request. */
  async function remove(keys: readonly string[], watchdog: Watchdog): Promise<void> {
    const client = await connect();
    const removeOne = (key: string): Promise<unknown> =>
      client
        .getBlobClient(prefix + key)
        .deleteIfExists({ abortSignal: watchdog.signal })
        .catch((cause: unknown) => Promise.reject(new NotDeleted(`delete ${key}`, { cause })));
    for (const outcome of await Promise.allSettled(keys.map(removeOne)))
      if (outcome.status === "rejected") throw outcome.reason;
  }

  const judgeFailure = (error: unknown, what: string): Failure =>
    error instanceof NotDeleted
      ? judge(detailsOf(error.cause), error.message, name)
      : judge(detailsOf(error), what, name);
  return { deletedAtOnce: 8, get, put, list, delete: remove, judge: judgeFailure };
}
