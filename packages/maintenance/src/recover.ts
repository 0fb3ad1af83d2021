// Works out what a lost ref held, from the version keys.
//
// Each commit's last version key holds the ref that it meant to write. Its stamp proves that the ref of that sequence
// landed, so the log up to the highest stamp is certain. The commits at that stamp are not: losers of the race wrote
// version keys too. So repair takes one of them as the head, deletes nothing on their word, and keeps the others.

import { compare, DamagedObject, FirnError, groupBy, mapLimited, unlessDamaged } from "@firn/core/base";
import type { SymbolCall } from "@firn/core/calls";
import { listChunks, symbolKey } from "@firn/core/stored";
import {
  BLANK,
  changesVersions,
  deletedThroughAfter,
  type Entry,
  LogReader,
  liveVersions,
  type RefState,
  type Version,
} from "@firn/core/versions";
import { asDamage, Checker } from "./checker.ts";
import { pagesOf } from "./garbage.ts";
import { listStamped, type StampedObject } from "./reach.ts";
import { bringsOldVersions, type Candidate, certainHead } from "./recover-intents.ts";
import { readVersionKey, type Salvaged, salvageLog } from "./salvage.ts";

/** A state and a log that agree, and what had to be chosen to get them. */
export interface Recovered {
  readonly state: RefState;
  readonly entries: readonly Entry[];
  readonly choices: string[];
}

export async function recoverRef(call: SymbolCall, dryRun: boolean): Promise<Recovered | undefined> {
  const keys = await listStamped(call, "version");
  if (keys.length === 0) return undefined;
  const stamps = [...new Set(keys.map(({ stamp }) => stamp))].sort((a, b) => b - a);
  const checker = new Checker(call);
  const choices: string[] = [];
  const byStamp = groupBy(keys, ({ stamp }) => stamp);
  const candidatesAt = (stamp: number): Promise<Candidate[]> => readCandidates(call, byStamp.get(stamp) ?? [], choices);

  for (const stamp of stamps) {
    const candidates = await candidatesAt(stamp);
    if (candidates.length === 0) continue;
    const log = await bestLog(call, candidates);
    const proven = await certainHead(call, candidates, { dryRun, choices });
    const certain = [
      ...log.entries.filter(({ sequence }) => sequence <= stamp),
      ...(await entriesOf(call, proven, stamp)),
    ];
    const unproven = proven ? [] : candidates.filter((each) => !each.state.intent && !bringsOldVersions(each));
    const [head, ...others] = await rank(call, checker, certain, unproven, choices);
    const landedId = candidates[0]!.state.commitIds.at(-2);
    const last = proven ?? head ?? (await candidatesAt(stamp - 1)).find(({ entry }) => entry.commitId === landedId);
    const once = last ? await writersOf(call, last.state) : [];
    const entries = [...certain, ...uncertainEntries(call, certain, head, others, choices)];
    // Commits above this stamp left nothing readable. Any of them may have issued a version, or raised the fence.
    const unread = stamps[0]! - stamp;
    const most = (pick: (state: RefState) => number): number => Math.max(...candidates.map(({ state }) => pick(state)));
    const nextStated = most(({ nextVersion }) => nextVersion);
    const state = {
      ...(proven ?? head ?? candidates[0]!).state,
      intent: proven?.state.intent ?? null,
      once,
      sequence: stamps[0]! + 1,
      nextVersion: Math.max(nextStated, (entries.at(-1)?.issued?.version ?? -1) + 1) + unread,
      fence: unread > 0 ? stamps[0]! + 1 : most(({ fence }) => fence),
      erasures: most(({ erasures }) => erasures) + unread,
      forgottenThrough: most(({ forgottenThrough }) => forgottenThrough),
      deletedThrough: certain.reduce(deletedThroughAfter, -1),
      latest: null,
    };
    return settle(checker, state, { entries, lost: log.lost }, choices);
  }
  throw new FirnError("E_CORRUPT", "None of its version keys can be read. Put its objects back from a backup.");
}

/** For a ref that is sound, but names version keys that are not. */
export function recoverLog(call: SymbolCall, state: RefState, log: Salvaged): Promise<Recovered> {
  const { latest, sequence, timeMs } = state;
  // The ref has the only copy left of the latest version. Its own index and liveness are beyond doubt.
  const kept = log.entries.map((entry) =>
    entry.issued && entry.issued.version >= (latest?.version ?? 0) ? { ...entry, issued: null } : entry,
  );
  const rescued = latest && {
    ...BLANK,
    sequence,
    commitId: call.random.id(),
    timeMs,
    knownAtMs: latest.knownAtMs,
    latest: latest.version,
    absent: false,
    issued: latest,
  };
  return settle(new Checker(call), state, { entries: rescued ? [...kept, rescued] : kept, lost: log.lost }, []);
}

