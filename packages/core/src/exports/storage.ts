// All that a backend may import.

export { abortError, FirnError, invalid, messageOf, throwIfAborted } from "../base/errors.ts";
export { fresh } from "../base/memory.ts";
export { canRunWebAssembly } from "../kernels/kernels.ts";
export { drainMs, MAX_SIGNED_BYTES, readBody, uploadBody } from "../storage/bodies.ts";
export { BROKEN, broken, retryAfterMs, UNREACHABLE } from "../storage/network.ts";
export type * from "../storage/object-store.ts";
export {
  checkTimeout,
  type Failure,
  folderOf,
  type ListedPage,
  REMOTE_REQUEST_BYTES,
  type RemoteService,
  RemoteStore,
} from "../storage/remote-store.ts";
export { Stalled, type Watchdog } from "../storage/watchdog.ts";
