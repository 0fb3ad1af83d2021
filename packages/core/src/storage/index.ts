// All that a backend may import.

export { abortError, FirnError, invalid, messageOf, throwIfAborted } from "../errors.ts";
export { canRunWebAssembly } from "../kernels/kernels.ts";
export { fresh } from "../memory.ts";
export type * from "./object-store.ts";
export {
  type Failure,
  type ListedPage,
  REMOTE_REQUEST_BYTES,
  type RemoteService,
  RemoteStore,
} from "./remote-store.ts";
export { Stalled, type Watchdog } from "./watchdog.ts";
