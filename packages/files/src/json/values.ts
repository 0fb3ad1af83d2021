// JSON values in which numbers keep their digits, and objects their order.
import { checkLimit, quote } from "@firn/core/base";
import { type ParsedTokenInfo, Tokenizer, TokenParser, TokenType } from "@streamparser/json";

export class JsonNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type JsonValue = null | boolean | string | JsonNumber | JsonValue[] | Map<string, JsonValue>;

class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return new JsonNumber(text) as never;
  }
}

/** Builds values from text that comes in pieces. What it throws is a plain `Error`, or a limit. */
export class JsonReader {
  readonly #tokenizer = new ExactTokenizer();
  /** Checks the grammar, and keeps nothing. */
  readonly #grammar = new TokenParser({ separator: "", paths: ["$.\0"], keepStack: false });
  readonly #open: { value: JsonValue[] | Map<string, JsonValue>; key: string | undefined }[] = [];
  readonly #onValue: (value: JsonValue) => void;
  readonly #splitsArrays: boolean;
  #held = "";
  #tokens = 0;

  /** With `splitsArrays`, the items of an outermost array count as values. */
  constructor(splitsArrays: boolean, onValue: (value: JsonValue) => void) {
    this.#onValue = onValue;
    this.#splitsArrays = splitsArrays;
    this.#grammar.onValue = () => {};
    this.#tokenizer.onToken = (token) => {
      this.#tokens++;
      this.#grammar.write(token);
      this.#take(token);
    };
  }

  /** Whether a value has started, and not ended. */
  get isInside(): boolean {
    return this.#open.length > Number(this.#isSplit);
  }

  write(piece: string): void {
    const text = this.#held + piece;
    // The end may be the start of a NaN.
    const cut = text.length - /[:,[\n]?[ \t]*[-a-zA-Z]*$/.exec(text.slice(-64))![0].length;
    this.#held = text.slice(cut);
    this.#feed(text.slice(0, cut));
  }

  end(): void {
    this.#feed(this.#held);
    this.#tokenizer.end();
    if (this.#open.length > 0) throw new Error("it is cut short");
  }

  get #isSplit(): boolean {
    return this.#splitsArrays && Array.isArray(this.#open[0]?.value);
  }

  /** Python writes NaN and Infinity bare. They are values if the mark before them was a token, and not part of a string. */
  #feed(text: string): void {
    let start = 0;
    for (const match of /NaN|Inf/.test(text) ? text.matchAll(/([:,[\n])[ \t]*(NaN|-?Infinity)/g) : []) {
      this.#tokenizer.write(text.slice(start, match.index));
      const before = this.#tokens;
      this.#tokenizer.write(match[1]!);
      const isValue = this.#tokens > before || match[1] === "\n";
      if (isValue)
        this.#tokenizer.onToken({ token: TokenType.NUMBER, value: new JsonNumber(match[2]!) as never, offset: 0 });
      start = match.index + (isValue ? match[0].length : 1);
    }
    this.#tokenizer.write(text.slice(start));
  }

  #take({ token, value }: ParsedTokenInfo): void {
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) {
      this.#open.push({ value: token === TokenType.LEFT_BRACE ? new Map() : [], key: undefined });
      checkLimit("nestingDepth", this.#open.length, "or more levels of nesting");
    } else if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) {
      const wasSplit = this.#open.length === 1 && this.#isSplit;
      const closed = this.#open.pop()!.value;
      if (!wasSplit) this.#add(closed);
    } else if (token !== TokenType.COLON && token !== TokenType.COMMA) this.#add(value as JsonValue);
  }

  #add(value: JsonValue): void {
    if (typeof value === "string" && !value.isWellFormed()) throw new Error("a string has half a surrogate pair");
    const parent = this.#open.at(-1);
    if (!parent || !this.isInside) this.#onValue(value);
    else if (Array.isArray(parent.value)) parent.value.push(value);
    else if (parent.key !== undefined) {
      parent.value.set(parent.key, value);
      parent.key = undefined;
    } else if (parent.value.has(value as string)) throw new Error(`the key ${quote(value as string)} is repeated`);
    else parent.key = value as string;
  }
}

/** `undefined` unless the text is exactly one value. */
export function parseJson(text: string): JsonValue | undefined {
  const values: JsonValue[] = [];
  try {
    const reader = new JsonReader(false, (value) => values.push(value));
    reader.write(text);
    reader.end();
  } catch {
    return undefined;
  }
  return values.length === 1 ? values[0] : undefined;
}

export function jsonText(value: JsonValue): string {
  if (value instanceof JsonNumber) return value.text;
  if (Array.isArray(value)) return `[${value.map(jsonText).join()}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  return `{${[...value].map(([key, item]) => `${JSON.stringify(key)}:${jsonText(item)}`).join()}}`;
}
