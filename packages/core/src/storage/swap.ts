// What every swap shares: a reply can be lost, so a refusal or a throw proves nothing until the key is read again.
import { backOff } from "../base/async/back-off.ts";
import { FirnError, hasCode, messageOf, NotWritten, throwIfAborted } from "../base/errors.ts";
import type { Call } from "./call.ts";
import type { SwappedKey } from "./keys.ts";
import type { PutResult } from "./object-store.ts";

const MAX_ROUNDS = 9;
/** A service that answers every request is given longer, about five seconds, to take the swap. */
const MAX_ANSWERED_ROUNDS = 18;

export type SwapReply = PutResult | { readonly written: "unknown"; readonly error: unknown };

/** What reading the key again says about a swap. */
export type Verdict = "landed" | "lost" | "unchanged" | "unknown";

/** Sends a swap once. It throws only if it sent nothing. */
export async function sendSwap(
  call: Pick<Call, "objects" | "signal" | "raiseFormat">,
  key: SwappedKey,
  bytes: Uint8Array,
  tag: string | undefined,
): Promise<SwapReply> {
  await call.raiseFormat?.();
  throwIfAborted(call.signal);
  return call.objects.swap(key, bytes, tag).catch((error: unknown) => ({ written: "unknown", error }));
}

/** Whether a failure of a swap is an answer: the service has said that it did not write. */
export function isTurnedAway(error: unknown): boolean {
  return error instanceof NotWritten || hasCode(error, "E_PERMISSION", "E_UNSUPPORTED_STORE");
}

/** Whether a swap has landed. While the key is unchanged it is sent again: at most one of the copies can land. */
export async function hasLanded(
  call: Call,
  first: SwapReply,
  inspect: () => Promise<Verdict>,
  resend: () => Promise<SwapReply>,
): Promise<boolean> {
  if (first.written === true) return true;
  const copies = new SentCopies();
  copies.add(first);
  const isOver = (round: number): boolean => round >= (copies.failure === undefined ? MAX_ANSWERED_ROUNDS : MAX_ROUNDS);
  for (let round = 0; !isOver(round) && !copies.isRejected && !call.signal?.aborted; round++) {
    if (round > 0) await backOff(call, Math.min(5 * 2 ** round, 1000));
    try {
      const verdict = await inspect();
      if (verdict === "unknown" && copies.mayHaveLanded) break;
      if (verdict !== "unchanged") return verdict === "landed";
      copies.noteUnchanged();
      // No round is left to check the refusal of one more copy.
      if (isOver(round + 1) && !copies.mayHaveLanded) break;
      call.observation.count("retries");
      const reply = await resend();
      if (reply.written === true) return true;
      copies.add(reply);
    } catch (error) {
      if (hasCode(error, "E_NO_SUCH_LIBRARY")) throw error;
      copies.failure = error;
    }
  }
  throw givingUp(call, copies);
}

/** What is known of the copies of one swap, none of which was acknowledged. */
class SentCopies {
  /** The last failure of a request. */
  failure: unknown;
  /** The service has turned the swap away with an error, and no copy can land. */
  isRejected = false;
  #isUnanswered = false;
  /** A gateway or a client that repeats a write is refused by its own success, which only reading the key rules out. */
  #mayBeEcho = false;

  get mayHaveLanded(): boolean {
    return this.#isUnanswered || this.#mayBeEcho;
  }

  add(reply: Exclude<SwapReply, { written: true }>): void {
    if (reply.written === false) {
      this.#mayBeEcho ||= !reply.isBusy;
      return;
    }
    this.failure = reply.error;
    this.#isUnanswered ||= !isTurnedAway(reply.error);
    this.isRejected = !this.mayHaveLanded;
  }

  noteUnchanged(): void {
    this.#mayBeEcho = false;
  }
}

function givingUp({ signal }: Call, { failure: cause, isRejected, mayHaveLanded }: SentCopies): unknown {
  if (isRejected) return cause;
  if (!mayHaveLanded) throwIfAborted(signal);
  const why = signal?.aborted ? "The call was aborted." : cause === undefined ? "" : messageOf(cause);
  const [code, outcome] = mayHaveLanded
    ? ([
        "E_COMMIT_UNKNOWN",
        "The change was sent, and may or may not have been made. Look before you repeat it, or repeat it with `once`.",
      ] as const)
    : (["E_STORAGE", "Storage kept refusing the change, so it was not made. Try again later."] as const);
  return new FirnError(code, `${outcome} ${why}`.trim(), { cause });
}

/**
 * Swaps a key that has no log, and gives its new tag. `undefined` means that the key now holds something else: either this swap lost,
 * or it landed and has been replaced since. The caller reads the key and decides again.
 */
export async function swapKey(
  call: Call,
  key: SwappedKey,
  bytes: Uint8Array,
  tag: string | undefined,
): Promise<string | undefined> {
  let newTag: string | undefined;
  const send = async (): Promise<SwapReply> => {
    const reply = await sendSwap(call, key, bytes, tag);
    if (reply.written === true) newTag = reply.tag;
    return reply;
  };
  const inspect = async (): Promise<Verdict> => {
    const found = await call.objects.get(key);
    if (found?.tag === tag) return "unchanged";
    newTag = found?.tag;
    return found && Buffer.compare(found.bytes, bytes) === 0 ? "landed" : "lost";
  };
  return (await hasLanded(call, await send(), inspect, send)) ? newTag : undefined;
}
