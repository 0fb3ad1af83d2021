export * from "./cells.ts";
export * from "./chart.ts";
export * from "./description.ts";
export * from "./formats.ts";
export type { CsvOptions } from "./line-formats.ts";
export * from "./pairs.ts";
