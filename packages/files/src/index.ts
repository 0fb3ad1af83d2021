export { type ImportOptions, type ImportResult, importFile, Load } from "./import-file.ts";
export { openFile } from "./open-file.ts";
export { fileOptionsIn } from "./options.ts";
export * from "./types.ts";
