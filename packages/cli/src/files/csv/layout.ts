// Finds the delimiter and the header from the start of a file.
import { FirnError, invalid } from "@firn/core/errors";
import { type Cell, USUAL_NULLS } from "../text/cells.ts";
import { countLineBreaks } from "../text/decode.ts";
import { parseMoment } from "../text/moments.ts";
import { parseNumeral } from "../text/numbers.ts";
import type { FileOptions } from "../types.ts";
import { afterLines, type CsvRecord, splitRecords } from "./records.ts";

export interface Layout {
  readonly delimiter: string;
  /** Where the header is, or else the first row. */
  readonly firstLine: number;
  /** The first line above it that was taken for a title. */
  readonly title: string | undefined;
}

/** In the order that settles a tie: the later ones are likelier to be part of a value. */
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE_LINES = 400;
const COMMENT = /^(#|\/\/)/;

type Kind = "number" | "date" | "word" | "null";

function kindOf(cell: Cell | undefined): Kind {
  const text = cell?.trim() ?? "";
  if (USUAL_NULLS.test(text)) return "null";
  return parseNumeral(text, ".") || parseNumeral(text, ",") ? "number" : parseMoment(text) ? "date" : "word";
}

const isTyped = (kind: Kind | undefined): boolean => kind === "number" || kind === "date";
const filled = ({ fields }: CsvRecord): number => fields.filter(Boolean).length;

function commonest<T>(items: readonly T[]): T | undefined {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].reduce<[T, number] | undefined>(
    (most, next) => (most && most[1] > next[1] ? most : next),
    undefined,
  )?.[0];
}

export function findLayout(start: string, options: FileOptions): Layout {
  const declared = /^"?sep=(.)"?[,;\t]*(\r|\n|$)/i.exec(start)?.[1];
  const skipped = options.skip ?? (declared ? 1 : 0);
  const body = afterLines(start, skipped);
  const text = body.slice(0, body.length - afterLines(body, SAMPLE_LINES).length);
  const given = options.delimiter ?? declared;
  const samples = (given ? [given] : DELIMITERS).map((delimiter) => new Sample(text, delimiter, skipped + 1, options));
  // With one column, a comma in a later row is an error, and other marks are text.
  const best = samples.reduce(
    (best, next) => (next.score > best.score ? next : best),
    samples.at(-1)!.score > 0 ? samples[0]! : samples.at(-1)!,
  );
  if (options.skip === undefined && !options.names && best.lacksHeader()) {
    throw invalid(
      `Line ${best.firstLine} holds values, where a header should name the columns. Pass \`names\`, or \`skip\` ${best.firstLine - 1} if it is the header.`,
    );
  }
  const rows = afterLines(text, best.firstLine - skipped - 1)
    .trim()
    .split(/\s*[\r\n]\s*/);
  if (!given && best.score === 0 && rows.length > 1) {
    if (rows.every((row) => /^(-?\d[\d.e+-]*\s+){2}/i.test(`${row} `) && !parseNumeral(row, ".")))
      throw invalid('Its numbers are parted by spaces. Pass `delimiter` " ", and `names` if it has no header.');
    // One column of numbers with decimal commas has no semicolon to show for itself.
    if (rows.slice(1).every((row) => parseNumeral(row, ",")) && rows.some((row) => row.includes(",")))
      return { ...best.layout, delimiter: ";" };
  }
  return best.layout;
}

/** The first records, as one delimiter splits them. */
class Sample {
  readonly delimiter: string;
  readonly firstLine: number;
  /** How well it fits; 0 if it does not split the header. */
  readonly score: number;
  readonly #records: CsvRecord[] = [];
  readonly #lines: string[];
  readonly #offset: number;
  /** What most of each column's values are. */
  readonly #kinds: (Kind | undefined)[];
  readonly #header: number;

  constructor(text: string, delimiter: string, firstLine: number, options: FileOptions) {
    this.delimiter = delimiter;
    [this.#lines, this.#offset] = [text.split(/\r\n?|\n/), firstLine];
    try {
      const { comment } = options;
      this.#records = splitRecords(text, delimiter, firstLine).records.filter(
        ({ fields }) => !comment || !fields[0]?.startsWith(comment),
      );
    } catch (error) {
      if (!(error instanceof FirnError)) throw error;
    }
    const plain = this.#records.filter((record) => !COMMENT.test(record.fields[0] ?? ""));
    const latter = plain.slice(Math.max(plain.length >> 1, plain.length - 50));
    const width = commonest(latter.map(({ fields }) => fields.length)) ?? 0;
    const rows = latter.filter(({ fields }) => fields.length === width);
    this.#kinds = Array.from({ length: width }, (_, at) =>
      commonest(rows.map(({ fields }) => kindOf(fields[at])).filter((kind) => kind !== "null")),
    );
    const firstRow = this.#records.findIndex(({ fields }) => !/^# /.test(fields[0] ?? ""));
    this.#header = options.skip !== undefined ? 0 : options.names ? Math.max(firstRow, 0) : this.#findHeader();

