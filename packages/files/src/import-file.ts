import type { Commit, Data, Description, Library, Transaction, UpdateOptions, UpsertOptions } from "@firn/core";
import {
  doing,
  FirnError,
  type Hint,
  hasCode,
  invalid,
  option,
  Pace,
  quote,
  say,
  show,
  type Text,
} from "@firn/core/base";
import {
  aBoolean,
  aRange,
  DATA_OPTIONS,
  handleOf,
  lookUp,
  oneOf,
  strings,
  takeOptions,
  withVersion,
} from "@firn/core/calls";
import {
  type Batch,
  checkIndexColumn,
  chooseIndex,
  conform,
  OrderCheck,
  readArrow,
  reconcile,
  sliceBatch,
  TableSchema,
  toTable,
} from "@firn/core/columns";
import { RowCheck, rulesAfter, takeRules } from "@firn/core/table";
import { DataType, type RecordBatch, type Table } from "apache-arrow";
import { Descent } from "./descent.ts";
import { openFileFor } from "./open-file.ts";
import { FILE_OPTIONS, fileOptionsIn } from "./options.ts";
import { fold, type Target, withValue } from "./reading.ts";
import { type DataFile, type FileOptions, type FileSource, type Guess, MODES } from "./types.ts";

export interface ImportOptions extends FileOptions, UpdateOptions, UpsertOptions {
  /** The call that takes the rows. By default `"write"`. */
  readonly mode?: (typeof MODES)[number] | undefined;
  /** Takes a file without rows for a symbol that has some. */
  readonly allowEmpty?: boolean | undefined;
}

export interface ImportResult extends Commit {
  readonly guesses: readonly Guess[];
}

/**
 * Loads a file into a symbol, as one commit. Except in a write, its columns are converted to the symbol's.
 * It fails as `openFile` and the call of that mode do, and then nothing is committed.
 */
export async function importFile(
  library: Library,
  symbol: string,
  source: FileSource,
  options: ImportOptions = {},
): Promise<ImportResult> {
  const taken = doing(`import into ${show(symbol)}`, () => {
    handleOf(library);
    const own = {
      mode: oneOf(...MODES),
      allowEmpty: aBoolean,
      range: aRange,
      create: aBoolean,
      on: strings,
      partial: aBoolean,
      deleteMissing: aBoolean,
    };
    return takeOptions(options, { ...DATA_OPTIONS, ...FILE_OPTIONS, ...own });
  });
  const load = await Load.open(library, symbol, source, taken);
  try {
    return { ...(await load.commit(library)), guesses: load.file.guesses };
  } finally {
    await load.file.close();
  }
}

/** A file on its way into a symbol. It needs no library until it is stored, so a bad file need not leave a new one behind. */
export class Load {
  readonly file: DataFile;
  readonly stored: Description | undefined;
  readonly #symbol: string;
  readonly #options: ImportOptions;
  readonly #library: Library | undefined;
  readonly #descent = new Descent();

  private constructor(
    file: DataFile,
    stored: Description | undefined,
    symbol: string,
    options: ImportOptions,
    library: Library | undefined,
  ) {
    this.#library = library;
    this.file = file;
    this.stored = stored;
    this.#symbol = symbol;
    this.#options = options;
  }

