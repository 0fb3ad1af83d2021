// When a zone's clocks go back, they show an hour twice. A zone's abbreviation, or the order of the rows, can say which is meant.

/** By row: 0 for the first pass through the hour, and 1 for the second. A row that nothing settles is absent. */
export type Passes = ReadonlyMap<number, number>;

/** Says that the order of the whole column must be looked at first. */
export class RepeatedHour extends Error {}

/** Node knows a zone's abbreviations only in the languages of its region. */
const LOCALES = ["en-US", "en-GB", "en-AU", "en-CA", "en-IE", "de"];
const formats = new Map<string, Intl.DateTimeFormat[]>();

/** The one of some instants at which a zone goes by this name. */
export function namedInstant(timeZone: string, instants: readonly number[], name: string): number | undefined {
  if (!formats.has(timeZone))
    formats.set(
      timeZone,
      LOCALES.map((locale) => new Intl.DateTimeFormat(locale, { timeZone, timeZoneName: "short" })),
    );
  const goesByIt = (ms: number): boolean =>
    formats.get(timeZone)!.some((format) => format.format(ms).endsWith(` ${name.toUpperCase()}`));
  const [found, other] = instants.filter(goesByIt);
  return other === undefined ? found : undefined;
}

/** A clock's reading. */
export interface Wall {
  readonly row: number;
  readonly ms: number;
  readonly isRepeated: boolean;
}

const MAX_REPEAT_MS = 3 * 3_600_000;

/** Takes a column's times in the order of the file, which may have the oldest first or the newest. */
export class PassFinder {
  readonly #runs: { before: number | undefined; walls: Wall[]; after?: number }[] = [];
  #last: Wall | undefined;
  #hasTies = false;

  add(wall: Wall): void {
    const last = this.#last;
    const goesOn = last?.isRepeated && wall.isRepeated && Math.abs(wall.ms - last.ms) < MAX_REPEAT_MS;
    if (last?.isRepeated && !goesOn) this.#runs.at(-1)!.after = wall.ms;
    if (goesOn) this.#runs.at(-1)!.walls.push(wall);
    else if (wall.isRepeated) this.#runs.push({ before: last?.ms, walls: [wall] });
    else this.#hasTies ||= wall.ms === last?.ms;
    this.#last = wall;
  }

  /** With no time outside the hour, a step back may also be where the rows of another key begin. */
  get isWhollyWithin(): boolean {
    return this.#runs.some(({ before, after }) => before === undefined && after === undefined);
  }

  passes(): Passes {
    const passes = new Map<number, number>();
    for (const { before, walls, after } of this.#runs) {
      const directions = new Set(
        [walls[0]!.ms - (before ?? Number.NaN), (after ?? Number.NaN) - walls[0]!.ms].filter(Boolean).map(Math.sign),
      );
      // Rows that lie wholly within the hour are taken to have the oldest first, as an index needs.
      const inOrder = directions.has(-1) ? walls.toReversed() : walls;
      const turn = directions.size < 2 ? this.#turnIn(inOrder) : undefined;
      for (const [at, { row }] of turn === undefined ? [] : inOrder.entries()) passes.set(row, Number(at >= turn!));
    }
    return passes;
  }

  /** Where the second pass starts: at the only step back, or with hourly rows at the only time that comes twice. */
  #turnIn(walls: readonly Wall[]): number | undefined {
    const backs = [...walls.keys()].filter((at) => at > 0 && walls[at]!.ms < walls[at - 1]!.ms);
    if (backs.length === 1) return backs[0];
    return walls.length === 2 && walls[0]!.ms === walls[1]!.ms && !this.#hasTies ? 1 : undefined;
  }
}
