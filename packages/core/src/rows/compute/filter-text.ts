// The text form of a filter: comparisons of a column with a value or with another column, joined by and, or, not and parentheses.

import { DataType } from "apache-arrow";
import { invalid } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { LIMITS } from "../../base/limits.ts";
import { isInstant } from "../../base/time/iso.ts";
import { quote } from "../../base/wording.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { isText, valueType } from "../columns/types.ts";
import { type Comparison, type FilterNode, type Literal, patternOf, type Word } from "./syntax.ts";

const TOKEN = /\s*(?:("(?:[^"]|"")*"|'(?:[^']|'')*'|`(?:[^`]|``)*`)|(<=|>=|<>|!=|==|[=<>~(),])|([^\s=<>!~(),"'`]+))/gy;
const COMPARISONS: Record<string, Comparison | "ne"> = {
  "=": "eq",
  "==": "eq",
  "!=": "ne",
  "<>": "ne",
  "<": "lt",
  "<=": "le",
  ">": "gt",
  ">=": "ge",
};
const KEYWORD = /^(and|or|not|in|is|between)$/i;

/** A part of a filter's text, without its quotes. */
export interface Spelled {
  readonly text: string;
  /** The character that it was quoted with, if any. */
  readonly quotes: string | undefined;
  readonly start: number;
  readonly end: number;
}

interface Token extends Spelled {
  readonly kind: "quoted" | "mark" | "word";
}

/** Where a condition names its column, and what it compares that with. */
export interface Mention {
  readonly column: Spelled;
  readonly operands: Spelled[];
}

const not = (part: FilterNode): FilterNode => ({ kind: "not", parts: [part] });

function refuse(problem: string): never {
  throw invalid(say`In ${option("where")}, ${problem}.`);
}

function tokensOf(text: string): Token[] {
  if (!text.isWellFormed()) refuse("the text is not well-formed");
  const matches = [...text.matchAll(TOKEN)];
  const rest = text.slice(matches.map(([whole]) => whole).join("").length).trim();
  if (rest) refuse(`cannot read ${quote(rest)}`);
  return matches.map(({ 0: whole, 1: quoted, 2: mark, 3: word, index }): Token => {
    const place = { start: index + whole.length - (quoted ?? mark ?? word)!.length, end: index + whole.length };
    if (!quoted) return { ...place, kind: mark ? "mark" : "word", text: (mark ?? word)!, quotes: undefined };
    const quotes = quoted[0]!;
    return { ...place, kind: "quoted", text: quoted.slice(1, -1).replaceAll(quotes.repeat(2), quotes), quotes };
  });
}

/** It needs no schema: each value stays a word until the filter meets a table. It adds each condition to `mentions`. */
export function parseFilter(text: string, mentions: Mention[] = []): FilterNode {
  const tokens = tokensOf(text);
  let at = 0;
  const expected = (what: string): never =>
    refuse(`expected ${what}, but found ${tokens[at] ? quote(tokens[at]!.text) : "the end"}`);
  const takes = (word: string): boolean =>
    tokens[at]?.kind !== "quoted" && tokens[at]?.text.toLowerCase() === word && ++at > 0;
  const needs = (word: string): true => takes(word) || expected(quote(word));
  /** Words in a row need no quotes. */
  function phrase(what: string): Spelled {
    if (tokens[at]?.kind === "quoted") return tokens[at++]!;
    const words: Token[] = [];
    while (tokens[at]?.kind === "word" && !KEYWORD.test(tokens[at]!.text)) words.push(tokens[at++]!);
    if (words.length === 0) return expected(what);
    return { ...words[0]!, text: words.map((word) => word.text).join(" "), end: words.at(-1)!.end };
  }
  const operand = (): Spelled => (takes("null") ? refuse('compare with null by "is null"') : phrase("a value"));
  const value = (): Word => ({ word: operand().text });

  function condition(): FilterNode {
    const mention: Mention = { column: phrase("a column"), operands: [] };
    mentions.push(mention);
    const subject = { kind: "column", name: mention.column.text } as const;
    function compared(kind: Comparison): FilterNode {
      const other = operand();
      mention.operands.push(other);
      if (other.quotes !== "`") return { kind, subject, value: { word: other.text } };
      return { kind: "pair", subject, is: kind, other: { kind: "column", name: other.text } };
    }
    if (takes("~")) return { kind: "matches", subject, pattern: patternOf(phrase("a pattern").text) };
    const isNullTest = takes("is");
    const isNegated = takes("not");
    const signed = (node: FilterNode): FilterNode => (isNegated ? not(node) : node);
    if (isNullTest) return needs("null") && signed({ kind: "null", subject });
    if (takes("between")) return signed({ kind: "and", parts: [compared("ge"), needs("and") && compared("le")] });
    if (takes("in")) {
      const values = [needs("(") && value()];
      while (takes(",")) values.push(value());
      return needs(")") && signed({ kind: "in", subject, values });
    }
    const kind = COMPARISONS[(!isNegated && Object.keys(COMPARISONS).find(takes)) || ""];
    if (!kind) return expected("a comparison such as = or >");
    return kind === "ne" ? not(compared("eq")) : compared(kind);
  }

  function factor(depth: number): FilterNode {
    if (depth > LIMITS.nestingDepth) refuse("it is nested too deeply");
    if (takes("not")) return not(factor(depth + 1));
    if (!takes("(")) return condition();
    const inner = joined("or", depth + 1);
    return needs(")") && inner;
  }

  function joined(kind: "and" | "or", depth: number): FilterNode {
    const parts: FilterNode[] = [];
    do parts.push(kind === "or" ? joined("and", depth) : factor(depth));
    while (takes(kind));
    return parts.length === 1 ? parts[0]! : { kind, parts };
  }

  const filter = joined("or", 0);
  return at === tokens.length ? filter : expected('"and" or "or"');
}

/** Whether a word that is compared with a column of this type is another column. It is only if it can be no value. */
export function namesColumn(word: string, type: DataType, schema: TableSchema): boolean {
  return (
    !isText(valueType(type)) &&
    !/^([+-]?\.?\d+(?!\p{L}{2})|(true|false)$)/iu.test(word) &&
    schema.field(word) !== undefined
  );
}

/** A word takes the type of its column, so `zip = 01234` compares text. One that does not suit it stays text, to be refused by name. */
export function literalOf({ word }: Word, type: DataType): Literal {
  if (isText(type) || isInstant(type) || DataType.isDecimal(type)) return word;
  if (DataType.isBool(type)) return /^(true|false)$/i.test(word) ? word.toLowerCase() === "true" : word;
  if (/^[+-]?\d+$/.test(word)) return BigInt(word);
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(word) ? Number(word) : word;
}
