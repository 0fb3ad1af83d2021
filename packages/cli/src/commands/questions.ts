// The commands that ask about the data and its history.

import { Pace } from "@firn/core/async/pace";
import { buildColumn } from "@firn/core/columns/build";
import { toTable } from "@firn/core/columns/to-arrow";
import { unitedVersions } from "@firn/core/history/changes";
import { readArrow } from "@firn/core/input/arrow-objects";
import { conform } from "@firn/core/table/reconcile";
import { sortBatches } from "@firn/core/table/sort";
import type { AsOf, Diff } from "@firn/firndb";
import { sql } from "@firn/sql";
import { Field, type Table, Utf8 } from "apache-arrow";
import { InvalidArgumentError } from "commander";
import type { Commands, Context } from "../context.ts";
import { versionOrTime } from "../flags.ts";
import {
  addOutputFlags,
  addRangeFlags,
  addVersionFlags,
  asOfIn,
  type OutputFlags,
  outputOf,
  type RangeFlags,
  rangeIn,
  type VersionFlags,
} from "./row-flags.ts";

export function addQuestionCommands(commands: Commands): void {
  const query = commands.add<VersionFlags & OutputFlags>(
    "sql <query>",
    "Run a SELECT over the symbols; it needs the package @duckdb/node-api",
    "firn sql 'select * from wti asof join brent using (Date)'",
    async (context, [text], flags) => {
      const { print } = outputOf(context, flags);
      await print(await sql(await context.library(), text!, { asOf: asOfIn(flags), signal: context.signal }));
    },
  );
  addOutputFlags(addVersionFlags(query));

  const diff = commands.add<RangeFlags & OutputFlags>(
    "diff <symbol> [old] [new]",
    "Print the rows that differ between two versions or times; by default, the last two",
    "firn diff wti 0 3 --from 2020-04",
    (context, [symbol, older, newer], flags) =>
      context.withSymbol(symbol!, async (library) => {
        const [{ signal }, { print }] = [context, outputOf(context, flags)];
        const to = await library.describe(symbol!, {
          asOf: newer === undefined ? undefined : asOfOf(context, newer),
          signal,
        });
        const previous = async (): Promise<number> =>
          (await library.listVersions(symbol!)).find(({ version }) => version < to.version)?.version ??
          context.refuse("there is no earlier version to compare with");
        const from = older === undefined ? await previous() : asOfOf(context, older);
        await print(
          await marked(
            await library.diff(symbol!, from, to.version, {
              range: rangeIn(flags, to),
              columns: flags.columns,
              signal,
            }),
            to.index,
          ),
        );
      }),
  );
  addOutputFlags(addRangeFlags(diff));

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
            signal,
          }),
        );
      }),
  );
  addOutputFlags(addRangeFlags(revisions));
}

function asOfOf(context: Context, text: string): AsOf {
  try {
    return versionOrTime(text);
  } catch (error) {
    if (error instanceof InvalidArgumentError) context.refuse(`a version is a number or a time. ${error.message}`);
    throw error;
  }
}

/** One table with a first column `change`, in which a changed row is removed and then added. */
async function marked({ added, removed }: Diff, index: string | null): Promise<Table> {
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
  return toTable(
    schema.toArrow(),
    index === null ? batches : await sortBatches({ schema, index }, batches, new Pace()),
  );
}
