import type { ObjectStore } from "@firn/core";
import { type MaintainOptions, type MaintainReport, maintainBackend } from "@firn/maintenance";
import { backend } from "./backend.ts";

/**
 * Compacts and then sweeps a scope, with its branches: one application, one library of one application, or with `allApplications` the whole
 * store. Anything else is `E_INVALID_ARGUMENT`. A bad symbol or library is reported, and does not stop the rest.
 */
export async function maintain(target: string | ObjectStore, options: MaintainOptions): Promise<MaintainReport> {
  if (typeof target !== "string") return maintainBackend(target, options);
  const own = backend(target);
  try {
    return await maintainBackend(own, options);
  } finally {
    await own.close?.();
  }
}
