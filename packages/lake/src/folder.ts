// One table's folder in the target: its state, and the files that lie there.

import { createHash } from "node:crypto";
import { FirnError, quote } from "@firn/core/base";
import { type Call, StartOver } from "@firn/core/calls";
import { asBuffer } from "@firn/core/columns";
import { type SwappedKey, swapKey } from "@firn/core/stored";
import { decodeRecord, encodeRecord } from "./record.ts";
import type { State } from "./state.ts";

const STATE = "_firn/state.json";
/** A longer name is cut, and gets a hash. */
const MAX_NAME = 200;

/** A state as it was read. */
export interface Loaded {
  readonly state: State;
  readonly tag: string;
}

/** The start of the folder's name of each symbol that starts so. `/` is `.`, and any other sign is in hex, as in `~2e`. */
export function folderStartOf(prefix: string): string {
  const hex = (sign: string): string => Buffer.from(sign).toString("hex").replace(/../g, "~$&");
  // Engines pass over a name that starts with `_` or `.`.
  return prefix.replace(/^_|[^\w-]/gu, (sign, at) => (sign === "/" && at > 0 ? "." : hex(sign))).slice(0, MAX_NAME);
}

export function folderNameOf(symbol: string): string {
  const name = folderStartOf(symbol);
  return name.length < MAX_NAME ? name : `${name}-${createHash("sha256").update(symbol).digest("hex").slice(0, 16)}`;
}

export function overtaken(): StartOver {
  return new StartOver("E_CONFLICT", "Other exports kept changing the target. Try again.");
}

export class TableFolder {
  readonly name: string;
  /** How many data files this run has stored. */
  filesWritten = 0;
  /** Its `objects` are those of the target. */
  readonly #call: Call;
  /** By path, as they were listed, and with what this run has stored since. */
  #sizes = new Map<string, number>();

  constructor(call: Call, name: string) {
    this.#call = call;
    this.name = name;
  }

  get url(): string {
    return this.#call.objects.url(this.name)!.replaceAll("%7E", "~");
  }

  /** As Iceberg writes it, which decodes no path. */
  get location(): string {
    return this.url.startsWith("file:") ? decodeURIComponent(this.url) : this.url;
  }

  get paths(): string[] {
    return [...this.#sizes.keys()];
  }

  has(path: string): boolean {
    return this.#sizes.has(path);
  }

  async load(): Promise<Loaded | undefined> {
    const found = await this.#call.objects.get(this.#keyOf(STATE));
    return found && { state: decodeRecord<State>(found.bytes, this.#keyOf(STATE)), tag: found.tag };
  }

  /** `undefined` if another run came first. */
  async swap(state: State, from: Loaded | undefined): Promise<Loaded | undefined> {
    const tag = await swapKey(this.#call, this.#keyOf(STATE), encodeRecord(state), from?.tag);
    return tag === undefined ? undefined : { state, tag };
  }

  async list(): Promise<void> {
    const listed = await this.#call.objects.list(`${this.name}/`);
    this.#sizes = new Map(listed.map(({ key, size }) => [key.slice(this.name.length + 1), size]));
  }

  /** Stores a file unless it is there, and gives its size. None is ever replaced. */
  async ensure(path: string, make: () => Promise<Uint8Array> | Uint8Array): Promise<number> {
    if (this.has(path)) return this.#sizes.get(path)!;
    const bytes = await make();
    const isStored = (await swapKey(this.#call, this.#keyOf(path), bytes, undefined)) !== undefined;
    if (isStored && path.startsWith("data/")) this.filesWritten++;
    return this.#sizes.set(path, (isStored ? bytes : await this.read(path)).length).get(path)!;
  }

  /** For a file that was there a moment ago. */
  async read(path: string): Promise<Buffer> {
    const found = await this.#call.objects.get(this.#keyOf(path));
    if (!found) throw overtaken();
    return asBuffer(found.bytes);
  }

  /** Sets a file that points to the latest of some others. Its number never falls, however runs overtake each other. */
  async raise(path: string, number: number, text: string): Promise<void> {
    for (;;) {
      const found = await this.#call.objects.get(this.#keyOf(path));
      this.#sizes.set(path, text.length);
      if (found && Number(/\d+/.exec(new TextDecoder().decode(found.bytes))) >= number) return;
      if (await swapKey(this.#call, this.#keyOf(path), Buffer.from(text), found?.tag)) return;
    }
  }

  delete(paths: readonly string[]): Promise<void> {
    return this.#call.objects.delete(paths.map((path) => this.#keyOf(path)));
  }

  deleteUnfinished(minAgeMs: number): Promise<void> {
    return this.#call.objects.deleteUnfinished(`${this.name}/`, minAgeMs);
  }

  /** A listing that does not fit a state proves something only if no other run has moved the state on. */
  async refuse(loaded: Loaded | undefined, problem: string): Promise<never> {
    if ((await this.load())?.tag !== loaded?.tag) throw overtaken();
    throw new FirnError(
      "E_CONFLICT",
      `Something else has written to the target's folder ${quote(this.name)}: ${problem}. Delete that folder to export the table afresh, or choose another target.`,
    );
  }

  #keyOf(path: string): SwappedKey {
    return `${this.name}/${path}` as SwappedKey;
  }
}
