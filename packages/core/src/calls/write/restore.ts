import { FirnError } from "../../base/errors.ts";
import { quote } from "../../base/wording.ts";
import { ruledLike, underRulesOf } from "../../rows/rules/rules.ts";
import type { Segment } from "../../rows/table/nodes.ts";
import { dataFile, readSegmentFile } from "../../rows/table/segment-file.ts";
import { allSegments, countRows } from "../../rows/table/tree.ts";
import { anchorAfter } from "../../storage/restart.ts";
import { PinCache } from "../../versions/pins/pin-cache.ts";
import { VersionMap } from "../../versions/version-map/version-map.ts";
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
async function fromSnapshot(
  call: SymbolCall,
  { log, base, sink }: StartingPoint,
  asOf: { snapshot: string },
): Promise<Found> {
  // INVARIANT: the snapshot is read after the ref. An erase changes it first, and then the ref, so this commit would lose.
  const load = (): Promise<VersionAnchor> => loadAnchor({ ...call, pins: new PinCache() }, asOf);
  const anchor = await load();
  try {
    const { version, root } = await anchor.find();
    const [live] = await log.versions(base, version.version, version.version);
    // The stored page, and not the ref's copy: a seal vouches only for the first.
    if (live?.rootPage === version.rootPage) return { version, root };
    const copies: Segment[] = [];
    for (const segment of await allSegments(call, root.children))
      copies.push(await sink.copy(segment, () => readSegmentFile(dataFile(call, segment.name), segment, call.pace)));
    await sink.durable();
    return { version, root: { ...root, children: copies } };
  } catch (error) {
    await anchorAfter(error, anchor, load);
    // Only a sweep can have taken its objects, so an erase has left another ref behind.
    if ((await new VersionMap(call).load(call.symbol)).ref.erasures !== base.ref.erasures) throw error;
    throw new FirnError(
      "E_NO_SUCH_SNAPSHOT",
      `The snapshot ${quote(asOf.snapshot)} was deleted meanwhile, and a new one has its name. Nothing was published.`,
    );
  }
}
