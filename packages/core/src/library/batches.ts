import { mapLimited } from "../async/fan-out.ts";
import { isRecord } from "../columns/build.ts";
import { inContext, invalid } from "../errors.ts";
import { show } from "../wording.ts";
import { checkOptions } from "./options.ts";
import type { CallOptions } from "./types.ts";

/** Each request holds its own rows, so this also bounds memory. */
const AT_ONCE = 32;

/** Runs each request alone, starting them in order. The batch's `signal` applies to those that have none. */
export async function runBatch<R extends CallOptions, T>(
  requests: readonly R[],
  options: CallOptions | undefined,
  run: (request: R) => Promise<T>,
): Promise<PromiseSettledResult<T>[]> {
  try {
    if (!Array.isArray(requests)) throw invalid(`The requests must be an array, but they are ${show(requests)}.`);
    checkOptions(options);
  } catch (error) {
    throw inContext("run the batch", error);
  }
  const attempt = async (request: R): Promise<T> => {
    if (!isRecord(request)) throw invalid(`A request of a batch must be an object, but one is ${show(request)}.`);
    return run({ ...request, signal: request.signal ?? options?.signal });
  };
  return mapLimited(
    requests as readonly R[],
    AT_ONCE,
    async (request) => (await Promise.allSettled([attempt(request)]))[0],
  );
}
