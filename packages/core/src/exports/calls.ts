// What a package needs to add a call to a library: its handle, the checks of options, and the finding of a version.
export { LibraryHandle } from "../api/handle.ts";
export { handleOf, lookUp, lookUpPanel, lookUpParts } from "../api/library.ts";
export * from "../api/options.ts";
export { reachOf } from "../api/reader.ts";
export { aBackend, createStore, takeOpenOptions } from "../api/store.ts";
export { handOver } from "../calls/input/source.ts";
export { type LibraryCall, onSymbol, type SymbolCall } from "../calls/library-call.ts";
export { aboutSymbol, findMembers, type Member, withViews } from "../calls/panel/members.ts";
export { Panel, SYMBOL_COLUMN } from "../calls/panel/panel.ts";
export { groupRows } from "../calls/read/aggregate.ts";
export {
  type Found,
  noSuchSymbol,
  rootOf,
  withVersion,
} from "../calls/read/find-version.ts";
export { withRef } from "../calls/read/view.ts";
export { chosen } from "../calls/symbol-choice.ts";
export type { GroupingSpec } from "../rows/compute/aggregation.ts";
export { nodeOf } from "../rows/compute/filter.ts";
export type { Query } from "../rows/compute/query.ts";
export type { Comparison, FilterNode, Literal } from "../rows/compute/syntax.ts";
export { hasPattern } from "../rows/compute/syntax.ts";
export type { Call } from "../storage/call.ts";
export { restarting, restartingAll, StartOver, startingOver } from "../storage/restart.ts";
