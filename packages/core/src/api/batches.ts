import { mapLimited } from "../async/fan-out.ts";
import { inContext, invalid } from "../base/errors.ts";
import { show } from "../base/wording.ts";
import { isRecord } from "../columns/build.ts";
import type { LongCallOptions, Progress } from "../storage/call.ts";
import type { Connection } from "./connection.ts";
import { takeOptions } from "./options.ts";
import { progressReporter } from "./progress.ts";

/** Each request holds its own rows, so this also bounds memory. */
const AT_ONCE = 32;

export interface BatchSpec<R, T> {
  /** Completes "Cannot …", before the symbol. */
  readonly verb: string;
  /** Copies a request, or throws. */
  take(request: R): R;
  run(request: R): Promise<T>;
}

/**
 * Takes all the requests now, and runs each alone, starting them in order. The batch's `signal` applies to those that
 * have none, and its `onProgress` hears the totals of all.
 */
export async function runBatch<R extends LongCallOptions & { readonly symbol: string }, T>(
  { runtime }: Connection,
  requests: readonly R[],
  given: LongCallOptions | undefined,
  { verb, take, run }: BatchSpec<R, T>,
): Promise<PromiseSettledResult<T>[]> {
  let options: LongCallOptions;
  try {
    if (!Array.isArray(requests)) throw invalid(`The requests must be an array, but they are ${show(requests)}.`);
    options = takeOptions(given);
  } catch (error) {
    throw inContext("run the batch", error);
  }
  const taken = await Promise.allSettled(
    Array.from(requests as readonly R[], async (request) => {
      if (!isRecord(request)) throw invalid(`A request of a batch must be an object, but one is ${show(request)}.`);
      try {
        return take(request);
      } catch (error) {
        throw inContext(`${verb} ${show(request.symbol)}`, error);
      }
    }),
  );
  const advance = progressReporter(runtime.logger, options.onProgress);
  advance({ totalSymbols: taken.length });
  return mapLimited(taken, AT_ONCE, async (outcome) => {
    let result: PromiseSettledResult<T> = outcome as PromiseRejectedResult;
    if (outcome.status === "fulfilled") {
      const { signal = options.signal, onProgress } = outcome.value;
      const both = options.onProgress ? alsoTo(advance, onProgress) : onProgress;
      [result] = await Promise.allSettled([run({ ...outcome.value, signal, onProgress: both })]);
    }
    advance({ symbols: 1 });
    return result;
  });
}

/** Passes on what one request's totals have grown by. */
function alsoTo(
  advance: (step: Partial<Progress>) => void,
  own: LongCallOptions["onProgress"],
): (now: Progress) => void {
  let before: Progress = { rows: 0, bytes: 0 };
  return (now) => {
    advance({ rows: now.rows - before.rows, bytes: now.bytes - before.bytes });
    before = { ...now };
    own?.(now);
  };
}
