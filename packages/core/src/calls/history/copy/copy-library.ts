// Brings a copy of a library up to date. The copy has the source's versions, with their numbers and times, under stamps
// and sequences of its own. Each of its refs records how far the source has been copied.

import { all, mapLimited } from "../../../base/async/fan-out.ts";
import { invalid } from "../../../base/errors.ts";
import { groupsOf } from "../../../base/lists.ts";
import { readAll, SNAPSHOTS } from "../../../versions/pins/snapshot.ts";
import type { Base } from "../../../versions/version-map/ref.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import type { LibraryCall } from "../../library-call.ts";
import { takeCut } from "../../read/cut.ts";
import { noSuchSymbol } from "../../read/find-version.ts";
import { listSymbols } from "../../read/list-symbols.ts";
import { type Chosen, chosen } from "../../symbol-choice.ts";
import { Publisher } from "../../transaction/publisher.ts";
import type { CopyLibraryOptions, CopyLibraryResult } from "../types.ts";
import { refuseOlderPins } from "./copy-erasures.ts";
import { checkSnapshots, copySnapshots, idOfLibrary, isKeptUp } from "./copy-snapshots.ts";
import { refuseChanged, refuseDiverged, SymbolCopy } from "./copy-symbol-log.ts";

const WIDTH = 32;
/** Symbols that no transaction joins are committed this many at a time, so that a copy which is cut short has got somewhere. */
const SYMBOLS_AT_ONCE = 64;

export async function copyLibrary(
  from: LibraryCall,
  target: LibraryCall,
  options: CopyLibraryOptions,
): Promise<CopyLibraryResult> {
  const { has, ...choice } = chosen(options);
  const { history = true } = options;
  if (idOfLibrary(from) === idOfLibrary(target)) throw invalid("The source and the target are the same library.");
  const symbols = new Set<string>();
  const deleted = new Set<string>();
  const total = { versions: 0, bytes: 0 };
  const advance: LibraryCall["advance"] = (step) => {
    total.bytes += step.bytes ?? 0;
    target.advance(step);
  };
  const to = { ...target, advance };
  await all([from.confirmExists(), to.confirmWritable()]);
  return Publisher.run(to, async (publisher) => {
    // Before the cut, so that the copy has every symbol that they pin.
    const snapshots = history ? await readAll(from, SNAPSHOTS) : [];
    const sources = (await takeCut(from, { ...choice, forRows: false, withOnce: true })).all();
    const unknown = choice.symbols && sources.find(({ ref }) => ref.nextVersion === 0);
    if (unknown) throw noSuchSymbol(unknown.symbol);
    const copies = sources
      .filter(({ ref }) => ref.nextVersion > 0)
      .map((source) => new SymbolCopy(from, to, source, history));
    const states = await mapLimited(copies, WIDTH, (copy) => copy.look());
    refuseChanged(copies.filter((_, at) => states[at] === "changed").map(({ call }) => call.symbol));
    refuseDiverged(copies.filter((_, at) => states[at] === "diverged").map(({ call }) => call.symbol));
    refuseDiverged(await lostBySource(from, to, sources, has));
    await checkSnapshots(from, to, snapshots, has);
    const erased = new Set(copies.flatMap(({ call, hasErased }) => (hasErased ? call.symbol : [])));
    await refuseOlderPins(
      from,
      to,
      sources.filter(({ symbol }) => erased.has(symbol)),
      (each) => history && isKeptUp(from, snapshots, has, each),
    );

    const [joined, single] = (["joined", "due"] as const).map((state) =>
      copies.filter((_, at) => states[at] === state),
    );
    to.advance({ totalSymbols: joined!.length + single!.length });
    // INVARIANT: all the symbols that have passed a transaction go in one, so the copy never holds half of any.
    for (const group of [joined!, ...groupsOf(single!, SYMBOLS_AT_ONCE)].filter(({ length }) => length > 0)) {
      await publisher.commit(group, {});
      for (const { call, sent, deletes } of group) {
        symbols.add(call.symbol);
        if (deletes) deleted.add(call.symbol);
        total.versions += sent;
      }
      to.advance({ symbols: group.length });
    }
    const names = history ? await copySnapshots(from, to, snapshots, has) : [];
    return { symbols: [...symbols].sort(), snapshots: names, deleted: [...deleted].sort(), ...total };
  });
}

/** The symbols that the target has got from the source, and that the source no longer knows of, even as deleted. */
async function lostBySource(
  from: LibraryCall,
  to: LibraryCall,
  sources: readonly Base[],
  has: Chosen["has"],
): Promise<string[]> {
  const known = new Set(sources.flatMap(({ symbol, ref }) => (ref.nextVersion > 0 ? symbol : [])));
  const others = (await listSymbols(to, {})).filter((symbol) => has(symbol) && !known.has(symbol));
  const lost = await mapLimited(others, WIDTH, async (symbol) => {
    const { ref } = await new VersionMap(to).view(symbol);
    if (!ref.sources.some(({ id }) => id === idOfLibrary(from))) return [];
    // Another copy may have brought a symbol that was created after the cut.
    return (await new VersionMap(from).view(symbol)).ref.nextVersion === 0 ? [symbol] : [];
  });
  return lost.flat();
}
