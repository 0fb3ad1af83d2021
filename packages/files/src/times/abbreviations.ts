// The letters that files name zones by. They cannot choose a zone, but they can rule one out.
import { DAY_MS } from "@firn/core/time";

/** The offsets, in hours, of the zones that go by each. */
const OFFSETS: Partial<Record<string, readonly number[]>> = {
  ...{ EST: [-5, 10], EDT: [-4, 11], ET: [-5], CST: [-6, -5, 8, 9.5], CDT: [-5, -4], CT: [-6] },
  ...{ MST: [-7], MDT: [-6], MT: [-7], PST: [-8, 8], PDT: [-7], PT: [-8] },
  ...{ CET: [1], CEST: [2], MEZ: [1], MESZ: [2], EET: [2], EEST: [3], BST: [1, 6], MSK: [3, 4] },
  ...{ IST: [5.5, 1, 2], JST: [9], KST: [9], HKT: [8], SGT: [8], AEST: [10], AEDT: [11] },
};

/** Vendors write EST all year, so any offset that the zone has in that year will do. */
export function mayGoBy(zone: (instantMs: number) => number, ms: number, letters: string): boolean {
  const offsets = OFFSETS[letters.toUpperCase()];
  return !offsets || [0, 91, 182, 273].some((days) => offsets.includes(zone(ms + days * DAY_MS) / 3_600_000));
}
