// The commands that ask about the data and its history.

import { Pace, printable } from "@firn/core/base";
import { lookUp } from "@firn/core/calls";
import {
  buildColumn,
  conform,
  type Frame,
  readArrow,
  sortBatches,
  toTable,
  unitedVersions,
  uniteTypes,
} from "@firn/core/columns";
import { parseTime } from "@firn/core/time";
import type { Diff, Difference, Side } from "@firn/firndb";
import { columnNote } from "@firn/output";
import { Field, Schema, Utf8 } from "apache-arrow";
import { InvalidArgumentError } from "commander";
import type { Context } from "../context.ts";
import { gathering, names } from "../flags.ts";
import { changeLines } from "../output/changes.ts";
import type { Commands, Target } from "./commands.ts";
import { addVersionFlags, momentIn, type VersionFlags } from "./moment-flags.ts";
import { addOutputFlags, type OutputFlags, outputOf } from "./output-flags.ts";
import { addRangeFlags, addWhereFlag, type RangeFlags, rangeIn, selectionIn, versionIn } from "./row-flags.ts";
import { addTableFlags, type TableFlags, tablesIn } from "./table-flags.ts";

type DiffFlags = RangeFlags & OutputFlags & { readonly on?: string[]; readonly old?: Side; readonly new?: Side };

export function addQuestionCommands(commands: Commands): void {
  const querying = commands.add(
    "sql <query>",
    "Run a SELECT over the symbols; it needs the package @duckdb/node-api",
    "firn sql 'select * from wti asof join brent using (Date)'",
    query,
  );
  // Both flags add to one list, in the order that they are given.
  const params: (string | number | bigint)[] = [];
  const adding = (parse: (text: string) => (typeof params)[number]) =>
    gathering((text: string) => {
      params.push(parse(text));
      return params;
    });
  querying
    .option("--param <text>", "text for the next ? in the query, which is never read as SQL", adding(String))
    .option("--number <n>", "a number for the next ?", adding(numberIn));
  addOutputFlags(addVersionFlags(addTableFlags(querying)));

  const compares = "Show the rows that differ between two versions, or without a symbol, the symbols that differ";
  const comparing = commands
    .add<DiffFlags>(
      "diff [symbol] [old] [new]",
      compares,
      "firn diff wti 0 3 --from 2020-04",
      (context, [symbol, ...args], flags) =>
        symbol === undefined
          ? compareStates(context, flags)
          : context.withSymbol(symbol, (library) => diff({ context, library, symbol, args }, flags)),
    )
    .option("--old <state>", "without a symbol: a time, snapshot:NAME, branch:NAME or latest", sideIn)
    .option("--new <state>", "the same (default: latest)", sideIn);
  const pairs = "in a table, the columns that with the index pair an old row with a new one (default: the key)";
  addOutputFlags(addRangeFlags(comparing).option("--on <a,b>", pairs, names));

  const lists = "Print each value that some rows have had, with its version, times, author and message";
  const example = "firn revisions co2 --from 2014-12 --to 2014-12";
  const listing = addWhereFlag(addRangeFlags(commands.addOnSymbol("revisions <symbol>", lists, example, revisions)));
  addOutputFlags(listing.option("--removed", "also print each row that a version took away"));
}

async function query(
  context: Context,
  [text]: string[],
  flags: VersionFlags & OutputFlags & TableFlags & { param?: unknown[]; number?: unknown[] },
): Promise<void> {
  const { print } = outputOf(context, flags);
  const options = {
    asOf: momentIn(flags),
    tables: tablesIn(context, flags),
    params: flags.param ?? flags.number,
    ...context.callOptions,
  };
  const { sql } = await import("@firn/sql");
  await print(await sql(await context.library(), text!, options));
}

