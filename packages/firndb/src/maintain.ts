import type { ObjectStore } from "@firn/core";
import { type MaintainOptions, type MaintainReport, maintainBackend } from "@firn/maintenance";
import { withBackend } from "./backend.ts";

/**
 * Compacts and then sweeps a scope, with its branches: one application, one library of one application, or with `allApplications` the whole
 * store. Anything else is `E_INVALID_ARGUMENT`. A bad symbol or library is reported, and does not stop the rest.
 */
export function maintain(target: string | ObjectStore, options: MaintainOptions): Promise<MaintainReport> {
  return withBackend(target, (backend) => maintainBackend(backend, options));
}
