// What all of a column's values have in common, gathered in one pass. It keeps the first value that shows each fact.
import { DATE_ORDERS, type DateOrder, DECIMAL_MARKS, type DecimalMark } from "../types.ts";
import { BOOLEAN, type Cell, type Spot } from "./cells.ts";
import { isAlike, parseMoment, wallMsOf } from "./moments.ts";
import { fitsDouble, parseNumeral, splitScaled } from "./numbers.ts";
import type { PlainNumbers } from "./plain-numbers.ts";

/** A column whose first values are all words is text, whatever follows. */
const WORDS_THAT_SETTLE = 1000;

/** The values of one kind. */
abstract class Kind {
  count = 0;
  /** The first value of another kind. */
  stray: Spot | undefined;
}

/** The numbers as one decimal mark reads them. */
export class Digits {
  misfit: Spot | undefined;
  whole = 0;
  scale = 0;
  /** An exponent, an infinity or NaN. */
  needsFloat = false;
  beyondDouble: Spot | undefined;
  beyondInt64 = false;

  add(plain: string, text: string, line: number): void {
    const point = plain.indexOf(".");
    if (/[eIN]/.test(plain)) this.needsFloat = true;
    else
      this.widen(
        (point < 0 ? plain.length : point) - Number(plain[0] === "-"),
        point < 0 ? 0 : plain.length - point - 1,
      );
    if (!fitsDouble(plain)) this.beyondDouble ??= { line, text };
    if (/^-?\d{19,}$/.test(plain) && BigInt.asIntN(64, BigInt(plain)) !== BigInt(plain)) this.beyondInt64 = true;
  }

  widen(whole: number, scale: number): void {
    if (whole > this.whole) this.whole = whole;
    if (scale > this.scale) this.scale = scale;
  }
}

export class Numbers extends Kind {
  readonly as: Record<DecimalMark, Digits> = { ".": new Digits(), ",": new Digits() };
  /** The first that the two marks read differently, or a later one if that has a comma. */
  twofold: Spot | undefined;
  /** How many the two marks read differently, and whether one of those ends in a zero. */
  #twofolds = 0;
  #hasLastZero = false;
  /** Has a leading zero, or looks like a telephone number, an IP address or a CUSIP. */
  code: Spot | undefined;
  /** By currency or "%". */
  readonly units = new Map<string, Spot>();

  /** As in 980 and 1.200. Whoever pads a fraction with zeros gives every number a fraction. */
  get looksGrouped(): boolean {
    return this.#hasLastZero && this.#twofolds < this.count;
  }

  /** Most values are short, and have nothing but digits, a minus, and the one mark that is still in question. */
  addPlain(text: string): boolean {
    const asPoint = this.as["."];
    const asComma = this.as[","];
    const mark = asComma.misfit ? 46 : asPoint.misfit ? 44 : -1;
    const start = text.charCodeAt(0) === 45 ? 1 : 0;
    let point = text.length;
    for (let at = start; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === mark && point === text.length && at < text.length - 1) point = at;
      else if (code < 48 || code > 57) return false;
    }
    const whole = point - start;
    if (whole < 1 || whole > 15 || (whole > 1 && text.charCodeAt(0) === 48)) return false;
    asPoint.widen(whole, text.length - point - 1);
    asComma.widen(whole, text.length - point - 1);
    this.count++;
    return true;
  }

  add(text: string, line: number): boolean {
    const point = parseNumeral(text, ".");
    const comma = parseNumeral(text, ",");
    const either = point ?? comma;
    if (!either) return false;
    for (const mark of DECIMAL_MARKS) {
      const numeral = mark === "." ? point : comma;
      if (numeral) this.as[mark].add(numeral.plain, text, line);
      else this.as[mark].misfit ??= { line, text };
    }
    if (point && comma && point.plain !== comma.plain) {
      if (!this.twofold || (text.includes(",") && !this.twofold.text.includes(","))) this.twofold = { line, text };
      this.#twofolds++;
      this.#hasLastZero ||= comma.plain.endsWith("0");
    }
    if (/^(0\d|\+\d{10,15}$|(10|127|172|192)(\.[12]\d\d){3}$|(?=.{6})\d\d+[eE]\d+$)/.test(text))
      this.code ??= { line, text };
    if (either.unit && !this.units.has(either.unit)) this.units.set(either.unit, { line, text });
    this.count++;
    return true;
  }
}

class Moments extends Kind {
  /** The first value that is no real date in each order. */
  readonly misfit: Partial<Record<DateOrder, Spot>> = {};
  /** The first value whose day depends on the order. */
  twofold: Spot | undefined;
  hasOpenOrder = false;
  /** Whether any value whose order is open has its month as a number. */
  hasOpenMonth = false;
  hasDots = false;
  shortYear: Spot | undefined;
  hasClock = false;
  digits = 0;
  withOffset: Spot | undefined;
  withoutOffset: Spot | undefined;
  /** The last value of each length that has a clock. */
  readonly #last = new Map<number, { readonly text: string; readonly clockAt: number }>();