function numberIn(text: string): number | bigint {
  if (/^[+-]?\d+$/.test(text)) return BigInt(text);
  if (text.trim() === "" || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError("Give a number, such as 1.5.");
  return Number(text);
}

function sideIn(text: string): Side {
  const [, kind, name] = /^(snapshot|branch):(.*)$/s.exec(text) ?? [];
  if (kind) return kind === "branch" ? { branch: name! } : { snapshot: name! };
  const time = text === "latest" ? text : parseTime(text, "end");
  if (!time) throw new InvalidArgumentError("Give an ISO 8601 time, snapshot:NAME, branch:NAME or latest.");
  return time;
}

/** With only a branch, it compares the main line with that. */
async function compareStates(context: Context, flags: DiffFlags): Promise<void> {
  const { print, format } = outputOf(context, flags);
  const rowFlag = (["from", "to", "columns", "on"] as const).find((name) => flags[name] !== undefined);
  if (rowFlag) context.refuse(`--${rowFlag} needs a symbol. Without one, give --old and --new`);
  const branch = context.branchName;
  if ((flags.old ?? flags.new ?? branch) === undefined)
    context.refuse("name a symbol, or give --old, --new or --branch");
  const library = await context.library();
  const differences = await ((flags.old ?? flags.new)
    ? library.compare(flags.old ?? "latest", flags.new ?? "latest", context.callOptions)
    : (await context.mainLine()).compare("latest", { branch: branch! }, context.callOptions));
  if (differences.length === 0 && format === "table") return context.logger.warn("No symbol differs.");
  const fields = (["symbol", "change"] as const).map((name) => new Field(name, new Utf8()));
  const columns = fields.map(({ name, type }) =>
    buildColumn(
      type,
      differences.map((each) => each[name as keyof Difference]),
    ),
  );
  await print(toTable(new Schema(fields), [{ rows: differences.length, columns }]));
}

async function diff(target: Target, flags: DiffFlags): Promise<void> {
  const { context, library, symbol } = target;
  if (flags.old ?? flags.new)
    context.refuse("--old and --new go without a symbol. With one, name its versions after it");
  const { format, print, send } = outputOf(context, flags);
  const [older, newer] = target.args.map((text) => versionIn(context, text));
  const to = await lookUp(library, symbol, { asOf: newer, ...context.callOptions });
  const asOf =
    older ??
    (await context.versionsOf(library, symbol)).find(({ version }) => version < to.version)?.version ??
    context.refuse("there is no earlier version to compare with");
  const from = await lookUp(library, symbol, { asOf, ...context.callOptions });
  const columns = flags.columns && [...(flags.on ?? []), ...flags.columns];
  const options = { range: rangeIn(flags, to), columns, ...context.callOptions };
  const changes = await library.diff(symbol, from.version, to.version, options);
  const laterIndex = changes.columns.find((column) => column.from?.name === from.index)?.to?.name ?? from.index;
  const rows = await marked(changes, laterIndex === to.index ? to.index : null);
  const columnLines = changes.columns.map(columnNote);
  if (format !== "table") {
    // The output is a table of rows, in which these have no place.
    for (const line of columnLines) context.logger.warn(line);
    return print(toTable(rows.schema.toArrow(), rows.batches));
  }
  const keys = (!flags.on && changes.key) || [...(to.index === null ? [] : [to.index]), ...(flags.on ?? [])];
  const heading = `${printable(symbol)}, version ${from.version} → ${to.version}`;
  const lines = changeLines(rows, keys, heading, flags.output === undefined);
  await send([...lines, ...columnLines.map((line) => `${line}\n`)]);
}

async function revisions(
  { context, library, symbol }: Target,
  flags: RangeFlags & OutputFlags & { removed?: boolean },
): Promise<void> {
  const { print } = outputOf(context, flags);
  const { columns, removed } = flags;
  const { range, where } = selectionIn(context, flags, await lookUp(library, symbol, { signal: context.signal }));
  await print(await library.revisions(symbol, range!, { columns, where, removed, ...context.callOptions }));
}

/** One table with a first column `change`, in which a changed row is removed and then added. Columns have their later names. */
async function marked({ added, removed, columns }: Diff, index: string | null): Promise<Frame> {
  const after = readArrow(added)!;
  const { schema: old, batches: oldBatches } = readArrow(removed)!;
  const laterNames = new Map(columns.map(({ from, to }) => [from?.name, to?.name]));
  const apart = old.fields.map((field) => {
    const name = laterNames.has(field.name) ? laterNames.get(field.name) : field.name;
    const later = after.schema.field(name ?? field.name);
    // A name that has passed to another column, or to another kind of value, gets a second column for the old values.
    const isClash = later && (name === undefined || !uniteTypes(later.type, field.type, "dynamic"));
    return field.clone({ name: isClash ? after.schema.freeName(old.freeName(later.name)) : (name ?? field.name) });
  });
  const before = { schema: old.withFields(apart), batches: oldBatches };
  const united = unitedVersions({ schema: after.schema, index: null }, before.schema);
  const mark = new Field(united.freeName("change"), new Utf8());
  const batches = [before, after].flatMap(({ schema, batches }, side) =>
    batches.map((batch) => ({
      rows: batch.rows,
      columns: [
        buildColumn(mark.type, new Array(batch.rows).fill(side === 0 ? "removed" : "added")),
        ...conform(batch, schema, united).columns,
      ],
    })),
  );
  const schema = united.withFields([mark, ...united.fields]);
  return { schema, batches: index === null ? batches : await sortBatches({ schema, index }, batches, new Pace()) };
}
