// CSV and JSON Lines: what stands between the cells, and how each cell is spelled.
import { printable } from "@firn/core/base";
import { isText, type LineFormat, readableCells, valueType } from "@firn/core/columns";
import { guarded } from "@firn/files/words";
import { DataType } from "apache-arrow";
import { cellJson, cellText, jsonText } from "./cells.ts";

export interface CsvOptions {
  /** Leaves text as it is where a spreadsheet would run it as a formula. */
  readonly exactText: boolean;
  readonly toTerminal: boolean;
}

/** An empty string is quoted, which tells it from null. */
const QUOTED_TEXT = /^$|[",\t\r\n]|^\s|\s$/;
/** A reader finds the delimiter from the header, so no name may seem to have another. */
const QUOTED_NAME = new RegExp(`${QUOTED_TEXT.source}|[;|]`);

export function jsonLines(names: readonly string[]): LineFormat {
  return {
    isJson: true,
    joints: [
      ...names.map((name, at) => `${at === 0 ? "{" : ","}${jsonText(name)}:`),
      names.length > 0 ? "}\n" : "{}\n",
    ],
    nullText: "null",
    cellsOf(column) {
      const read = readableCells(column);
      return (row) => cellJson(read(row));
    },
  };
}

export function csvHeader(names: readonly string[], options: CsvOptions): string {
  return `${names.map((name) => csvText(name, options, QUOTED_NAME)).join(",")}\n`;
}

export function csvLines(names: readonly string[], options: CsvOptions): LineFormat {
  // A lone null would be a blank line, which readers skip.
  const nullText = names.length > 1 ? "" : '""';
  return {
    isJson: false,
    joints: [...names.map((_, at) => (at === 0 ? "" : ",")), names.length > 0 ? "\n" : `${nullText}\n`],
    nullText,
    cellsOf(column) {
      const { type, children } = column;
      const read = readableCells(column);
      const mayBeText = isText(valueType(type)) || children.length > 0 || DataType.isInterval(type);
      return (row) => {
        const value = read(row);
        const isQuotable = mayBeText && value !== null && typeof value !== "number";
        return (isQuotable ? csvText(cellText(value), options) : cellText(value)) || nullText;
      };
    },
  };
}

function csvText(text: string, { exactText, toTerminal }: CsvOptions, quoted = QUOTED_TEXT): string {
  const inert = exactText ? text : guarded(text);
  const shown = toTerminal ? printable(inert) : inert;
  return quoted.test(shown) ? `"${shown.replaceAll('"', '""')}"` : shown;
}
