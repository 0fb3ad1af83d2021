export interface RequestOptions {
  readonly signal?: AbortSignal | undefined;
  /** For a backend to call whenever it sends the request again, so that telemetry can count that. */
  readonly onRetry?: (() => void) | undefined;
}

export interface ByteRange {
  readonly offset: number;
  readonly length: number;
}

export interface GetOptions extends RequestOptions {
  /** The part of the range that lies past the end of the object is left out. */
  readonly range?: ByteRange | undefined;
  /** Memory as long as the range, which the backend may fill and return a part of, to save allocating its own. */
  readonly into?: Uint8Array | undefined;
}

export interface StoredObject {
  /** The caller's to keep and to change. */
  readonly bytes: Uint8Array;
  /** Opaque, and different for different content. Only the tag of a whole object is good for `if-match`. */
  readonly tag: string;
  /**
   * What to add to this machine's clock to get the service's time. It is set only while the two differ by over 15 minutes,
   * and the store then goes by the service's time. As part of a reply, it passes through any wrapper of the backend.
   */
  readonly clockOffsetMs?: number | undefined;
}

export type PutCondition = { readonly kind: "if-absent" } | { readonly kind: "if-match"; readonly tag: string };

export interface PutOptions extends RequestOptions {
  readonly condition?: PutCondition | undefined;
}

export type PutResult =
  | { readonly written: true; readonly tag: string }
  /** With `isBusy`, the condition was not judged: another write of the key was under way, and this one was dropped. */
  | { readonly written: false; readonly isBusy?: boolean | undefined };

export interface ListOptions extends RequestOptions {
  /** Keys with a `/` after the prefix are listed as one entry for each folder, ending in `/`, of size 0. A folder
   * that has been emptied may still be listed. */
  readonly delimiter?: "/" | undefined;
}

export interface ListedObject {
  readonly key: string;
  readonly size: number;
  /** Optional. The tag that `get` gives. With it, `watchMany` and the calls on many symbols read again only what has changed. */
  readonly tag?: string | undefined;
}

/**
 * Where Firn keeps its bytes. Every verb must see all writes that finished before it began.
 * Keys are ASCII paths, and no key is a folder of another.
 */
export interface ObjectStore {
  /** Resolves to `undefined` if there is no such key. */
  get(key: string, options?: GetOptions): Promise<StoredObject | undefined>;

  /**
   * Stores all of `bytes` durably, or none. The condition is checked in the same atomic step; `if-match` on a missing
   * key may go either way. A refusal is a value. A throw means that the outcome is unknown, and the write may yet land.
   */
  put(key: string, bytes: Uint8Array, options?: PutOptions): Promise<PutResult>;

  /** In no particular order. */
  list(prefix: string, options?: ListOptions): AsyncIterable<ListedObject>;

  /** A key that does not exist is not an error. Throws if any key may remain. */
  delete(keys: readonly string[], options?: RequestOptions): Promise<void>;

  /**
   * For a backend in which a `put` that is killed leaves bytes that no key has. It removes those of at least this age under
   * a prefix, which ends in `/`. A `put` that is still running must get over that.
   */
  deleteUnfinished?(prefix: string, minAgeMs: number, options?: RequestOptions): Promise<void>;

  /** How many bytes can be read in the time of one more request. Smaller gaps between ranges are read with them. By default 32 KiB. */
  readonly requestBytes?: number;

  /** An address at which other programs can read the object. */
  url?(key: string): string;

  /** Frees connections. */
  close?(): void | Promise<void>;
}
