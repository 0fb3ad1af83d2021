import type { CacheKey } from "@firn/core/base";

export type Kind = CacheKey["kind"];

const SUMMARIES_SHARE = 1 / 4;

/**
 * The kind whose least recently used entry goes next. Summaries have a share that rows cannot take from them. Otherwise
 * the first aggregate of a table that is larger than the cache would push out its own partials.
 */
export function kindToEvict(sizes: Readonly<Record<Kind, number>>, maxSize: number): Kind {
  return sizes.rows === 0 || sizes.summary > maxSize * SUMMARIES_SHARE ? "summary" : "rows";
}
