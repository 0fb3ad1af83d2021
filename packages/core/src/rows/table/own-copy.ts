// Borrowed arrays may change while a call runs. So a segment is made from a copy, and the copy is checked again:
// its order, its statistics and its bytes then describe the same values, whatever those are.
import { type FirnError, invalid } from "../../base/errors.ts";
import { sum } from "../../base/lists.ts";
import type { Workspace } from "../../base/memory.ts";
import { COST } from "../../base/pace.ts";
import { expect, Malformed, padded } from "../columns/buffers.ts";
import { type Batch, type Column, withBuffers } from "../columns/column.ts";
import { layoutOf, widthOf } from "../columns/types.ts";
import { validate } from "../columns/validate.ts";

export function changedMeanwhile(): FirnError {
  return invalid(
    "The data changed while the call was using it. Arrow data and typed arrays of over 8 MiB are not copied, so leave them as they are until the call has settled.",
  );
}

/** It takes one allocation. Nothing else runs while one column is copied. */
export async function copyBatch({ rows, columns }: Batch, { allocate, pace }: Workspace): Promise<Batch> {
  let room = allocate(sum(columns, paddedBytes));
  const copy = (bytes: Uint8Array): Uint8Array => {
    const own = room.subarray(0, bytes.length);
    room = room.subarray(padded(bytes.length));
    own.set(bytes);
    return own;
  };
  const copies: Column[] = [];
  for (const column of columns) {
    await pace.before(paddedBytes(column) * COST.byte);
    if (!isWhole(column)) throw changedMeanwhile();
    copies.push(withBuffers(column, copy));
  }
  return { rows, columns: copies };
}

/** Throws unless the columns are still valid Arrow data. */
export function checkCopy(columns: readonly Column[]): void {
  try {
    for (const column of columns) {
      const { type, length, values, offsets, children } = column;
      const items = layoutOf(type) === "bytes" ? values.length : layoutOf(type) === "list" && children[0]!.length;
      expect(items === false || (offsets[0] === 0 && offsets[length] === items), "the offsets have changed");
      validate(column);
      checkCopy(children);
    }
  } catch (error) {
    throw error instanceof Malformed ? changedMeanwhile() : error;
  }
}

/** An array is empty once its buffer has been transferred, or released. */
function isWhole({ type, length, values, children }: Column): boolean {
  const layout = layoutOf(type);
  if (layout === "bits") return values.length >= length / 8;
  const hasWidth = layout === "fixed" || layout === "dictionary";
  return (!hasWidth || values.length >= length * widthOf(type)) && children.every(isWhole);
}

function paddedBytes({ validity, values, offsets, children }: Column): number {
  return (
    padded(validity?.length ?? 0) + padded(values.length) + padded(offsets.byteLength) + sum(children, paddedBytes)
  );
}
