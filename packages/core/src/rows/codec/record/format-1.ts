// Decodes a record of format 1, in which each field is a column of its own Arrow type.
import * as arrow from "apache-arrow";
import { type DataType, Field } from "apache-arrow";
import { expect } from "../../columns/buffers.ts";
import { asBuffer, type Column, isValid, makeColumn, viewAs } from "../../columns/column.ts";
import { dataViewOf, readWide } from "../../columns/numbers.ts";
import { childFields } from "../../columns/types.ts";
import { checkOneOf, type RecordForm } from "./form.ts";
import { type Description, fieldsIn } from "./shapes.ts";

export function format1Form(shape: Description): RecordForm {
  const type = typeOf(shape);
  return { fields: childFields(type), decode: (children) => readerOf(shape, makeColumn(type, 1, { children }))(0) };
}

function typeOf(shape: Description): DataType {
  switch (shape.kind) {
    case "int":
      return new arrow.Int64();
    case "wide":
      return new arrow.Decimal(0, 20, 128);
    case "flag":
      return new arrow.Uint8();
    case "text":
      return new arrow.Utf8();
    case "binary":
      return new arrow.Binary();
    case "uint32s":
      return new arrow.List(new Field("item", new arrow.Uint32()));
    case "float64s":
      return new arrow.List(new Field("item", new arrow.Float64()));
    case "nullable":
      return typeOf(shape.item);
    case "list":
      return new arrow.List(new Field("item", typeOf(shape.item), true));
    case "struct":
      return new arrow.Struct(
        fieldsIn(1, shape.fields).stored.map(([name, own]) => new Field(name, typeOf(own), true)),
      );
  }
}

function readerOf(shape: Description, column: Column): (row: number) => unknown {
  const { values, offsets, children } = column;
  const view = dataViewOf(values);
  const bytesAt = (row: number): Uint8Array => values.subarray(offsets[row], offsets[row + 1]);
  switch (shape.kind) {
    case "int":
      return (row) => safeIntegerAt(view, 8 * row);
    case "wide":
      return (row) => readWide(view, 16 * row, 16);
    case "flag":
      return (row) => view.getUint8(row) !== 0;
    case "text":
      return (row) => checkOneOf(asBuffer(bytesAt(row)).toString(), shape.names);
    case "binary":
      return bytesAt;
    case "uint32s":
    case "float64s": {
      const Class = shape.kind === "uint32s" ? Uint32Array : Float64Array;
      const items = viewAs<Uint32Array | Float64Array>(Class, children[0]!.values);
      return (row) => items.subarray(offsets[row], offsets[row + 1]);
    }
    case "nullable": {
      if (column.nullCount === column.length) return () => null;
      const read = readerOf(shape.item, column);
      return (row) => (isValid(column, row) ? read(row) : null);
    }
    case "list": {
      const read = readerOf(shape.item, children[0]!);
      return (row) => {
        const [start, end] = [offsets[row]!, offsets[row + 1]!];
        expect(start >= 0 && end <= children[0]!.length, "a list lies outside its items");
        return Array.from({ length: end - start }, (_, at) => read(start + at));
      };
    }
    case "struct": {
      const { stored, blank } = fieldsIn(1, shape.fields);
      const fields = stored.map(([name, own], at) => ({ name, read: readerOf(own, children[at]!) }));
      return (row) => {
        const value = { ...blank };
        for (const { name, read } of fields) value[name] = read(row);
        return value;
      };
    }
  }
}

function safeIntegerAt(view: DataView, at: number): number {
  const value = Number(view.getBigInt64(at, true));
  expect(Number.isSafeInteger(value), "a number is out of range");
  return value;
}
