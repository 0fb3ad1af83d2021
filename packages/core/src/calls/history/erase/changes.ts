// The changes that one round of an erase makes: to the versions, to the snapshots and to the staged chunks.

import { mapLimited } from "../../../base/async/fan-out.ts";
import { Scrubber } from "../../../rows/erase/scrubber.ts";
import type { Destination } from "../../../rows/splice/segment-sink.ts";
import type { Segment } from "../../../rows/table/nodes.ts";
import { readRoot } from "../../../rows/table/page.ts";
import { countRows, writeTree } from "../../../rows/table/tree.ts";
import { symbolKey } from "../../../storage/keys.ts";
import { Uploads } from "../../../versions/commit/uploads.ts";
import { isSealed, nextIdOf, noteUnpinned, SNAPSHOTS } from "../../../versions/pins/snapshot.ts";
import type { Hold } from "../../../versions/version-map/intent.ts";
import { rewritten } from "../../../versions/version-map/log.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import type { SymbolCall } from "../../library-call.ts";
import { nextPartName, replaceHead, spentParts } from "../../staging/chunk.ts";
import type { Planner } from "../../transaction/publisher.ts";
import type { Draft } from "../../write/draft.ts";
import type { Located } from "../diff/same-table.ts";
import type { Home } from "./homes.ts";
import { versionsWithin } from "./homes.ts";
import type { Findings, Inspector } from "./inspector.ts";
import type { Holder, Staged, Survey } from "./survey.ts";

const WIDTH = 8;

/** One name's part in the commit. It rewrites the versions that the ref has by then, and holds new tables for the snapshots. */
export function plannerOf(
  inspector: Inspector,
  home: Home,
  found: Survey,
  { snapshots }: Findings,
  rows: number,
): Planner {
  const { call } = home;
  const isHere = (pin: Located): boolean => pin.call.symbol === call.symbol;
  const pinned = new Set(
    found.holders.flatMap(({ pins }) => pins.filter(isHere).map(({ version }) => version.rootPage)),
  );
  // INVARIANT: a hold goes only if it was there before the snapshots were read. A later one may be for a later snapshot.
  const spent = new Set(home.base.ref.holds.flatMap(({ from, rootPage }) => (pinned.has(from) ? [] : rootPage)));
  let scrubber: Scrubber | undefined;

  async function plan(draft: Draft): Promise<Draft> {
    const { base, tools } = draft;
    scrubber ??= new Scrubber({ ...call, pages: new Map() }, tools.uploads);
    const versions = versionsWithin(base, await tools.log.entries(base)).filter(home.has);
    const standing = base.ref.holds.filter(({ rootPage }) => !spent.has(rootPage));
    const pins = snapshots.flatMap((each) => each.pins.filter(isHere)).map(({ version }) => version);
    const unheld = new Set(
      pins.flatMap(({ rootPage }) => (standing.some(({ from }) => from === rootPage) ? [] : rootPage)),
    );
    const tables = new Map(
      [...pins.filter(({ rootPage }) => unheld.has(rootPage)), ...versions].map((each) => [each.rootPage, each]),
    );

    const written = new Map<string, Omit<Hold, "from">>();
    let latestRoot: Uint8Array | undefined;
    await mapLimited([...tables.values()], WIDTH, async (version) => {
      const sightings = await inspector.sightingsOf({ call, version });
      if (!(await inspector.search.hasTraces(sightings))) return;
      const root = await readRoot(call, version.rootPage);
      const children = await scrubber!.scrub(inspector.search, root, sightings);
      const { rootPage, rootBytes } = writeTree(call, tools.uploads, { ...root, children });
      written.set(version.rootPage, { rootPage, rows: countRows(children) });
      if (version.rootPage === base.ref.latest?.rootPage) latestRoot = rootBytes;
    });
    const rewrites = versions.flatMap(({ version, rootPage }) =>
      written.has(rootPage) ? { version, ...written.get(rootPage)! } : [],
    );
    const holds = [...unheld].flatMap((from) => (written.has(from) ? { from, ...written.get(from)! } : []));
    return draft.withErasure({ rows, rewrites, bars: false }, [...standing, ...holds], latestRoot);
  }
  return { call, plan };
}

/** Gives each snapshot the tables that are held for it. One that has changed meanwhile is left to the next round. */
export async function repin(call: SymbolCall, snapshots: readonly Holder[]): Promise<void> {
  const names = [...new Set(snapshots.flatMap(({ pins }) => pins.map((pin) => pin.call.symbol)))];
  const map = new VersionMap(call);
  const holds = new Map(
    await mapLimited(names, WIDTH, async (name) => [name, (await map.view(name)).ref.holds] as const),
  );
  await mapLimited(snapshots, WIDTH, async (stored) => {
    const { name, snapshot } = stored;
    if (await isSealed(call, snapshot)) return;
    const pins = snapshot.pins.map((pin) => {
      const hold = holds.get(pin.symbol)?.find(({ from }) => from === pin.version.rootPage);
      return hold ? { ...pin, version: rewritten(pin.version, hold) } : pin;
    });
    const replaced = snapshot.pins.filter((pin, at) => pin !== pins[at]);
    // INVARIANT: from complete to complete. A sweep would delete one that a kill had left pending.
    const next = { ...snapshot, id: nextIdOf(snapshot, call.random), pins };
    if (replaced.length > 0 && (await SNAPSHOTS.swap(call, name, stored, next))) await noteUnpinned(call, replaced);
  });
}

/** The chunk keeps its id, so a job can still name it, and the log still says whether it has been taken. */
export async function restage(inspector: Inspector, staged: Staged): Promise<void> {
  const { call, chunk } = staged;
  const uploads = new Uploads(call);
  let inline: Uint8Array | null = null;
  const destination: Destination = (bytes) => {
    const name = chunk.isInline ? chunk.id : nextPartName(chunk, call.random);
    if (chunk.isInline) inline = bytes;
    return {
      name,
      stored: chunk.isInline ? Promise.resolve() : uploads.put(symbolKey("append", call.symbol, name), bytes),
    };
  };
  const table = { index: chunk.index, children: chunk.segments };
  const scrubbing = new Scrubber(call, uploads, destination).scrub(
    inspector.search,
    table,
    await inspector.sightingsOf(staged),
  );
  const segments = await scrubbing.finally(() => uploads.durable());
  await replaceHead(call, chunk, segments as Segment[], inline);
}

/** Only after a commit that follows the new heads, so that whoever misses a part finds another ref, and starts again. */
export async function removeSpentParts(chunks: readonly Staged[]): Promise<void> {
  await mapLimited(chunks, WIDTH, ({ call, chunk, listed }) => call.objects.delete(spentParts(chunk, listed)));
}
