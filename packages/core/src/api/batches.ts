import { mapLimited } from "../base/async/fan-out.ts";
import { doing, invalid } from "../base/errors.ts";
import type { Logger } from "../base/runtime.ts";
import { show } from "../base/wording.ts";
import { copyData } from "../calls/input/copy-data.ts";
import type { Data, WriteRequest } from "../calls/write/types.ts";
import { isRecord } from "../rows/columns/build.ts";
import type { LongCallOptions, Progress } from "../storage/call.ts";
import { CALLS } from "./calls.ts";
import { type OptionChecks, takeOptions } from "./options.ts";
import { progressReporter } from "./progress.ts";

/** Each request holds its own rows, so this also bounds memory. */
const AT_ONCE = 32;

type Request = LongCallOptions & { readonly symbol: string };

/** A checked copy of a batch. A request that will not do has its failure in its place. */
export interface Requests<R, O = LongCallOptions> {
  readonly requests: readonly PromiseSettledResult<R>[];
  readonly options: O;
}

export type BatchKind = "write" | "append" | "update" | "upsert";

/** `verb` completes "Cannot …", before the symbol. `take` copies a request, or throws. */
export function takeBatch<R extends Request, O extends LongCallOptions>(
  requests: readonly R[],
  given: O | undefined,
  { verb, checks, take }: { readonly verb: string; readonly checks?: OptionChecks; take(request: R): R },
): Requests<R, O> {
  const settled = (request: R): PromiseSettledResult<R> => {
    try {
      if (!isRecord(request)) throw invalid(`A request of a batch must be an object, but one is ${show(request)}.`);
      return { status: "fulfilled", value: doing(`${verb} ${show(request.symbol)}`, () => take(request)) };
    } catch (reason) {
      return { status: "rejected", reason };
    }
  };
  return doing("run the batch", () => {
    if (!Array.isArray(requests)) throw invalid(`The requests must be an array, but they are ${show(requests)}.`);
    return { options: takeOptions(given, checks), requests: Array.from(requests as readonly R[], settled) };
  });
}

export function takeChanges<O extends LongCallOptions>(
  kind: BatchKind,
  requests: readonly WriteRequest[],
  given: O | undefined,
  checks: OptionChecks = {},
): Requests<WriteRequest, O> {
  const { verb, options } = CALLS[kind];
  const take = ({ symbol, data, ...rest }: WriteRequest): WriteRequest => ({
    symbol,
    ...takeOptions(rest, options),
    data: copyData(data) as Data,
  });
  return takeBatch(requests, given, { verb, checks, take });
}

/**
 * Runs each request alone, starting them in order. The batch's `signal` applies to those that have none, and its
 * `onProgress` hears the totals of all.
 */
export function runBatch<R extends Request, T>(
  { requests, options }: Requests<R>,
  logger: Logger,
  run: (request: R) => Promise<T>,
): Promise<PromiseSettledResult<T>[]> {
  const advance = progressReporter(logger, options.onProgress);
  advance({ totalSymbols: requests.length });
  return mapLimited(requests, AT_ONCE, async (outcome) => {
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
export function alsoTo(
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
