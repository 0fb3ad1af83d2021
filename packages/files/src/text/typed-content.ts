// Gives a table of text its types. They come from whole columns, so the cells are kept aside until the last has been seen.
import { hasCode, invalid, option, quote, say, throwIfAborted } from "@firn/core/base";
import { type Batch, type Column, TableSchema } from "@firn/core/columns";
import { Field } from "apache-arrow";
import type { Reading } from "../reading.ts";
import { suggestTimes } from "../times/advice.ts";
import { DerivedTime, withDerived } from "../times/derived.ts";
import { passesIn } from "../times/passes.ts";
import { RepeatedHour } from "../times/repeated-hour.ts";
import type { Content } from "../types.ts";
import { CellSpool, type SpooledChunk } from "./cell-spool.ts";
import { nullTest, type TextColumn, type TextTable } from "./cells.ts";
import { Chooser, marksThatFit } from "./choose.ts";
import { type Conversion, Converter } from "./convert.ts";
import { plainNumbersIn } from "./plain-numbers.ts";
import { Profile } from "./profile.ts";

/** A column, with its position in the spool. */
interface Scanned {
  readonly column: TextColumn;
  readonly position: number;
  readonly profile: Profile;
}

export async function typedContent(table: TextTable, reading: Reading): Promise<Content> {
  const spool = new CellSpool(reading);
  const kept = await scan(table, spool, reading);
  const wanted = reading.wanted(kept.map(({ column }) => column.name));
  suggestTimes(
    kept.map(({ profile }, at) => ({ ...wanted[at]!, values: profile.firstValues })),
    reading,
  );
  const evidence = kept
    .filter(({ profile: { numbers } }) => !numbers.stray && !numbers.code)
    .map(({ profile }) => marksThatFit(profile.numbers));
  const surroundings = {
    ...table,
    hasDottedDates: kept.some(({ profile }) => profile.moments.hasDots),
    marks: new Set(evidence.filter((marks) => marks.length === 1).flat()),
  };
  const choosers = kept.map(
    ({ column, profile }, at) => new Chooser(reading, surroundings, column, wanted[at]!, profile),
  );
  const stored = choosers.map((chooser) => chooser.stored());
  const readerOf = (at: number, conversion: Conversion): ColumnReader => {
    const converter = new Converter(wanted[at]!.name, { ...conversion, ...table.dialect }, reading.options);
    return columnReader(spool, kept[at]!.position, converter, reading);
  };

  // Where a stored type is only preferred, a trial shows whether the values fit it.
  if (reading.target?.rule !== "convert") {
    const isCertain = (at: number): boolean =>
      reading.target?.rule === "replace" && kept[at]!.profile.numbers.as["."].whole <= 15;
    const trials = stored.map((conversion, at) => conversion && !isCertain(at) && readerOf(at, conversion));
    for await (const chunk of trials.some(Boolean) ? spool.chunks() : []) {
      throwIfAborted(reading.options.signal);
      for (const [at, trial] of trials.entries()) {
        try {
          if (trial && stored[at]) await trial(chunk);
        } catch (error) {
          if (!hasCode(error, "E_SCHEMA")) throw error;
          stored[at] = undefined;
        }
      }
    }
  }
  const conversions = choosers.map((chooser, at) => stored[at] ?? chooser.own());
  const readers = conversions.map((conversion, at) => readerOf(at, conversion));
  async function* batches(isBackwards = false): AsyncGenerator<Batch> {
    for await (const chunk of spool.chunks(isBackwards)) {
      const columns: Column[] = [];
      for (const read of readers) columns.push(await read(chunk));
      yield { rows: chunk.rows, columns };
    }
  }
  return {
    schema: new TableSchema({ fields: conversions.map(({ type }, at) => new Field(wanted[at]!.name, type, true)) }),
    rows: spool.rows,
    lineOf: (row) => spool.lineOf(row),
    batches,
    backwards: () => batches(true),
  };
}

/** The first pass. In the spool, the derived columns come first, since the others may still grow in number. */
async function scan(table: TextTable, spool: CellSpool, reading: Reading): Promise<Scanned[]> {
  const { options, progress } = reading;
  const derived = DerivedTime.allOf(reading);
  const namesOf = (): string[] => table.columns.map(({ name }) => name);
  const profiles: Profile[] = [];
  const isNull = nullTest(options);
  for await (const { columns: own, lines } of table.chunks) {
    const sourcesOf = (time: DerivedTime) => time.positionsIn(namesOf()).map((at) => own[at]);
    const columns = [
      ...derived.map((time) => time.cellsOf(sourcesOf(time), lines.length, (row) => lines[row]!)),
      ...own,
    ];
    const spooled = columns.map((cells, at) => {
      const numbers = options.nulls === undefined ? plainNumbersIn(cells, isNull) : undefined;
      profiles[at] ??= new Profile();
      if (!numbers || !profiles[at].addAll(numbers))
        profiles[at].add(cells, lines, isNull, options.nulls !== undefined);
      return numbers ?? cells;
    });
    await spool.add(spooled, lines);
    options.onProgress?.({ ...progress, rows: spool.rows });
  }

  const scanned = (column: TextColumn, position: number): Scanned => ({
    column,
    position,
    profile: profiles[position] ?? new Profile(),
  });
  const all = table.columns.map((column, at) => scanned(column, derived.length + at));
  const kept = withDerived(all, namesOf(), derived, ({ name }, at) => scanned({ name, isTime: true }, at)).filter(
    ({ column, profile }) => !column.isUnnamed || profile.values + profile.spelledNulls.size > 0,
  );
  for (const { column, position } of kept.filter(({ column }) => column.isUnnamed)) {
    const number = position - derived.length + 1;
    if (kept.some((other) => other.position !== position && other.column.name === column.name))
      throw invalid(say`Column ${number} has no name. Give it one, or pass ${option("names")}.`);
    reading.guess("names", `Column ${number} has no name, and is called ${quote(column.name)}.`, true);
  }
  return kept;
}

type ColumnReader = (chunk: SpooledChunk) => Promise<Column>;

function columnReader(spool: CellSpool, position: number, converter: Converter, reading: Reading): ColumnReader {
  const convert = (chunk: SpooledChunk): Column =>
    converter.convert(chunk.columns[position] ?? [], { ...chunk, lineOf: (row) => spool.lineOf(row) });
  return async (chunk) => {
    try {
      return convert(chunk);
    } catch (error) {
      if (!(error instanceof RepeatedHour)) throw error;
    }
    const instants = converter.instants!;
    instants.passes = await passesIn(spool, position, instants, reading.options.repeatedHour === "in-order");
    return convert(chunk);
  };
}