  /** A time that differs from an earlier one only in the digits of its clock shows nothing new. */
  addAlike(text: string): boolean {
    const last = this.#last.get(text.length);
    const isNothingNew = last !== undefined && isAlike(text, last.text, last.clockAt, text.length);
    if (isNothingNew) this.count++;
    return isNothingNew;
  }

  add(text: string, line: number): boolean {
    const moment = parseMoment(text);
    if (!moment) return false;
    const { isOpen, orders, parts, hasShortYear, clock } = moment;
    if (isOpen) {
      this.hasOpenOrder = true;
      this.hasOpenMonth ||= !orders;
      this.hasDots ||= !orders && /^\d+\./.test(text);
      for (const order of DATE_ORDERS)
        if (!this.misfit[order] && Number.isNaN(wallMsOf(moment, order, 2000))) this.misfit[order] = { line, text };
      if (orders ? parts[0] !== parts[2] : parts[0] !== parts[1] || hasShortYear) this.twofold ??= { line, text };
    }
    const clockAt = text.indexOf(":");
    if (clockAt > 0) this.#last.set(text.length, { text, clockAt });
    if (hasShortYear) this.shortYear ??= { line, text };
    if (clock) this.hasClock = true;
    if (clock && clock.fraction.length > this.digits) this.digits = clock.fraction.length;
    if (clock?.offsetMs === undefined) this.withoutOffset ??= { line, text };
    else this.withOffset ??= { line, text };
    this.count++;
    return true;
  }
}

export class Profile {
  readonly numbers = new Numbers();
  readonly moments = new Moments();
  booleans = 0;
  /** Neither empty nor a spelling of null. */
  values = 0;
  readonly spelledNulls = new Set<string>();
  /** Those such as "1.2M", without their letters. */
  readonly scaled = new Numbers();
  firstScaled: string | undefined;
  /** Words such as "12.5 kg". */
  measures = 0;
  readonly firstValues: string[] = [];
  /** Whether the first cell is a word. */
  startsWithWord: boolean | undefined;

  /** As `add`, once numbers like these have shown all that they can but their lengths. It says whether they have. */
  addAll({ mark, nullWord, count, whole, scale }: PlainNumbers): boolean {
    const { numbers } = this;
    const isSettled = mark === "" || numbers.as[mark === "." ? "," : "."].misfit !== undefined;
    const isInQuestion = mark !== "," || !numbers.as[","].misfit;
    if (numbers.count === 0 || this.firstValues.length === 0 || !isSettled || !isInQuestion) return false;
    for (const digits of Object.values(numbers.as)) digits.widen(whole, scale);
    if (nullWord !== undefined && this.spelledNulls.size < 8) this.spelledNulls.add(nullWord);
    numbers.count += count;
    this.values += count;
    return true;
  }

  add(cells: readonly Cell[], lines: readonly number[], isNull: (text: string) => boolean, hasOwnNulls: boolean): void {
    const { numbers, moments } = this;
    if (this.firstValues.length === 0)
      this.firstValues.push(...cells.slice(0, 20).flatMap((cell) => (isNull(cell?.trim() ?? "") ? [] : cell!.trim())));
    for (let row = 0; row < cells.length; row++) {
      const cell = cells[row]!;
      if (this.values >= WORDS_THAT_SETTLE && numbers.count + moments.count + this.booleans + this.scaled.count === 0)
        return;
      let kind: Kind | undefined;
      if (cell === null) continue;
      if (!hasOwnNulls && numbers.addPlain(cell)) kind = numbers;
      else if (!hasOwnNulls && moments.addAlike(cell)) kind = moments;
      else {
        const text = cell.trim();
        const line = lines[row]!;
        if (isNull(text)) {
          if (this.spelledNulls.size < 8) this.spelledNulls.add(text);
          continue;
        }
        // No text is of both kinds, so the likelier is tried first.
        if (moments.count > 0 && moments.add(text, line)) kind = moments;
        else if (numbers.addPlain(text) || numbers.add(text, line)) kind = numbers;
        else if (moments.count === 0 && moments.add(text, line)) kind = moments;
        else if (BOOLEAN.test(text)) this.booleans++;
        else if (this.scaled.add(splitScaled(text)?.number ?? "", line)) this.firstScaled ??= text;
        else if (/^-?\d+([.,]\d+)? [^\d\s]{1,5}$/.test(text)) this.measures++;
      }
      this.startsWithWord ??= kind === undefined;
      if (kind !== numbers) numbers.stray ??= { line: lines[row]!, text: cell };
      if (kind !== moments) moments.stray ??= { line: lines[row]!, text: cell };
      this.values++;
    }
  }
}
