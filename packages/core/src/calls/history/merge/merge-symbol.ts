// What a merge does to one symbol: it judges the two sides against their base, and plans the main line's commit.

import { all, mapLimited } from "../../../base/async/fan-out.ts";
import { inSymbol } from "../../../base/errors.ts";
import { sameRules } from "../../../rows/rules/rules.ts";
import { namedLike } from "../../../rows/table/lineage.ts";
import type { Node, Root } from "../../../rows/table/nodes.ts";
import { readRoot } from "../../../rows/table/page.ts";
import type { StoredTable } from "../../../rows/table/tree.ts";
import { inherited, isInherited, onMainLine } from "../../../storage/keys.ts";
import type { Source } from "../../../versions/version-map/intent.ts";
import type { Version } from "../../../versions/version-map/log.ts";
import { isSameVersion } from "../../../versions/version-map/log.ts";
import type { Spent } from "../../../versions/version-map/once.ts";
import { spentIn, standingIn } from "../../../versions/version-map/once.ts";
import type { Base } from "../../../versions/version-map/ref.ts";
import { VersionMap } from "../../../versions/version-map/version-map.ts";
import type { SymbolCall } from "../../library-call.ts";
import { rootOf } from "../../read/find-version.ts";
import type { CopierFrom, Effect } from "../../transaction/publisher.ts";
import { replacing } from "../../transaction/publisher.ts";
import type { Draft } from "../../write/draft.ts";
import { checkKnownAt } from "../../write/preconditions/known-at.ts";
import { arriving, numbersAfterMove, renumbering } from "../carry.ts";
import { tableOf } from "../diff/same-table.ts";
import type { MergeOptions } from "../types.ts";
import type { Judgement, Three } from "./judge.ts";
import { canHold, confirmMerged, judgeTables, keepsMain, mergeRules, rulesToConfirm } from "./judge.ts";
import type { Line } from "./merge-keys.ts";
import type { Loads } from "./merge-loads.ts";
import { differOnlyIn, loadsOn, provenanceOf } from "./merge-loads.ts";
import type { Fork, Rename } from "./merge-renames.ts";
import { countMerged, writeMerged } from "./merge-rows.ts";

interface Renames {
  readonly departure: Rename | undefined;
  /** It is overruled if the main line's changes under the old name have lost a conflict. */
  readonly arrival: (Rename & { readonly isOverruled: boolean; tablesOfSource(): Promise<Three> }) | undefined;
  /** Why they make a conflict. */
  readonly dispute: string | undefined;
}

export class SymbolMerge {
  /** On the main line. */
  readonly call: SymbolCall;
  /** Set if the branch has renamed a table of the main line's to or from this name. */
  renames: Renames | undefined;
  readonly #branch: SymbolCall;
  readonly #theirs: Base;
  readonly #winner: Line | undefined;
  #judged: { readonly on: string; readonly judgement: Judgement } | undefined;

  /** `theirs` is the symbol as the branch has it. */
  constructor(main: SymbolCall, branch: SymbolCall, theirs: Base, { onConflict = "fail" }: MergeOptions) {
    this.call = main;
    this.#branch = branch;
    this.#theirs = theirs;
    this.#winner = onConflict === "fail" ? undefined : onConflict;
  }

