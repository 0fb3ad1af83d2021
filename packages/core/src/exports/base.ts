// Errors, their wording, limits and small helpers, which every package shares.
export { abortable } from "../base/async/abortable.ts";
export { backOff } from "../base/async/back-off.ts";
export { ByteBudget } from "../base/async/byte-budget.ts";
export { all, awaitedLater, collect, mapLimited, prefetch } from "../base/async/fan-out.ts";
export type { Cache, CacheKey, CacheOptions } from "../base/cache.ts";
export * from "../base/errors.ts";
export { type Hint, option, say, see, type Text } from "../base/hints.ts";
export { checkLimit, LIMITS } from "../base/limits.ts";
export { compare, firstWhere, greatest, groupBy, groupsOf, sum } from "../base/lists.ts";
export { type Allocate, BufferPool, fresh } from "../base/memory.ts";
export { COST, Pace } from "../base/pace.ts";
export type { Runtime } from "../base/runtime.ts";
export { type Counts, startCounting } from "../base/telemetry.ts";
export { printable, quote, quoteAll, show, suggest } from "../base/wording.ts";
