// Ways to run work side by side that leave nothing running, and no rejection unhandled, when one part fails.
import pLimit from "p-limit";

/** As `Promise.all`, but it waits for every part, and then throws the failure that comes first in the list. */
export async function all<T extends readonly unknown[] | []>(
  parts: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  for (const part of await Promise.allSettled(parts)) if (part.status === "rejected") throw part.reason;
  return Promise.all(parts);
}

/** Maps with at most `width` tasks running. After a failure no further task starts. */
export function mapLimited<T, R>(items: readonly T[], width: number, task: (item: T) => Promise<R>): Promise<R[]> {
  const limit = pLimit(width);
  let failure: { error: unknown } | undefined;
  const guarded = async (item: T): Promise<R> => {
    if (failure) throw failure.error;
    try {
      return await task(item);
    } catch (error) {
      failure ??= { error };
      throw error;
    }
  };
  return all(items.map((item) => limit(guarded, item)));
}

/** Marks work that is awaited later, so that an early failure is not reported as unhandled. */
export function awaitedLater<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}

const MAX_AHEAD = 64;

/** Yields each item's result in order, working ahead of the consumer on up to `maxBytes`. */
export async function* prefetch<T, R>(
  items: readonly T[],
  maxBytes: number,
  bytesOf: (item: T) => number,
  task: (item: T) => Promise<R>,
): AsyncGenerator<R> {
  const running: { bytes: number; result: Promise<R> }[] = [];
  let next = 0;
  let held = 0;
  try {
    while (next < items.length || running.length > 0) {
      for (; next < items.length && running.length < MAX_AHEAD; next++) {
        const bytes = bytesOf(items[next]!);
        if (running.length > 0 && held + bytes > maxBytes) break;
        held += bytes;
        running.push({ bytes, result: awaitedLater(task(items[next]!)) });
      }
      const first = running.shift()!;
      held -= first.bytes;
      yield await first.result;
    }
  } finally {
    await Promise.allSettled(running.map(({ result }) => result));
  }
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const list: T[] = [];
  for await (const item of items) list.push(item);
  return list;
}
