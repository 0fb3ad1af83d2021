// What a repair makes of transactions among the commits that may have been a symbol's last.
// Unlike a plain commit, a transaction leaves proof of whether it happened, and it must be whole on every symbol.
import { mapLimited } from "@firn/core/base";
import type { SymbolCall } from "@firn/core/calls";
import { ABORTED, type Decision, type Entry, type RefState, readDecision, sendDecision } from "@firn/core/versions";

/** A commit that may have landed. */
export interface Candidate {
  readonly state: RefState;
  readonly entry: Entry;
}

/** Whether it is an undelete, or a copy with history. */
export function bringsOldVersions({ entry: { operation, issued, timeMs } }: Candidate): boolean {
  return operation !== null || (issued !== null && issued.committedAtMs < timeMs);
}

/**
 * The candidate that must be the head, if there is one. Otherwise the transactions of all the candidates that would
 * have put an intent into the ref are aborted, so that none can commit elsewhere once it is left out here.
 */
export async function certainHead(
  call: SymbolCall,
  candidates: readonly Candidate[],
  { dryRun, choices }: { readonly dryRun: boolean; readonly choices: string[] },
): Promise<Candidate | undefined> {
  // Only a transaction that has committed is ever applied, so it does not matter whether this very swap landed.
  const applying = candidates.find(({ entry }) => entry.transaction !== null);
  if (applying) choices.push(`Took the committed transaction ${applying.entry.transaction} as the head.`);
  if (applying) return applying;

  const isAlone = candidates.length === 1;
  // It deletes nothing, so it is safe to take. But its versions have their numbers, which leave no room for a rival's.
  for (const candidate of candidates.filter(bringsOldVersions)) {
    const name = `the ${candidate.entry.operation ?? "copy"} of ${new Date(candidate.entry.timeMs).toISOString()}`;
    choices.push(
      isAlone
        ? `Took ${name} as the head.`
        : `Passed over ${name}, which raced with others. Repeat it if it was meant.`,
    );
    if (isAlone) return candidate;
  }

  const preparing = candidates.filter(({ state }) => state.intent);
  const isHead = await mapLimited(preparing, 8, async ({ state: { intent } }) => {
    if (isAlone) return true;
    const decision = await decided(call, intent!.transaction, dryRun);
    return decision.symbols.some(({ symbol, sequence }) => symbol === call.symbol && sequence === intent!.sequence);
  });
  const head = preparing[isHead.indexOf(true)];
  if (head) {
    const { transaction } = head.state.intent!;
    const hasCommitted = (await readDecision(call.objects, transaction))?.state === "committed";
    const fate = hasCommitted ? "which has committed, so reads show its change" : "which counts only if it commits";
    choices.push(`Put back the intent of transaction ${transaction}, ${fate}.`);
  } else
    for (const { state } of preparing)
      choices.push(`Left out transaction ${state.intent!.transaction}, which has not committed.`);
  return head;
}

async function decided(call: SymbolCall, transaction: string, dryRun: boolean): Promise<Decision> {
  const found = await readDecision(call.objects, transaction);
  if (found || dryRun) return found ?? ABORTED;
  const reply = await sendDecision(call, transaction, ABORTED);
  if (reply.written === "unknown") throw reply.error;
  return reply.written ? ABORTED : decided(call, transaction, dryRun);
}
