// Takes the rows that pass a filter out of all of a symbol's past. It goes in rounds: survey, commit, and then change the
// snapshots and the chunks. Each commit raises the count of erasures, by which every call that has read rows starts again.
//
// It ends with a survey that finds nothing, after a commit before which nothing was found outside the versions. Whatever
// lands after that commit has read only clean tables, and whatever landed before it is in that survey.

import { all, mapLimited } from "../../../base/async/fan-out.ts";
import { FirnError, invalid } from "../../../base/errors.ts";
import { compare } from "../../../base/lists.ts";
import { quote, quoteAll } from "../../../base/wording.ts";
import type { FilterNode } from "../../../rows/compute/syntax.ts";
import { isSealed, retire } from "../../../versions/pins/snapshot.ts";
import type { SymbolCall } from "../../library-call.ts";
import { Publisher } from "../../transaction/publisher.ts";
import type { Located } from "../diff/same-table.ts";
import type { EraseOptions, EraseResult } from "../types.ts";
import { plannerOf, removeSpentParts, repin, restage } from "./changes.ts";
import type { Home } from "./homes.ts";
import type { Findings } from "./inspector.ts";
import { countPassing, Inspector } from "./inspector.ts";
import { survey } from "./survey.ts";

const MAX_ROUNDS = 50;
const WIDTH = 8;

export async function erase(call: SymbolCall, where: FilterNode, options: EraseOptions): Promise<EraseResult> {
  if (call.branch)
    throw invalid(
      `This is the branch ${quote(call.branch.name)}, which shares its rows with the main line. Erase them there.`,
    );
  await (options.dryRun ? call.confirmExists() : call.confirmWritable());
  const run = new Erase(call, where, options);
  await Publisher.run(call, (publisher) => run.toTheEnd(publisher));
  return run.result;
}

class Erase {
  readonly #call: SymbolCall;
  readonly #where: FilterNode;
  readonly #options: EraseOptions;
  /** What has been found so far. It outlives a new start, by which time some of it is gone. */
  #rows = 0;
  #loggedRows = 0;
  readonly #versions = new Set<number>();
  readonly #snapshots = new Set<string>();
  /** The sequence of the symbol's ref in the first survey. */
  #firstSequence: number | undefined;

  constructor(call: SymbolCall, where: FilterNode, options: EraseOptions) {
    this.#call = call;
    this.#where = where;
    this.#options = options;
  }

  get result(): EraseResult {
    return { rows: this.#rows, versions: [...this.#versions].sort(compare), snapshots: [...this.#snapshots].sort() };
  }

  async toTheEnd(publisher: Publisher): Promise<void> {
    const call = this.#call;
    let inspector: Inspector | undefined;
    let isFenced = false;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const found = await survey(call);
      this.#refuseMoved(found.homes[0]!);
      inspector ??= await Inspector.of(this.#where, found);
      const findings = await inspector.inspect(found);
      await refuseHeld(call, findings, this.#loggedRows > 0);
      await this.#note(inspector, findings);
      const { versions, snapshots, pending, chunks } = findings;
      const outside = snapshots.length + pending.length + chunks.length;
      const isClean = outside + versions.length === 0;
      // An older library has had no erase, and is not upgraded for one that finds nothing.
      if (this.#options.dryRun || (isClean && call.isOlder())) return;
      if (isClean && isFenced) return removeSpentParts(found.chunks);

      const rows = this.#rows - this.#loggedRows;
      const planners = found.homes.map((home, at) => plannerOf(inspector!, home, found, findings, at === 0 ? rows : 0));
      await publisher.commit(planners, this.#options);
      [this.#loggedRows, isFenced] = [this.#rows, outside === 0];
      await mapLimited(pending, WIDTH, (holder) => retire(call, holder.shelf, holder));
      await repin(call, snapshots);
      await mapLimited(chunks, WIDTH, (staged) => restage(inspector!, staged));
    }
    throw new FirnError(
      "E_CONFLICT",
      `Other writers brought such rows ${MAX_ROUNDS} times in a row. Stop them, and erase again.`,
    );
  }

  /** Rows that have gone to another name would stay there. */
  #refuseMoved({ base: { ref }, entries }: Home): void {
    this.#firstSequence ??= ref.sequence;
    const last = entries.findLast((entry) => entry.movedTo || entry.issued);
    const move =
      entries.find(({ sequence, movedTo }) => movedTo && sequence > this.#firstSequence!)?.movedTo ??
      (!ref.latest && !last?.issued && last?.movedTo);
    if (move)
      throw new FirnError(
        "E_NO_SUCH_SYMBOL",
        `It has been renamed to ${quote(move.symbol)}. Erase the rows there, which covers this name too.`,
      );
  }

  async #note(inspector: Inspector, { versions, snapshots, chunks }: Findings): Promise<void> {
    const hasRow = async (table: Located): Promise<boolean> =>
      (await inspector.sightingsOf(table)).some(({ picks }) => picks.length > 0);
    for (const table of versions)
      if (table.call.symbol === this.#call.symbol && (await hasRow(table))) this.#versions.add(table.version.version);
    for (const { name, pins } of snapshots) if ((await all(pins.map(hasRow))).includes(true)) this.#snapshots.add(name);
    // What a later round finds is mostly the same rows, in a snapshot that was made meanwhile.
    this.#rows = Math.max(
      this.#rows,
      await countPassing(inspector, [...versions, ...snapshots.flatMap(({ pins }) => pins)], chunks),
    );
  }
}

async function refuseHeld(call: SymbolCall, { branches, snapshots }: Findings, hasBegun: boolean): Promise<void> {
  const sealed = await mapLimited(snapshots, WIDTH, async ({ name, snapshot }) =>
    (await isSealed(call, snapshot)) ? [name] : [],
  );
  const kinds = [
    ["branch", "branches", branches.map(({ name }) => name)],
    ["sealed snapshot", "sealed snapshots", sealed.flat()],
  ] as const;
  const named = kinds.flatMap(([one, many, names]) =>
    names.length === 0 ? [] : `the ${names.length === 1 ? one : many} ${quoteAll(names)}`,
  );
  if (named.length === 0) return;
  throw new FirnError(
    "E_CONFLICT",
    `Such rows are held by ${named.join(" and by ")}, which erase cannot change. ${hasBegun ? "The rows have been erased elsewhere." : "Nothing was erased."} Merge or delete what holds them, and erase again.`,
  );
}
