// The settings that must not change any answer.

export function settingsOf({ pick }) {
  return {
    options: {
      rowsPerSegment: pick([1, 2, 3, 7, 100_000]),
      compression: pick(["lz4", "zstd", "none"]),
      dedup: pick([true, false]),
      encoding: pick(["plain", "packed"]),
    },
    tuning: {
      mergeFanIn: pick([2, 3, 8]),
      pageFanOut: pick([2, 3, 64]),
      segmentBytes: pick([60, 2 ** 25]),
      versionKeyBytes: pick([700, 2 ** 22]),
      bytesInFlight: pick([50, 2 ** 26]),
      minCompressedBytes: pick([1, 16, 4096]),
      // A few rows never gain by packing.
      maxPackedShare: 1e6,
      minThreadBytes: pick([0, 2 ** 18, 2 ** 18]),
      bytesBeforeThreads: 0,
      threads: 2,
      minPooledBytes: pick([1, 2 ** 16]),
    },
    input: pick(["rows", "columns", "stream"]),
    /** Whether calls that have a form for many symbols go through it. */
    batched: pick([true, false]),
    /** Whether reads give their memory back. */
    releases: pick([true, false]),
    /** The share of steps that some upkeep follows. */
    upkeep: pick([0, 0.1, 0.3]),
    /** The small ones hold a few entries, so they keep evicting. */
    cache: pick([
      null,
      null,
      { onDisk: false },
      { onDisk: false, maxBytes: 8000 },
      { onDisk: true },
      { onDisk: true, maxBytes: 40_000 },
    ]),
  };
}
