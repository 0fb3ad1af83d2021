// Builds a column of a given type from JavaScript values, without loss or not at all.

import { isMap, isTypedArray, isUint8Array } from "node:util/types";
import { DataType, type Dictionary, type Field, Type } from "apache-arrow";
import { FirnError } from "../../base/errors.ts";
import { atRow, say } from "../../base/hints.ts";
import { isInstant } from "../../base/time/iso.ts";
import { printable, quote, show } from "../../base/wording.ts";
import { bitmapBytes, setBit } from "./bits.ts";
import { cellKeys } from "./cell-key.ts";
import { type Column, isValid, makeColumn, nullColumn } from "./column.ts";
import { gather } from "./gather.ts";
import { joinCells } from "./join-cells.ts";
import { integerRange } from "./numbers.ts";
import { Selection } from "./selection.ts";
import { childFields, childTypes, isDense, isText, layoutOf, listSizeOf, typeName, widthOf } from "./types.ts";
import { fixedWriter, unitMistakeIn } from "./write-fixed.ts";

/** A value that a type cannot hold. */
export class Unfit extends Error {
  readonly row: number;

  constructor(row: number, message: string) {
    super(message);
    this.row = row;
  }

  static value(row: number, value: unknown, type: DataType): Unfit {
    const mistake = unitMistakeIn(value, type);
    if (mistake) {
      const problem = `${show(value)} gives ${mistake.means} as ${printable(typeName(type))}. It is likely in ${mistake.unit}.`;
      return new WrongUnit(
        row,
        `${problem} Convert it, or give a Date, ISO 8601 text or an Arrow table, which carry their units.`,
      );
    }
    const advice = isInstant(type)
      ? " Give a Date, an unambiguous ISO 8601 string, or a bigint in the column's unit."
      : "";
    return new Unfit(row, `${show(value)} does not convert to ${printable(typeName(type))} without loss.${advice}`);
  }
}

/** No other type is tried for such a value, as the caller meant a time. */
export class WrongUnit extends Unfit {}

/** Runs `convert`, and names the column and the row of a value that does not fit. */
export function inColumn<T>(name: string, convert: () => T, firstRow = 0): T {
  try {
    return convert();
  } catch (error) {
    throw unfitIn(name, error, firstRow);
  }
}

export function unfitIn(name: string, error: unknown, firstRow: number): unknown {
  if (!(error instanceof Unfit)) return error;
  return new FirnError("E_SCHEMA", say`In column ${quote(name)}, ${atRow(firstRow + error.row)}, ${error.message}`);
}

/** Runs `convert` on nested values, and moves a failure to the row that holds the value. */
export function inParent<T>(rowOf: (item: number) => number, convert: () => T): T {
  try {
    return convert();
  } catch (error) {
    if (!(error instanceof Unfit)) throw error;
    throw new (error instanceof WrongUnit ? WrongUnit : Unfit)(rowOf(error.row), error.message);
  }
}

export function isNull(value: unknown): value is null | undefined {
  return value === null || value === undefined;
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || isTypedArray(value);
}

/** An object that keeps all that it holds in its own properties, unlike a Date, a Map or an array. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

export function ownValue(record: unknown, name: string): unknown {
  return isRecord(record) && Object.hasOwn(record, name) ? record[name] : undefined;
}

/** `undefined` counts as null. Throws `Unfit`. */
export function buildColumn(type: DataType, cells: ArrayLike<unknown>): Column {
  const { length } = cells;
  const validity = new Uint8Array(bitmapBytes(length));
  const each = (fits: (row: number, value: unknown) => boolean): void => {
    for (let row = 0; row < length; row++) {
      const value = cells[row];
      if (isNull(value)) continue;
      if (!fits(row, value)) throw Unfit.value(row, value, type);
      setBit(validity, row);
    }
  };
  switch (layoutOf(type)) {
    case "null":
      each(() => false);
      return nullColumn(type, length);
    case "bits": {
      const values = new Uint8Array(validity.length);
      each((row, value) => {
        if (value === true) setBit(values, row);
        return typeof value === "boolean";
      });
      return makeColumn(type, length, { validity, values });
    }
    case "fixed": {
      const values = new Uint8Array(length * widthOf(type));
      each(fixedWriter(type, values));
      return makeColumn(type, length, { validity, values });
    }
    case "bytes":
      each(
        isText(type)
          ? (_, value) => typeof value === "string" && value.isWellFormed()
          : (_, value) => isUint8Array(value),
      );
      return makeColumn(type, length, { validity, ...joinCells(cells as ArrayLike<string | Uint8Array | null>) });
    case "list":
    case "fixedList": {
      const size = DataType.isFixedSizeList(type) ? type.listSize : undefined;
      each((_, value) =>
        type.typeId === Type.Map
          ? isMap(value) || isRecord(value)
          : isList(value) && value.length === (size ?? value.length),
      );
      return makeColumn(type, length, { validity, ...buildItems(type, cells) });
    }
    case "struct": {
      const names = new Set(childFields(type).map(({ name }) => name));
      each((_, value) => isRecord(value) && Object.keys(value).every((name) => names.has(name)));
      const valuesOf = ({ name }: Field): unknown[] => Array.from(cells, (cell) => ownValue(cell, name));
      const children = childFields(type).map((field) => buildChild(field, valuesOf(field), (row) => row, cells));
      return makeColumn(type, length, { validity, children });
    }
    case "union":
      return buildUnion(type, cells);
    case "dictionary":
      return encodeDictionary(type as Dictionary, buildColumn(childTypes(type)[0]!, cells));
  }
}

