// The first records of a file as one delimiter splits them, and what they look like.
import { checkLimit, FirnError, groupBy } from "@firn/core/base";
import { type Cell, USUAL_NULLS } from "../text/cells.ts";
import { parseMoment } from "../text/moments.ts";
import { parseNumeral } from "../text/numbers.ts";
import { type CsvRecord, splitRecords } from "./records.ts";

/** A value is *typed* if it is a number or a date. */
type Kind = "number" | "date" | "word" | "null";

export function kindOf(cell: Cell | undefined): Kind {
  const text = cell?.trim() ?? "";
  if (USUAL_NULLS.test(text)) return "null";
  return parseNumeral(text, ".") || parseNumeral(text, ",") ? "number" : parseMoment(text) ? "date" : "word";
}

export const isTyped = (kind: Kind | undefined): boolean => kind === "number" || kind === "date";
export const isComment = ({ fields }: CsvRecord): boolean => /^(#|\/\/)/.test(fields[0] ?? "");
/** Unlike "#" or "#CHROM", which may be a column's name. */
export const isSpacedComment = ({ fields }: CsvRecord): boolean => /^(#|\/\/) /.test(fields[0] ?? "");
export const filled = ({ fields }: CsvRecord): number => fields.filter(Boolean).length;

export class Sample {
  readonly delimiter: string;
  readonly records: readonly CsvRecord[] = [];
  /** The number of fields that most rows have. */
  readonly width: number;
  /** The positions of the columns whose values are mostly typed. */
  readonly typed: readonly number[];
  readonly #kinds: readonly (Kind | undefined)[];
  readonly #lines: readonly string[];
  readonly #firstLine: number;

  constructor(text: string, delimiter: string, firstLine: number, comment: string | undefined) {
    this.delimiter = delimiter;
    this.#lines = text.split(/\r\n?|\n/);
    this.#firstLine = firstLine;
    try {
      this.records = splitRecords(text, delimiter, firstLine).records.filter(
        ({ fields }) => !comment || !fields[0]?.startsWith(comment),
      );
    } catch (error) {
      // Quotes make no sense under the wrong delimiter.
      if (!(error instanceof FirnError)) throw error;
    }
    // The later records are the likeliest to be rows.
    const plain = this.records.filter((record) => !isComment(record));
    const latter = plain.slice(Math.max(plain.length >> 1, plain.length - 50));
    this.width = commonest(latter.map(({ fields }) => fields.length)) ?? 0;
    checkLimit("columns", this.width - 1, `or more fields in a row near line ${latter[0]?.line}`);
    const rows = latter.filter(({ fields }) => fields.length === this.width);
    this.#kinds = Array.from({ length: this.width }, (_, at) =>
      commonest(rows.map(({ fields }) => kindOf(fields[at])).filter((kind) => kind !== "null")),
    );
    this.typed = [...this.#kinds.keys()].filter((at) => isTyped(this.#kinds[at]));
  }

  /** The line on which a record starts. */
  textOf({ line }: CsvRecord): string {
    return this.#lines[line - this.#firstLine] ?? "";
  }

  /** Whether a field is of its column's kind. */
  fits({ fields }: CsvRecord, position: number): boolean {
    return kindOf(fields[position]) === this.#kinds[position];
  }

  mayBeRow(record: CsvRecord): boolean {
    return record.fields.length === this.width && this.typed.some((at) => this.fits(record, at));
  }

  /** Unlike a line such as "Exported,2024-03-01". */
  surelyHoldsData(record: CsvRecord): boolean {
    const { fields } = record;
    if (isTyped(kindOf(fields[0])) && filled(record) > 1) return true;
    return this.mayBeRow(record) && fields.every(Boolean) && this.typed.every((at) => kindOf(fields[at]) !== "word");
  }

  /** It has a word over every typed column, but for a first one that may have no name. */
  mayBeHeader({ fields }: CsvRecord): boolean {
    const isNamed = (at: number): boolean => kindOf(fields[at]) === "word" || (at === 0 && !fields[0]);
    return this.typed.length > 0 && fields.length >= this.width - 1 && this.typed.every(isNamed);
  }

  readsAsProse(record: CsvRecord): boolean {
    return this.textOf(record).includes(`${this.delimiter} `);
  }
}

/** Of two that are as common, the later. */
function commonest<T>(items: readonly T[]): T | undefined {
  return [...groupBy(items, (item) => item).values()].sort((a, b) => a.length - b.length).at(-1)?.[0];
}
