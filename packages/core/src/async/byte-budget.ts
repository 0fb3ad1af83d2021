/** Bounds the bytes that work in flight holds. First come, first served; work larger than the budget runs alone. */
export class ByteBudget {
  readonly #capacity: number;
  readonly #waiting: { bytes: number; admit: () => void }[] = [];
  #held = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  acquire(bytes: number): Promise<void> {
    return new Promise((admit) => {
      this.#waiting.push({ bytes, admit });
      this.#admit();
    });
  }

  release(bytes: number): void {
    this.#held -= bytes;
    this.#admit();
  }

  #admit(): void {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      if (this.#held > 0 && this.#held + next.bytes > this.#capacity) return;
      this.#held += next.bytes;
      this.#waiting.shift();
      next.admit();
    }
  }
}
