// Who changed what in a library: the symbols' logs merged by time, with a transaction as one entry.
import { mapLimited } from "../../base/async/fan-out.ts";
import { compare, groupBy, groupsOf } from "../../base/lists.ts";
import { deletesSymbol, type Entry, isOwnChange } from "../../versions/version-map/log.ts";
import { firstMadeIn } from "../../versions/version-map/recent.ts";
import type { Base, Ref } from "../../versions/version-map/ref.ts";
import type { Span } from "../../versions/version-map/span.ts";
import type { VersionLog } from "../../versions/version-map/version-map.ts";
import { type LibraryCall, onSymbol } from "../library-call.ts";
import { withCut } from "../read/cut.ts";
import { unlessDeleted } from "../read/inspect.ts";
import type { LogChange, LogEntry, LogOptions } from "../read/types.ts";
import { withRef } from "../read/view.ts";

const WIDTH = 32;

interface SymbolEntry {
  readonly symbol: string;
  readonly entry: Entry;
}

interface Wanted {
  readonly sinceMs: number;
  readonly limit: number;
  matches(entry: Entry): boolean;
}

export async function libraryLog(call: LibraryCall, options: LogOptions): Promise<LogEntry[]> {
  const { prefix, author, limit = Infinity } = options;
  const [since, until] = [options.since, options.until].map((time) => (time === undefined ? time : new Date(time)));
  const matches = (entry: Entry): boolean =>
    isOwnChange(entry) &&
    entry.timeMs <= (until?.getTime() ?? Infinity) &&
    (author === undefined || authorOf(entry) === author);
  const found = await withCut(call, { prefix, forRows: false }, async (cut) => {
    let sinceMs = since?.getTime() ?? -Infinity;
    let commits: SymbolEntry[][] = [];
    const take = (changes: readonly SymbolEntry[]): void => {
      const wanted = changes.filter(({ entry }) => entry.timeMs >= sinceMs && matches(entry));
      commits = newestFirst([...commits.flat(), ...wanted]).slice(0, limit);
      if (commits.length === limit) sinceMs = commits.at(-1)?.[0]?.entry.timeMs ?? Infinity;
    };
    // The refs' own entries go first, and then the symbols that changed last. Once there are enough, older logs need not be read.
    const views = cut.all().sort((a, b) => b.ref.timeMs - a.ref.timeMs);
    take(views.flatMap(({ symbol, ref }) => ref.recent.map((entry) => ({ symbol, entry }))));
    const unread = views.filter(({ ref }) => mayHaveOlder(ref, sinceMs));
    for (const group of groupsOf(unread, limit === Infinity ? views.length : WIDTH)) {
      const due = group.filter(({ ref }) => mayHaveOlder(ref, sinceMs));
      const changes = await mapLimited(due, WIDTH, ({ symbol, ref }) =>
        withRef(onSymbol({ ...call, views: cut }, symbol), (base, log) =>
          changesBefore(ref.recent, base, log, { sinceMs, limit, matches }),
        ),
      );
      if (due.length > 0) take(changes.flat());
    }
    return commits;
  });
  return unlessDeleted(call, found.map(logEntryOf));
}

/** Whether the log may have a change from that time on, besides the ref's recent ones. */
function mayHaveOlder({ timeMs, recent }: Ref, sinceMs: number): boolean {
  const [first] = recent;
  return timeMs >= sinceMs && (!first || (first.timeMs >= sinceMs && firstMadeIn([first]) > 0));
}

/** Together with the `recent` ones, at least the newest `limit` of those that are wanted. It reads few more version keys than that takes. */
async function changesBefore(
  recent: readonly Entry[],
  { symbol, ref, tag }: Base,
  log: VersionLog,
  { sinceMs, limit, matches }: Wanted,
): Promise<SymbolEntry[]> {
  const through = recent[0]?.sequence ?? Infinity;
  // One commit may have several entries, of which the ref has only the last.
  const isOlder = ({ sequence, commitId, issued }: Entry): boolean =>
    sequence <= through &&
    !recent.some((each) => each.commitId === commitId && each.issued?.version === issued?.version);
  // An entry's time is later than that of every change before it.
  const start = ref.spans.findLastIndex(({ leastTimeMs }) => leastTimeMs < sinceMs);
  const spans = ref.spans.slice(Math.max(start, 0)).filter(({ firstSequence }) => firstSequence <= through);
  for (let least = 2 * limit; ; least *= 2) {
    const last = lastSpansWith(spans, least);
    const entries = await log.entries({ symbol, tag, ref: { ...ref, spans: last } });
    const wanted = entries.filter((entry) => entry.timeMs >= sinceMs && matches(entry) && isOlder(entry));
    const commits = new Set([...wanted, ...recent.filter(matches)].map(({ commitId }) => commitId));
    if (commits.size > limit || last.length === spans.length) return wanted.map((entry) => ({ symbol, entry }));
  }
}

function lastSpansWith(spans: readonly Span[], entries: number): Span[] {
  let [start, count] = [spans.length, 0];
  while (start > 0 && count < entries) count += spans[--start]!.entries;
  return spans.slice(start);
}

/** The changes of each commit. Those of one time keep an order of their own, so that `limit` always cuts in one place. */
function newestFirst(changes: readonly SymbolEntry[]): SymbolEntry[][] {
  const commits = groupBy(changes, ({ entry }) => entry.transaction ?? entry.commitId);
  return [...commits]
    .sort(([a, [first]], [b, [second]]) => second!.entry.timeMs - first!.entry.timeMs || compare(b, a))
    .map(([, commit]) => commit);
}

function logEntryOf(commit: readonly SymbolEntry[]): LogEntry {
  const changes = commit.toSorted((a, b) => compare(a.symbol, b.symbol));
  // Of the entries that one commit adds to a log, the last is its own.
  const { entry } = changes.findLast(({ symbol }) => symbol === changes[0]!.symbol)!;
  const author = authorOf(entry);
  const message = entry.message ?? (entry.operation === null ? entry.issued?.message : null) ?? null;
  const changeOf = ({ symbol, entry }: SymbolEntry): LogChange => {
    const load = entry.issued?.operation === "merge" && entry.operation === null ? entry.issued : undefined;
    return {
      symbol,
      operation: operationOf(entry),
      version: entry.issued?.version ?? null,
      ...(entry.erasure && !entry.issued && { rowsErased: entry.erasure.rows }),
      ...(load?.author && load.author !== author && { author: load.author }),
      ...(load?.message && load.message !== message && { message: load.message }),
    };
  };
  return {
    committedAt: new Date(entry.timeMs),
    author,
    message,
    transaction: entry.transaction,
    changes: changes.map(changeOf),
  };
}

function authorOf({ author, issued, operation }: Entry): string | null {
  return author ?? (issued && operation === null ? issued.author : null);
}

function operationOf(entry: Entry): string {
  if (entry.issued) return entry.operation ?? entry.issued.operation;
  if (entry.erasure) return "erase";
  return deletesSymbol(entry) ? "deleteSymbol" : entry.tombstones.length > 0 ? "deleteVersions" : "prunePrevious";
}
