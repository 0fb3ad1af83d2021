// Timeouts and retries. The SDK's own would hang on a stalled body, and send a swap again without looking.
import { setTimeout as sleep } from "node:timers/promises";
import { throwIfAborted } from "@firn/core/storage";
import { failureOf, isPassing, Stalled } from "./failures.ts";

/** With the waits between them, these ride out about two seconds of trouble. */
const MAX_TRIES = 7;
const MAX_STALLS = 2;

/** Ends a request that has gone quiet. A slow one may take as long as it needs. */
export class Watchdog {
  readonly #timeoutMs: number;
  readonly #fail: (reason: unknown) => void;
  #timer: NodeJS.Timeout | undefined;
  #controller: AbortController | undefined;
  #listener: (() => void) | undefined;
  #reason: Error | undefined;

  constructor(timeoutMs: number, fail: (reason: unknown) => void) {
    this.#timeoutMs = timeoutMs;
    this.#fail = fail;
    this.#wait(timeoutMs);
  }

  /** Made only if asked for, as it costs more than the rest of a small request. */
  get signal(): AbortSignal {
    this.throwIfAborted();
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  /** Restarts the wait, which `extraMs` lengthens from now on. */
  progress(extraMs = 0): void {
    if (this.#timer && extraMs > 0) this.#wait(this.#timeoutMs + extraMs);
    else this.#timer?.refresh();
  }

  /** Replaces the earlier listener. */
  onAbort(listener: (() => void) | undefined): void {
    this.#listener = listener;
    if (this.#reason) listener?.();
  }

  throwIfAborted(): void {
    if (this.#reason) throw this.#reason;
  }

  abort(reason: Error): void {
    this.#reason = reason;
    // First, as the request may be waiting for something that cannot be aborted, such as credentials.
    this.#fail(reason);
    this.#listener?.();
    this.#controller?.abort(reason);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #wait(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.abort(new Stalled(`the endpoint did not answer for ${this.#timeoutMs} ms`)),
      ms,
    );
  }
}

export async function watched<T>(
  timeoutMs: number,
  signal: AbortSignal | undefined,
  request: (watchdog: Watchdog) => Promise<T>,
): Promise<T> {
  throwIfAborted(signal);
  let watchdog!: Watchdog;
  const abort = (): void => watchdog.abort(new Error("the call was aborted"));
  try {
    return await new Promise<T>((resolve, reject) => {
      watchdog = new Watchdog(timeoutMs, reject);
      signal?.addEventListener("abort", abort);
      request(watchdog).then(resolve, reject);
    });
  } catch (error) {
    throwIfAborted(signal);
    throw error;
  } finally {
    watchdog.stop();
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
