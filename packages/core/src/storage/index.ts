// All that a backend may import.

export { abortError, FirnError, invalid, messageOf, throwIfAborted } from "../errors.ts";
export { fresh } from "../memory.ts";
export type * from "./object-store.ts";
