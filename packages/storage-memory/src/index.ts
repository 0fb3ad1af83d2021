import {
  type GetOptions,
  type ListedObject,
  type ListOptions,
  type ObjectStore,
  type PutOptions,
  type PutResult,
  type RequestOptions,
  type StoredObject,
  throwIfAborted,
} from "@firn/core/storage";

/** Keeps objects in this process. Bytes are copied both ways, as they would be by a disk or a network. */
export class MemoryStore implements ObjectStore {
  // Not `#private`: a caller may wrap a backend in a Proxy.
  private readonly objects = new Map<string, StoredObject>();
  private writes = 0;

  async get(key: string, { range, signal }: GetOptions = {}): Promise<StoredObject | undefined> {
    throwIfAborted(signal);
    const found = this.objects.get(key);
    return found && { bytes: found.bytes.slice(range?.offset, range && range.offset + range.length), tag: found.tag };
  }

  async put(key: string, bytes: Uint8Array, { condition, signal }: PutOptions = {}): Promise<PutResult> {
    throwIfAborted(signal);
    const expected = condition?.kind === "if-match" ? condition.tag : undefined;
    if (condition && this.objects.get(key)?.tag !== expected) return { written: false };
    const tag = String(++this.writes);
    this.objects.set(key, { bytes: new Uint8Array(bytes), tag });
    return { written: true, tag };
  }

  async *list(prefix: string, { delimiter, signal }: ListOptions = {}): AsyncIterable<ListedObject> {
    throwIfAborted(signal);
    const sizes = new Map<string, number>();
    for (const [key, { bytes }] of this.objects) {
      if (!key.startsWith(prefix)) continue;
      const folderEnd = delimiter ? key.indexOf(delimiter, prefix.length) + 1 : 0;
      if (folderEnd > 0) sizes.set(key.slice(0, folderEnd), 0);
      else sizes.set(key, bytes.length);
    }
    for (const [key, size] of sizes) yield { key, size };
  }

  async delete(keys: readonly string[], { signal }: RequestOptions = {}): Promise<void> {
    throwIfAborted(signal);
    for (const key of keys) this.objects.delete(key);
  }
}
