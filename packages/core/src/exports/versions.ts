// The version map and the commit loop, for the calls that maintain a symbol's history.
export type { Change } from "../commit/change.ts";
export { commit } from "../commit/commit.ts";
export { sendDecision, withoutIntent } from "../commit/intents.ts";
export { Uploads } from "../commit/uploads.ts";
export { describeLead, withTimesBefore } from "../version-map/clock-lead.ts";
export { ABORTED, type Decision, isAbortedLength, readDecision } from "../version-map/decision.ts";
export { keptAtFence } from "../version-map/forgetting.ts";
export type { Intent } from "../version-map/intent.ts";
export {
  changesVersions,
  deletedThroughAfter,
  type Entry,
  liveVersions,
  NO_EFFECTS,
  type Version,
} from "../version-map/log.ts";
export { LogReader } from "../version-map/log-reader.ts";
export { afterForgetting, fullSpans } from "../version-map/merging.ts";
export { type ListedNote, leaveNote, type Note, notePrefix, parseNoteKey, QUEUE_SHARDS } from "../version-map/note.ts";
export { refOfPin } from "../version-map/origin.ts";
export { type Base, decodeRef, NEVER_WRITTEN, type Ref, type RefState, VERSION_KEY } from "../version-map/ref.ts";
export type { Span } from "../version-map/span.ts";
export { VersionMap } from "../version-map/version-map.ts";