async function readCandidates(
  call: SymbolCall,
  keys: readonly StampedObject[],
  choices: string[],
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  await mapLimited(keys, 16, async ({ key }) => {
    const read = await readVersionKey(call, key).catch(asDamage);
    if (read instanceof DamagedObject) choices.push(`Passed over ${key}, which ${read.problem}.`);
    else if (read.ref) candidates.push({ state: read.ref, entry: read.entries.at(-1)! });
  });
  // The winner of a race is most often the one that came first.
  return candidates.sort((a, b) => a.entry.timeMs - b.entry.timeMs || compare(a.entry.commitId, b.entry.commitId));
}

/** A commit's own entry, after those of any history that it has brought in. */
async function entriesOf(call: SymbolCall, candidate: Candidate | undefined, stamp: number): Promise<Entry[]> {
  const spans = candidate?.state.spans.filter(({ lastSequence }) => lastSequence > stamp) ?? [];
  return (await salvageLog(call, spans)).entries.filter(({ sequence }) => sequence > stamp);
}

/** A version key may have only its own commit's writer. The keys that its state names have the others. */
async function writersOf(call: SymbolCall, state: RefState): Promise<RefState["once"]> {
  const lists = await mapLimited(state.spans, 16, async ({ name }) => {
    const read = await unlessDamaged(readVersionKey(call, symbolKey("version", call.symbol, name)));
    return read?.ref?.once ?? [];
  });
  return [...new Map([...lists.flat(), ...state.once].map((once) => [once.writer, once])).values()];
}

/** Every candidate names the same history. One that merged version keys may have a copy of one that is lost. */
async function bestLog(call: SymbolCall, candidates: readonly Candidate[]): Promise<Salvaged> {
  const reader = new LogReader(call.objects);
  const logs = await mapLimited(candidates, 1, ({ state }) => salvageLog(call, state.spans, reader));
  return logs.sort((a, b) => a.lost.length - b.lost.length || b.entries.length - a.entries.length)[0]!;
}

/**
 * Drops those whose own objects are incomplete. One that issued a version goes first, since leaving it out could lose rows;
 * and only a commit that landed deletes its chunks.
 */
async function rank(
  call: SymbolCall,
  checker: Checker,
  certain: readonly Entry[],
  candidates: readonly Candidate[],
  choices: string[],
): Promise<Candidate[]> {
  const staged = new Set((await listChunks(call)).map(({ id }) => id));
  const complete: Candidate[] = [];
  for (const candidate of candidates) {
    const index = (candidate.entry.issued ?? candidate.entry.rewrite)?.rootPage;
    const damaged = index === undefined ? [] : await checker.root(index);
    // What an earlier version also lacks was lost later. It says nothing about this commit, and a backup may bring it back.
    const earlier =
      damaged.length === 0
        ? []
        : (await mapLimited(liveVersions(certain), 8, (version) => checker.root(version.rootPage))).flat();
    const own = damaged.find(({ key }) => !earlier.some((other) => other.key === key));
    if (own) choices.push(`Dropped ${nameOf(candidate.entry)}: ${own.key} ${own.problem}.`);
    else complete.push(candidate);
  }
  const score = ({ entry: { issued, consumed } }: Candidate): number =>
    (issued ? 2 : 0) + Number(consumed.length > 0 && !consumed.some((id) => staged.has(id)));
  return complete.sort((a, b) => score(b) - score(a));
}

