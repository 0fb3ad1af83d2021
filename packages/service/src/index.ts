export { invoke } from "./calls.ts";
export { failureOf } from "./encode.ts";
export type { Address, FromService, Request } from "./messages.ts";
export { Service } from "./service.ts";
