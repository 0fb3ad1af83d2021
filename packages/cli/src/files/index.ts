export type { ImportOptions, ImportResult } from "./import-file.ts";
export { importFile } from "./import-file.ts";
export { openFile } from "./open-file.ts";
export type { DataFile, FileOptions, FileSource, Guess } from "./types.ts";
