// Columns in memory, their types and times, and Arrow IPC: for the packages that turn rows into other forms.

export { unitedVersions } from "../calls/history/diff/compare-rows.ts";
export { isSchemaLike, readArrow } from "../calls/input/arrow-objects.ts";
export { chooseIndex } from "../calls/input/intake.ts";
export { checksum } from "../rows/codec/checksum.ts";
export { streamPieces } from "../rows/codec/file-writer.ts";
export { explainingIpc, type Frame, IpcDecoder, readIpc, schemaIn, schemaInFooter } from "../rows/codec/ipc-reader.ts";
export { isFile, readFooter, readMessage } from "../rows/codec/messages.ts";
export { TableSchema } from "../rows/codec/table-schema.ts";
export { bitmapBytes, copyBits, getBit, setBit } from "../rows/columns/bits.ts";
export { expect } from "../rows/columns/buffers.ts";
export { buildColumn, inColumn, Unfit } from "../rows/columns/build.ts";
export { castColumn, decodeDictionary } from "../rows/columns/cast.ts";
export {
  asBuffer,
  type Batch,
  batchBytes,
  bytesOf,
  type Column,
  columnBytes,
  isValid,
  makeColumn,
  nullColumn,
  sliceBatch,
  viewAs,
} from "../rows/columns/column.ts";
export { leavesOf, withChildren, withLeaves } from "../rows/columns/copy-type.ts";
export { parseDecimal } from "../rows/columns/decimals.ts";
export { concatColumns, reversed } from "../rows/columns/gather.ts";
export { type LineFormat, LineWriter } from "../rows/columns/line-writer.ts";
export { dataViewOf, holdsIntegers, indicesOf, integersOf } from "../rows/columns/numbers.ts";
export { nearestDoubles, unscaledOf } from "../rows/columns/order.ts";
export { type CellReader, cellReader, floatsOf, type Value } from "../rows/columns/read-values.ts";
export { readableCells } from "../rows/columns/readable-values.ts";
export { rowsWithBit } from "../rows/columns/rows.ts";
export { toRecordBatch, toTable } from "../rows/columns/to-arrow.ts";
export * from "../rows/columns/types.ts";
export { uniteTypes } from "../rows/columns/unite.ts";
export { Ticks } from "../rows/columns/write-fixed.ts";
export { conform, conformAll, reconcile } from "../rows/splice/reconcile.ts";
export { sortBatches } from "../rows/splice/sort.ts";
export { checkIndexColumn, firstDescent, keysIn, keysOf, OrderCheck } from "../rows/table/row-index.ts";
