// The small language of --where: comparisons of a column with a value, joined by and, or, not and parentheses.
import { FirnError, quote, suggest } from "@firn/core/base";
import { isText, valueType } from "@firn/core/columns";
import { isInstant } from "@firn/core/time";
import { col, type Filter, LIMITS, type Literal } from "@firn/firndb";
import { DataType, type Schema } from "apache-arrow";

const TOKEN = /\s*(?:("(?:[^"]|"")*"|'(?:[^']|'')*'|`[^`]*`)|(<=|>=|<>|!=|==|[=<>~(),])|([^\s=<>!~(),"'`]+))/gy;
const COMPARISONS = {
  "=": "eq",
  "==": "eq",
  "!=": "ne",
  "<>": "ne",
  "<": "lt",
  "<=": "le",
  ">": "gt",
  ">=": "ge",
} as const;
const KEYWORD = /^(and|or|not|in|is|between)$/i;

interface Token {
  readonly kind: "quoted" | "mark" | "word";
  readonly text: string;
}

/** A value takes the type of its column, so `zip = 01234` compares text. `refuse` hears of bad grammar. */
export function parseWhere(text: string, schema: Schema, refuse: (problem: string) => never): Filter {
  const matches = [...text.matchAll(TOKEN)];
  const rest = text.slice(matches.map(([whole]) => whole).join("").length).trim();
  if (rest) refuse(`cannot read ${quote(rest)}`);
  const tokens = matches.map(([, quoted, mark, word]): Token => {
    if (!quoted) return { kind: mark ? "mark" : "word", text: (mark ?? word)! };
    return { kind: "quoted", text: quoted.slice(1, -1).replaceAll(quoted[0]!.repeat(2), quoted[0]!) };
  });

  const expected = (what: string): never =>
    refuse(`expected ${what}, but found ${tokens[0] ? quote(tokens[0].text) : "the end"}`);
  const takes = (word: string): boolean =>
    tokens[0]?.kind !== "quoted" && tokens[0]?.text.toLowerCase() === word && Boolean(tokens.shift());
  const needs = (word: string): true => takes(word) || expected(quote(word));
  /** Words in a row need no quotes. */
  function phrase(what: string): string {
    if (tokens[0]?.kind === "quoted") return tokens.shift()!.text;
    const words: string[] = [];
    while (tokens[0]?.kind === "word" && !KEYWORD.test(tokens[0].text)) words.push(tokens.shift()!.text);
    return words.join(" ") || expected(what);
  }

  function condition(): Filter {
    const name = phrase("a column");
    const field = schema.fields.find((each) => each.name === name);
    if (!field)
      throw new FirnError(
        "E_SCHEMA",
        `There is no column ${quote(name)}.${suggest(name, schema.names as string[]) || " See `firn describe`."}`,
      );
    const column = col(name);
    const value = (): Literal => {
      if (takes("null")) refuse('compare with null by "is null"');
      return literalOf(phrase("a value"), valueType(field.type));
    };
    if (takes("is")) {
      const filter = takes("not") ? column.isNotNull() : column.isNull();
      return needs("null") && filter;
    }
    if (takes("~")) return column.matches(phrase("a pattern"));
    const negated = takes("not") ? (filter: Filter): Filter => filter.not() : undefined;
    const signed = negated ?? ((filter: Filter): Filter => filter);
    if (takes("between")) return signed(column.between(value(), needs("and") && value()));
    if (takes("in")) {
      const values = [needs("(") && value()];
      while (takes(",")) values.push(value());
      return needs(")") && signed(column.isIn(values));
    }
    const mark = !negated && Object.keys(COMPARISONS).find(takes);
    return mark
      ? column[COMPARISONS[mark as keyof typeof COMPARISONS]](value())
      : expected("a comparison such as = or >");
  }

  function factor(depth: number): Filter {
    if (depth > LIMITS.nestingDepth) refuse("it is nested too deeply");
    if (takes("not")) return factor(depth + 1).not();
    if (!takes("(")) return condition();
    const inner = joined("or", depth + 1);
    return needs(")") && inner;
  }

  function joined(word: "and" | "or", depth: number): Filter {
    const part = (): Filter => (word === "or" ? joined("and", depth) : factor(depth));
    let filter = part();
    while (takes(word)) filter = filter[word](part());
    return filter;
  }

  const filter = joined("or", 0);
  return tokens.length === 0 ? filter : expected('"and" or "or"');
}

/** Text that does not suit the column stays text, which the filter then refuses by name. */
function literalOf(text: string, type: DataType): Literal {
  if (isText(type) || isInstant(type) || DataType.isDecimal(type)) return text;
  if (DataType.isBool(type)) return /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : text;
  if (/^[+-]?\d+$/.test(text)) return BigInt(text);
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) return text;
  return Number(text);
}
