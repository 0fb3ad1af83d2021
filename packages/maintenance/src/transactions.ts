// The records of transactions: listing them, and removing those that no ref needs any more.
import { mapLimited } from "@firn/core/base";
import { type LibraryCall, onSymbol, type SymbolCall } from "@firn/core/calls";
import { type ListedObject, TRANSACTIONS } from "@firn/core/stored";
import { commit, isAbortedLength, type Ref, readDecision, VersionMap } from "@firn/core/versions";
import type { Timing } from "./queue/queue.ts";
import { measure } from "./reach.ts";
import type { Freed, Problem } from "./reports.ts";
import { asProblem } from "./symbols.ts";

const WIDTH = 16;

export interface ListedRecord extends ListedObject {
  readonly id: string;
  /** By its owner's clock, shortly before it was decided. */
  readonly timeMs: number;
}

export async function listRecords({ objects }: LibraryCall): Promise<ListedRecord[]> {
  return (await objects.list(TRANSACTIONS)).flatMap((object) => {
    const [id, time] = /^(\d{15})-[0-9a-f]{16}$/.exec(object.key.slice(TRANSACTIONS.length)) ?? [];
    return id ? [{ ...object, id, timeMs: Number(time) }] : [];
  });
}

/** Like any writer, it waits for an intent that is not decided, and then aborts it. */
export async function settleIntent(call: SymbolCall): Promise<Ref> {
  return (await commit(call, { plan: async () => ({ result: undefined }) })).ref;
}

/**
 * Deletes the records of committed transactions that are past the grace period, and settles what their owners left.
 * INVARIANT: an aborted record stays for good. Its owner may be only paused, and could otherwise still commit.
 */
export async function sweepRecords(call: LibraryCall, timing: Timing): Promise<{ freed: Freed; problems: Problem[] }> {
  const { nowMs, graceMs, dryRun } = timing;
  const old = (await listRecords(call)).filter(
    ({ size, timeMs }) => !isAbortedLength(size) && (graceMs === 0 || timeMs <= nowMs - graceMs),
  );
  const problems: Problem[] = [];
  const noting = (symbol: string | null) => (error: unknown) => void problems.push(asProblem(call, symbol, error));
  // Every intent of a record had landed before the listing, so one later look at a ref does for all the records.
  const looks = new Map<string, Promise<Seen | undefined>>();
  const lookAt = (symbol: string): Promise<Seen | undefined> => {
    if (!looks.has(symbol)) looks.set(symbol, look(onSymbol(call, symbol), dryRun).catch(noting(symbol)));
    return looks.get(symbol)!;
  };
  const spent = await mapLimited(old, WIDTH, async (record) => {
    const decision = await readDecision(call.objects, record.id).catch(noting(null));
    if (decision?.state !== "committed") return [];
    const isDone = await mapLimited(decision.symbols, WIDTH, async ({ symbol, sequence }) => {
      const seen = await lookAt(symbol);
      // A ref that has not reached the intent has been lost, and `repair` will need the record.
      return seen !== undefined && seen.sequence >= sequence && seen.holds !== record.id;
    });
    return isDone.every(Boolean) ? [record] : [];
  });
  const doomed = spent.flat();
  if (!dryRun) await call.objects.deleteMany(doomed.map(({ key }) => key));
  return { freed: measure(doomed), problems };
}

interface Seen {
  readonly sequence: number;
  /** The transaction whose intent it holds. */
  readonly holds: string | undefined;
}

async function look(call: SymbolCall, dryRun: boolean): Promise<Seen> {
  const map = new VersionMap(call);
  const { ref: found } = await map.load(call.symbol);
  const isLeftOver = found.intent !== null && (await map.committed(found.intent.transaction)) !== undefined;
  if (isLeftOver && dryRun) return { sequence: found.sequence, holds: undefined };
  const { sequence, intent } = isLeftOver ? await settleIntent(call) : found;
  return { sequence, holds: intent?.transaction };
}
