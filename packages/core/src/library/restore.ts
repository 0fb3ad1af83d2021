import { all } from "../async/fan-out.ts";
import type { SymbolCall } from "../call.ts";
import { MissingObject } from "../errors.ts";
import type { Root, Segment } from "../table/nodes.ts";
import { dataFile, readSegmentFile } from "../table/segment-file.ts";
import { allSegments, countRows } from "../table/tree.ts";
import { commitVersion, type Editing } from "./commit-version.ts";
import { findVersion, isSnapshot, loadAnchor, rootOf } from "./find-version.ts";
import type { AsOf, Commit, CommitOptions } from "./types.ts";

export function restore(call: SymbolCall, asOf: AsOf, options: CommitOptions): Promise<Commit> {
  return commitVersion(call, "restore", { ...options, standsAlone: true }, async (editing) => {
    const { map, base } = editing;
    const root = isSnapshot(asOf)
      ? await fromSnapshot(call, editing, asOf)
      : await rootOf(call, base, await findVersion(map, base, asOf));
    return { ...root, rowsAdded: countRows(root.children) };
  });
}

/** A commit may reach only what is live in its base. What only a snapshot keeps could be swept at any moment, so it is copied. */
async function fromSnapshot(call: SymbolCall, { map, base, sink }: Editing, asOf: { snapshot: string }): Promise<Root> {
  const anchor = await loadAnchor(call, asOf);
  try {
    const { version, root } = await anchor.find();
    const [live] = await map.versions(base, version.version, version.version);
    // The stored page, and not the ref's copy: a seal vouches only for the first.
    if (live?.index === version.index) return root;
    const copies: Promise<Segment>[] = [];
    for (const segment of await allSegments(call, root.children)) {
      copies.push((await sink.copy(segment, () => readSegmentFile(dataFile(call, segment.name), segment))).segment);
    }
    return { ...root, children: await all(copies) };
  } catch (error) {
    // If the snapshot has been deleted meanwhile, this says so.
    if (error instanceof MissingObject) await loadAnchor(call, asOf);
    throw error;
  }
}
