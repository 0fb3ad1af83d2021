import { isAscii, isUtf8 } from "node:buffer";
import { expect } from "./buffers.ts";
import { type Column, isValid } from "./column.ts";
import { indicesOf } from "./numbers.ts";
import { childByTypeId, isDense, isText, layoutOf } from "./types.ts";

/** Checks what a user's column holds, without its children, so that nothing is stored that a reader would choke on. */
export function validate(column: Column): Column {
  const { type, length, offsets, values, children } = column;
  const layout = layoutOf(type);
  if (layout === "bytes" || layout === "list") {
    let ascending = true;
    for (let row = 0; row < length; row++) if (offsets[row]! > offsets[row + 1]!) ascending = false;
    expect(ascending, "offsets go backwards");
  }
  if (isText(type) && !isAscii(values)) expect(holdsUtf8(column), "text is not valid UTF-8");
  if (layout === "dictionary") {
    const [indices, size] = [indicesOf(column), children[0]!.length];
    for (let row = 0; row < length; row++) {
      expect(
        (indices[row]! >= 0 && indices[row]! < size) || !isValid(column, row),
        "an index lies outside its dictionary",
      );
    }
  }
  if (layout === "union") {
    const childOf = childByTypeId(type);
    for (let row = 0; row < length; row++) {
      const child = children[childOf[values[row]!] ?? -1];
      expect(child, "a union has an unknown type id");
      expect(
        !isDense(type) || (offsets[row]! >= 0 && offsets[row]! < child.length),
        "a union points outside its child",
      );
    }
  }
  return column;
}

function holdsUtf8(column: Column): boolean {
  const { length, offsets, values } = column;
  let whole = isUtf8(values);
  for (let row = 1; whole && row < length; row++) whole = ((values[offsets[row]!] ?? 0) & 0xc0) !== 0x80;
  // The bytes under a null may be anything.
  for (let row = 0; !whole && row < length; row++) {
    if (isValid(column, row) && !isUtf8(values.subarray(offsets[row], offsets[row + 1]))) return false;
  }
  return true;
}
