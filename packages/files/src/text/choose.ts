// Decides how a column is read, from its profile. Where two readings would give different values, it refuses.
import { option, quote, quoteAll, say, type Text } from "@firn/core/base";
import { isText, layoutOf, valueType } from "@firn/core/columns";
import { isInstant } from "@firn/core/time";
import * as arrow from "apache-arrow";
import { DataType } from "apache-arrow";
import type { Reading, Wanted } from "../reading.ts";
import { countType, isCountWord, unitFor } from "../times/counts.ts";
import { DATE_ORDERS, type DateOrder, DECIMAL_MARKS, type DecimalMark, type TypeWord } from "../types.ts";
import { NULL_OR_NAME, refusal, type Spot, type TextColumn, type TextTable } from "./cells.ts";
import type { Conversion } from "./convert.ts";
import type { Digits, Numbers, Profile } from "./profile.ts";

/** What the rest of the file says about its numbers. */
export interface Surroundings extends Pick<TextTable, "delimiter" | "headerAdvice" | "extraHeaderRows"> {
  readonly hasDottedDates: boolean;
  /** The marks that some column of numbers needs. */
  readonly marks: ReadonlySet<DecimalMark>;
}

/** If this share of a column's values are fractions or dates, the rest are mistakes. */
const MOST = 2 / 3;
const MAX_DECIMAL_DIGITS = 38;
const AMBIGUOUS_MARK = say`is ambiguous: its mark could separate thousands, or be the decimal one. Pass ${option("decimal", "`decimal` with a point or a comma")}.`;
const ORDER_WORDS = { dmy: "the day first", mdy: "the month first", ymd: "the year first" };

export function marksThatFit(numbers: Numbers): DecimalMark[] {
  return DECIMAL_MARKS.filter((mark) => !numbers.as[mark].misfit);
}

export class Chooser {
  readonly #reading: Reading;
  readonly #surroundings: Surroundings;
  readonly #column: TextColumn;
  readonly #wanted: Wanted;
  readonly #profile: Profile;

  constructor(reading: Reading, surroundings: Surroundings, column: TextColumn, wanted: Wanted, profile: Profile) {
    this.#reading = reading;
    this.#surroundings = surroundings;
    this.#column = column;
    this.#wanted = wanted;
    this.#profile = profile;
  }

