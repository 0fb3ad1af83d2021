import type { Library, ObjectStore } from "@firn/core";
import { type ExportOptions, type ExportResult, exportTo } from "@firn/lake";
import { withBackend } from "./backend.ts";

export type { ExportedTable, ExportOptions, ExportResult } from "@firn/lake";

/**
 * Brings a mirror of some symbols, or of all, up to date. Each is a Delta table and an Iceberg table over the same Parquet
 * files, in a folder or a bucket. Fails with `E_SCHEMA` for a column that the formats cannot hold, and with `E_CONFLICT`
 * if something else has written to the target.
 */
export function exportTables(
  library: Library,
  target: string | ObjectStore,
  options?: ExportOptions,
): Promise<ExportResult> {
  return withBackend(target, (backend) => exportTo(library, backend, options));
}
