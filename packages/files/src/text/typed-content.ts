// Gives a table of text its types. They come from whole columns, so the cells are kept aside until the last has been seen.
import { hasCode, invalid, option, quote, say, throwIfAborted } from "@firn/core/base";
import { type Batch, TableSchema } from "@firn/core/columns";
import { Field } from "apache-arrow";
import type { Reading } from "../reading.ts";
import type { Content } from "../types.ts";
import { CellSpool, type SpooledChunk } from "./cell-spool.ts";
import type { TextTable } from "./cells.ts";
import { Chooser, marksThatFit } from "./choose.ts";
import { type Conversion, converter, nullTest } from "./convert.ts";
import { Profile } from "./profile.ts";

export async function typedContent(table: TextTable, reading: Reading): Promise<Content> {
  const { options, progress } = reading;
  const spool = new CellSpool(reading);
  const profiles: Profile[] = [];
  const isNull = nullTest(options);
  for await (const { columns, lines } of table.chunks) {
    for (const [at, cells] of columns.entries()) {
      profiles[at] ??= new Profile();
      profiles[at].add(cells, lines, isNull, options.nulls !== undefined);
    }
    await spool.add(columns, lines);
    options.onProgress?.({ ...progress, rows: spool.rows });
  }

  const kept = table.columns
    .map((column, position) => ({ column, position, profile: profiles[position] ?? new Profile() }))
    .filter(({ column, profile }) => !column.isUnnamed || profile.values + profile.spelledNulls.size > 0);
  for (const { column, position } of kept.filter(({ column }) => column.isUnnamed)) {
    if (kept.some((other) => other.position !== position && other.column.name === column.name))
      throw invalid(say`Column ${position + 1} has no name. Give it one, or pass ${option("names")}.`);
    reading.guess("names", `Column ${position + 1} has no name, and is called ${quote(column.name)}.`, true);
  }
  const wanted = reading.wanted(kept.map(({ column }) => column.name));
  const evidence = profiles
    .filter(({ numbers }) => !numbers.stray && !numbers.code)
    .map(({ numbers }) => marksThatFit(numbers));
  const surroundings = {
    delimiter: table.delimiter,
    hasDottedDates: profiles.some(({ moments }) => moments.hasDots),
    marks: new Set(evidence.filter((marks) => marks.length === 1).flat()),
  };
  const choosers = kept.map(
    ({ column, profile }, at) => new Chooser(reading, surroundings, column, wanted[at]!, profile),
  );
  const stored = choosers.map((chooser) => chooser.stored());

  const convert = (at: number, conversion: Conversion) => {
    const toColumn = converter(wanted[at]!.name, conversion, options);
    return ({ columns, firstRow, rows }: SpooledChunk) =>
      toColumn(columns[kept[at]!.position] ?? [], rows, (row) => spool.lineOf(firstRow + row));
  };
  // Where a stored type is only preferred, a trial shows whether the values fit it.
  if (reading.target?.rule !== "convert") {
    const isCertain = (at: number): boolean =>
      reading.target?.rule === "replace" && kept[at]!.profile.numbers.as["."].whole <= 15;
    const trials = stored.map((conversion, at) => conversion && !isCertain(at) && convert(at, conversion));
    for await (const chunk of trials.some(Boolean) ? spool.chunks() : []) {
      throwIfAborted(options.signal);
      for (const [at, trial] of trials.entries()) {
        try {
          if (trial && stored[at]) trial(chunk);
        } catch (error) {
          if (!hasCode(error, "E_SCHEMA")) throw error;
          stored[at] = undefined;
        }
      }
    }
  }
  const conversions = choosers.map((chooser, at) => stored[at] ?? chooser.own());
  const converters = conversions.map((conversion, at) => convert(at, conversion));
  return {
    schema: new TableSchema({ fields: conversions.map(({ type }, at) => new Field(wanted[at]!.name, type, true)) }),
    rows: spool.rows,
    lineOf: (row) => spool.lineOf(row),
    async *batches(): AsyncGenerator<Batch> {
      for await (const chunk of spool.chunks())
        yield { rows: chunk.rows, columns: converters.map((each) => each(chunk)) };
    },
  };
}
