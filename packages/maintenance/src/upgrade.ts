import type { CallOptions, Library } from "@firn/core";
import { handleOf } from "@firn/core/calls";
import type { UpgradeReport } from "./reports.ts";

/**
 * Raises a library to the newest format, in one write. It rewrites no data, and calls may run meanwhile.
 * Releases that know only an older format refuse the library from then on, and there is no way back.
 */
export async function upgrade(library: Library, options?: CallOptions): Promise<UpgradeReport> {
  const from = await handleOf(library).upgrade(options);
  return { from, to: library.format };
}
