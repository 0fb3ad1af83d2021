// Keys and records: where a library's objects lie, and how the small ones are stored.

export { probeConditions } from "../calls/catalog/probe.ts";
export { type ListedChunk, listChunks, readChunks } from "../calls/staging/chunk.ts";
export { decoding, FORMAT, type Places, RecordKind } from "../rows/codec/record/record.ts";
export * from "../rows/codec/record/shapes.ts";
export * from "../storage/keys.ts";
export { escapeName } from "../storage/names.ts";
export type { ListedObject } from "../storage/object-store.ts";
export { symbolsIn } from "../storage/objects.ts";
export { swapKey } from "../storage/swap.ts";
export { BRANCHES, purgeLayer, readHeads } from "../versions/pins/branch.ts";
export * from "../versions/pins/snapshot.ts";
