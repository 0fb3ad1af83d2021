// What a name held at a past time, by its log. Nothing here does I/O.
import { cameUnrecorded, hasReturnedUnrecorded, withRepeatsApplied } from "./format-2-logs.ts";
import type { Entry, Move, Version } from "./log.ts";
import { CARRIED, holdsTable, liveVersions, tellsNothingNew } from "./log.ts";
import { type Stay, staysOf } from "./stays.ts";

export interface Instant {
  readonly clock: "timeMs" | "knownAtMs";
  readonly ms: number;
}

/** The entry that answers for a time, if the log goes back that far. */
export interface Answer {
  readonly entry: Entry | undefined;
  /** Set if that table has since gone to another name. */
  readonly movedTo?: Move;
  /** Set if the table then had another name, which does not lead here: format 2 kept no record of a rename. */
  readonly wasElsewhere?: boolean;
}

export class Timeline {
  readonly live: readonly Version[];
  readonly stays: readonly Stay[];
  readonly #entries: readonly Entry[];

  /** `log` is the whole of it. */
  constructor(log: readonly Entry[]) {
    this.live = liveVersions(log);
    this.#entries = withRepeatsApplied(sinceRepeat(log));
    this.stays = staysOf(this.#entries);
  }

  get current(): Stay {
    return this.stays.at(-1)!;
  }

  /** The entries that had been made, or were known, by then. Nothing is known before a live version that came earlier. */
  by({ clock, ms }: Instant): Entry[] {
    const unknown = clock === "knownAtMs" && this.live.find(({ knownAtMs }) => knownAtMs > ms);
    const end = unknown ? this.#entries.findIndex(({ issued }) => issued?.version === unknown.version) : -1;
    return this.#entries
      .slice(0, end < 0 ? undefined : end)
      .filter((entry, at, all) => entry[clock] <= ms && (clock === "timeMs" || !tellsNothingNew(entry, all[at - 1])));
  }

  /** A table that the name itself held then comes first. Only if there was none does the past of its present table count. */
  at(instant: Instant): Answer {
    const own = this.by(instant).findLast(({ commitId }) => commitId !== CARRIED);
    const stay = own && this.stays.find((each) => each.own.includes(own));
    const { current } = this;
    if (!stay || !holdsTable(own!)) {
      const entry = this.within(current, instant);
      return { entry, wasElsewhere: entry?.commitId === CARRIED && cameUnrecorded(current) };
    }
    if (stay.movedTo && this.stayAfter(stay.movedTo) === current) return { entry: this.within(current, instant) };
    if (!stay.movedTo && stay !== current && !this.#isLive(own) && hasReturnedUnrecorded(own!, stay, current)) {
      const entry = this.within(current, instant);
      // One transaction may have deleted this table and renamed the other.
      const [was, is] = [own, entry].map((each) =>
        this.#entries.find(({ issued }) => issued?.version === each?.latest),
      );
      const isSame = !was?.issued || was.issued.committedAtMs === is?.issued?.committedAtMs;
      if (isSame && this.#isLive(entry)) return { entry };
    }
    return { entry: own, ...(stay.movedTo && { movedTo: stay.movedTo }) };
  }

  #isLive(entry: Entry | undefined): boolean {
    return this.live.some(({ version }) => version === entry?.latest);
  }

  /** The answer of one stay's table, whatever else the name held then. */
  within({ carried, own }: Stay, instant: Instant): Entry | undefined {
    const by = new Set(this.by(instant));
    return [...carried, ...own].findLast((entry) => by.has(entry));
  }

  /** The last stay whose table has made this move. */
  stayAfter({ id }: Move): Stay | undefined {
    return this.stays.findLast(({ carried, own }) => [...carried, ...own].some(({ movedFrom }) => movedFrom === id));
  }
}

/** The entries that the copy of a library has sent again take the place of all before them. */
export function sinceRepeat(log: readonly Entry[]): readonly Entry[] {
  const start = log.findLastIndex(({ repeated }, at) => repeated && !log[at - 1]?.repeated);
  return log.slice(Math.max(start, 0));
}
