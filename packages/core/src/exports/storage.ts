// All that a backend may import.

export { abortError, FirnError, invalid, messageOf, throwIfAborted } from "../base/errors.ts";
export { fresh } from "../base/memory.ts";
export { canRunWebAssembly } from "../kernels/kernels.ts";
export type * from "../storage/object-store.ts";
export {
  type Failure,
  type ListedPage,
  REMOTE_REQUEST_BYTES,
  type RemoteService,
  RemoteStore,
} from "../storage/remote-store.ts";
export { Stalled, type Watchdog } from "../storage/watchdog.ts";
