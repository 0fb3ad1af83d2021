// What `--stats` prints: the counts of the library's telemetry, for all the calls of one command.
import { startCounting } from "@firn/core/base";
import { size } from "./print.ts";

/** Gives the function that prints them. */
export function startStats(isJson = false): () => void {
  const [startMs, counted] = [performance.now(), startCounting()];
  return () => {
    const stats = { durationMs: Math.round(performance.now() - startMs), ...counted() };
    const words = [
      `time ${(stats.durationMs / 1000).toFixed(2)} s`,
      `requests ${stats.requests}`,
      `read ${size(stats.bytesRead)}`,
      `written ${size(stats.bytesWritten)}`,
      `retries ${stats.retries}`,
      `lost races ${stats.lostRaces}`,
      `cache hits ${stats.cacheHits}`,
      `cache misses ${stats.cacheMisses}`,
    ];
    process.stderr.write(`${isJson ? JSON.stringify(stats) : `firn: ${words.join(", ")}`}\n`);
  };
}
