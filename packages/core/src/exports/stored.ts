// Keys and records: where a library's objects lie, and how the small ones are stored.
export { decoding, FORMAT, type Places, RecordKind, requireFormat } from "../codec/record.ts";
export * from "../codec/shapes.ts";
export { BRANCHES, purgeLayer, readHeads } from "../records/branch.ts";
export * from "../records/snapshot.ts";
export { type ListedChunk, listChunks, readChunks } from "../staging/chunk.ts";
export * from "../storage/keys.ts";
export { checkName, escapeName, isContinued } from "../storage/names.ts";
export type { ListedObject } from "../storage/object-store.ts";
export { swapKey } from "../storage/swap.ts";
