/** Seeded randomness, by the Mulberry32 generator. It also serves as a store's `Random`. */
export class Dice {
  #state;

  constructor(seed) {
    this.#state = seed | 0;
  }

  fraction = () => {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), 1 | this.#state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };

  below = (count) => Math.floor(this.fraction() * count);
  between = (least, most) => least + this.below(most - least + 1);
  chance = (share) => this.fraction() < share;
  pick = (items) => items[this.below(items.length)];
  id = () =>
    [0, 1]
      .map(() =>
        this.below(2 ** 32)
          .toString(16)
          .padStart(8, "0"),
      )
      .join("");
  fork = () => new Dice(this.below(2 ** 32));

  /** One of the keys, by the weights that are the values. */
  weighted(weights) {
    const entries = Object.entries(weights);
    let left = this.fraction() * entries.reduce((sum, [, weight]) => sum + weight, 0);
    for (const [key, weight] of entries) {
      left -= weight;
      if (left < 0) return key;
    }
  }
}
