// A running query holds one of libuv's few threads, even while it waits for rows. Fetching those may need one too.
import { randomBytes } from "node:crypto";
import { ByteBudget } from "@firn/core/base";

const PATIENCE_MS = 1000;
/** Time alone also passes while the event loop is blocked. */
const MIN_ASKED = 500;

/** Each running query takes 1 of it, so that they leave one thread free. */
export const queryThreads = new ByteBudget(Math.max((Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1, 1));

/** Set while a job of no size is waiting for a thread. */
let probe: { readonly startMs: number; asked: number } | undefined;

/** Whether all the threads seem to be taken for good, as when there is only one. Ask it again and again. */
export function isStarved(): boolean {
  if (probe) return ++probe.asked > MIN_ASKED && performance.now() - probe.startMs > PATIENCE_MS;
  probe = { startMs: performance.now(), asked: 0 };
  randomBytes(1, () => {
    probe = undefined;
  });
  return false;
}
