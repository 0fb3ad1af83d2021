// What a package needs to add a call to a library: its handle, the checks of options, and the finding of a version.
export { LibraryHandle } from "../api/handle.ts";
export { handleOf, lookUp } from "../api/library.ts";
export * from "../api/options.ts";
export { createStore } from "../api/store.ts";
export { select } from "../engine/select.ts";
export { type LibraryCall, onSymbol, type SymbolCall } from "../library-call.ts";
export { type Cut, MAX_RESTARTS, takeCut } from "../read/cut.ts";
export {
  type Found,
  isSnapshot,
  noSuchSymbol,
  restarting,
  rootOf,
  withRef,
  withVersion,
} from "../read/find-version.ts";
