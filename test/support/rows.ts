export const INDEX = { index: "ts" };

/** Rows `start` to `start + count`, with an integer index `ts` and the same number as `v`. */
export const counting = (start, count) => ({
  ts: BigInt64Array.from({ length: count }, (_, at) => BigInt(start + at)),
  v: Float64Array.from({ length: count }, (_, at) => start + at),
});

export const upTo = (count, start = 0) => Array.from({ length: count }, (_, at) => start + at);
