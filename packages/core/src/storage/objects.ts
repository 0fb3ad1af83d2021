import type { LimitFunction } from "p-limit";
import { abortable } from "../base/async/abortable.ts";
import { all, mapLimited } from "../base/async/fan-out.ts";
import { FirnError, MissingObject, messageOf, throwIfAborted } from "../base/errors.ts";
import { groupsOf } from "../base/lists.ts";
import { COST, type Pace } from "../base/pace.ts";
import type { Observation } from "../base/telemetry.ts";
import type { SymbolFolder } from "./keys.ts";
import { type ImmutableKey, MAIN_LINE, nameInKey, type SwappedKey } from "./keys.ts";
import { isContinued } from "./names.ts";
import type {
  ByteRange,
  ListedObject,
  ObjectStore,
  PutOptions,
  PutResult,
  RequestOptions,
  StoredObject,
} from "./object-store.ts";
import type { StoreClock } from "./store-clock.ts";

/** A backend with the limit on requests that all calls of one store share. */
export interface Gateway {
  readonly backend: ObjectStore;
  readonly limit: LimitFunction;
  readonly pace: Pace;
  readonly clock: StoreClock;
  /** Whether it is known to be done with the bytes of a `put` that has succeeded. One of the caller's may keep them. */
  readonly keepsNoBytes: boolean;
}

/** The call for which requests are made. */
export interface Caller {
  readonly signal: AbortSignal | undefined;
  readonly observation: Observation;
}

/** A library's keys, as all calls through one handle see them. */
export interface Area {
  readonly prefix: string;
  /** The end of `prefix` that stays the same when a library is copied. */
  readonly scope: string;
  /** Set for a branch's layer. */
  readonly main?: Area;
}

/** Fetching this many bytes more takes about as long as another request, unless the backend knows better. */
const REQUEST_BYTES = 32 * 1024;
const DELETED_AT_ONCE = 1000;

/** A view that can neither write a ref nor delete anything. */
export type ImmutableObjects = Pick<Objects, "get" | "require" | "list" | "create" | "place">;

/** One call's access to the keys under a prefix: limited, abortable, and failing only with `FirnError`. */
export class Objects {
  readonly #gateway: Gateway;
  readonly #area: Area;
  readonly #caller: Caller;

  /** By default, the whole store. */
  constructor(gateway: Gateway, caller: Caller, area: Area = { prefix: "", scope: "" }) {
    this.#gateway = gateway;
    this.#caller = caller;
    this.#area = area;
  }

  get requestBytes(): number {
    return this.#gateway.backend.requestBytes ?? REQUEST_BYTES;
  }

  get keepsNoBytes(): boolean {
    return this.#gateway.keepsNoBytes;
  }

  /** The keys of a branch's layer, which lies under `prefix`. */
  layer(prefix: string): Objects {
    const main = this.#area;
    const area = { prefix: main.prefix + prefix, scope: main.scope + prefix, main };
    return new Objects(this.#gateway, this.#caller, area);
  }

  /** What an object's checksum ties it to. */
  place(key: string): string {
    return this.#under("scope", key);
  }

  /** The key as the backend knows it. */
  fullKey(key: string): string {
    return this.#under("prefix", key);
  }

  #under(start: "prefix" | "scope", key: string): string {
    const { main } = this.#area;
    return main && key.startsWith(MAIN_LINE) ? main[start] + key.slice(MAIN_LINE.length) : this.#area[start] + key;
  }

  url(key: string): string | null {
    return this.#gateway.backend.url?.(this.fullKey(key)) ?? null;
  }

