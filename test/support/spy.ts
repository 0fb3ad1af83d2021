// Wrappers that watch or disturb a backend.

/** Sends every call through `hook({ verb, key, args }, proceed)`. A listing is collected first. */
export function intercept(inner, hook) {
  const via =
    (verb, run) =>
    (...args) =>
      hook({ verb, key: verb === "delete" ? args[0][0] : args[0], args }, () => run(...args));
  return {
    get: via("get", (...args) => inner.get(...args)),
    put: via("put", (...args) => inner.put(...args)),
    delete: via("delete", (...args) => inner.delete(...args)),
    async *list(...args) {
      yield* await via("list", () => listAll(inner, ...args))(...args);
    },
  };
}

export async function listAll(backend, prefix = "", options = undefined) {
  const listed = [];
  for await (const object of backend.list(prefix, options)) listed.push(object);
  return listed.sort((a, b) => (a.key < b.key ? -1 : 1));
}

/** "ref", "data" and so on, or "config". */
export const kindOf = (key) => key.split("/")[3] ?? key.split("/")[2];

export const isSwapOfRef = ({ verb, key }) => verb === "put" && kindOf(key) === "ref";

export async function keysOf(backend, kind = undefined) {
  return (await listAll(backend)).map(({ key }) => key).filter((key) => kind === undefined || kindOf(key) === kind);
}

/**
 * Records calls with the ticks at which they started and ended. `round` counts the calls that had to end one after
 * another before this one started. Each call takes a turn of the event loop, so that those sent side by side overlap.
 */
export function recording(inner) {
  const calls = [];
  let [tick, round] = [0, 0];
  const backend = intercept(inner, async ({ verb, key, args }, proceed) => {
    const call = {
      verb,
      key,
      kind: kindOf(key),
      start: tick++,
      round: round + 1,
      bytes: verb === "put" ? args[1].length : 0,
    };
    calls.push(call);
    try {
      await new Promise(setImmediate);
      const result = await proceed();
      call.bytes += result?.bytes?.length ?? 0;
      return result;
    } finally {
      call.end = tick++;
      round = Math.max(round, call.round);
    }
  });
  /** The calls that `work` makes. */
  async function during(work) {
    calls.length = 0;
    round = 0;
    await work();
    return [...calls];
  }
  return { backend, during };
}

export const bytesOf = (calls, verb, kind = undefined) =>
  calls
    .filter((call) => call.verb === verb && (!kind || call.kind === kind))
    .reduce((sum, call) => sum + call.bytes, 0);

/** Runs `action` once, just before the first call that matches. */
export function before(inner, matches, action) {
  let done = false;
  return intercept(inner, async (call, proceed) => {
    if (!done && matches(call)) {
      done = true;
      await action();
    }
    return proceed();
  });
}

/** Acts like a process that dies after `calls` storage calls of those that count: the last one takes effect, and nothing is heard again. */
export function dyingAfter(inner, calls, counts = () => true) {
  let left = Number.POSITIVE_INFINITY;
  let onDeath;
  const death = new Promise((resolve) => {
    onDeath = resolve;
  });
  const backend = intercept(inner, async (call, proceed) => {
    if (left <= 0) return new Promise(() => {});
    const fatal = counts(call) && --left === 0;
    const result = await proceed();
    if (!fatal) return result;
    onDeath("died");
    return new Promise(() => {});
  });
  /** Whether the work was cut short. */
  async function cutsShort(work) {
    left = calls;
    return (await Promise.race([work(), death])) === "died";
  }
  return { backend, cutsShort };
}
