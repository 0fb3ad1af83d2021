// JSON as a table of cells: an array of objects, objects one after another, or one object that holds the table.
import { checkLimit, FirnError, invalid, messageOf, option, quote, say } from "@firn/core/base";
import { childFields } from "@firn/core/columns";
import { Null } from "apache-arrow";
import type { Reading } from "../reading.ts";
import type { Cell, TextChunk, TextColumn, TextTable } from "../text/cells.ts";
import { NestedType } from "./nested-type.ts";
import { JsonNumber, JsonReader, type JsonValue, jsonText } from "./values.ts";

type JsonObject = Map<string, JsonValue>;

export function readJson(text: AsyncIterable<string>, reading: Reading): TextTable {
  const rows = new Rows();
  async function* chunks(): AsyncGenerator<TextChunk> {
    let line = 1;
    let startLine = 1;
    let characters = 0;
    let count = 0;
    /** It may turn out to be the only value, and to hold the table. */
    let first: [JsonValue, number] | undefined;
    const reader = new JsonReader(true, (value) => {
      if (first) rows.add(...first);
      first = count++ === 0 ? [value, startLine] : undefined;
      if (!first) rows.add(value, startLine);
      [characters, startLine] = [0, line];
    });
    const guarded = (work: () => void): void => {
      try {
        work();
      } catch (error) {
        if (error instanceof FirnError) throw error;
        const problem = messageOf(error)
          .replace(/ (at (chunk )?position|in state|Tokenizer state).*/s, "")
          .replace(/\.$/, "");
        throw invalid(`On line ${line}, it is not valid JSON: ${problem}.`, error);
      }
    };
    let isArray: boolean | undefined;
    for await (const chunk of text) {
      isArray ??= chunk.trimStart().startsWith("[");
      for (const [at, part] of chunk.split("\n").entries()) {
        if (at > 0) line++;
        if (!reader.isInside) startLine = line;
        characters += part.length + 1;
        guarded(() => reader.write(at > 0 ? `\n${part}` : part));
      }
      checkLimit(
        "rowCharacters",
        characters,
        `or more characters in the value that starts on line ${startLine}`,
        "A large table must be an array of objects, or JSON Lines.",
      );
      if (rows.lines.length > 0) yield rows.take();
    }
    guarded(() => reader.end());
    if (first) for (const row of (!isArray && rowsWithin(first[0], reading)) || [first[0]]) rows.add(row, first[1]);
    if (rows.lines.length > 0) yield rows.take();
    rows.finish(reading);
  }
  return { chunks: chunks(), columns: rows.columns };
}

/** The rows of `{"data": [{…}, …]}`, or of an array for each column. */
function rowsWithin(value: JsonValue, reading: Reading): JsonValue[] | undefined {
  if (!(value instanceof Map) || reading.options.format === "jsonl") return undefined;
  const isStoredWhole = (name: string): boolean =>
    childFields(reading.target?.schema.field(name)?.type ?? new Null()).length > 0;
  if ([...value.keys()].some(isStoredWhole)) return undefined;
  const [labels, ...others] = [...value.values()].map((each) => (each instanceof Map ? [...each.keys()] : []));
  if (
    labels?.length &&
    labels.every((label, at) => label === String(at)) &&
    others.every((each) => each.join() === labels.join())
  ) {
    reading.guess("format", "Each object within the object is a column, as pandas writes them.");
    return labels.map(
      (label) => new Map([...value].map(([column, cells]) => [column, (cells as JsonObject).get(label)!])),
    );
  }
  const arrays = [...value].filter((entry): entry is [string, JsonValue[]] => Array.isArray(entry[1]));
  const [name, items] = arrays[0] ?? [];
  if (!items?.length) return undefined;
  if (arrays.length === 1 && items.every((item) => item instanceof Map)) {
    const text = `The rows are those under ${quote(name!)}, and the rest of the object is left out.`;
    reading.guess("format", text, value.size > 1);
    return items;
  }
  if (arrays.length < value.size || arrays.some(([, other]) => other.length !== items.length)) return undefined;
  reading.guess("format", "Each array of the object is a column.");
  return items.map((_, row) => new Map(arrays.map(([column, values]) => [column, values[row]!])));
}

class Rows {
  readonly columns: TextColumn[] = [];
  lines: number[] = [];
  readonly #byName = new Map<
    string,
    { column: TextColumn; cells: Cell[]; type: NestedType; clash?: number; isNested?: boolean }
  >();

  add(row: JsonValue, line: number): void {
    if (!(row instanceof Map))
      throw invalid(
        `On line ${line}, a row is ${quote(jsonText(row).slice(0, 40))}. Each must be an object, whose keys name the columns.`,
      );
    for (const [name, value] of row as JsonObject) {
      if (!this.#byName.has(name)) {
        this.#byName.set(name, { column: { name, isQuoted: true }, cells: [], type: new NestedType() });
        checkLimit("columns", this.columns.push(this.#byName.get(name)!.column), "or more distinct keys");
      }
      const state = this.#byName.get(name)!;
      if (value === null) continue;
      if (!state.type.add(value)) state.clash ??= line;
      if (typeof value !== "string") state.column.isQuoted = false;
      if (typeof value === "object" && !(value instanceof JsonNumber)) state.isNested = true;
      while (state.cells.length < this.lines.length) state.cells.push(null);
      state.cells.push(typeof value === "string" ? value : jsonText(value));
    }
    this.lines.push(line);
  }

  take(): TextChunk {
    return { columns: [...this.#byName.values()].map(({ cells }) => cells.splice(0)), lines: this.lines.splice(0) };
  }

  finish({ options, target }: Reading): void {
    for (const [name, { column, type, clash, isNested }] of this.#byName) {
      if (isNested && clash === undefined) column.nested = type.type();
      else if (
        isNested &&
        options.types?.[name] !== "text" &&
        !(target?.rule === "convert" && target.schema.field(name))
      ) {
        const advice = say`To keep them as JSON, pass ${option("types")} ${quote(`${name}=text`)}.`;
        throw new FirnError(
          "E_SCHEMA",
          say`On line ${clash!}, in column ${quote(name)}, the value has another shape than those above it. ${advice}`,
        );
      }
    }
  }
}
