import { loadKernels, STRIPE_ROWS } from "../../base/kernels/kernels.ts";
import type { Allocate } from "../../base/memory.ts";
import { type Column, makeColumn, viewAs } from "../columns/column.ts";
import { lookUp, rowsWithBit, takeAt } from "../columns/rows.ts";
import { layoutOf, widthOf } from "../columns/types.ts";

/** The rows whose bit is set in `validity`, of some columns and of their groups. */
export function withoutNulls(
  columns: readonly Column[],
  groups: Int32Array,
  validity: Uint8Array,
  allocate: Allocate,
): { columns: Column[]; groups: Int32Array } {
  const isNumber = ({ type }: Column): boolean => layoutOf(type) === "fixed" && [4, 8].includes(widthOf(type));
  if (groups.length > STRIPE_ROWS || !columns.every(isNumber)) {
    const rows = rowsWithBit(validity, groups.length, 1, allocate);
    const kept = columns.map((column) => takeAt({ ...column, validity: undefined, nullCount: 0 }, rows, allocate));
    return { columns: kept, groups: lookUp(groups, rows) };
  }
  const kernels = loadKernels();
  const copied = (region: number, length: number): Uint8Array => {
    const bytes = allocate(length);
    bytes.set(kernels.get(region, length));
    return bytes;
  };
  kernels.put(kernels.VALIDITY, validity);
  const kept = columns.map(({ type, values }) => {
    kernels.put(kernels.INPUT, values);
    const rows = kernels.dropNulls(groups.length, widthOf(type));
    return makeColumn(type, rows, { values: copied(kernels.INPUT, rows * widthOf(type)) });
  });
  kernels.put(kernels.INPUT, groups);
  const rows = kernels.dropNulls(groups.length, 4);
  return { columns: kept, groups: viewAs(Int32Array, copied(kernels.INPUT, 4 * rows)) };
}