  static async open(
    library: Library | undefined,
    symbol: string,
    source: FileSource,
    options: ImportOptions,
  ): Promise<Load> {
    const { signal, onProgress, mode = "write" } = options;
    const stored =
      library &&
      (await lookUp(library, symbol, { signal }).catch((error: unknown) => {
        // Writing a table again is how damage is mended.
        if (hasCode(error, "E_NO_SUCH_SYMBOL") || (mode === "write" && hasCode(error, "E_CORRUPT"))) return undefined;
        throw error;
      }));
    const rule = mode === "write" ? "replace" : library?.options.dynamicSchema ? "prefer" : "convert";
    // A column that is to become the index must not be kept a float.
    const fields =
      stored?.schema.fields.filter(
        ({ name, type }) => name !== options.index || mode !== "write" || !DataType.isFloat(type),
      ) ?? [];
    const target: Target | undefined = stored && {
      schema: new TableSchema({ fields }),
      rule,
      isPartial: options.partial,
    };
    const index = options.index === undefined ? (stored?.index ?? undefined) : options.index;
    const file = await openFileFor(source, { ...fileOptionsIn(options), index, signal, onProgress }, target);
    const spelled = typeof options.index === "string" ? { index: spelledAs(file, options.index) } : {};
    return new Load(file, stored, symbol, { ...options, ...spelled }, library);
  }

  commit(library: Library): Promise<Commit> {
    const { mode = "write" } = this.#options;
    return this.#store((data, options) => library[mode](this.#symbol, data, options));
  }

  /** The rows always go as a stream, which a transaction checks at once, so that an error can name the file's line. */
  addTo(transaction: Transaction): Promise<void> {
    const { mode = "write" } = this.#options;
    const asStream = (data: Data): Data => (Symbol.asyncIterator in data ? data : [data].values());
    return this.#store((data, options) => transaction[mode](this.#symbol, asStream(data), options));
  }

  stage(library: Library, job?: string): Promise<{ id: string }> {
    const index = this.stored?.index;
    return this.#store((data, options) => library.stage(this.#symbol, data, { index, ...options, job }));
  }

  /** Converts every row, and checks the columns, their order and the rules as a commit would, but stores nothing. */
  async rehearse(kept: number): Promise<{ rows: number; first: Table }> {
    const { file, stored } = this;
    const { mode = "write", sort, partial } = this.#options;
    const own = new TableSchema(file.schema);
    const pace = new Pace();
    const before = stored && { schema: new TableSchema(stored.schema), index: stored.index };
    const first: Batch[] = [];
    let rows = 0;
    try {
      const index = chooseIndex(this.#options.index, own, before, mode !== "write" && before !== undefined);
      const dynamic = this.#library?.options.dynamicSchema ?? false;
      const shape = { schema: before && mode !== "write" ? reconcile(before, own, { dynamic, partial }) : own, index };
      if (index !== null) checkIndexColumn(own, index);
      const order = new OrderCheck({ schema: own, index: sort ? null : index }, pace);
      const ruled = before && { ...before, rules: takeRules(stored.rules, before) };
      const rules = rulesAfter(ruled, shape, this.#options.rules, mode === "write" ? "replace" : "extend").filter(
        ({ columns }) => !partial || columns.every((name) => own.field(name)),
      );
      const check = new RowCheck(pace, { ...shape, rules }, { isSorted: !sort, isInput: true });
      for await (const recordBatch of this.#watched()) {
        for (const batch of readArrow(recordBatch)!.batches) {
          await order.check(batch);
          if (rules.length > 0) await check.take(conform(batch, own, shape.schema, rows));
          if (rows < kept) first.push(sliceBatch(batch, 0, Math.min(batch.rows, kept - rows)));
          rows += batch.rows;
        }
      }
      check.finish();
      if (mode === "append" && stored && rules.length > 0) await this.#confirmNewKeys(check, stored.version);
    } catch (error) {
      throw this.#explained(error);
    }
    this.#refuseEmptyDrop(rows);
    return { rows, first: toTable(file.schema, first) };
  }

  #confirmNewKeys(check: RowCheck, version: number): Promise<void> {
    return handleOf(this.#library!).runOn(
      this.#symbol,
      { name: "importFile", verb: "append to" },
      { signal: this.#options.signal },
      (call) => withVersion(call, version, ({ root }) => check.confirmNewTo(call, root.children)),
    );
  }

  get #index(): string | null {
    return this.#options.index === undefined ? (this.stored?.index ?? null) : this.#options.index;
  }

