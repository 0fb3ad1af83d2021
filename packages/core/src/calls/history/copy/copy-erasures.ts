// What the copy of a library does once its source has erased rows. It does not know the filter, so it goes by segments.

import { isDeepStrictEqual } from "node:util";
import { all, mapLimited } from "../../../base/async/fan-out.ts";
import { FirnError } from "../../../base/errors.ts";
import { quote } from "../../../base/wording.ts";
import { contentOf } from "../../../rows/table/mapping.ts";
import { readRoot } from "../../../rows/table/page.ts";
import { allSegments } from "../../../rows/table/tree.ts";
import { BRANCHES } from "../../../versions/pins/branch.ts";
import type { Snapshot } from "../../../versions/pins/snapshot.ts";
import { readComplete, SNAPSHOTS } from "../../../versions/pins/snapshot.ts";
import type { Version } from "../../../versions/version-map/log.ts";
import type { Base } from "../../../versions/version-map/ref.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import type { LibraryCall, SymbolCall } from "../../library-call.ts";
import { onSymbol } from "../../library-call.ts";

const WIDTH = 8;

/** The ids of a version's segments, in their order. */
export async function segmentsOf(call: SymbolCall, { rootPage }: Version): Promise<string[]> {
  return (await allSegments(call, (await readRoot(call, rootPage)).children)).map((segment) => contentOf(segment));
}

/** Those of the source's live versions that the target has with other segments. */
export async function outdated(
  from: SymbolCall,
  to: SymbolCall,
  live: readonly Version[],
  held: readonly Version[],
): Promise<Version[]> {
  const [source, target] = [from, to].map((call) => ({ ...call, pages: new Map() }));
  const copies = new Map(held.map((each) => [each.version, each]));
  const found = await mapLimited(
    live.filter(({ version }) => copies.has(version)),
    WIDTH,
    async (version) => {
      const [own, other] = await all([segmentsOf(source!, version), segmentsOf(target!, copies.get(version.version)!)]);
      return isDeepStrictEqual(own, other) ? [] : [version];
    },
  );
  return found.flat();
}

/**
 * Fails if a branch of the target, or a snapshot that the copy will not replace, pins one of the symbols with a segment
 * that the source's live versions lack.
 */
export async function refuseOlderPins(
  from: LibraryCall,
  to: LibraryCall,
  erased: readonly Base[],
  isReplaced: (snapshot: Snapshot) => boolean,
): Promise<void> {
  if (erased.length === 0) return;
  const snapshots = (await readComplete(to, SNAPSHOTS)).filter(({ snapshot }) => !isReplaced(snapshot));
  const holders = [...snapshots, ...(to.branch ? [] : await readComplete(to, BRANCHES))];
  for (const base of erased) {
    const pins = holders.flatMap((holder) =>
      holder.snapshot.pins.flatMap((pin) => (pin.symbol === base.symbol ? { ...pin, holder } : [])),
    );
    if (pins.length === 0) continue;
    const [source, target] = [from, to].map((call) => ({ ...onSymbol(call, base.symbol), pages: new Map() }));
    const clean = new Set<string>();
    await mapLimited(await new VersionMap(from).versions(base), WIDTH, async (version) => {
      for (const id of await segmentsOf(source!, version)) clean.add(id);
    });
    const named = await mapLimited(pins, WIDTH, async ({ version, holder }) =>
      (await segmentsOf(target!, version)).every((id) => clean.has(id))
        ? []
        : `the ${snapshots.includes(holder) ? "snapshot" : "branch"} ${quote(holder.name)}`,
    );
    if (named.flat().length > 0)
      throw new FirnError(
        "E_CONFLICT",
        `Rows of ${quote(base.symbol)} have been erased in the source, and the target may still have them in ${named.flat().join(", ")}. Delete that there, and copy again.`,
      );
  }
}
