export type { AuditOptions, AuditProblem, AuditReport } from "./audit.ts";
export { audit } from "./audit.ts";
export type { SealOptions, SealReport } from "./seal.ts";
export { seal } from "./seal.ts";
export type { Registrar, RequestBatch, SealEntry, TokenEntry } from "./tokens.ts";
