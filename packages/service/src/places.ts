// The stores and libraries that addresses name. Each is opened when it is first named.
import { FirnError, quote } from "@firn/core/base";
import type { Library, OpenOptions, Store } from "@firn/firndb";
import { identityOf } from "./calls.ts";
import { decode } from "./decode.ts";
import type { Address, Identity } from "./messages.ts";

export type Open = (url: string, options: OpenOptions) => Promise<Store>;

interface Place {
  readonly store: Promise<Store>;
  /** By the ids of the library and the branch. */
  readonly libraries: Map<string, Library>;
  /** Those that no reply has carried yet. */
  readonly warnings: string[];
  /** Its rows, or its cache, would be lost with this process. */
  readonly isInMemory: boolean;
}

const keyOf = ({ library, branch }: Pick<Address, "library" | "branch">): string => `${library!.id}/${branch?.id}`;

export class Places {
  readonly #open: Open;
  readonly #places = new Map<string, Place>();

  constructor(open: Open) {
    this.#open = open;
  }

  get holdsMemory(): boolean {
    return [...this.#places.values()].some(({ isInMemory }) => isInMemory);
  }

  async find(address: Address): Promise<Store | Library> {
    const { store, libraries } = this.#placeOf(address);
    const { library, branch } = address;
    if (!library) return store;
    const known = libraries.get(keyOf(address));
    if (known) return known;
    const main = branch && ((await this.find({ key: address.key, store: address.store, library })) as Library);
    const found = await (main ? main.branch(branch.name) : (await store).library(library.name));
    if (keyOf(this.note(address, found)) !== keyOf(address))
      throw replaced(branch ? "branch" : "library", branch ?? library);
    return found;
  }

  /** Keeps a library that a call on `address` has opened, and gives its part of an address. */
  note(address: Address, library: Library): Pick<Address, "library" | "branch"> {
    const identity = identityOf(library);
    this.#places.get(address.key)?.libraries.set(keyOf(identity), library);
    return identity;
  }

  takeWarnings(key: string | undefined): string[] {
    return this.#places.get(key ?? "")?.warnings.splice(0) ?? [];
  }

  /** It waits for the store's calls, and flushes its writers. */
  async close(key: string): Promise<void> {
    const place = this.#places.get(key);
    this.#places.delete(key);
    await place?.store.then((store) => store.close()).catch(() => {});
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#places.keys()].map((key) => this.close(key)));
  }

  #placeOf({ key, store }: Address): Place {
    if (!this.#places.has(key)) {
      const [url, options] = decode(store, { attachments: [] }) as [string, OpenOptions];
      const warnings: string[] = [];
      const logger = { debug() {}, warn: (text: string) => void warnings.push(text) };
      const isInMemory = url === "memory:" || (options.cache !== undefined && options.cache.dir === undefined);
      this.#places.set(key, {
        store: this.#open(url, { ...options, logger }),
        libraries: new Map(),
        warnings,
        isInMemory,
      });
    }
    return this.#places.get(key)!;
  }
}

function replaced(kind: string, { name }: Identity): FirnError {
  const problem = `The ${kind} ${quote(name)} has been deleted, and another has its name. Open it again.`;
  return new FirnError("E_NO_SUCH_LIBRARY", problem);
}
