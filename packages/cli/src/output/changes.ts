// A diff for people: a row that is in both versions takes one line, which shows the cells that changed.
import { greatest, printable } from "@firn/core/base";
import { type Frame, readableCells } from "@firn/core/columns";
import { type Cells, type Change, cellText, isNumeric, paired } from "@firn/output";
import { type Colour, paint } from "./colour.ts";
import { counted, padded } from "./print.ts";
import { stringWidth } from "./width.ts";

/**
 * `rows` has a first column that says "removed" or "added", and is sorted by the index. Rows are paired if they agree
 * in the columns of `keys`.
 */
export function* changeLines(
  { schema, batches }: Frame,
  keys: readonly string[],
  heading: string,
  isStyled: boolean,
): Generator<string> {
  const style = (colour: Colour, text: string): string => (isStyled ? paint(colour, text) : text);
  const keyAt = keys.map((name) => schema.position(name));
  const groups = new Map<string, { removed: Cells[]; added: Cells[] }>();
  for (const batch of batches) {
    const readers = batch.columns.map(readableCells);
    for (let row = 0; row < batch.rows; row++) {
      const cells = readers
        .map((read) => read(row))
        .map((value) => (value === null ? null : printable(cellText(value))));
      const key = JSON.stringify(keyAt.length > 0 ? keyAt.map((at) => cells[at]) : cells[0]);
      if (!groups.has(key)) groups.set(key, { removed: [], added: [] });
      groups.get(key)![cells[0] as "removed" | "added"].push(cells);
    }
  }
  const changes = [...groups.values()].flatMap(({ removed, added }) => paired(removed, added));

  const shown = (cell: string | null | undefined): string => (cell === "" ? '""' : (cell ?? "null"));
  const cellOf = ({ before, after }: Change, at: number): string =>
    before && after && before[at] !== after[at]
      ? `${shown(before[at])} → ${shown(after[at])}`
      : ((after ?? before)![at] ?? "");
  // A column that is the same throughout says nothing, unless it tells apart rows with one key.
  const hasTwins = [...groups.values()].some(({ removed, added }) => removed.length > 1 || added.length > 1);
  const isTelling = (at: number): boolean =>
    keyAt.includes(at) || changes.some(({ before, after }) => before?.[at] !== after?.[at]);
  const columns = [...schema.names.keys()].filter(
    (at) => at > 0 && (hasTwins || schema.names.length <= 9 || isTelling(at)),
  );
  const textsIn = (at: number): string[] => [printable(schema.names[at]!), ...changes.map((each) => cellOf(each, at))];
  const widths = columns.map((at) => greatest(textsIn(at), stringWidth));
  const line = (cell: (at: number) => string, painted = (text: string, _: number): string => text): string =>
    columns
      .map((at, n) => painted(padded(cell(at), widths[n]!, isNumeric(schema.fields[at]!.type)), at))
      .join("  ")
      .trimEnd();

  if (changes.length > 0) yield `${style("bold", `  ${line((at) => printable(schema.names[at]!))}`)}\n`;
  for (const change of changes) {
    const { before, after } = change;
    const cell = (at: number): string => cellOf(change, at);
    if (before && after)
      yield `${style("yellow", "~")} ${line(cell, (text, at) => (before[at] === after[at] ? text : style("yellow", text)))}\n`;
    else yield `${style(after ? "green" : "red", `${after ? "+" : "-"} ${line(cell)}`)}\n`;
  }
  const count = (test: (change: Change) => unknown): string => changes.filter(test).length.toLocaleString("en-US");
  const changed = counted(changes.filter(({ before, after }) => before && after).length, "row");
  yield `${heading}: ${changes.length === 0 ? "no row differs" : `${changed} changed, ${count(({ before }) => !before)} added, ${count(({ after }) => !after)} removed`}\n`;
}
