// The bounds of a column's order keys, which `table/statistics.ts` defines, as the kernels find them.
import { DataType } from "apache-arrow";
import { loadKernels } from "../../base/kernels/kernels.ts";
import { cellsOf, loadCells } from "./cells.ts";
import { type Column, viewAs } from "./column.ts";
import { holdsIntegers, isUnsigned } from "./numbers.ts";
import { layoutOf, widthOf } from "./types.ts";

export type Summary = [min: number, max: number, nans: number];

export function emptySummary(): Summary {
  return [Infinity, -Infinity, 0];
}

/** Takes in what the last kernel has found of its rows. */
export function addKernelSummary(summary: Summary): void {
  const kernels = loadKernels();
  const found = viewAs(Float64Array, kernels.get(kernels.SUMMARY, 24));
  summary[0] = Math.min(summary[0], found[0]!);
  summary[1] = Math.max(summary[1], found[1]!);
  summary[2] += found[2]!;
}

/** `undefined` unless the column holds floats, or has no nulls and holds text, bytes or signed 64-bit integers. */
export function summaryByKernel(column: Column): Summary | undefined {
  const kernel = kernelFor(column);
  if (!kernel) return undefined;
  const [summary, cells] = [emptySummary(), cellsOf(column)];
  for (let start = 0; start < column.length; ) {
    const rows = loadCells(cells, start);
    if (rows === 0) return undefined;
    kernel(rows);
    addKernelSummary(summary);
    start += rows;
  }
  return summary;
}

function kernelFor({ type, validity }: Column): ((rows: number) => void) | undefined {
  const kernels = loadKernels();
  const width = widthOf(type);
  if (DataType.isFloat(type) && width > 2) return (rows) => kernels.boundFloats(rows, width, validity !== undefined);
  if (validity) return undefined;
  if (layoutOf(type) === "bytes") return kernels.boundCells;
  return width === 8 && holdsIntegers(type) && !isUnsigned(type) ? kernels.boundIntegers : undefined;
}