/** Gives a plain column the dictionary type `type`. Values take their places in the order that they first appear. */
export function encodeDictionary(type: Dictionary, plain: Column): Column {
  const keyOf = cellKeys(plain);
  const kept = new Selection();
  const positions = new Map<string, number>();
  const most = Number(integerRange(type)[1]);
  const indices = Array.from({ length: plain.length }, (_, row) => {
    if (!isValid(plain, row)) return null;
    const key = keyOf(row);
    if (!positions.has(key)) {
      if (kept.rows > most)
        throw new Unfit(row, `there are more distinct values than ${printable(typeName(type))} can number.`);
      positions.set(key, kept.rows);
      kept.add(0, row);
    }
    return positions.get(key);
  });
  return { ...buildColumn(type.indices, indices), type, children: [gather([plain], kept)] };
}

function buildItems(
  type: DataType,
  cells: ArrayLike<unknown>,
): { offsets: Int32Array | undefined; children: Column[] } {
  const fixed = layoutOf(type) === "fixedList";
  const offsets = new Int32Array(cells.length + 1);
  const items: unknown[] = [];
  const owners: number[] = [];
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    let list: ArrayLike<unknown> = isList(cell) ? cell : { length: fixed ? listSizeOf(type) : 0 };
    if (isMap(cell) || isRecord(cell))
      list = Array.from(isMap(cell) ? cell : Object.entries(cell), ([key, value]) => ({ key, value }));
    for (let item = 0; item < list.length; item++) {
      items.push(list[item]);
      owners.push(row);
    }
    offsets[row + 1] = items.length;
  }
  const child = buildChild(childFields(type)[0]!, items, (item) => owners[item]!, cells);
  return { offsets: fixed ? undefined : offsets, children: [child] };
}

function buildChild(
  field: Field,
  items: unknown[],
  rowOf: (item: number) => number,
  parents: ArrayLike<unknown>,
): Column {
  return inParent(rowOf, () => {
    const stray = field.nullable
      ? -1
      : items.findIndex((value, item) => isNull(value) && !isNull(parents[rowOf(item)]));
    if (stray >= 0) throw new Unfit(stray, `the nested field ${quote(field.name)} is null, but is not nullable.`);
    return buildColumn(field.type, items);
  });
}

/** Each value goes to the first member that holds it. */
function buildUnion(type: DataType, cells: ArrayLike<unknown>): Column {
  const fields = childFields(type);
  const members = Array.from(cells, (value, row) => {
    const member = fields.findIndex((field) => tryBuild(field.type, [value]));
    if (member < 0) throw Unfit.value(row, value, type);
    return member;
  });
  const items = fields.map((): unknown[] => []);
  const offsets = Int32Array.from(members, (member, row) => {
    for (const [other, list] of items.entries()) if (other !== member && !isDense(type)) list.push(null);
    return items[member]!.push(cells[row]) - 1;
  });
  return makeColumn(type, cells.length, {
    values: Uint8Array.from(members, (member) => (DataType.isUnion(type) ? type.typeIds[member]! : 0)),
    offsets: isDense(type) ? offsets : undefined,
    children: fields.map((field, member) => buildColumn(field.type, items[member]!)),
  });
}

export function tryBuild(type: DataType, cells: ArrayLike<unknown>): Column | undefined {
  try {
    return buildColumn(type, cells);
  } catch (error) {
    if (error instanceof Unfit) return undefined;
    throw error;
  }
}
