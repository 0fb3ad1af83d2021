// What some changes make of one symbol: the one place for the rules of a commit, whether it is of one symbol or part of
// a transaction. Each step gives a new draft, and publishes nothing.

import { all } from "../../base/async/fan-out.ts";
import { FirnError, unlessDamaged } from "../../base/errors.ts";
import { say } from "../../base/hints.ts";
import { CHANGE_THEM, ruledLike, sameRules } from "../../rows/rules/rules.ts";
import type { Root } from "../../rows/table/nodes.ts";
import { countRows, writeTree } from "../../rows/table/tree.ts";
import type { Tools } from "../../versions/commit/change.ts";
import type { Hold, NewHistory, Plan, Proposed } from "../../versions/version-map/intent.ts";
import { noChange, type Proposal, type Source } from "../../versions/version-map/intent.ts";
import type { Erasure, Move, Version } from "../../versions/version-map/log.ts";
import { rewritten } from "../../versions/version-map/log.ts";
import { applying, entriesOf, viewAfter } from "../../versions/version-map/next-ref.ts";
import type { Ledger, Once, Spent } from "../../versions/version-map/once.ts";
import { goingBack, overlaid, recording } from "../../versions/version-map/once.ts";
import type { Base } from "../../versions/version-map/ref.ts";
import type { Labels } from "../../versions/version-map/version-map.ts";
import type { SymbolCall } from "../library-call.ts";
import { noSuchSymbol, rootOf } from "../read/find-version.ts";
import type { ListedChunk } from "../staging/chunk.ts";
import { chunksToDelete } from "../staging/stage.ts";
import type { Editor } from "./editor.ts";
import { checkAllLive, checkIfVersion } from "./preconditions/expected-versions.ts";
import { checkKnownAt } from "./preconditions/known-at.ts";
import { Numbers } from "./preconditions/once-numbers.ts";
import type { Made } from "./result.ts";
import type { FinalizeOptions, StagedChoice } from "./types.ts";

/** One call that changes the symbol. */
export type Step =
  | { readonly kind: "edit"; readonly editor: Editor }
  | { readonly kind: "deleteVersions"; readonly versions: readonly number[] }
  | ({ readonly kind: "deleteStaged" } & StagedChoice)
  | { readonly kind: "deleteSymbol" | "prunePrevious" };

/** The one version that all the edits make together. */
interface NewVersion extends Pick<Proposed, "operation" | "message">, Partial<Pick<Proposed, "load" | "merged">> {
  readonly root: Root;
  readonly rowsAdded: number;
  /** Written when it is first needed. */
  page?: { readonly rootPage: string; readonly rootBytes: Uint8Array };
}

/** What a merge says of a version, beyond its operation. */
export type Provenance = Partial<Pick<Proposed, "message" | "load" | "merged">>;

/** Versions that were made earlier, and that the commit makes live. `root` is the latest one's root page, if that is new. */
export interface OldVersions
  extends Pick<Plan, "root">,
    Partial<Pick<Proposal, "revivedFrom" | "tombstones" | "movedFrom">> {
  readonly history: NewHistory;
  readonly latest: Version | null;
}

interface Changes extends Omit<Proposal, "issued" | "history">, Omit<Plan, "proposal"> {
  readonly version: NewVersion | undefined;
  /** The `once` numbers that the commit spends. They go into `once` when the version that holds their changes is known. */
  readonly numbers: readonly Once[];
  /** The `finalize` calls that `once` has skipped. */
  readonly skipped: readonly FinalizeOptions[];
  /** To be removed once the commit has landed. */
  readonly spentChunks: readonly ListedChunk[];
}

export class Draft {
  readonly base: Base;
  readonly changes: Changes;
  readonly call: SymbolCall;
  readonly tools: Tools;

