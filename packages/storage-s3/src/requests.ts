// Timeouts and retries. The SDK's own would hang on a stalled body, and send a swap again without looking.
import { setTimeout as sleep } from "node:timers/promises";
import { throwIfAborted } from "@firn/core/storage";
import { failureOf, isPassing, Stalled } from "./failures.ts";

/** With the waits between them, these ride out about two seconds of trouble. */
const MAX_TRIES = 7;
const MAX_STALLS = 2;

/** Ends a request that has gone quiet. A slow one may take as long as it needs. */
export interface Watchdog {
  readonly signal: AbortSignal;
  /** Restarts the wait, which `extraMs` lengthens this once. */
  progress(extraMs?: number): void;
}

export async function watched<T>(
  timeoutMs: number,
  signal: AbortSignal | undefined,
  request: (watchdog: Watchdog) => Promise<T>,
): Promise<T> {
  throwIfAborted(signal);
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const stall = (): void => controller.abort(new Stalled(`the endpoint did not answer for ${timeoutMs} ms`));
  const stopped = new Promise<never>((_, reject) =>
    controller.signal.addEventListener("abort", () => reject(controller.signal.reason)),
  );
  let timer: NodeJS.Timeout | undefined = setTimeout(stall, timeoutMs);
  const progress = (extraMs = 0): void => {
    if (!timer || extraMs === 0) timer?.refresh();
    else {
      clearTimeout(timer);
      timer = setTimeout(stall, timeoutMs + extraMs);
    }
  };
  signal?.addEventListener("abort", abort);
  try {
    // The race also covers what the SDK does not abort, such as waiting for credentials.
    return await Promise.race([stopped, request({ signal: controller.signal, progress })]);
  } catch (error) {
    throwIfAborted(signal);
    throw error;
  } finally {
    clearTimeout(timer);
    timer = undefined;
    signal?.removeEventListener("abort", abort);
  }
}

/** Only for requests that are safe to repeat. */
export async function retried<T>(signal: AbortSignal | undefined, request: () => Promise<T>): Promise<T> {
  for (let [tries, stalls] = [1, 0]; ; tries++) {
    try {
      return await request();
    } catch (error) {
      if (error instanceof Stalled) stalls++;
      if (tries === MAX_TRIES || stalls === MAX_STALLS || !isPassing(failureOf(error))) throw error;
      // The first failure is often a kept-alive connection that the server has closed.
      if (tries > 1)
        await sleep(15 * 2 ** tries * (0.5 + Math.random()), undefined, { signal }).catch(() => throwIfAborted(signal));
    }
  }
}
