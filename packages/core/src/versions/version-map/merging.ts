// Which version keys a commit keeps, and which it writes afresh. Nothing here does I/O.
import { sum, tailToMerge } from "../../base/lists.ts";
import type { Tuning } from "../../base/runtime.ts";
import { forget } from "./forgetting.ts";
import { changesVersions, type Entry, entryBytes } from "./log.ts";
import type { Span } from "./span.ts";

/** The version keys that stay, and the entries that follow them, which go into new ones. */
export interface LogLayout {
  readonly kept: readonly Span[];
  readonly entries: readonly Entry[];
  /** Set unless the entries are those that the log had. */
  readonly isRewritten?: boolean;
  /** The last commit whose version or deletion is no longer in the log. */
  readonly forgottenThrough?: number;
}

/** How many version keys at the start of the log are past merging. */
export function fullSpans(spans: readonly Span[], { versionKeyBytes }: Tuning): number {
  return spans.findLastIndex(({ bytes }) => bytes >= versionKeyBytes / 2) + 1;
}

export function keptByAppend(spans: readonly Span[], tuning: Tuning): number {
  const open = spans.slice(fullSpans(spans, tuning)).map(({ entries }) => entries);
  return spans.length - tailToMerge(open, 1, tuning.mergeFanIn);
}

/** `before` is the whole log. Full keys that lose nothing stay as they are. */
export function afterForgetting(
  spans: readonly Span[],
  before: readonly Entry[],
  fence: number,
  tuning: Tuning,
): LogLayout {
  const after = forget(before, fence, tuning.versionKeyBytes);
  const remaining = new Set(after.filter(changesVersions).map(({ commitId }) => commitId));
  const dropped = before.findLast((entry) => changesVersions(entry) && !remaining.has(entry.commitId));
  let keep = 0;
  let start = 0;
  for (const { entries } of spans.slice(0, fullSpans(spans, tuning))) {
    const [was, is] = [before, after].map((log) => JSON.stringify(log.slice(start, start + entries)));
    if (was !== is) break;
    [keep, start] = [keep + 1, start + entries];
  }
  return {
    kept: spans.slice(0, keep),
    entries: after.slice(start),
    isRewritten: true,
    forgottenThrough: dropped?.sequence ?? 0,
  };
}

/** Keys of about equal size, none much over `maxBytes`. */
export function splitIntoKeys(entries: readonly Entry[], maxBytes: number): Entry[][] {
  const total = sum(entries, entryBytes);
  const share = total / Math.ceil(total / maxBytes);
  const keys: Entry[][] = [[]];
  let bytes = 0;
  for (const entry of entries) {
    if (bytes >= share * keys.length) keys.push([]);
    keys.at(-1)!.push(entry);
    bytes += entryBytes(entry);
  }
  return keys;
}