/** The head comes last, so that it is the latest. The others come before it, as versions and nothing more. */
function uncertainEntries(
  call: SymbolCall,
  certain: readonly Entry[],
  head: Candidate | undefined,
  others: readonly Candidate[],
  choices: string[],
): Entry[] {
  if (!head) return [];
  for (const { entry } of [head, ...others]) {
    if (entry !== head.entry && !entry.issued) choices.push(`Passed over ${nameOf(entry)}, which raced with the head.`);
    if (entry.tombstones.length === 0 && entry.tombstoneAll === null) continue;
    const deleted = entry.tombstoneAll === null ? entry.tombstones.join(", ") : `up to ${entry.tombstoneAll}`;
    choices.push(
      `Versions ${deleted} are live again: ${nameOf(entry)} deleted them, but may never have landed. Delete them if that was meant.`,
    );
  }
  // Another id, so that a writer that is still waiting does not take its commit for the one that won.
  const kept = others
    .filter(({ entry }) => entry.issued)
    .map(({ entry }) => ({ ...entry, commitId: call.random.id(), consumed: [] }));
  let timeMs = certain.findLast(changesVersions)?.timeMs ?? 0;
  let version = head.entry.issued?.version ?? 0;
  return [...kept, head.entry].map((entry) => {
    timeMs = Math.max(entry.timeMs, timeMs + 1);
    const issued: Version | null = entry.issued && { ...entry.issued, version: version++, committedAtMs: timeMs };
    const role =
      entry === head.entry
        ? "as the head"
        : "as history; it raced with the head, and its rows are not in the latest version";
    choices.push(`Took ${nameOf(entry)}${issued ? `, as version ${issued.version},` : ""} ${role}.`);
    const latest = issued?.version ?? liveVersions(certain).at(-1)?.version ?? null;
    return { ...entry, timeMs, issued, latest, absent: latest === null, tombstones: [], tombstoneAll: null };
  });
}

/** Gives each version its newest complete index. Across a gap in the log, it keeps only versions that are complete. */
async function settle(
  checker: Checker,
  state: RefState,
  { entries: found, lost }: Salvaged,
  choices: string[],
): Promise<Recovered> {
  let entries = found;
  for (const { span, damage } of lost) {
    const versions = span.issued ? `, with versions ${span.issued.min} to ${span.issued.max}` : "";
    choices.push(
      `Left out commits ${span.firstSequence} to ${span.lastSequence}${versions}: ${damage.key} ${damage.problem}.`,
    );
    if (span.amended)
      choices.push(
        `Those commits deleted or compacted versions among ${span.amended.min} to ${span.amended.max}, which may be live again.`,
      );
  }
  const isComplete = async (index: string): Promise<boolean> => (await checker.root(index)).length === 0;
  const named = found.flatMap((entry) =>
    pagesOf(entry).map((page) => ({ ...page, isErasure: entry.erasure !== null })),
  );
  const pages = groupBy(named, ({ version }) => version);
  for (const { version } of liveVersions(found).filter((live) => live.version > state.deletedThrough)) {
    const own = pages.get(version)!;
    // No version goes back to an index from before an erasure.
    const erasedAt = own.findLastIndex(({ isErasure }) => isErasure);
    const indexes = own.flatMap(({ rootPage }, at) => (at >= erasedAt ? rootPage : [])).reverse();
    if (lost.length === 0 && indexes.length === 1) continue;
    const complete = await mapLimited(indexes, 1, isComplete);
    const dropped = indexes.slice(0, Math.max(complete.indexOf(true), 0));
    if (dropped.length > 0) {
      choices.push(`Version ${version} has its index from before a compaction, whose objects are incomplete.`);
      entries = entries.map((entry) =>
        entry.rewrite && dropped.includes(entry.rewrite.rootPage) ? { ...entry, rewrite: null } : entry,
      );
    } else if (lost.length > 0 && !complete.includes(true) && version !== state.latest?.version) {
      choices.push(`Left out version ${version}, whose objects are incomplete.`);
      entries = entries.map((entry) => (entry.issued?.version === version ? { ...entry, issued: null } : entry));
    }
  }
  // A time within a gap must not be answered with the version before it.
  const gaps = lost.map(({ span }) => ({
    ...BLANK,
    sequence: span.firstSequence,
    commitId: `lost ${span.name}`,
    timeMs: span.leastTimeMs,
    knownAtMs: span.leastKnownAtMs,
    latest: null,
    absent: false,
  }));
  entries = [...gaps, ...entries].sort((a, b) => a.sequence - b.sequence);
  const latest = liveVersions(entries).findLast(({ version }) => version > state.deletedThrough) ?? null;
  return {
    state: {
      ...state,
      latest,
      timeMs: Math.max(state.timeMs, entries.findLast(changesVersions)?.timeMs ?? 0),
      commitIds: [],
      spans: [],
    },
    entries,
    choices,
  };
}

function nameOf({ issued, rewrite, fence, timeMs }: Entry): string {
  return `the ${issued?.operation ?? (rewrite ? "compaction" : fence === null ? "commit" : "sweep")} of ${new Date(timeMs).toISOString()}`;
}
