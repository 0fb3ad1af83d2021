// The commands that ask about the data and its history.

import type { Frame } from "@firn/core/codec/ipc-reader";
import { buildColumn } from "@firn/core/columns/build";
import { toTable } from "@firn/core/columns/to-arrow";
import { unitedVersions } from "@firn/core/history/changes";
import { readArrow } from "@firn/core/input/arrow-objects";
import { Pace } from "@firn/core/pace";
import { conform } from "@firn/core/table/reconcile";
import { sortBatches } from "@firn/core/table/sort";
import { printable } from "@firn/core/wording";
import type { Diff } from "@firn/firndb";
import { sql } from "@firn/sql";
import { Field, Utf8 } from "apache-arrow";
import { names } from "../flags.ts";
import { changeLines, schemaChanges } from "../output/changes.ts";
import type { Commands } from "./commands.ts";
import { addOutputFlags, type OutputFlags, outputOf } from "./output-flags.ts";
import {
  addRangeFlags,
  addVersionFlags,
  asOfIn,
  type RangeFlags,
  rangeIn,
  type VersionFlags,
  versionIn,
} from "./row-flags.ts";

export function addQuestionCommands(commands: Commands): void {
  const query = commands.add<VersionFlags & OutputFlags>(
    "sql <query>",
    "Run a SELECT over the symbols; it needs the package @duckdb/node-api",
    "firn sql 'select * from wti asof join brent using (Date)'",
    async (context, [text], flags) => {
      const { print } = outputOf(context, flags);
      await print(await sql(await context.library(), text!, { asOf: asOfIn(flags), ...context.callOptions }));
    },
  );
  addOutputFlags(addVersionFlags(query));

  const diff = commands.add<RangeFlags & OutputFlags & { on?: string[] }>(
    "diff <symbol> [old] [new]",
    "Show what differs between two versions or times; by default, the last two",
    "firn diff wti 0 3 --from 2020-04",
    (context, [symbol, older, newer], flags) =>
      context.withSymbol(symbol!, async (library) => {
        const [{ callOptions }, { format, print, send }] = [context, outputOf(context, flags)];
        const to = await library.describe(symbol!, {
          asOf: newer === undefined ? undefined : versionIn(context, newer),
          ...callOptions,
        });
        const previous = async (): Promise<number> =>
          (await context.versionsOf(library, symbol!)).find(({ version }) => version < to.version)?.version ??
          context.refuse("there is no earlier version to compare with");
        const from = await library.describe(symbol!, {
          asOf: older === undefined ? await previous() : versionIn(context, older),
          ...callOptions,
        });
        const columns = flags.columns && [...(flags.on ?? []), ...flags.columns];
        const rows = await marked(
          await library.diff(symbol!, from.version, to.version, { range: rangeIn(flags, to), columns, ...callOptions }),
          from.index === to.index ? to.index : null,
        );
        if (format !== "table") return print(toTable(rows.schema.toArrow(), rows.batches));
        const keys = [...(to.index === null ? [] : [to.index]), ...(flags.on ?? [])];
        const heading = `${printable(symbol!)}, version ${from.version} → ${to.version}`;
        await send([
          ...changeLines(rows, keys, heading, flags.output === undefined),
          ...schemaChanges(from.schema, to.schema),
        ]);
      }),
  );
  addRangeFlags(diff).option(
    "--on <a,b>",
    "in a table, the columns that with the index pair an old row with a new one",
    names,
  );
  addOutputFlags(diff);

  const revisions = commands.add<RangeFlags & OutputFlags>(
    "revisions <symbol>",
    "Print each value that some rows have had, with its version and times",
    "firn revisions co2 --from 2014-12 --to 2014-12",
    (context, [symbol], flags) =>
      context.withSymbol(symbol!, async (library) => {
        const [{ signal }, { print }] = [context, outputOf(context, flags)];
        await print(
          await library.revisions(symbol!, rangeIn(flags, await library.describe(symbol!, { signal })), {
            columns: flags.columns,
            ...context.callOptions,
          }),
        );
      }),
  );
  addOutputFlags(addRangeFlags(revisions));
}

/** One table with a first column `change`, in which a changed row is removed and then added. */
async function marked({ added, removed }: Diff, index: string | null): Promise<Frame> {
  const [before, after] = [readArrow(removed)!, readArrow(added)!];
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
