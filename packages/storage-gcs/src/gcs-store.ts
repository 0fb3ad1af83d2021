import { invalid } from "@firn/core/storage";
import { folderOf, RemoteStore } from "@firn/storage-remote";
import { clientFor, type GcsAuth } from "./client.ts";
import { gcsService } from "./gcs-service.ts";

export interface GcsStoreOptions {
  readonly bucket: string;
  /** A folder within the bucket. */
  readonly prefix?: string | undefined;
  /** By default the variable STORAGE_EMULATOR_HOST, or else Google. Only a host under googleapis.com is sent the default credentials. */
  readonly endpoint?: string | undefined;
  /** Your own `GoogleAuth` or `AuthClient`, in place of the application default credentials. */
  readonly auth?: GcsAuth | undefined;
  /** How long a request may go without progress. By default 10,000. */
  readonly timeoutMs?: number | undefined;
}

/** Keeps objects in a bucket of Google Cloud Storage. */
export class GcsStore extends RemoteStore {
  /** Frees connections. */
  readonly close: () => Promise<void>;
  private readonly address: string;

  constructor(options: GcsStoreOptions) {
    const bucket = options?.bucket;
    if (typeof bucket !== "string" || !/^\w[\w.-]*$/.test(bucket))
      throw invalid("GcsStore needs `bucket`, a bucket's name.");
    if (options.auth !== undefined && typeof options.auth?.getRequestHeaders !== "function")
      throw invalid("`auth` must be a GoogleAuth or an AuthClient of google-auth-library.");
    const [prefix, client] = [folderOf(options.prefix), clientFor(options.endpoint, options.auth)];
    super(gcsService(client, bucket, prefix), options.timeoutMs);
    this.close = client.close;
    this.address = `gs://${bucket}/${prefix}`;
  }

  url(key: string): string {
    return this.address + key;
  }
}