  /** The column in the type that it has in the target, if it has one there and no other was asked for. */
  stored(): Conversion | undefined {
    const { stored, word } = this.#wanted;
    if (stored && isInstant(stored) && isCountWord(word) && this.#reading.target?.rule !== "replace")
      return { type: stored, count: word, mark: this.#mark() };
    if (!stored || word || layoutOf(stored) === "null") return undefined;
    const { values, numbers } = this.#profile;
    // A write may change any type, but prices that happen to be whole should not turn into integers.
    const staysFloat =
      DataType.isFloat(stored) && stored.precision === arrow.Precision.DOUBLE && !numbers.stray && !numbers.code;
    if (this.#reading.target?.rule === "replace" && values > 0 && !staysFloat) return undefined;
    const type = valueType(stored);
    if (isText(type) && values > 0 && !numbers.stray && !numbers.code && this.#hasFractions)
      this.#reading.guess(
        "types",
        `${quote(this.#wanted.name)} holds only numbers, but the symbol has it as text.`,
        true,
      );
    // The library gives a dictionary wider indices if the values need them.
    if (DataType.isDictionary(stored) && stored.indices.bitWidth < 32 && isText(type)) return { type };
    if (isText(type) || layoutOf(type) !== "fixed") return { type: stored };
    return isInstant(type) ? { ...this.#moments("timestamp"), type: stored } : { type: stored, mark: this.#mark() };
  }

  own(): Conversion {
    const word = this.#wanted.word ?? this.#word();
    if (this.#column.nested && word !== "text") return { type: this.#column.nested };
    if (word === undefined) return { type: new arrow.Null() };
    if (word === "text") return { type: new arrow.Utf8() };
    const spelled = [...this.#profile.spelledNulls].filter((text) => text !== "");
    if (spelled.length > 0)
      this.#reading.guess("nulls", `In ${quote(this.#wanted.name)}, ${quoteAll(spelled)} means null.`);
    if (word === "bool") return { type: new arrow.Bool() };
    if (word === "date" || word === "timestamp") return this.#moments(word);
    const mark = this.#mark();
    if (isCountWord(word)) {
      const { scale, needsFloat } = this.#profile.numbers.as[mark];
      return {
        type: countType(word, needsFloat ? Math.max(scale, 3) : scale, this.#reading.options.timeZone),
        count: word,
        mark,
      };
    }
    const type =
      word === "int"
        ? new arrow.Int64()
        : word === "float"
          ? new arrow.Float64()
          : decimalFor(this.#profile.numbers.as[mark]);
    return { type, mark, isAsked: this.#wanted.word !== undefined };
  }

  get #hasFractions(): boolean {
    return DECIMAL_MARKS.some((mark) => this.#profile.numbers.as[mark].scale > 0);
  }

  /** A column without a value has no type yet, unless its one word could be a name. */
  #wordOfNulls(): TypeWord | undefined {
    const name = [...this.#profile.spelledNulls].find((text) => NULL_OR_NAME.test(text));
    if (name === undefined || this.#reading.options.nulls) return undefined;
    const text = `${quote(this.#wanted.name)} holds only ${quote(name)}, which is kept as text. It may stand for null.`;
    this.#reading.suggest("nulls", name, text, true);
    return "text";
  }

  #word(): TypeWord | undefined {
    const { values, booleans, numbers, moments, measures, scaled, firstScaled, startsWithWord } = this.#profile;
    const { isQuoted, nested, isTime } = this.#column;
    if (nested) return undefined;
    if (values === 0) return this.#wordOfNulls();
    if (booleans === values && !isQuoted) return "bool";
    if (moments.count === values || isTime) return moments.hasClock ? "timestamp" : "date";
    // Below a header of several rows, even one value shows what the column holds.
    const isHeaded = (count: number): boolean =>
      startsWithWord === true && count > 0 && count + (this.#surroundings.extraHeaderRows ?? 0) >= values;
    if (isHeaded(numbers.count) && !isQuoted && !numbers.code) throw this.#stray(numbers.stray!, "number");
    if (moments.count >= values * MOST || isHeaded(moments.count)) throw this.#stray(moments.stray!, "date");
    const name = quote(this.#wanted.name);
    if (moments.count >= values / 2) return this.#asText(moments.stray!, "date");
    if (firstScaled && scaled.count + numbers.count === values) {
      const text = `${name} is text, since it has numbers such as ${quote(firstScaled)}.`;
      if (numbers.count >= values * MOST && this.#hasFractions && !isQuoted)
        throw this.#refusal(
          numbers.stray!,
          say`has letters for its thousands. To read them, pass ${this.#types("float")}.`,
        );
      this.#reading.suggest("types", `${this.#wanted.name}=float`, text, true);
      return "text";
    }
    if (measures > 0 && measures + scaled.count + numbers.count === values)
      this.#reading.guess("types", `${name} is text, since its numbers have units.`, true);
    if (numbers.count < values / 2) return "text";
    const hasFractions = this.#hasFractions;
    if (isQuoted) {
      const text = `${name} is text, since the file has its numbers as strings.`;
      if (!numbers.stray && !numbers.code)
        this.#reading.suggest("types", `${this.#wanted.name}=${hasFractions ? "float" : "int"}`, text, hasFractions);
      return "text";
    }
    if (numbers.code) {
      const { text, line } = numbers.code;
      this.#reading.guess(
        "types",
        `${name} is text, since ${quote(text)} on line ${line} looks like a code.`,
        hasFractions,
      );
      return "text";
    }
    if (!numbers.stray) return this.#numberWord(numbers.as[this.#mark()]);
    const isSecondHeader = startsWithWord && numbers.count === values - 1;
    if (numbers.count >= values * MOST && (hasFractions || isSecondHeader)) throw this.#stray(numbers.stray, "number");
    return this.#asText(numbers.stray, "number");
  }

  /** For a column of which half or more is of one kind. */
  #asText({ text, line }: Spot, kind: string): TypeWord {
    const reason = `${quote(text)} on line ${line} is no ${kind}`;
    this.#reading.guess("types", `${quote(this.#wanted.name)} is text, since ${reason}.`, true);
    return "text";
  }

  #numberWord({ whole, scale, needsFloat, beyondDouble, beyondInt64 }: Digits): TypeWord {
    const fitsDecimal = !needsFloat && whole + scale <= MAX_DECIMAL_DIGITS;
    if (scale === 0 && !needsFloat) return !beyondInt64 ? "int" : fitsDecimal ? "decimal" : "text";
    if (!beyondDouble) return "float";
    if (fitsDecimal) return "decimal";
    throw this.#refusal(
      beyondDouble,
      say`has more digits than a float holds. To round it, pass ${this.#types("float")}.`,
    );
  }

  #mark(): DecimalMark {
    const { numbers: whole, scaled } = this.#profile;
    const numbers =
      scaled.count > 0 && marksThatFit(whole).length === 2 && (!whole.twofold || marksThatFit(scaled).length < 2)
        ? scaled
        : whole;
    const { delimiter, hasDottedDates, marks } = this.#surroundings;
    const [, second] = [...numbers.units].filter(([unit]) => unit !== "%");
    if (second && !this.#wanted.word)
      throw this.#refusal(
        second[1],
        say`is in another currency than the values above it. To keep the signs, pass ${this.#types("text")}.`,
      );
    for (const unit of numbers.units.keys())
      if (unit !== "%") this.#reading.guess("types", `In ${quote(this.#wanted.name)}, the sign ${unit} is dropped.`);
    const given = this.#column.mark ?? this.#reading.options.decimal;
    if (given) return given;
    if (this.#column.twofold) throw this.#refusal(this.#column.twofold, AMBIGUOUS_MARK);
    if (delimiter === undefined && !this.#column.isQuoted) return ".";

    const fitting = marksThatFit(numbers);
    if (fitting.length === 0) {
      const [first, later] = DECIMAL_MARKS.map((mark) => numbers.as[mark].misfit!).sort((a, b) => a.line - b.line);
      throw this.#refusal(
        later!,
        say`has another decimal mark than ${quote(first!.text)} on line ${first!.line}. Mend one, or pass ${this.#types("text")}.`,
      );
    }
    if (fitting.length === 2 && !numbers.twofold) return ".";
    let mark = fitting.length === 1 ? fitting[0] : undefined;
    if (!mark) {
      // A point alone is a decimal point where commas part the fields or the symbol has fractions there, unless something speaks against it.
      const hasComma = numbers.twofold!.text.includes(",");
      const { stored } = this.#wanted;
      const hasFractions = DataType.isFloat(stored) || DataType.isDecimal(stored);
      const isLikely = delimiter === "," || (delimiter !== ";" && !hasDottedDates && (!delimiter || hasFractions));
      const isSuspect = !isLikely || DataType.isInt(stored) || numbers.looksGrouped;
      if (marks.size === 0 && !hasComma && !isSuspect) mark = ".";
      else if (marks.size === 1 && (marks.has(".") || hasComma || delimiter !== ",")) [mark] = marks;
    }
    if (!mark) throw this.#refusal(numbers.twofold!, AMBIGUOUS_MARK);
    if (mark === "," || numbers.twofold?.text.includes(","))
      this.#reading.guess("decimal", `${quote(this.#wanted.name)} has a decimal ${mark === "," ? "comma" : "point"}.`);
    return mark;
  }

  #moments(word: "date" | "timestamp"): Conversion {
    const { shortYear, withOffset, withoutOffset, digits } = this.#profile.moments;
    const { firstYear, timeZone } = this.#reading.options;
    const order = this.#order();
    if (shortYear && firstYear === undefined)
      throw this.#refusal(
        shortYear,
        say`has a year of two digits, which could be in any century. Pass ${option("firstYear")}: with 1950, 49 is 2049.`,
      );
    if (withOffset && withoutOffset && timeZone === undefined) {
      const [spot, has] = withOffset.line > withoutOffset.line ? [withOffset, "an"] : [withoutOffset, "no"];
      throw this.#refusal(
        spot,
        say`has ${has} offset, unlike the times above it. Pass ${option("timeZone")} for those that have none.`,
      );
    }
    if (word === "date") return { type: new arrow.DateDay(), order };
    return { type: new arrow.Timestamp(unitFor(digits), timeZone ?? (withOffset ? "UTC" : null)), order };
  }

  #order(): DateOrder {
    const { misfit, twofold, hasOpenOrder, hasOpenMonth } = this.#profile.moments;
    const given = this.#reading.options.dateOrder;
    if (given || !hasOpenOrder) return given ?? "dmy";
    const fitting = DATE_ORDERS.filter((order) => !misfit[order] && (hasOpenMonth || order !== "mdy"));
    if (fitting.length === 0) {
      const [first, later] = [misfit.dmy!, hasOpenMonth ? misfit.mdy! : misfit.ymd!].sort((a, b) => a.line - b.line);
      throw this.#refusal(
        later!,
        first!.line === later!.line
          ? "is no real date."
          : `is no real date in the order of ${quote(first!.text)} on line ${first!.line}.`,
      );
    }
    if (fitting.length > 1 && twofold) {
      const cause = fitting.includes("mdy") ? "day and month could be exchanged" : "day and year could be exchanged";
      throw this.#refusal(
        twofold,
        say`is ambiguous: ${cause}, and no value settles it. Pass ${option("dateOrder")} ${fitting.join(" or ")}.`,
      );
    }
    const found = hasOpenMonth || fitting[0] === "ymd" ? ORDER_WORDS[fitting[0]!] : "the year last";
    this.#reading.guess("dateOrder", `${quote(this.#wanted.name)} has ${found}.`);
    return fitting[0]!;
  }

  #stray(spot: Spot, kind: string): Error {
    const { startsWithWord } = this.#profile;
    const mending = say`Mend it, or pass ${option("nulls")} or ${this.#types("text")}.`;
    const skipping = say`${mending} If that line is the header, pass ${option("skip")} ${spot.line - 1}.`;
    const advice = startsWithWord ? (this.#surroundings.headerAdvice ?? skipping) : mending;
    return this.#refusal(spot, say`is no ${kind}, as most of the others are. ${advice}`);
  }

  #types(word: TypeWord): Text {
    return say`${option("types")} ${quote(`${this.#wanted.name}=${word}`)}`;
  }

  #refusal(spot: Spot, problem: Text): Error {
    return refusal(this.#wanted.name, spot, problem);
  }
}

function decimalFor({ scale }: Digits): DataType {
  return new arrow.Decimal(Math.min(scale, MAX_DECIMAL_DIGITS), MAX_DECIMAL_DIGITS, 128);
}
