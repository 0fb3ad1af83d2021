// Changes a column's type, exactly or not at all.
import { DataType, List, Type } from "apache-arrow";
import { firstWhere } from "../../base/lists.ts";
import { fresh } from "../../base/memory.ts";
import { formatIso, hasUnit, isInstant, nsPerTick } from "../../base/time/iso.ts";
import { buildColumn, encodeDictionary, inParent, Unfit } from "./build.ts";
import { type Column, isValid, nullColumn } from "./column.ts";
import { gather } from "./gather.ts";
import { indicesOf, integersOf } from "./numbers.ts";
import { cellReader } from "./read-values.ts";
import { takeAt } from "./rows.ts";
import { Selection } from "./selection.ts";
import { childFields, childTypes, isText, layoutOf, listSizeOf, sameType } from "./types.ts";
import { Ticks } from "./write-fixed.ts";

/** Goes by the values, not the types: a Float64 column of whole numbers becomes Int32. Throws `Unfit`. */
export function castColumn(column: Column, type: DataType): Column {
  const from = column.type;
  if (sameType(from, type)) return column;
  if (column.nullCount === column.length) return nullColumn(type, column.length);
  if (DataType.isDictionary(from)) return castColumn(decodeDictionary(column), type);
  if (DataType.isDictionary(type)) return encodeDictionary(type, castColumn(column, type.dictionary));

  if (DataType.isTimestamp(from) && DataType.isTimestamp(type) && from.unit === type.unit) return { ...column, type };
  const layout = layoutOf(from);
  const sameLayout = layout === layoutOf(type) && (from.typeId === Type.Map) === (type.typeId === Type.Map);
  if (sameLayout && layout === "bytes" && isText(from) === isText(type)) return { ...column, type };
  if (sameLayout && (layout === "list" || layout === "fixedList") && listSizeOf(from) === listSizeOf(type)) {
    const rowOf = (item: number): number =>
      layout === "list"
        ? firstWhere(column.length, (row) => column.offsets[row + 1]! > item)
        : Math.floor(item / listSizeOf(from));
    return {
      ...column,
      type,
      children: [inParent(rowOf, () => castColumn(column.children[0]!, childTypes(type)[0]!))],
    };
  }
  if (layout === "fixedList" && type.typeId === Type.List) {
    const offsets = Int32Array.from({ length: column.length + 1 }, (_, row) => row * listSizeOf(from));
    return castColumn({ ...column, type: new List(childFields(from)[0]!), offsets }, type);
  }
  if (sameLayout && layout === "struct") {
    const children = new Map(childFields(from).map(({ name }, position) => [name, column.children[position]!]));
    const fields = childFields(type);
    if (fields.filter(({ name }) => children.has(name)).length === children.size) {
      const childFor = (name: string, to: DataType): Column =>
        castColumn(children.get(name) ?? nullColumn(to, column.length), to);
      return { ...column, type, children: fields.map((field) => childFor(field.name, field.type)) };
    }
  }
  const read = hasUnit(from) && hasUnit(type) ? rescaled(column, type) : cellReader(column);
  const values = Array.from({ length: column.length }, (_, row) => read(row));
  return buildColumn(type, values);
}

/** Any other column is given back as it is. */
export function decodeDictionary(column: Column): Column {
  if (!DataType.isDictionary(column.type)) return column;
  const dictionary = column.children[0]!;
  const indices = indicesOf(column);
  if (column.nullCount === 0) return takeAt(dictionary, new Int32Array(indices), fresh);
  const rows = new Selection();
  for (let row = 0; row < column.length; row++) {
    if (isValid(column, row)) rows.add(0, indices[row]!);
    else rows.add(1, 0);
  }
  return gather([dictionary, nullColumn(dictionary.type, 1)], rows);
}

function rescaled(column: Column, type: DataType): (row: number) => Ticks | bigint | null {
  const ticks = integersOf(column);
  const from = nsPerTick(column.type);
  const to = nsPerTick(type);
  const sameKind = isInstant(type) ? isInstant(column.type) : type.typeId === column.type.typeId;
  const shown = (row: number): unknown =>
    isInstant(column.type) ? formatIso(BigInt(ticks[row]!), column.type) : cellReader(column)(row);
  return (row) => {
    if (!isValid(column, row)) return null;
    const ns = BigInt(ticks[row]!) * from;
    if (!sameKind || ns % to !== 0n) throw Unfit.value(row, shown(row), type);
    return isInstant(type) ? new Ticks(ns / to) : ns / to;
  };
}