  /** Sorting keeps the order of ties, which is the wrong one if the file has its newest rows first. */
  async *#watched(): AsyncGenerator<RecordBatch> {
    for await (const batch of this.file) {
      this.#descent.add(batch, this.#index);
      yield batch;
    }
    const { sort, reverse } = this.#options;
    if (!sort || reverse || !this.#descent.isDescending || !this.#descent.hasTies) return;
    const text = "The file has its newest rows first, and sorting has left the rows of one time in that order.";
    (this.file.guesses as Guess[]).push({ option: "reverse", text, doubtful: true });
  }

  /** Adds what the file has shown to an error that is about its index. */
  #explained(error: unknown): unknown {
    const { file } = this;
    if (!(error instanceof FirnError)) return error;
    const isOfIndex = error.code === "E_SCHEMA" && this.#index !== null && error.message.includes(quote(this.#index));
    const guess =
      isOfIndex &&
      file.guesses.find(
        ({ option: name, value }) => value && (/^(time|path)/.test(name) || value.startsWith(`${this.#index}=`)),
      );
    const isBackwards = error.code === "E_UNSORTED" && this.#descent.isDescending && !this.#options.reverse;
    const advice = guess
      ? say`${guess.text} Pass ${withValue(guess.option, guess.value!)}`
      : isBackwards
        ? say`The file seems to have its newest rows first, which ${option("reverse")} is for.`
        : "";
    const terms = (hint: Hint): Text | undefined => {
      if (hint.kind !== "row") return hint.name !== "schema" ? undefined : guess ? say`` : NOT_DATES;
      // The library counts rows from 0, where the user has the lines of a file.
      const line = file.lineOf(hint.row);
      return line === null ? undefined : `at row ${hint.row + 1} (line ${line})`;
    };
    const problem = error.phrase.reworded(terms);
    return error.withMessage(say`${problem}${advice && !String(problem).endsWith(" ") ? " " : ""}${advice}`);
  }

  #refuseEmptyDrop(rows: number): void {
    if (rows > 0 || !this.stored?.rows || this.#options.allowEmpty) return;
    const stored = this.stored.rows.toLocaleString("en-US");
    throw invalid(
      say`The file has no rows, and ${quote(this.#symbol)} has ${stored}. If that is meant, pass ${option("allowEmpty")}.`,
    );
  }

  async #store<T>(call: (data: Data, options: object) => Promise<T>): Promise<T> {
    const { mode: _, allowEmpty: __, onProgress, ...rest } = this.#options;
    const given = Object.entries(rest).filter(
      ([name, value]) => value !== undefined && (name in DATA_OPTIONS || !(name in FILE_OPTIONS)),
    );
    const { file } = this;
    const batches = this.#watched();
    const next = (): Promise<IteratorResult<RecordBatch>> =>
      batches.next().catch((error: unknown) => {
        throw this.#explained(error);
      });
    const [first, second] = [await next(), await next()];
    this.#refuseEmptyDrop(first.value.numRows);
    async function* stream(): AsyncGenerator<unknown> {
      yield* [first.value, second.value];
      yield* { [Symbol.asyncIterator]: () => batches };
    }
    const report: ImportOptions["onProgress"] = (progress) =>
      onProgress?.({ totalRows: file.rows ?? undefined, ...progress });
    try {
      return await call(second.done ? first.value : stream(), { ...Object.fromEntries(given), onProgress: report });
    } catch (error) {
      throw this.#explained(error);
    }
  }
}

/** Vendors change the case of their headers. */
function spelledAs({ schema }: DataFile, name: string): string {
  const [only, other] = schema.fields.filter((field) => fold(field.name) === fold(name));
  return only && !other ? only.name : name;
}

/** It replaces the advice for an index of the wrong type, which is meant for those who pass values. */
const NOT_DATES = say`If it holds dates, name it in ${option("types")} to see which value is not one.`;