    const [header, ...below] = this.#records.slice(this.#header);
    this.firstLine = header?.line ?? firstLine;
    const agreeing = below.filter(({ fields }) => fields.length === header?.fields.length).length;
    const typed = this.#kinds.filter(isTyped).length / Math.max(width, 1);
    const isSplit = header !== undefined && header.fields.length > 1;
    this.score = isSplit
      ? 10 * Math.round((4 * (agreeing + 1)) / (below.length + 1)) + 5 * typed + 1 - 1 / header.fields.length
      : 0;
  }

  get layout(): Layout {
    const title = this.#records
      .slice(0, this.#header)
      .find(({ fields }) => !/^(#|\/\/)(\s|$)/.test(fields[0] ?? "") || fields.length > 1);
    return {
      delimiter: this.delimiter,
      firstLine: this.firstLine,
      title: title && this.#lines[title.line - this.#offset],
    };
  }

  /** Whether the first row is like the rows below it. Years and other whole numbers can be names beside a word. */
  lacksHeader(): boolean {
    const fields = this.#records[this.#header]?.fields ?? [];
    const typed = fields.filter((_, at) => isTyped(this.#kinds[at]));
    const isAlike = fields.every(
      (field, at) => !isTyped(this.#kinds[at]) || [this.#kinds[at], "null"].includes(kindOf(field)),
    );
    const areCounted = typed.every(
      (field, at) => /^\d+$/.test(field ?? "") && (at === 0 || Number(field) > Number(typed[at - 1])),
    );
    return (
      typed.some((field) => isTyped(kindOf(field))) &&
      isAlike &&
      !(areCounted && (typed.length < fields.length || typed[0] === "0"))
    );
  }

  /** A line is passed over only on evidence, so that a header that is too short is an error, and not a title. */
  #findHeader(): number {
    const records = this.#records;
    const typedAt = [...this.#kinds.keys()].filter((at) => isTyped(this.#kinds[at]));
    const isRow = ({ fields }: CsvRecord): boolean =>
      fields.length === this.#kinds.length && typedAt.some((at) => kindOf(fields[at]) === this.#kinds[at]);
    /** It has a word over every column of numbers or dates, but for a first one that may have no name. */
    const namesTheTyped = ({ fields }: CsvRecord): boolean =>
      typedAt.length > 0 &&
      fields.length >= this.#kinds.length - 1 &&
      typedAt.every((at) => kindOf(fields[at]) === "word" || (at === 0 && !fields[0]));
    /** Unlike a line such as "Exported,2024-03-01". */
    const holdsData = ({ fields }: CsvRecord): boolean =>
      (isTyped(kindOf(fields[0])) && fields.filter(Boolean).length > 1) ||
      (fields.length === this.#kinds.length &&
        typedAt.some((at) => kindOf(fields[at]) === this.#kinds[at]) &&
        typedAt.every((at) => kindOf(fields[at]) !== "word") &&
        fields.every(Boolean));
    const readsAsProse = ({ line }: CsvRecord): boolean =>
      this.#lines[line - this.#offset]?.includes(`${this.delimiter} `) === true;
    const widest = records.reduce((most, record) => Math.max(most, filled(record)), 0);

    for (const [at, record] of records.entries()) {
      const next = records[at + 1];
      if (!next) return at;
      if (COMMENT.test(record.fields[0] ?? "")) {
        // "#,name" and "# time,value" are headers if the rows start below them.
        const isFull = filled(record) === this.#kinds.length && filled(record) > 1;
        const hasRowsBelow =
          typedAt.length > 0
            ? isRow(next) && !namesTheTyped(next)
            : !/^(#|\/\/) /.test(record.fields[0]!) && !COMMENT.test(next.fields[0] ?? "");
        if (isFull && hasRowsBelow) return at;
        continue;
      }
      const isTitle = filled(record) === 1 && record.fields[0] !== null && widest > 1;
      // Below a lone name, "Smith, John" is a value.
      if (isTitle && typedAt.length === 0 && record.fields.length === 1 && readsAsProse(next)) return at;
      if (isTitle && (!isRow(next) || filled(next) > 2)) continue;
      const later = records.findIndex(
        (each, position) =>
          position > at &&
          (namesTheTyped(each) || (isRow(each) && filled(each) >= widest - 1 && each.fields.length > 2)),
      );
      const header = records[later];
      if (!header || !namesTheTyped(header) || records.slice(at, later).some(holdsData)) return at;
      const isApart = header.line > records[later - 1]!.line + 1 + countLineBreaks(records[later - 1]!.fields.join());
      const isUnlike =
        (readsAsProse(record) && !readsAsProse(header)) ||
        filled(record) < filled(header) ||
        record.fields.length !== header.fields.length;
      if (!isUnlike && !isApart && namesTheTyped(record)) return at;
    }
    return 0;
  }
}
