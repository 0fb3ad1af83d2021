// Firn's side of a run: a store for each author, all on one backend and on a clock that the steps move.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { backend } from "firndb";
import { openCache } from "../../packages/cache/src/index.ts";
import { createStore } from "../../packages/core/src/api/store.ts";
import { DEFAULT_RUNTIME } from "../../packages/core/src/base/runtime.ts";
import { timeOf } from "./terms.ts";

export const LIBRARY = "source";
export const isCopy = (line) => line.startsWith("backup");

export class Driver {
  /** By the step that staged it. */
  chunkIds = new Map();
  /** Those of the sealed snapshots. */
  witnesses = new Map();
  hasErased = false;
  /** Called when Firn waits, as a watch does once it has given all that there is. */
  onSleep = () => {};
  #nowMs = timeOf(0).getTime();
  #runtime;
  /** A directory is shared by all the stores, and outlasts them. */
  #cache;
  #scratch;
  #stores = new Map();
  #libraries = new Map();

  constructor(url, settings, random) {
    Object.assign(this, { backend: backend(url), settings });
    const clock = {
      now: () => this.#nowMs,
      sleep: (...args) => this.sleep(...args),
      waitPast: async () => void this.#nowMs++,
    };
    this.#runtime = { ...DEFAULT_RUNTIME, clock, random, tuning: { ...DEFAULT_RUNTIME.tuning, ...settings.tuning } };
    if (settings.cache) {
      const { onDisk, maxBytes } = settings.cache;
      this.#cache = { maxBytes, dir: onDisk ? this.folderFor("cache") : undefined };
    }
  }

  moveTo(at) {
    this.#nowMs = Math.max(this.#nowMs, timeOf(at).getTime());
  }

  async sleep() {
    this.onSleep();
  }

  /** The same for the same name, until the run ends. */
  folderFor(name) {
    this.#scratch ??= mkdtempSync(join(tmpdir(), "firn-model-"));
    return join(this.#scratch, name);
  }

  newStore(author) {
    return createStore(this.backend, { author, cache: this.#cache }, { runtime: this.#runtime, openCache });
  }

  store(author) {
    if (!this.#stores.has(author)) this.#stores.set(author, this.newStore(author));
    return this.#stores.get(author);
  }

  /**
   * It stays open, so that it may be behind what others have done. But it learns of a dynamic schema only as it commits,
   * so a read of staged chunks opens it afresh.
   */
  async library({ line = "main", author, ...step }) {
    const key = `${line} ${author}`;
    if (!this.#libraries.has(key) || (step.steps ?? [step]).some(({ includeStaged }) => includeStaged)) {
      const opened = await this.store(author).library(isCopy(line) ? line : LIBRARY);
      this.#libraries.set(key, line === "main" || isCopy(line) ? opened : await opened.branch(line));
    }
    return this.#libraries.get(key);
  }

  /** Later steps open their libraries afresh. */
  forget(line = "") {
    for (const key of this.#libraries.keys()) if (key.startsWith(line)) this.#libraries.delete(key);
  }

  async closeStores() {
    for (const store of this.#stores.values()) await store.close();
    this.#stores.clear();
    this.forget();
  }

  async close() {
    await this.closeStores();
    await this.backend.close?.();
    if (this.#scratch) rmSync(this.#scratch, { recursive: true });
  }

  /** One request, through the call's batch form if the settings say so. */
  async maybeBatched(library, op, { symbol, data, ...options }, isBatched = this.settings.batched) {
    if (!isBatched) return data ? library[op](symbol, data, options) : library[op](symbol, options);
    const [{ value, reason }] = (await library[`${op}Batch`]([{ symbol, ...(data && { data }), ...options }])) ?? [{}];
    if (reason) throw reason;
    return value;
  }
}
