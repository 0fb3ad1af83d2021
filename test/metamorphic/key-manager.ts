// Knows which symbols, versions, snapshots and chunks exist, so that the generator can ask what is eligible.
// It knows nothing of rows, and cannot tell whether a step will succeed. So it is told each step with its outcome.

import { MAKES_VERSION } from "./model.ts";

export class KeyManager {
  #symbols = new Map();
  /** By name, the symbols that each pins. */
  #snapshots = new Map();

  constructor(names) {
    for (const name of names) this.#symbols.set(name, { live: [], issued: 0, chunks: [], highest: 0 });
  }

  /** A step that failed, or was not applied, has changed nothing. */
  record(step, outcome) {
    if (outcome.error || outcome.applied === false) return;
    if (step.op === "transaction") return this.#recordTransaction(step, outcome);
    const symbol = this.#symbols.get(step.symbol);
    for (const [ts] of step.rows ?? []) symbol.highest = Math.max(symbol.highest, ts);
    if (MAKES_VERSION.includes(step.op)) symbol.live = [...(step.prune ? [] : symbol.live), symbol.issued++];
    if (step.op === "stage") symbol.chunks.push(step.at);
    if (step.op === "finalize") symbol.chunks = symbol.chunks.filter((chunk) => step.ids && !step.ids.includes(chunk));
    if (step.op === "deleteStaged") symbol.chunks = [];
    if (step.op === "deleteSymbol") symbol.live = [];
    if (step.op === "deleteVersions") symbol.live = symbol.live.filter((version) => !step.versions.includes(version));
    if (step.op === "prunePrevious") symbol.live = symbol.live.slice(-1);
    if (step.op === "createSnapshot") this.#snapshots.set(step.name, step.symbols ?? this.readable());
    if (step.op === "deleteSnapshot") this.#snapshots.delete(step.name);
  }

  /** Which versions its steps leave is for its outcome to say. */
  #recordTransaction({ steps }, outcome) {
    const before = structuredClone(this.#symbols);
    for (const step of steps) this.record(step, {});
    for (const [name, live] of Object.entries(outcome.live))
      Object.assign(this.#symbols.get(name), {
        live,
        issued: Math.max(before.get(name).issued, (live.at(-1) ?? -1) + 1),
      });
  }

  /** Any symbol can be written or staged. */
  writable() {
    return [...this.#symbols.keys()];
  }

  readable() {
    return this.writable().filter((name) => this.deletable(name).length > 0);
  }

  /** An index value from which an append is sure to follow the stored rows. */
  appendableFrom(name) {
    return this.#symbols.get(name).highest;
  }

  /** The live versions. */
  deletable(name) {
    return [...this.#symbols.get(name).live];
  }

  /** Each `asOf` that can be read or restored. */
  restorable(name) {
    const pinning = this.snapshots().filter((snapshot) => this.#snapshots.get(snapshot).includes(name));
    return [...this.deletable(name), ...pinning.map((snapshot) => ({ snapshot }))];
  }

  finalizable() {
    return this.writable().filter((name) => this.chunks(name).length > 0);
  }

  /** The steps that staged them. */
  chunks(name) {
    return [...this.#symbols.get(name).chunks];
  }

  snapshots() {
    return [...this.#snapshots.keys()].sort();
  }

  /** As the store would list it. */
  state() {
    const versions = Object.fromEntries(this.readable().map((name) => [name, this.deletable(name)]));
    return { versions, staged: this.finalizable(), snapshots: this.snapshots() };
  }
}
