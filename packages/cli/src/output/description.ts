import { columnsOf } from "@firn/output";
import type { Schema } from "apache-arrow";
import { aligned } from "./print.ts";

export function columnLines(schema: Schema): string[] {
  return aligned([["column", "type"], ...columnsOf(schema).map(({ name, type }) => [name, type])]);
}
