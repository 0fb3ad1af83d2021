import { resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { invalid, type ObjectStore } from "@firn/core/storage";
import { AzureStore } from "@firn/storage-azure";
import { FolderStore } from "@firn/storage-fs";
import { GcsStore } from "@firn/storage-gcs";
import { MemoryStore } from "@firn/storage-memory";
import { REMOTE_REQUEST_BYTES } from "@firn/storage-remote";
import type { S3Address, S3Store } from "@firn/storage-s3";
import { parseAzureUrl, parseGcsUrl, parseS3Url } from "./urls.ts";

/**
 * The backend for a folder's path, a `file:` URL, `"memory:"`, an `s3://`, `az://` or `gs://` URL,
 * for callers who wrap it. Each `"memory:"` is a new, empty store. It sends no request, and throws `E_INVALID_ARGUMENT` for a URL that it cannot use.
 */
export function backend(url: string): ObjectStore {
  const scheme = schemeOf(url);
  if (url === "memory:") return new MemoryStore();
  if (scheme === "s3") return lazyS3(parseS3Url(url));
  if (scheme === "az") return new AzureStore(parseAzureUrl(url));
  if (scheme === "gs") return new GcsStore(parseGcsUrl(url));
  if (scheme === "file") return new FolderStore(pathOf(url));
  if (scheme === undefined) return new FolderStore(checkedPath(url));
  throw invalid(
    `That "${scheme}:" URL is no store. Use a folder's path (./ before one with a colon), "memory:", "s3://bucket/prefix?endpoint=…", "az://container/prefix" or "gs://bucket/prefix".`,
  );
}

/** Closes the backend afterwards, unless it is the caller's. */
export async function withBackend<T>(
  target: string | ObjectStore,
  use: (backend: ObjectStore) => Promise<T>,
): Promise<T> {
  if (typeof target !== "string") return use(target);
  const own = backend(target);
  try {
    return await use(own);
  } finally {
    await own.close?.();
  }
}

/** The same store's address, for a process that works in another directory than `cwd`. */
export function located(url: string, cwd: string): string {
  return schemeOf(url) === undefined ? resolve(cwd, checkedPath(url)) + sep : url;
}

function schemeOf(url: string): string | undefined {
  if (typeof url !== "string" || url.trim() === "")
    throw invalid(
      'A store is a folder\'s path, "memory:", "s3://bucket/prefix", "az://container/prefix" or "gs://bucket/prefix".',
    );
  checkEnds(url);
  // One letter is a Windows drive.
  return /^([a-z][a-z0-9+.-]+):/i.exec(url)?.[1]?.toLowerCase();
}

/** A shell, an `.env` file or a paste can leave these, and the data would then go to a place that nobody meant. */
function checkEnds(url: string): void {
  const stray = /^[\s\p{C}]|[\s\p{C}]$/u.test(url)
    ? "a space or an invisible character"
    : /^[`\p{Quotation_Mark}]|"$|:\/\/.*[`\p{Quotation_Mark}]$/u.test(url) && "a quotation mark";
  if (stray)
    throw invalid(
      `The store's address begins or ends with ${stray}. Remove it. If it is part of a name, put ./ before the path, or / after it.`,
    );
}

function checkedPath(path: string): string {
  // A Windows drive may be followed by two slashes.
  if (/[^/\\]{2}:\/\/|^(s3|az|gs)\/\//i.test(path))
    throw invalid(
      'The store\'s address looks like a URL, but does not begin as one. Write it as in "s3://bucket/prefix".',
    );
  if (/^~([/\\]|$)/.test(path))
    throw invalid(
      "The store's path begins with a ~ that no shell has expanded. Give the full path, or put ./ before it.",
    );
  return path;
}

function pathOf(url: string): string {
  try {
    return fileURLToPath(url);
  } catch {
    throw invalid("A file URL must name an absolute path on this machine, as in file:///var/prices.");
  }
}

/** Loading the AWS SDK takes longer than a local read, so it waits for the first request. */
function lazyS3(address: S3Address): ObjectStore {
  let connected: Promise<{ store: S3Store; destroy(): void }> | undefined;
  const store = async (): Promise<S3Store> => {
    connected ??= import("@firn/storage-s3").then(({ connect }) => connect(address));
    return (await connected).store;
  };
  const folders = [address.bucket, ...(address.prefix ?? "").split("/")].filter((folder) => folder !== "");
  return {
    get: async (key, options) => (await store()).get(key, options),
    put: async (key, bytes, options) => (await store()).put(key, bytes, options),
    delete: async (keys, options) => (await store()).delete(keys, options),
    async *list(prefix, options) {
      yield* (await store()).list(prefix, options);
    },
    requestBytes: REMOTE_REQUEST_BYTES,
    url: (key) => `s3://${folders.join("/")}/${key}`,
    close: () =>
      connected?.then(
        ({ destroy }) => destroy(),
        () => {},
      ),
  };
}
