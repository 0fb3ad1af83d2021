// The version map and the commit loop, for the calls that maintain a symbol's history.
export type { Change } from "../versions/commit/change.ts";
export { commit } from "../versions/commit/commit.ts";
export { sendDecision, withoutIntent } from "../versions/commit/intents.ts";
export { Uploads } from "../versions/commit/uploads.ts";
export { describeLead, withTimesBefore } from "../versions/version-map/clock-lead.ts";
export { ABORTED, type Decision, isAbortedLength, readDecision } from "../versions/version-map/decision.ts";
export { keptAtFence } from "../versions/version-map/forgetting.ts";
export { noChange } from "../versions/version-map/intent.ts";
export {
  BLANK,
  changesVersions,
  deletedThroughAfter,
  type Entry,
  liveVersions,
  rewritesOf,
  type Version,
} from "../versions/version-map/log.ts";
export { LogReader } from "../versions/version-map/log-reader.ts";
export { afterForgetting, fullSpans } from "../versions/version-map/merging.ts";
export {
  type ListedNote,
  leaveNote,
  type Note,
  notePrefix,
  parseNoteKey,
  QUEUE_SHARDS,
} from "../versions/version-map/note.ts";
export { refOfPin } from "../versions/version-map/origin.ts";
export {
  type Base,
  decodeRef,
  NEVER_WRITTEN,
  type Ref,
  type RefState,
  VERSION_KEY,
} from "../versions/version-map/ref.ts";
export type { Span } from "../versions/version-map/span.ts";
export { VersionMap } from "../versions/version-map/version-map.ts";
