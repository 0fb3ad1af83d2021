export { compact } from "./compact.ts";
export { maintainBackend } from "./maintain.ts";
export { repair } from "./repair.ts";
export type * from "./reports.ts";
export { sweep } from "./sweep.ts";
export { upgrade } from "./upgrade.ts";
export { usage } from "./usage.ts";
export { verify } from "./verify.ts";
