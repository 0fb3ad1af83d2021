import { all } from "../../base/async/fan-out.ts";
import { FirnError } from "../../base/errors.ts";
import { quote } from "../../base/wording.ts";
import { ruledLike, underRulesOf } from "../../rows/rules/rules.ts";
import { dataFile, readSegmentFile } from "../../rows/table/segment-file.ts";
import { allSegments, countRows } from "../../rows/table/tree.ts";
import { restarting } from "../../storage/restart.ts";
import { PinCache } from "../../versions/pins/pin-cache.ts";
import type { Version } from "../../versions/version-map/log.ts";
import { isSameVersion } from "../../versions/version-map/log.ts";
import type { SymbolCall } from "../library-call.ts";
import type { Found, VersionAnchor } from "../read/find-version.ts";
import { findVersion, isSnapshot, loadAnchor, rootOf } from "../read/find-version.ts";
import type { PastTime } from "../read/past.ts";
import type { Moment } from "../read/types.ts";
import type { NewTable, StartingPoint } from "./starting-point.ts";

export async function restore(call: SymbolCall, start: StartingPoint, asOf: Moment | number): Promise<NewTable> {
  const { log, base } = start;
  const found = isSnapshot(asOf) ? await fromSnapshot(call, start, asOf) : undefined;
  const version = found?.version ?? (await findVersion(call, log, base, asOf as PastTime | number));
  const root = found?.root ?? (await rootOf(call, base, version));
  const table = underRulesOf(start.stored, root);
  const vouchers = start.stored ? [root, ruledLike(root, start.stored)] : [root];
  return { ...table, vouchers, rowsAdded: countRows(root.children), restored: version.version };
}

/** A commit may reach only what is live in its base. What only a snapshot keeps could be swept at any moment, so it is copied. */
function fromSnapshot(
  call: SymbolCall,
  { log, base, sink, uploads }: StartingPoint,
  asOf: { snapshot: string },
): Promise<Found> {
  // INVARIANT: the snapshot is read after the ref. An erase changes it first, and then the ref, so this commit would lose.
  let first: Version | undefined;
  const load = async (afresh: boolean): Promise<VersionAnchor> => {
    if (afresh) uploads.markWaste();
    const own = { ...call, pins: new PinCache() };
    const pinned = (await own.pins.of(own, asOf.snapshot)).versions.get(call.symbol);
    first ??= pinned;
    if (!isSameVersion(first, pinned))
      throw new FirnError(
        "E_NO_SUCH_SNAPSHOT",
        `The snapshot ${quote(asOf.snapshot)} was deleted meanwhile, and a new one has its name. Nothing was published.`,
      );
    return loadAnchor(own, asOf);
  };
  return restarting(load, async (anchor) => {
    const { version, root } = await anchor.find();
    const [live] = await log.versions(base, version.version, version.version);
    // The stored page, and not the ref's copy: a seal vouches only for the first.
    if (live?.rootPage === version.rootPage) return { version, root };
    const copies = (await allSegments(call, root.children)).map((segment) =>
      sink.copy(segment, () => readSegmentFile(dataFile(call, segment.name), segment, call.pace)),
    );
    const children = await all(copies);
    await sink.durable();
    return { version, root: { ...root, children } };
  });
}