  get(key: string, range?: ByteRange, into?: Uint8Array): Promise<StoredObject | undefined> {
    return this.#send(`read ${key}`, async (backend, options) => {
      const found = await backend.get(this.fullKey(key), { ...options, range, into });
      if (!found) return undefined;
      this.#caller.observation.count("bytesRead", found.bytes.length);
      this.#gateway.clock.adjust(found.clockOffsetMs);
      // Typed arrays over the bytes need them aligned.
      return found.bytes.byteOffset % 8 === 0 ? found : { bytes: new Uint8Array(found.bytes), tag: found.tag };
    });
  }

  /** Reads an object that something else names. */
  async require(key: string, range?: ByteRange, into?: Uint8Array): Promise<Uint8Array> {
    const found = await this.get(key, range, into);
    if (!found) throw new MissingObject(key);
    return found.bytes;
  }

  /** It stops early once `isEnough` says so. Keys come in any order. */
  list(
    prefix: string,
    delimiter?: "/",
    isEnough?: (listed: readonly ListedObject[]) => boolean,
  ): Promise<ListedObject[]> {
    return this.#send(`list ${prefix}`, async (backend, options) => {
      const listed: ListedObject[] = [];
      for await (const { key, size, tag } of backend.list(this.fullKey(prefix), { ...options, delimiter })) {
        listed.push({ key: key.slice(this.#area.prefix.length), size, tag });
        if (isEnough?.(listed)) break;
        if (listed.length % 1024 === 0) await this.#gateway.pace.before(1024 * COST.value);
      }
      return listed;
    });
  }

  create(key: ImmutableKey, bytes: Uint8Array): Promise<void> {
    return this.#send(`write ${key}`, async (backend, options) => {
      const { written } = await this.#put(backend, key, bytes, options);
      if (!written) throw new Error("an unconditional write was refused");
    });
  }

  /** Replaces the content that has `tag`; with no tag, writes only if the key is absent. */
  swap(key: SwappedKey, bytes: Uint8Array, tag: string | undefined): Promise<PutResult> {
    const condition = tag === undefined ? ({ kind: "if-absent" } as const) : ({ kind: "if-match", tag } as const);
    return this.#send(`write ${key}`, (backend, options) => this.#put(backend, key, bytes, { ...options, condition }));
  }

  async delete(keys: readonly string[]): Promise<void> {
    if (keys.length === 0) return;
    const fullKeys = keys.map((key) => this.fullKey(key));
    await this.#send(`delete ${keys[0]}`, (backend, options) => backend.delete(fullKeys, options));
  }

  /** For any number of keys, which go in no particular order. */
  async deleteMany(keys: readonly string[]): Promise<void> {
    await mapLimited(groupsOf(keys, DELETED_AT_ONCE), 4, (group) => this.delete(group));
  }

  async deleteUnfinished(prefix: string, minAgeMs = 0): Promise<void> {
    if (!this.#gateway.backend.deleteUnfinished) return;
    await this.#send(`delete unfinished files under ${prefix}`, (backend, options) =>
      backend.deleteUnfinished!(this.fullKey(prefix), minAgeMs, options),
    );
  }

  #put(backend: ObjectStore, key: string, bytes: Uint8Array, options: PutOptions): Promise<PutResult> {
    this.#caller.observation.count("bytesWritten", bytes.length);
    return backend.put(this.fullKey(key), bytes, options);
  }

  async #send<T>(what: string, request: (backend: ObjectStore, options: RequestOptions) => Promise<T>): Promise<T> {
    const { signal, observation } = this.#caller;
    const onRetry = (): void => observation.count("retries");
    const reply = this.#gateway.limit(() => {
      throwIfAborted(signal);
      observation.count("requests");
      return abortable(request(this.#gateway.backend, { signal, onRetry }), signal);
    });
    try {
      const answer = await abortable(reply, signal);
      // A local backend may answer without the event loop having turned.
      await this.#gateway.pace.before(COST.request);
      return answer;
    } catch (error) {
      throwIfAborted(signal);
      if (error instanceof FirnError) throw error;
      throw new FirnError("E_STORAGE", `Storage failed to ${what}: ${messageOf(error)}`, { cause: error });
    }
  }
}

/** The symbols that have objects in one of their folders. Some may have had. */
export async function symbolsIn(objects: Objects, folder: SymbolFolder): Promise<string[]> {
  const foldersIn = async (prefix: string): Promise<string[]> => {
    const listed = (await objects.list(prefix, "/")).map(({ key }) => key).filter((key) => key.endsWith("/"));
    return (await all(listed.map((key) => (isContinued(key) ? foldersIn(key) : [key.slice(0, -1)])))).flat();
  };
  return (await foldersIn(`${folder}/`)).flatMap((key) => nameInKey(key) ?? []);
}
