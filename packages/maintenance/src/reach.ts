// What a symbol stores, and which of it some versions reach.
import { all, compare, groupBy, mapLimited, sum } from "@firn/core/base";
import type { LibraryCall, SymbolCall } from "@firn/core/calls";
import {
  BRANCHES,
  isInherited,
  type ListedChunk,
  type ListedObject,
  listChunks,
  listUnder,
  readAll,
  type Shelf,
  SNAPSHOTS,
  STAMPED_FOLDERS,
  type StoredSnapshot,
  splitSymbolKey,
  stampOf,
  symbolKey,
  symbolPrefix,
} from "@firn/core/stored";
import { isSegment, type Node, readPage, readRoot } from "@firn/core/table";
import type { Ref, Version } from "@firn/core/versions";
import type { Freed } from "./reports.ts";

const WIDTH = 16;
/** The end of a record, which has its checksum. */
const TAIL_BYTES = 64;

export interface StampedObject extends ListedObject {
  readonly folder: (typeof STAMPED_FOLDERS)[number];
  readonly name: string;
  readonly stamp: number;
}

export interface Inventory {
  /** Leaves out files that Firn did not name. */
  readonly stamped: readonly StampedObject[];
  readonly chunks: readonly ListedChunk[];
}

export async function listStamped(
  { objects, symbol }: SymbolCall,
  folder: StampedObject["folder"],
): Promise<StampedObject[]> {
  const prefix = symbolPrefix(folder, symbol);
  return (await objects.list(prefix))
    .map((object) => ({
      ...object,
      folder,
      name: splitSymbolKey(object.key).name,
      stamp: stampOf(object.key.slice(prefix.length)),
    }))
    .filter(({ stamp }) => !Number.isNaN(stamp));
}

export async function takeInventory(call: SymbolCall): Promise<Inventory> {
  const [chunks, ...stamped] = await all([
    listChunks(call),
    ...STAMPED_FOLDERS.map((folder) => listStamped(call, folder)),
  ]);
  return { chunks, stamped: stamped.flat() };
}

export function measure(objects: readonly ListedObject[]): Freed {
  return { objects: objects.length, bytes: sum(objects, ({ size }) => size) };
}

/** The keys of the index pages and segments below some root pages. It only grows, and reads each page once. */
export class Reach {
  readonly keys = new Set<string>();
  readonly roots: string[] = [];
  /** The set says nothing about what is stamped below this. */
  readonly floor: number;
  readonly #call: SymbolCall;

  /** A page names nothing that is stamped above itself, so one below `floor` need not be read to decide about the rest. */
  constructor(call: SymbolCall, floor = 0) {
    this.#call = call;
    this.floor = floor;
  }

  /** Throws if a page cannot be read: unreadable does not mean unreferenced. The set is of no use after that. */
  async add(rootNames: Iterable<string>): Promise<this> {
    const visit = async (nodes: readonly Node[]): Promise<void> => {
      const links = nodes.filter(
        (node) => this.#addIfNew(isSegment(node) ? "data" : "index", node.name) && !isSegment(node),
      );
      await all(links.map(async (link) => visit(await readPage(this.#call, link))));
    };
    const roots = [...rootNames].filter((name) => this.#addIfNew("index", name));
    for (const name of roots) this.roots.push(name);
    await mapLimited(roots, WIDTH, async (name) => visit((await readRoot(this.#call, name)).children));
    return this;
  }

  #addIfNew(folder: "index" | "data", name: string): boolean {
    const key = symbolKey(folder, this.#call.symbol, name);
    // What a branch has inherited is for the main line to keep or free.
    if (isInherited(name) || stampOf(name) < this.floor || this.keys.has(key)) return false;
    this.keys.add(key);
    return true;
  }
}

/** A snapshot or a branch. */
export interface Holder extends StoredSnapshot {
  readonly shelf: Shelf;
}

/** For each symbol, the versions that snapshots and branches pin. */
export type Pins = ReadonlyMap<string, readonly { readonly holder: Holder; readonly version: Version }[]>;

/** Pending ones too. It throws if one cannot be read. */
export function readHolders(call: LibraryCall): Promise<Holder[]> {
  return fromEachShelf(call, async (shelf) => (await readAll(call, shelf)).map((stored) => ({ ...stored, shelf })));
}

/** In the order in which a sweep must read them. */
export function shelvesOf(call: LibraryCall): Shelf[] {
  return call.branch ? [SNAPSHOTS] : [SNAPSHOTS, BRANCHES];
}

async function fromEachShelf(call: LibraryCall, read: (shelf: Shelf) => Promise<Holder[]>): Promise<Holder[]> {
  // INVARIANT: the branches after the snapshots, since a branch may be made from a snapshot that is then deleted.
  return (await mapLimited(shelvesOf(call), 1, read)).flat();
}

/** Each `read` gives what `readHolders` would give then, but fetches only the pins that have changed since the last. */
export class HolderCache {
  readonly #call: LibraryCall;
  /** By key. */
  readonly #known = new Map<string, { readonly mark: string | undefined; readonly holder: Holder }>();

  constructor(call: LibraryCall) {
    this.#call = call;
  }

  /** One that has not changed is the same object as before. */
  read(): Promise<Holder[]> {
    return fromEachShelf(this.#call, async (shelf) => {
      const listed = (await listUnder(this.#call, shelf.prefix)).sort((a, b) => compare(a.name, b.name));
      return (await mapLimited(listed, 2 * WIDTH, (object) => this.#current(shelf, object))).flat();
    });
  }

  async #current(shelf: Shelf, object: ListedObject & { readonly name: string }): Promise<Holder[]> {
    // INVARIANT: the mark is taken before the pins. Content never repeats, so the same mark later means the same pins.
    const mark = object.tag ?? (await this.#markOfTail(object));
    const known = this.#known.get(object.key);
    if (mark !== undefined && known?.mark === mark) return [known.holder];
    const stored = await shelf.read(this.#call, object.name);
    if (!stored) return [];
    const holder = { ...stored, shelf };
    this.#known.set(object.key, { mark, holder });
    return [holder];
  }

  /** For storage whose listings have no tags. */
  async #markOfTail({ key, size }: ListedObject): Promise<string | undefined> {
    const tail = await this.#call.objects.get(key, { offset: Math.max(0, size - TAIL_BYTES), length: TAIL_BYTES });
    return tail && `${size} ${tail.tag} ${tail.bytes.join()}`;
  }
}

export function pinsOf(holders: readonly Holder[]): Pins {
  const pins = holders.flatMap((holder) =>
    holder.snapshot.pins.map(({ symbol, version }) => ({ symbol, version, holder })),
  );
  return groupBy(pins, ({ symbol }) => symbol);
}

/** With those that an erase is about to put in their place. */
export function pinnedRoots(pins: Pins, symbol: string, { holds }: Ref): string[] {
  const pinned = new Set((pins.get(symbol) ?? []).map(({ version }) => version.rootPage));
  return [...pinned, ...holds.flatMap(({ from, rootPage }) => (pinned.has(from) ? rootPage : []))];
}

/** The root page of the version that the ref's intent would bring in as the latest. */
export function proposedRoots({ intent }: Ref): string[] {
  const version = intent?.issued ?? (intent?.history && intent.kept);
  return version ? [version.rootPage] : [];
}