  /** Before renames are considered, and before a whole table wins a conflict. */
  async judgeAlone(ours: Base): Promise<Judgement> {
    const on = JSON.stringify([ours.ref.latest?.rootPage, this.#lastMerge(ours)]);
    if (this.#judged?.on !== on) this.#judged = { on, judgement: await this.#judge(ours) };
    return this.#judged.judgement;
  }

  async judge(ours: Base): Promise<Judgement> {
    const [alone, reason] = [await this.judgeAlone(ours), this.renames?.dispute];
    const judgement: Judgement = reason ? { kind: "conflict", reason } : alone;
    if (judgement.kind !== "conflict" || !this.#winner) return judgement;
    return this.#winner === "branch" ? this.#overruling(ours).catch(inSymbol(this.call.symbol)) : { kind: "keep" };
  }

  async tablesOf(ours: Base): Promise<Three> {
    const [main, branch, { version }] = [ours.ref.latest, this.#theirs.ref.latest, this.forkOf(ours)];
    const [own, other, base] = await all([
      main && tableOf({ call: this.call, base: ours, version: main }),
      branch && tableOf({ call: this.#branch, base: this.#theirs, version: branch }),
      version === null ? null : this.#baseTable(version),
    ]);
    return { base, own, other };
  }

  forkOf(ours: Base): Fork {
    const [merged, pinned] = [this.#lastMerge(ours), this.#pin?.version];
    const version = merged ? merged.version : (pinned ?? null);
    return { version, sequence: merged?.sequence ?? 0, into: merged?.into ?? pinned ?? -1 };
  }

  /** What a merge would do now. None if the symbol would not change. */
  async predict(ours: Base, judgement: Judgement, knownAtMs: number | undefined): Promise<Effect[]> {
    await this.confirmRules(ours, judgement);
    const loads = await this.#loadsFor(ours, judgement);
    const { arrival, departure } = this.renames ?? {};
    if (arrival) {
      const { source, isChange } = arrival;
      if (isChange && !loads.last.load) checkKnownAt(knownAtMs, source.ref.latest);
      const { latest, next } = numbersAfterMove(source, await new VersionMap(arrival.from).versions(source), ours);
      const { rows } = this.#theirs.ref.latest!;
      return [
        { base: ours, made: { version: isChange ? next + loads.earlier.length : latest, rows, rowsAdded: rows } },
      ];
    }
    const effects = await this.#effectsOf(ours, judgement, loads);
    if (effects[0]?.made && !loads.last.load && !departure) checkKnownAt(knownAtMs, ours.ref.latest);
    return effects;
  }

  async #effectsOf(ours: Base, judgement: Judgement, { earlier }: Loads): Promise<Effect[]> {
    const { latest } = this.#theirs.ref;
    if (judgement.kind === "relabel")
      return [replacing(ours, (judgement.rowsFrom === "main" ? ours.ref.latest : latest)!.rows)];
    if (judgement.kind === "take")
      return latest || ours.ref.latest ? [replacing(ours, latest?.rows ?? null, earlier.length)] : [];
    if (judgement.kind !== "combine" || !judgement.isChange) return [];
    return [replacing(ours, await countMerged(judgement.table, judgement.rows))];
  }

  /** The commit records how far the branch has been merged, in place of the records of `deleted` branches. */
  async plan(draft: Draft, judgement: Judgement, copierFrom: CopierFrom, deleted: ReadonlySet<string>): Promise<Draft> {
    if (judgement.kind === "skip") return draft;
    const ours = draft.base;
    await this.confirmRules(ours, judgement);
    const loads = await this.#loadsFor(ours, judgement);
    // A table that wins a conflict takes the place of the main line's own loads.
    const isOverruled = judgement.kind === "take" && this.isConflict;
    const start = await this.#withRenames(isOverruled ? draft.backAt(this.forkOf(ours).into) : draft, copierFrom);
    const changed = await this.#planTable(start, judgement, loads, copierFrom);

    const { sequence, latest, once } = this.#theirs.ref;
    const { id } = this.#branch.branch!;
    const into = judgement.kind === "take" && !judgement.rules ? (changed.made?.version ?? null) : null;
    const merged: Source = { id, sequence, version: latest?.version ?? null, into, timeMs: null, erasures: 0 };
    const sources = [...ours.ref.sources.filter((other) => other.id !== id && !deleted.has(other.id)), merged];

    const renumber = changed.changes.version
      ? renumbering(loads.earlier, start.changes.history?.nextVersion ?? ours.ref.nextVersion)
      : (): number => changed.changes.kept?.version ?? -1;
    const isLacking = (each: Spent): boolean => standingIn(changed.ledgers, each) !== "spent";
    const spent = (await this.#spentBy(ours, judgement))
      .filter(isLacking)
      .map((each) => ({ ...each, version: renumber(each.version), gaps: [] }));
    return changed.withSources(sources).withSpent(spent, once);
  }

  get isConflict(): boolean {
    return this.#judged!.judgement.kind === "conflict" || this.renames?.dispute !== undefined;
  }

  /** The name's table leaves, or is deleted as it was on the branch, and the one that arrives brings its history. */
  async #withRenames(draft: Draft, copierFrom: CopierFrom): Promise<Draft> {
    const { departure, arrival } = this.renames ?? {};
    if (!departure && !arrival) return draft;
    const emptied = await draft.withoutSymbol(departure && { id: departure.id, symbol: departure.to });
    if (!arrival) return emptied;
    const { id, from, source, fork, isOverruled } = arrival;
    const { draft: arrived, renumber } = await arriving(emptied, from, source, copierFrom, id);
    return isOverruled ? arrived.backAt(renumber(fork.into + 1) - 1) : arrived;
  }

  #loadsFor(ours: Base, { kind }: Judgement): Promise<Loads> {
    const after = this.renames?.arrival?.through ?? this.forkOf(ours).version ?? -1;
    return loadsOn(this.#branch, this.#theirs, after, kind === "take" && !this.isConflict);
  }

  /** The `once` numbers of the branch's loads that the main line now has. One stays free if all its rows were turned down. */
  async #spentBy(ours: Base, judgement: Judgement): Promise<Spent[]> {
    const standing = this.#theirs.ref.once.flatMap(spentIn).filter(({ undoneAt }) => undoneAt < 0);
    if (judgement.kind === "take") return standing;
    if (this.isConflict) return [];
    const after = this.forkOf(ours).version ?? -1;
    // An earlier merge has decided on the loads up to its base.
    const fresh = standing.filter(({ version }) => version > after || version < 0);
    if (judgement.kind !== "combine" || this.#winner !== "main" || judgement.rows.disputed.size === 0) return fresh;
    const versions = await new VersionMap(this.#branch).versions(this.#theirs, after + 1);
    const latest = await rootOf(this.#branch, this.#theirs, versions.at(-1)!);
    const tableAt = async (at: number): Promise<StoredTable<SymbolCall>> => {
      const { call, root } = (await this.#baseTable(versions[at]?.version ?? after))!;
      return { call, root: namedLike(latest, root) };
    };
    const kept = await mapLimited(fresh, 1, async (each) => {
      const at = versions.findIndex(({ version }) => version >= each.version);
      const tables = await all([tableAt(at - 1), tableAt(at)]);
      const isComparable = tables.every(({ root }) => canHold(judgement.table, root));
      return (
        isComparable
          ? await differOnlyIn(judgement.rows.disputed, judgement.table, ...tables)
          : !judgement.isChange
      )
        ? []
        : each;
    });
    return kept.flat();
  }

  get #pin(): Version | undefined {
    return this.#branch.origin!.pins.get(this.call.symbol)?.version;
  }

  #lastMerge({ ref }: Base): Source | undefined {
    return ref.sources.find(({ id }) => id === this.#branch.branch!.id);
  }

  async #judge(ours: Base): Promise<Judgement> {
    const merged = this.#lastMerge(ours);
    const [main, branch] = [ours.ref.latest, this.#theirs.ref.latest];
    const baseNumber = this.forkOf(ours).version;
    // Another merge may have brought a later state of the branch than this one has read.
    if ((branch?.version ?? null) === baseNumber || (merged && merged.sequence >= this.#theirs.ref.sequence))
      return { kind: "skip" };
    const holdsBase =
      merged && baseNumber !== null
        ? main?.version === (merged.into ?? Number.NaN)
        : isSameVersion(main, merged ? null : this.#pin);
    if (holdsBase) return { kind: "take" };
    if (!main && !branch) return { kind: "keep" };

    return judgeTables(await this.tablesOf(ours), baseNumber, this.#winner).catch(inSymbol(this.call.symbol));
  }

  /** The table that wins a conflict keeps the rules that the main line has given the one that it replaces. */
  async #overruling(ours: Base): Promise<Judgement> {
    const { departure, arrival } = this.renames ?? {};
    const { other, ...here } = await this.tablesOf(ours);
    const { base, own } = arrival ? await arrival.tablesOfSource() : here;
    if (!own || !other || (departure && !arrival)) return { kind: "take" };
    const { rules } = mergeRules(other.root, base?.root, own.root, other.root, "branch");
    return sameRules({ ...other.root, rules }, other.root) ? { kind: "take" } : { kind: "take", rules };
  }

  /** Throws `E_RULE` if the merged table would break its rules. */
  async confirmRules(ours: Base, judgement: Judgement): Promise<void> {
    if (rulesToConfirm(judgement).length > 0)
      await confirmMerged(judgement, await this.tablesOf(ours)).catch(inSymbol(this.call.symbol));
  }

  /** `undefined` if the branch has deleted it. The pin can always be read. */
  async #baseTable(number: number): Promise<StoredTable<SymbolCall> | undefined> {
    const call = this.#branch;
    const pin = this.#pin;
    const rootPage =
      pin?.version === number
        ? inherited(pin.rootPage)
        : (await new VersionMap(call).versions(this.#theirs, number, number))[0]?.rootPage;
    return rootPage === undefined ? undefined : { call, root: await readRoot(call, rootPage) };
  }

  async #planTable(
    start: Draft,
    judgement: Judgement,
    { earlier, last }: Loads,
    copierFrom: CopierFrom,
  ): Promise<Draft> {
    const { latest } = this.#theirs.ref;
    if (keepsMain(judgement)) return start;
    if (!latest) return this.renames?.departure ? start : start.withoutSymbol();
    if (this.renames?.arrival?.isChange === false) return start;
    const bring = await this.#bringer(start, copierFrom);
    const broughtTable = async (version: Version): Promise<Root> => {
      const root = await rootOf(this.#branch, this.#theirs, version);
      return { ...root, children: await bring(root.children) };
    };
    if (judgement.kind === "relabel") {
      const { base } = start;
      const root = await (judgement.rowsFrom === "main"
        ? rootOf(this.call, base, base.ref.latest!)
        : broughtTable(latest));
      return start.withTable({ ...root, metadata: judgement.metadata, rules: judgement.rules }, "merge", last);
    }
    if (judgement.kind !== "combine") {
      let draft = start;
      for (const version of earlier)
        draft = draft.withTable(await broughtTable(version), "merge", provenanceOf(version));
      const root = await broughtTable(latest);
      const rules = (judgement.kind === "take" && judgement.rules) || root.rules;
      return draft.withTable({ ...root, rules }, "merge", last);
    }
    const root = await writeMerged(this.call, start.tools.uploads, judgement.table, judgement.rows, bring);
    return start.withTable(root, "merge", last);
  }

  /**
   * Turns nodes of the branch into nodes of the main line.
   * INVARIANT: they share an object only if a version that is live in `ours` reaches it. What only the pin keeps is copied,
   * since a sweep may free that as soon as the branch is deleted.
   */
  async #bringer(
    { base: ours, tools: { log } }: Draft,
    copierFrom: CopierFrom,
  ): Promise<(nodes: readonly Node[]) => Promise<Node[]>> {
    const [pin, { latest }] = [this.#pin, ours.ref];
    const isPinLive = pin && (await log.versions(ours, pin.version, pin.version))[0]?.rootPage === pin.rootPage;
    const copier = copierFrom(this.#branch);
    if (isPinLive) copier.offerWhere((name) => (isInherited(name) ? onMainLine(name) : undefined));
    if (latest && latest.rootPage !== pin?.rootPage)
      await copier.offer((await rootOf(this.call, ours, latest)).children);
    return (nodes) => copier.copy(nodes);
  }
}
