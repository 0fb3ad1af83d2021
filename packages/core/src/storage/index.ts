// All that a backend may import.

export { abortError, FirnError, invalid, messageOf, throwIfAborted } from "../errors.ts";
export { canRunWebAssembly } from "../kernels/kernels.ts";
export { fresh } from "../memory.ts";
export type * from "./object-store.ts";

/** A `requestBytes` for a service on the network. With MinIO on loopback, a request takes about as much work as this. */
export const REMOTE_REQUEST_BYTES = 2 ** 20;
