// Columns in memory, their types and times, and Arrow IPC: for the packages that turn rows into other forms.

export { checksum } from "../codec/checksum.ts";
export { explainingIpc, type Frame, IpcDecoder, readIpc, schemaIn, schemaInFooter } from "../codec/ipc-reader.ts";
export { isFile, readFooter, readMessage } from "../codec/messages.ts";
export { TableSchema } from "../codec/table-schema.ts";
export { expect } from "../columns/buffers.ts";
export { buildColumn, inColumn, Unfit } from "../columns/build.ts";
export { castColumn } from "../columns/cast.ts";
export {
  asBuffer,
  type Batch,
  batchBytes,
  type Column,
  columnBytes,
  isValid,
  makeColumn,
  nullColumn,
  sliceBatch,
} from "../columns/column.ts";
export { leavesOf, withChildren, withLeaves } from "../columns/copy-type.ts";
export { concatBatches, reversed } from "../columns/gather.ts";
export { holdsIntegers, integersOf } from "../columns/numbers.ts";
export { unscaledOf } from "../columns/order.ts";
export { type CellReader, cellReader, floatsOf, type Value } from "../columns/read-values.ts";
export { readableCells } from "../columns/readable-values.ts";
export { toRecordBatch, toTable } from "../columns/to-arrow.ts";
export * from "../columns/types.ts";
export { uniteTypes } from "../columns/unite.ts";
export { Ticks } from "../columns/write-fixed.ts";
export { conform, conformAll, reconcile } from "../edit/reconcile.ts";
export { sortBatches } from "../edit/sort.ts";
export { isSchemaLike, readArrow } from "../input/arrow-objects.ts";
export { chooseIndex } from "../input/intake.ts";
export { unitedVersions } from "../read/compare-rows.ts";
export { checkIndexColumn, firstDescent, keysIn, OrderCheck } from "../table/row-index.ts";
