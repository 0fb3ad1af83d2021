// The flags that override what is worked out from a file. Each is the option of the same name.

import { DATE_ORDERS, FILE_FORMATS, REPEATED_HOURS, TYPE_WORDS } from "@firn/files/words";
import { type Command, InvalidArgumentError, Option } from "commander";
import { count, gathering, itemsIn, names } from "../flags.ts";

/** Each format by its name, and two by the other name that their files go by. */
const FORMATS = new Map([
  ...FILE_FORMATS.map((name) => [name, name] as [string, string]),
  ["tsv", "csv"],
  ["ndjson", "jsonl"],
]);

export function addFileFlags(command: Command): Command {
  return command
    .optionsGroup("How to read the file:")
    .option("--format <format>", `${[...FORMATS.keys()].join(", ")} (default: by its content)`, (text) =>
      FORMATS.get(choice(text, [...FORMATS.keys()])),
    )
    .option("--encoding <name>", "such as utf-8, windows-1252 or shift_jis")
    .option("--delimiter <character>", "what separates the fields; tab or \\t for a tab", delimiter)
    .option("--skip <n>", "the number of lines above the header", count)
    .option("--skip-last <n>", "the number of rows to drop at the end, such as totals", count)
    .option("--comment <text>", "drop the rows that start with this")
    .option("--names <a,b>", "the columns of a file that has no header", names)
    .option("--types <column=type,…>", TYPE_WORDS.join(", "), gathering(types))
    .option(
      "--nulls <a,b>",
      "what stands for null, in place of NA, N/A, null, NaN and the like",
      gathering((text: string, earlier: string[] = []) => [...earlier, ...text.split(",")]),
    )
    .option("--exact-text", "in CSV, keep a ' before text that a spreadsheet would run as a formula")
    .option("--decimal <mark>", "point or comma", (text) =>
      choice({ point: ".", comma: "," }[text] ?? text, [".", ","], "point or comma"),
    )
    .addOption(
      new Option("--date-order <order>", "of day, month and year in dates like 01/02/2024").choices(DATE_ORDERS),
    )
    .option("--first-year <year>", "a year of two digits lies in the hundred years from this one", count)
    .option("--time-zone <zone>", "of times that have no offset, such as Europe/Paris")
    .addOption(
      new Option("--repeated-hour <which>", "for times that the zone's clocks show twice").choices(REPEATED_HOURS),
    )
    .option(
      "--time <name=a,b>",
      "one time column, made of a date and a time, or of year, month, day and so on",
      gathering(time),
    )
    .option("--time-format <format>", "how the index, or else the --time column, is spelled, such as %Y%m%d %H%M%S%f")
    .option("--reverse", "take the last row first, for a file that starts with the newest")
    .option("--sheet <name>", "the sheet of a workbook")
    .option("--member <name>", "the file in a zip archive")
    .option("--path <a.b>", "where the rows are in a JSON document; . is the document itself");
}

function choice(text: string, choices: readonly string[], wording = choices.join(", ")): string {
  if (!choices.includes(text)) throw new InvalidArgumentError(`Give ${wording}.`);
  return text;
}

function delimiter(text: string): string {
  if (text === "tab" || text === "\\t") return "\t";
  if (!/^[^"\r\n]$/u.test(text)) throw new InvalidArgumentError("Give one character.");
  return text;
}

/** A column's name may hold commas and equals signs. */
function types(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pair = new RegExp(`(.+?)=(${TYPE_WORDS.join("|")})(?:,|$)`, "gy");
  const advice = `Give pairs such as zip=text. The types are ${TYPE_WORDS.join(", ")}.`;
  return { ...earlier, ...Object.fromEntries(itemsIn(text, pair, advice)) };
}

function time(text: string, earlier: Record<string, string[]> = {}): Record<string, string[]> {
  const [, name, sources] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Give a name and the columns that it is made of, as in ts=date,time.");
  return { ...earlier, [name]: names(sources!) };
}
