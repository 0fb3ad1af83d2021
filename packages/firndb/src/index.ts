export * from "@firn/audit";
export * from "@firn/core";
export type {
  CompactOptions,
  CompactReport,
  MaintainOptions,
  MaintainReport,
  Problem,
  RepairOptions,
  RepairReport,
  SweepOptions,
  SweepReport,
  SymbolUsage,
  UpgradeReport,
  UsageReport,
  VerifyOptions,
  VerifyProblem,
  VerifyReport,
} from "@firn/maintenance";
export { compact, repair, sweep, upgrade, usage, verify } from "@firn/maintenance";
export { backend } from "./backend.ts";
export { type ClearedCache, clearCache } from "./clear-cache.ts";
export { maintain } from "./maintain.ts";
export { open } from "./open.ts";
