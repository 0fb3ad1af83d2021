// What a package needs to add a call to a library: its handle, the checks of options, and the finding of a version.
export { LibraryHandle } from "../api/handle.ts";
export { handleOf, lookUp, lookUpPanel } from "../api/library.ts";
export * from "../api/options.ts";
export { createStore } from "../api/store.ts";
export { type LibraryCall, onSymbol, type SymbolCall } from "../library-call.ts";
export { nodeOf } from "../query/filter.ts";
export type { Query } from "../query/query.ts";
export type { Comparison, FilterNode, Literal } from "../query/syntax.ts";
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
export { findMembers, withViews } from "../read/members.ts";
export { Panel, SYMBOL_COLUMN, untilSteady } from "../read/panel.ts";
