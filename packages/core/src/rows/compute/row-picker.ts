// Picks values of any type. Each group's row lies in one of many small pieces, so that no step works on all the groups.
import { type DataType, Type } from "apache-arrow";
import { fresh } from "../../base/memory.ts";
import { type Column, copyColumn, nullColumn } from "../columns/column.ts";
import { concatColumns, gather } from "../columns/gather.ts";
import { comparatorOf } from "../columns/order.ts";
import { countingUp, lookUp, takeAt } from "../columns/rows.ts";
import { Selection } from "../columns/selection.ts";
import { containsType } from "../columns/types.ts";
import { type Picker, type Picking, Tally } from "./accumulator.ts";

/** Rows, each for one of `groups`. */
interface Picked {
  readonly column: Column;
  readonly groups: Int32Array;
}

/** `standing` counts the rows that no later one has replaced. */
interface Piece extends Picked {
  standing: number;
}

export function rowPicker(type: DataType, fn: Picking): Picker {
  /** The first has the null of a group without a row. */
  const pieces: (Piece | undefined)[] = [{ column: nullColumn(type, 1), groups: Int32Array.of(), standing: 0 }];
  /** For each group, its piece and its row there. */
  const places = new Tally(Int32Array, 2);
  /** For each group, its best row in the column at hand, plus one. It is all zero between calls. */
  const rivals = new Tally(Int32Array);

  function rowsOf(groups: Int32Array): Column {
    const sources = new Map([[0, 0]]);
    const rows = new Selection();
    for (let at = 0; at < groups.length; at++) {
      const piece = places.cells[2 * groups[at]!]!;
      if (!sources.has(piece)) sources.set(piece, sources.size);
      rows.add(sources.get(piece)!, places.cells[2 * groups[at]! + 1]!);
    }
    return gather(
      Array.from(sources.keys(), (piece) => pieces[piece]!.column),
      rows,
    );
  }

  /** The best row of each group that occurs. For `first`, a group that has a row already has no better. */
  function bestRows({ column, groups }: Picked): Int32Array {
    const compare = fn === "min" || fn === "max" ? comparatorOf(column) : undefined;
    const direction = fn === "min" ? -1 : 1;
    const [best, known] = [rivals.cells, places.cells];
    const seen = new Int32Array(groups.length);
    let count = 0;
    for (let row = 0; row < groups.length; row++) {
      const group = groups[row]!;
      if (fn === "first" && (known[2 * group] !== 0 || best[group] !== 0)) continue;
      if (best[group] === 0) seen[count++] = group;
      else if (compare && direction * compare(row, best[group]! - 1) <= 0) continue;
      best[group] = row + 1;
    }
    const rows = new Int32Array(count);
    for (let at = 0; at < count; at++) {
      rows[at] = best[seen[at]!]! - 1;
      best[seen[at]!] = 0;
    }
    return rows;
  }

  /** A piece in which few rows still stand is replaced by one of those alone. */
  function keep({ column, groups }: Picked): void {
    const [cells, sparse]: [Int32Array, number[]] = [places.cells, []];
    for (let row = 0; row < groups.length; row++) {
      const at = 2 * groups[row]!;
      const old = pieces[cells[at]!];
      if (old && --old.standing === old.groups.length >> 2) sparse.push(cells[at]!);
      cells[at] = pieces.length;
      cells[at + 1] = row;
    }
    // Picked rows still share the dictionaries inside them, whose memory is only on loan.
    const own = containsType(type, Type.Dictionary) ? copyColumn(column) : column;
    if (groups.length > 0) pieces.push({ column: own, groups, standing: groups.length });
    for (const number of sparse) {
      const old = pieces[number]!;
      const rows = countingUp(old.groups.length).filter((row) => cells[2 * old.groups[row]!] === number);
      pieces[number] = undefined;
      keep(taken(old, rows));
    }
  }

  return {
    tallies: [places, rivals],
    add(column, groups, groupCount) {
      for (const tally of [places, rivals]) tally.roomFor(groupCount);
      const picked = taken({ column, groups }, bestRows({ column, groups }));
      const isKnown = (group: number): boolean => places.cells[2 * group] !== 0;
      const known = fn === "min" || fn === "max" ? picked.groups.filter(isKnown) : undefined;
      if (!known?.length) return keep(picked);
      const both = {
        column: concatColumns([rowsOf(known), picked.column]),
        groups: new Int32Array(known.length + picked.groups.length),
      };
      both.groups.set(known);
      both.groups.set(picked.groups, known.length);
      const winners = bestRows(both).filter((row) => row >= known.length);
      keep(taken(both, winners));
    },
    finish: rowsOf,
  };
}

function taken({ column, groups }: Picked, rows: Int32Array): Picked {
  return { column: takeAt(column, rows, fresh), groups: lookUp(groups, rows) };
}
