import { FirnError, hasCode, invalid } from "@firn/core/errors";
import { printable, quote } from "@firn/core/wording";
import type { Description } from "@firn/firndb";
import { DataType, Precision, Schema } from "apache-arrow";
import type { Commands, Context } from "../context.ts";
import { readTableFile } from "../files/read-file.ts";
import { startTime } from "../flags.ts";
import { counted, report } from "../output/print.ts";

interface WriteFlags {
  readonly index?: string;
  readonly sort?: boolean;
  readonly knownAt?: Date;
  readonly message?: string;
  readonly prune?: boolean;
  readonly allowEmpty?: boolean;
  readonly json?: boolean;
}

const OPERATIONS = {
  write: "Make a version that holds exactly a CSV or Arrow file's rows",
  append: "Add a CSV or Arrow file's rows to the end of a symbol",
} as const;
type Operation = keyof typeof OPERATIONS;

export function addWriteCommands(commands: Commands): void {
  for (const [operation, description] of Object.entries(OPERATIONS) as [Operation, string][]) {
    const example = `firn ${operation} wti prices.csv --index Date -m "vendor drop"`;
    commands
      .add<WriteFlags>(
        `${operation} <symbol> <file>`,
        `${description}; - is standard input`,
        example,
        (context, [symbol, file], flags) => load(context, operation, symbol!, file!, flags),
      )
      .option("--index <column>", "the sorted column of times or integers that rows are found by")
      .option("--sort", "sort the rows by the index first")
      .option("--known-at <time>", "when the data became known (default: now)", startTime)
      .option("-m, --message <text>", "a note for the log")
      .option("--prune", "delete all earlier versions, in the same commit")
      .option("--allow-empty", "take a file without rows for a symbol that has some")
      .option("--json", "print the commit as JSON");
  }
}

async function load(
  context: Context,
  operation: Operation,
  symbol: string,
  file: string,
  flags: WriteFlags,
): Promise<void> {
  const { signal } = context;
  // The file is read before the library is created, so that a bad one leaves nothing behind.
  const stored = await describeIfPresent(context, symbol);
  // A write may change any type, but prices that happen to be whole should not turn into integers.
  const floats = (schema: Schema): Schema =>
    new Schema(schema.fields.filter(({ type }) => DataType.isFloat(type) && type.precision === Precision.DOUBLE));
  const joins =
    stored &&
    (operation === "write"
      ? { schema: floats(stored.schema), dynamic: true }
      : { schema: stored.schema, dynamic: stored.dynamic });
  const { table, lines } = await readTableFile(file, { joins, signal });
  if (table.numRows === 0 && stored?.rows && !flags.allowEmpty) {
    throw invalid(
      `The file has no rows, and ${quote(symbol)} has ${counted(stored.rows, "row")}. If that is meant, pass --allow-empty.`,
    );
  }
  const { index, sort, knownAt, message, prune: prunePrevious } = flags;
  if (sort && (index ?? stored?.index ?? null) === null) context.refuse("--sort needs --index");

  const library = await context.library({ create: true });
  const options = { index, sort, knownAt, message, prunePrevious, signal, onProgress: context.progress.onProgress };
  const commit = await library[operation](symbol, table, options).catch((error: unknown) => {
    throw error instanceof FirnError
      ? new FirnError(error.code, inFileTerms(error.message, lines), { cause: error })
      : error;
  });
  context.progress.clear();
  const added = operation === "write" ? "" : ` (${commit.rowsAdded.toLocaleString("en-US")} added)`;
  report(flags.json, commit, () => [
    `${printable(symbol)}: version ${commit.version}, ${counted(commit.rows, "row")}${added}`,
  ]);
}

async function describeIfPresent(
  context: Context,
  symbol: string,
): Promise<(Description & { dynamic: boolean }) | undefined> {
  try {
    const library = await context.library();
    return {
      ...(await library.describe(symbol, { signal: context.signal })),
      dynamic: library.options.dynamicSchema === true,
    };
  } catch (error) {
    if (hasCode(error, "E_NO_SUCH_LIBRARY", "E_NO_SUCH_SYMBOL")) return undefined;
    throw error;
  }
}

/** The library speaks of rows and options. Here the user has lines and flags. */
function inFileTerms(message: string, lines: readonly number[] | undefined): string {
  return message
    .replace(/at row (\d+)( \(counting from 0\))?/, (text, row: string) =>
      lines ? `at row ${Number(row) + 1} (line ${lines[Number(row)]})` : text,
    )
    .replace("pass `sort`", "pass --sort")
    .replace(
      "Give Dates or bigints, or pass `schema`.",
      "Write dates as 2024-03-01, and times as 2024-03-01T09:30:00.",
    );
}
