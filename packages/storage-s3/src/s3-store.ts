import type { S3Client } from "@aws-sdk/client-s3";
import {
  checkTimeout,
  folderOf,
  type GetOptions,
  invalid,
  type ListedObject,
  type ListOptions,
  type ObjectStore,
  type PutOptions,
  type PutResult,
  REMOTE_REQUEST_BYTES,
  RemoteStore,
  type RequestOptions,
  type StoredObject,
} from "@firn/core/storage";
import { s3Service } from "./s3-service.ts";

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

/** Keeps objects in a bucket of S3, or of a service like it that honours `If-None-Match` and `If-Match` on writes. */
export class S3Store implements ObjectStore {
  // Not `#private`: a caller may wrap a backend in a Proxy.
  private readonly remote: ObjectStore;
  private readonly address: string;
  readonly requestBytes: number = REMOTE_REQUEST_BYTES;

  constructor(options: S3StoreOptions) {
    if (typeof options?.client?.send !== "function") throw invalid("S3Store needs `client`, an S3Client.");
    if (typeof options.bucket !== "string" || !/^[^/]+$/.test(options.bucket))
      throw invalid("S3Store needs `bucket`, a bucket's name.");
    checkTimeout(options.timeoutMs);
    const { client, bucket, unquotedTags = false, timeoutMs } = options;
    const prefix = folderOf(options.prefix);
    // Only a closure holds the client, so that logging a store does not print its credentials.
    this.remote = new RemoteStore(s3Service({ client, bucket, prefix, unquotedTags }), timeoutMs);
    this.address = `s3://${bucket}/${prefix}`;
  }

  get(key: string, { range, into, signal }: GetOptions = {}): Promise<StoredObject | undefined> {
    return this.remote.get(key, { range, into, signal });
  }

  /** A conditional write is sent again only if the service has turned it away. */
  put(key: string, bytes: Uint8Array, { condition, signal }: PutOptions = {}): Promise<PutResult> {
    return this.remote.put(key, bytes, { condition, signal });
  }

  list(prefix: string, { delimiter, signal }: ListOptions = {}): AsyncIterable<ListedObject> {
    return this.remote.list(prefix, { delimiter, signal });
  }

  delete(keys: readonly string[], { signal }: RequestOptions = {}): Promise<void> {
    return this.remote.delete(keys, { signal });
  }

  url(key: string): string {
    return this.address + key;
  }
}
