// From the text of a time to the ticks of a column.
import { option, quote, say } from "@firn/core/base";
import { DAY_MS, instantsAt, NS_PER_MS, nsPerTick, startOfDay, zoneNamed, zoneNameOf } from "@firn/core/time";
import { DataType } from "apache-arrow";
import { fail } from "../text/cells.ts";
import { type Clock, isAlike, type Moment, parseMoment, wallMsOf } from "../text/moments.ts";
import { DATE_ORDERS, type DateOrder, type FileOptions } from "../types.ts";
import { mayGoBy } from "./abbreviations.ts";
import { namedInstant, type Passes, RepeatedHour } from "./repeated-hour.ts";

/** Minutes, seconds and a fraction, with nothing after them that has more digits of the clock. */
const AFTER_THE_HOUR = /(?<=\d:)(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?(?![\d:.,])/;

export function exactly(ns: bigint, unit: bigint): bigint {
  return ns % unit === 0n ? ns / unit : fail();
}

/** A time that was read in full, so that others of its hour need only their minutes and seconds read. */
interface Hour {
  readonly text: string;
  /** Where those digits start and end in the text. */
  readonly from: number;
  readonly to: number;
  readonly ticks: bigint;
}

export class InstantParser {
  /** Which way each row in a repeated hour is read. Until it is set, such a row throws `RepeatedHour`. */
  passes: Passes | undefined;
  /** Absent where no pass over the column has found it. */
  readonly #order: DateOrder | undefined;
  readonly #options: FileOptions;
  readonly #unit: bigint;
  readonly #isZoned: boolean;
  readonly #isDate: boolean;
  readonly #zoneName: string | undefined;
  readonly #zone: (instantMs: number) => number;
  /** By offset. One zone has one name for each. */
  readonly #abbreviations = new Map<number, string>();
  /** By the length of their text, since some programs drop the zeros at the end of a fraction. */
  readonly #hours = new Map<number, Hour | undefined>();

  constructor(type: DataType, options: FileOptions, order = options.dateOrder) {
    this.#order = order;
    this.#options = options;
    this.#unit = nsPerTick(type);
    this.#isZoned = zoneNameOf(type) !== undefined;
    this.#isDate = DataType.isDate(type);
    this.#zoneName = options.timeZone ?? zoneNameOf(type);
    this.#zone = zoneNamed(this.#zoneName);
  }

  parse(text: string, row = -1): bigint {
    return this.#withinHour(text) ?? this.#parseInFull(text, row);
  }

  /** The clock's reading in milliseconds, and whether the zone's clocks show it twice. It is NaN for what is no time. */
  wallOf(text: string): { ms: number; isRepeated: boolean } {
    const moment = parseMoment(text, true);
    const ms = (moment && this.#readingsOf(moment)[0]) ?? Number.NaN;
    const isOpen = moment?.clock !== undefined && moment.clock.offsetMs === undefined && !Number.isNaN(ms);
    return {
      ms: ms + Number(`0.${moment?.clock?.fraction ?? ""}`) * 1000,
      isRepeated: isOpen && instantsAt(this.#zone, ms).length > 1,
    };
  }

  /** The wall times that it could stand for. */
  #readingsOf(moment: Moment): number[] {
    const readAs = (order: DateOrder): number => wallMsOf(moment, order, this.#options.firstYear ?? Number.NaN);
    if (this.#order || !moment.isOpen) return [readAs(this.#order ?? "ymd")];
    return [...new Set(DATE_ORDERS.map(readAs))].filter((ms) => !Number.isNaN(ms));
  }

  #withinHour(text: string): bigint | undefined {
    const hour = this.#hours.get(text.length);
    if (!hour || !isAlike(text, hour.text, hour.from, hour.to)) return undefined;
    const ticks = nsAfterTheHour(text, hour) / Number(this.#unit);
    return Number.isInteger(ticks) ? hour.ticks + BigInt(ticks) : undefined;
  }

  #parseInFull(text: string, row: number): bigint {
    const { timeZone, dateOrder } = this.#options;
    const moment =
      parseMoment(text, true) ?? fail(say`is no date. Mend it, or pass ${option("nulls")} if it stands for none.`);
    const { clock } = moment;
    const [wallMs = Number.NaN, other] = this.#readingsOf(moment);
    if (other !== undefined)
      fail(say`is ambiguous: its parts could be in more than one order. Pass ${option("dateOrder")}.`);
    if (Number.isNaN(wallMs)) {
      const order = moment.isOpen && dateOrder ? say` with ${option("dateOrder")} ${dateOrder}` : "";
      fail(say`is no real ${clock ? "time" : "date"}${order}.`);
    }
    if (clock?.abbreviation && timeZone === undefined)
      fail(say`names its zone by letters that more than one goes by. Pass ${option("timeZone")}.`);
    const ms = this.#instantOf(wallMs, clock, row);
    if (clock?.abbreviation) {
      if (!this.#abbreviations.has(this.#zone(ms)) && !mayGoBy(this.#zone, ms, clock.abbreviation))
        fail(say`is not in the zone ${quote(timeZone!)}. Give ${option("timeZone")} the zone of the file's clocks.`);
      const earlier = this.#abbreviations.get(this.#zone(ms)) ?? clock.abbreviation;
      if (earlier !== clock.abbreviation)
        fail(`is in another zone than the times in ${earlier} above it. Give them offsets.`);
      this.#abbreviations.set(this.#zone(ms), earlier);
    }
    const fraction = clock?.fraction ?? "";
    if ((this.#isDate && ms % DAY_MS !== 0) || /[1-9]/.test(fraction.slice(this.#isDate ? 0 : 9))) fail();
    const ns = BigInt(ms) * NS_PER_MS + (fraction ? BigInt(fraction.slice(0, 9).padEnd(9, "0")) : 0n);
    const ticks = exactly(ns, this.#unit);
    if (clock && !this.#isDate && clock.seconds < 86_400) this.#hours.set(text.length, this.#hourOf(text, ms, ns));
    return ticks;
  }

  #instantOf(wallMs: number, clock: Clock | undefined, row: number): number {
    const zone = this.#zone;
    if (clock?.offsetMs !== undefined) {
      if (this.#isDate) return wallMs;
      if (!this.#isZoned && this.#options.timeZone === undefined)
        fail(
          say`has an offset, but the column has no zone. Pass ${option("timeZone")} to say whose clocks it follows.`,
        );
      const ms = wallMs - clock.offsetMs;
      return this.#isZoned ? ms : ms + zone(ms);
    }
    if (!this.#isZoned) return wallMs;
    const instants = clock ? instantsAt(zone, wallMs) : [startOfDay(zone, wallMs)];
    if (instants.length === 0) fail("is a time that the zone's clocks skip. Give it an offset.");
    if (instants.length === 1) return instants[0]!;
    const name = clock!.abbreviation;
    const named =
      name &&
      (instants.find((ms) => this.#abbreviations.get(zone(ms)) === name) ??
        namedInstant(this.#zoneName!, instants, name));
    if (typeof named === "number") return named;
    const { repeatedHour } = this.#options;
    if (repeatedHour === "earlier" || repeatedHour === "later") return instants[Number(repeatedHour === "later")]!;
    if (!this.passes && row >= 0) throw new RepeatedHour();
    return (
      instants[this.passes?.get(row) ?? -1] ??
      fail(
        say`is a time that the zone's clocks show twice, and the order of the rows does not say which is meant. Give it an offset, or pass ${option("repeatedHour")} earlier or later${repeatedHour ? "" : ", or in-order if the rows step back only where the clocks do"}.`,
      )
    );
  }

  /** `undefined` near a change of the zone's offset. */
  #hourOf(text: string, ms: number, ns: bigint): Hour | undefined {
    const match = AFTER_THE_HOUR.exec(text);
    if (!match || this.#zone(ms - DAY_MS) !== this.#zone(ms + DAY_MS)) return undefined;
    // The first colon may be that of an offset, if the clock has none.
    if (!/[T ,]\d\d?:$/.test(text.slice(0, match.index))) return undefined;
    const digits = { from: match.index, to: match.index + match[0].length };
    return { text, ...digits, ticks: (ns - BigInt(nsAfterTheHour(text, digits))) / this.#unit };
  }
}

/** NaN if no clock shows that minute or second. */
function nsAfterTheHour(text: string, { from, to }: Pick<Hour, "from" | "to">): number {
  const minute = (text.charCodeAt(from) - 48) * 10 + text.charCodeAt(from + 1) - 48;
  const second = to > from + 2 ? (text.charCodeAt(from + 3) - 48) * 10 + text.charCodeAt(from + 4) - 48 : 0;
  let ns = 0;
  for (let at = from + 6, worth = 1e8; at < to; at++, worth /= 10) ns += (text.charCodeAt(at) - 48) * worth;
  return minute < 60 && second < 60 ? (minute * 60 + second) * 1e9 + ns : Number.NaN;
}
