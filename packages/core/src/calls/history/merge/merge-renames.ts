// The renames on a branch that a merge repeats on the main line, so that each table keeps the history that it has there.
import { mapLimited } from "../../../base/async/fan-out.ts";
import { quote } from "../../../base/wording.ts";
import type { Version } from "../../../versions/version-map/log.ts";
import type { Base } from "../../../versions/version-map/ref.ts";
import { Timeline } from "../../../versions/version-map/timeline.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import { type LibraryCall, onSymbol, type SymbolCall } from "../../library-call.ts";
import { rootOf } from "../../read/find-version.ts";
import { sameTable } from "../diff/same-table.ts";

const WIDTH = 16;

/** One symbol, as the main line and as the branch have it. */
export interface Sides {
  readonly ours: Base;
  readonly theirs: Base;
  readonly fork: Fork;
}

/** Where the two sides go on from. */
export interface Fork {
  /** The branch's latest version then, and the sequence of its ref. */
  readonly version: number | null;
  readonly sequence: number;
  /** The main line's version that last had the branch's table, or -1. */
  readonly into: number;
}

export interface Rename {
  readonly id: string;
  /** The old name on the main line, and what it holds there. */
  readonly from: SymbolCall;
  readonly source: Base;
  readonly fork: Fork;
  readonly to: string;
  /** The branch's last version under the new name that is no newer than the main line's table, or -1. */
  readonly through: number;
  /** Whether the branch has more to bring than the new name. */
  readonly isChange: boolean;
}

/** The tables of the main line that lie under another name on the branch. `changed` are the symbols that have news there. */
export async function findRenames(
  main: LibraryCall,
  branch: LibraryCall,
  changed: readonly Sides[],
): Promise<Rename[]> {
  const timelineOf = async ({ theirs }: Sides): Promise<Timeline> =>
    new Timeline(await new VersionMap(branch).entries(theirs));
  const gone = changed.filter(
    ({ ours, theirs, fork }) => ours.ref.latest && fork.version !== null && theirs.ref.deletedThrough >= 0,
  );
  const departures = await mapLimited(gone, WIDTH, async (sides) => {
    const { stays } = await timelineOf(sides);
    const stay = stays.findLast(({ own }) => own.some(({ sequence }) => sequence <= sides.fork.sequence)) ?? stays[0]!;
    return stay.movedTo ? [{ source: sides.ours, fork: sides.fork, move: stay.movedTo }] : [];
  });
  if (departures.flat().length === 0) return [];

  // A table may have passed through several names, and takes the record of each move along.
  const live = changed.filter(({ theirs }) => theirs.ref.latest);
  const homes = await mapLimited(live, WIDTH, async (sides) => ({ ...sides, timeline: await timelineOf(sides) }));
  const pairs = departures.flat().flatMap(({ source, fork, move }) => {
    const home = homes.find(({ timeline }) => timeline.stayAfter(move) === timeline.current);
    return home && home.ours !== source ? { ...home, source, fork } : [];
  });

  return mapLimited(pairs, WIDTH, async ({ source, fork, theirs, timeline }): Promise<Rename> => {
    const [from, there] = [onSymbol(main, source.symbol), onSymbol(branch, theirs.symbol)];
    const [own, other] = [source.ref.latest!, theirs.ref.latest!];
    const isOld = ({ committedAtMs }: Version): boolean => committedAtMs <= own.committedAtMs;
    const through = timeline.live.findLast(isOld)?.version ?? -1;
    const isChange =
      through < other.version ||
      !(await sameTable(
        { call: from, root: await rootOf(from, source, own) },
        { call: there, root: await rootOf(there, theirs, other) },
      ));
    return { id: main.random.id(), from, source, fork, to: theirs.symbol, through, isChange };
  });
}

export function namesOf({ source, to }: Rename): string[] {
  return [source.symbol, to];
}

/**
 * The names at which a rename meets a change of the main line's, each with the reason. Rows of different tables are never
 * combined, so that is a conflict even where they would fit. If the main line is to keep a table's new name, it keeps
 * the old one too, or the table would be lost.
 */
export function disputesOver(
  renames: readonly Rename[],
  isTaken: (symbol: string) => boolean,
  doesMainWin: boolean,
): Map<string, string> {
  const disputes = new Map<string, string>();
  for (const rename of renames) {
    const reason = `the branch renamed ${namesOf(rename).map(quote).join(" to ")}, and the main line changed it`;
    for (const name of namesOf(rename)) if (!isTaken(name)) disputes.set(name, reason);
  }
  // The loop also meets the names that it adds, so it follows a chain of renames to its start.
  for (const [name, reason] of doesMainWin ? disputes : [])
    for (const { source, to } of renames) if (to === name) disputes.set(source.symbol, reason);
  return disputes;
}
