// Cuts a name's log into the stays of the tables that it has held. Nothing here does I/O.
import { CARRIED, type Entry, type Move } from "./log.ts";

/** A stretch of a name's log. A new one begins when a history arrives from another name, and when the table leaves for one. */
export interface Stay {
  /** The history that came with the table. It happened under other names. */
  readonly carried: Entry[];
  readonly own: Entry[];
  /** Set if a rename has ended it. */
  movedTo: Move | null;
}

export function staysOf(entries: readonly Entry[]): Stay[] {
  // An undelete under the old name takes a move back for good, and leaves the new name a copy. Its entry names the move.
  const takenBack = new Set(entries.map(({ commitId, movedFrom }) => (commitId === CARRIED ? null : movedFrom)));
  // A commit's last entry names its move, but all the versions that it issues are those of the next table.
  const moves = new Map(
    entries.flatMap(({ commitId, movedTo }) => (movedTo && !takenBack.has(movedTo.id) ? [[commitId, movedTo]] : [])),
  );
  const stays: Stay[] = [{ carried: [], own: [], movedTo: null }];
  let carried: Entry[] = [];
  for (const entry of entries) {
    if (entry.commitId === CARRIED) {
      carried.push(entry);
      continue;
    }
    const move = moves.get(entry.commitId);
    moves.delete(entry.commitId);
    if (move) stays.at(-1)!.movedTo = move;
    if (move || carried.length > 0) stays.push({ carried, own: [], movedTo: null });
    stays.at(-1)!.own.push(entry);
    carried = [];
  }
  return stays;
}