  constructor(call: SymbolCall, tools: Tools, base: Base, changes?: Changes) {
    const { issued: _, history: __, ...nothing } = noChange(base.ref.latest);
    this.base = base;
    this.changes = changes ?? { ...nothing, version: undefined, numbers: [], skipped: [], spentChunks: [] };
    this.call = call;
    this.tools = tools;
  }

  /** Whether it does more than record a `once`. */
  get changesAnything(): boolean {
    const { version, tombstones, tombstoneAll, consumed } = this.changes;
    return version !== undefined || tombstoneAll !== null || tombstones.length + consumed.length > 0;
  }

  /** The version that it issues or brings back as the latest, if there is one. */
  get made(): Made | undefined {
    const { version, history, kept } = this.changes;
    if (version)
      return { version: this.#nextVersion, rows: countRows(version.root.children), rowsAdded: version.rowsAdded };
    if (!history?.operation) return undefined;
    const staysLive = this.base.ref.latest && !this.changes.clears;
    return { version: kept!.version, rows: kept!.rows, rowsAdded: staysLive ? 0 : kept!.rows };
  }

  /** It starts the upload of the new version's pages. */
  plan({ message, knownAtMs }: Labels): Plan {
    const { version, numbers, skipped: _, spentChunks: __, history, root, ...rest } = this.changes;
    const spent = numbers.map((once) => ({ ...once, version: this.#latest ?? -1, undoneAt: -1 }));
    const once = overlaid(rest.once, recording(this.ledgers, spent));
    const proposal = { ...rest, once, issued: null, history: null, clears: rest.clears && this.#latest !== null };
    if (!version) return { proposal, root, history };
    if (!version.load) checkKnownAt(knownAtMs, rest.kept);
    const proposed = this.#proposed(version);
    const issued = { ...proposed, message: proposed.message ?? message };
    return { proposal: { ...proposal, issued }, root: version.page!.rootBytes, history };
  }

  /** The symbol as the transaction itself sees it. The new version has the time of this call until it has a true one. */
  async view(labels: Labels): Promise<Base> {
    if (!this.changesAnything) return this.base;
    const { proposal, root } = this.plan(labels);
    await this.tools.uploads.durable();
    const timeMs = Math.max(Math.floor(this.call.clock.now()), this.base.ref.timeMs + 1);
    const knownAtMs = labels.knownAtMs ?? timeMs;
    const change = applying("", proposal, root, { ...labels, timeMs, knownAtMs });
    return viewAfter(this.base, entriesOf(this.base.ref, change, "", timeMs), change);
  }

  /** The symbol's, but for the numbers that this commit spends. */
  get ledgers(): readonly Ledger[] {
    return overlaid(this.base.ref.once, this.changes.once);
  }

  withOnce(...numbers: readonly (Once | undefined)[]): Draft {
    return this.#with({ numbers: [...this.changes.numbers, ...numbers.filter((once) => once !== undefined)] });
  }

  /** Takes in numbers that were spent elsewhere, whose versions are now this symbol's. `from` are their ledgers there. */
  withSpent(spent: readonly Spent[], from: readonly Ledger[]): Draft {
    return this.withLedgers(recording(this.ledgers, spent, from));
  }

  /** They replace those of their writers. */
  withLedgers(ledgers: readonly Ledger[]): Draft {
    return this.#with({ once: overlaid(this.changes.once, ledgers) });
  }

  /** Says that the changes after this version, or with -1 all changes, are being undone. */
  backAt(version: number): Draft {
    return this.withLedgers(goingBack(this.ledgers, version, this.#nextVersion));
  }

  /** Makes a version with a whole table, all of whose rows count as new. It follows any version that the draft has made. */
  withTable(root: Root, operation: string, provenance?: Provenance): Draft {
    const { version: before, earlier } = this.changes;
    const version = { root, operation, message: null, rowsAdded: countRows(root.children), ...provenance };
    return this.#with({ version, earlier: before ? [...earlier, this.#proposed(before)] : earlier });
  }

  withOldVersions({
    latest,
    history,
    root,
    revivedFrom = null,
    movedFrom = null,
    tombstones = this.changes.tombstones,
  }: OldVersions): Draft {
    return this.#with({ history, root, revivedFrom, movedFrom, tombstones, kept: latest });
  }

  /** `root` is the root page that it gives the latest version, if that is among those which it rewrites. */
  withErasure(erasure: Erasure, holds: readonly Hold[] | null, root?: Uint8Array): Draft {
    const { kept } = this.changes;
    const rewrite = erasure.rewrites.find(({ version }) => version === kept?.version);
    return this.#with({ erasure, holds, ...(rewrite && { kept: rewritten(kept!, rewrite), root }) });
  }

  withSources(sources: readonly Source[]): Draft {
    return this.#with({ sources });
  }

  /** With `movedTo`, it is the old name's part in a rename. */
  async withoutSymbol(movedTo?: Omit<Move, "through">): Promise<Draft> {
    const { latest } = this.base.ref;
    if (!latest || this.changes.clears) return this.#withoutOwn();
    return (await this.#withPrunedNamed()).#withoutOwn().#with({
      kept: null,
      tombstoneAll: latest.version,
      clears: true,
      movedTo: movedTo ? { ...movedTo, through: latest.version } : null,
    });
  }

  /** Deletes every version up to this one, which lies before the latest. */
  async withoutThrough(through: number): Promise<Draft> {
    const { tombstones, tombstoneAll } = this.changes;
    const { log } = this.tools;
    if ((await log.versions(this.base, (tombstoneAll ?? -1) + 1, through)).length === 0) return this;
    return this.#with({ tombstoneAll: through, kept: await log.latestWithout(this.base, tombstones, through) });
  }

  async after(step: Step, labels: Labels): Promise<Draft> {
    switch (step.kind) {
      case "edit":
        return this.#edited(step.editor, labels);
      case "deleteVersions":
        return this.#withoutVersions(step.versions, labels);
      case "deleteSymbol":
        return this.withoutSymbol();
      case "prunePrevious":
        return this.#pruned();
      case "deleteStaged":
        return this.#withoutStaged(step);
    }
  }

  /** The number of the version that the draft makes. */
  get #nextVersion(): number {
    return (this.changes.history?.nextVersion || this.base.ref.nextVersion) + this.changes.earlier.length;
  }

  #proposed(version: NewVersion): Proposed {
    version.page ??= writeTree(this.call, this.tools.uploads, version.root);
    const { root, page, operation, message, load = null, merged = [] } = version;
    return {
      version: this.#nextVersion,
      rootPage: page.rootPage,
      rows: countRows(root.children),
      operation,
      message,
      load,
      merged,
    };
  }

  /** The number of the latest version, with the changes so far. */
  get #latest(): number | null {
    return this.changes.version ? this.#nextVersion : (this.changes.kept?.version ?? null);
  }

  async #edited(editor: Editor, labels: Labels): Promise<Draft> {
    const { kind, options } = editor.edit;
    const { version: before, kept, consumed, spentChunks } = this.changes;
    const { uploads } = this.tools;
    // Before `ifVersion`: a retried job finds the version that its first run made.
    const numbers = new Numbers(this.ledgers, this.changes.numbers);
    if (numbers.isRepeat(options.once))
      return kind === "finalize" ? this.#with({ skipped: [...this.changes.skipped, options] }) : this;
    checkIfVersion(options.ifVersion, this.#latest);
    checkKnownAt(labels.knownAtMs, kept);

    // The edit may read segments that an earlier one is still uploading, and may leave some of them unused.
    if (before) await uploads.durable();
    const base = kind === "restore" ? await this.view(labels) : this.base;
    const stored = before?.root ?? (await editor.tableOf(this.base, kept));
    const table = await editor.apply({ ...this.tools, base, stored, taken: consumed, numbers });
    const spending = this.#with({ numbers: numbers.added }).withOnce(options.once);
    if (!table) return options.prunePrevious && this.#latest !== null ? spending.#pruned() : spending;
    if (before) uploads.markWaste();

    const version = {
      root: table.root,
      operation: (before ? before.operation !== kind : !kept && this.base.ref.latest)
        ? "transaction"
        : (table.operation ?? kind),
      message: options.message ?? before?.message ?? null,
      rowsAdded: (before?.rowsAdded ?? 0) + table.rowsAdded,
    };
    const spent = {
      consumed: [...consumed, ...(table.consumed ?? [])],
      spentChunks: [...spentChunks, ...(table.spentChunks ?? [])],
    };
    const next = (table.restored === undefined ? spending : spending.backAt(table.restored)).#with({
      version,
      ...spent,
    });
    return options.prunePrevious ? next.#withoutEarlier() : next;
  }

  async #withoutVersions(versions: readonly number[], labels: Labels): Promise<Draft> {
    if (this.#latest === null) throw noSuchSymbol();
    const { log } = this.tools;
    const { nextVersion } = this.base.ref;
    checkAllLive(versions, await log.versions(await this.view(labels)));
    const tombstones = [
      ...new Set([...this.changes.tombstones, ...versions.filter((version) => version !== nextVersion)]),
    ];
    const next = this.#with({
      tombstones,
      kept: await log.latestWithout(this.base, tombstones, this.changes.tombstoneAll ?? -1),
    });
    const left = versions.includes(nextVersion) ? next.#withoutOwn() : next;
    if (left.#latest === this.#latest) return left;
    if (left.#latest !== null) await this.#confirmSameRules(left.changes.kept!);
    return (left.#latest === null ? await left.#withPrunedNamed() : left).backAt(left.#latest ?? -1);
  }

  /** Deleting the latest version must be no way around `setRules`. One that is damaged has no rules left to keep. */
  async #confirmSameRules(exposed: Version): Promise<void> {
    const { version, kept } = this.changes;
    const [latest, root] = await all([
      version?.root ?? unlessDamaged(rootOf(this.call, this.base, kept!)),
      unlessDamaged(rootOf(this.call, this.base, exposed)),
    ]);
    if (!latest || !root || sameRules(ruledLike(root, latest), root)) return;
    throw new FirnError(
      "E_RULE",
      say`Version ${exposed.version} would become the latest, and has other rules. Restore it instead, which keeps these. ${CHANGE_THEM}`,
    );
  }

  /** Where no version is left, `tombstoneAll` stands for a delete of the symbol, which an undelete takes back. */
  async #withPrunedNamed(): Promise<Draft> {
    const { tombstones, tombstoneAll, clears } = this.changes;
    if (tombstoneAll === null || clears) return this;
    const pruned = (await this.tools.log.versions(this.base, 0, tombstoneAll)).map(({ version }) => version);
    return this.#with({ tombstones: [...new Set([...tombstones, ...pruned])], tombstoneAll: null });
  }

  async #pruned(): Promise<Draft> {
    const { version, kept } = this.changes;
    if (version) return this.#withoutEarlier();
    if (!kept) throw noSuchSymbol();
    return this.withoutThrough(kept.version - 1);
  }

  async #withoutStaged(which: StagedChoice): Promise<Draft> {
    const { listed, consumed } = await chunksToDelete(this.call, this.base, this.tools.log, which);
    return this.#with({ consumed: [...new Set([...this.changes.consumed, ...consumed])], spentChunks: listed });
  }

  /** Deletes all the versions that the symbol had before the draft. */
  #withoutEarlier(): Draft {
    const { latest } = this.base.ref;
    if (this.changes.clears) return this;
    return this.#with({ kept: null, tombstones: [], tombstoneAll: latest?.version ?? null });
  }

  #withoutOwn(): Draft {
    if (this.changes.version) this.tools.uploads.markWaste();
    return this.#with({ version: undefined });
  }

  #with(changes: Partial<Changes>): Draft {
    return new Draft(this.call, this.tools, this.base, { ...this.changes, ...changes });
  }
}
