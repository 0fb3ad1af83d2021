export type { DataFile, FileOptions, FileSource, Guess, ImportOptions, ImportResult } from "@firn/files";
export { importFile, openFile } from "@firn/files";
