import type * as T from "@firn/core/storage";
import { throwIfAborted } from "@firn/core/storage";

/** Keyed by name. The names of folders end in `/`. */
type Folder = Map<string, Folder | T.StoredObject>;

/** Keeps objects in this process. Bytes are copied both ways, as they would be by a disk or a network. */
export class MemoryStore implements T.ObjectStore {
  // Not `#private`: a caller may wrap a backend in a Proxy. A tree, so that a listing costs what it lists.
  private readonly root: Folder = new Map();
  private writes = 0;

  async get(key: string, { range, signal }: T.GetOptions = {}): Promise<T.StoredObject | undefined> {
    throwIfAborted(signal);
    const found = this.find(key);
    return found && { bytes: found.bytes.slice(range?.offset, range && range.offset + range.length), tag: found.tag };
  }

  async put(key: string, bytes: Uint8Array, { condition, signal }: T.PutOptions = {}): Promise<T.PutResult> {
    throwIfAborted(signal);
    const expected = condition?.kind === "if-match" ? condition.tag : undefined;
    if (condition && this.find(key)?.tag !== expected) return { written: false };
    const { folders, name } = split(key);
    let folder = this.root;
    for (const next of folders) folder = (folder.get(next) ?? folder.set(next, new Map()).get(next)) as Folder;
    const tag = String(++this.writes);
    folder.set(name, { bytes: new Uint8Array(bytes), tag });
    return { written: true, tag };
  }

  async *list(prefix: string, { delimiter, signal }: T.ListOptions = {}): AsyncIterable<T.ListedObject> {
    throwIfAborted(signal);
    const listed: T.ListedObject[] = [];
    const visit = (folder: Folder, path: string): void => {
      for (const [name, entry] of folder) {
        const key = path + name;
        if (!key.startsWith(prefix)) continue;
        if (entry instanceof Map && !delimiter) visit(entry, key);
        else listed.push(entry instanceof Map ? { key, size: 0 } : { key, size: entry.bytes.length, tag: entry.tag });
      }
    };
    const { folders } = split(prefix);
    visit(this.folderAt(folders) ?? new Map(), folders.join(""));
    yield* listed;
  }

  async delete(keys: readonly string[], { signal }: T.RequestOptions = {}): Promise<void> {
    throwIfAborted(signal);
    for (const key of keys) {
      const { folders, name } = split(key);
      this.folderAt(folders)?.delete(name);
      while (folders.length > 0 && this.folderAt(folders)?.size === 0) {
        const empty = folders.pop()!;
        this.folderAt(folders)!.delete(empty);
      }
    }
  }

  private find(key: string): T.StoredObject | undefined {
    const { folders, name } = split(key);
    return this.folderAt(folders)?.get(name) as T.StoredObject | undefined;
  }

  private folderAt(names: readonly string[]): Folder | undefined {
    return names.reduce<Folder | undefined>((folder, name) => folder?.get(name) as Folder | undefined, this.root);
  }
}

function split(key: string): { folders: string[]; name: string } {
  const parts = key.split("/");
  return { name: parts.pop()!, folders: parts.map((part) => `${part}/`) };
}
