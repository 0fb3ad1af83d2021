// Undoes one commit, and keeps those that came later. For each symbol it is a merge whose base is the version that the
// commit left, and whose other side is the version before it.

import { all, mapLimited } from "../../../base/async/fan-out.ts";
import { FirnError, inSymbol } from "../../../base/errors.ts";
import { say, see } from "../../../base/hints.ts";
import { quote } from "../../../base/wording.ts";
import { confirmedUnder } from "../../../rows/rules/confirm.ts";
import { keyOf, ruledLike } from "../../../rows/rules/rules.ts";
import { namesIn, withColumns } from "../../../rows/table/lineage.ts";
import type { Root } from "../../../rows/table/nodes.ts";
import { countRows } from "../../../rows/table/tree.ts";
import { isSameVersion } from "../../../versions/version-map/log.ts";
import { reverting } from "../../../versions/version-map/once.ts";
import type { Base } from "../../../versions/version-map/ref.ts";
import type { VersionLog } from "../../../versions/version-map/version-map.ts";
import type { LibraryCall, SymbolCall } from "../../library-call.ts";
import { rootOf } from "../../read/find-version.ts";
import { withRef } from "../../read/view.ts";
import type { Effect, Planner } from "../../transaction/publisher.ts";
import { Publisher, publishedOf, replacing } from "../../transaction/publisher.ts";
import type { Draft } from "../../write/draft.ts";
import { checkKnownAt, knownAtMsOf } from "../../write/preconditions/known-at.ts";
import { sameRows, sameShape } from "../diff/same-table.ts";
import { canHold, confirmMerged } from "../merge/judge.ts";
import type { RowMerge } from "../merge/merge-rows.ts";
import { countMerged, describeDisputes, mergeRows, writeMerged } from "../merge/merge-rows.ts";
import type { Published, RevertOptions, RevertTarget } from "../types.ts";
import type { Deed, Step } from "./find-commit.ts";
import { deedsOf, stepOf } from "./find-commit.ts";

/** Judging a symbol may hold three of its segments in memory. */
const WIDTH = 8;

/** What becomes of a symbol. */
type Outcome =
  | { readonly kind: "keep" | "delete" }
  | { readonly kind: "take"; readonly root: Root }
  | { readonly kind: "combine"; readonly table: Omit<Root, "children">; readonly rows: RowMerge };

export function revert(call: LibraryCall, target: RevertTarget, options: RevertOptions): Promise<Published> {
  const knownAtMs = knownAtMsOf(call, options.knownAt);
  return Publisher.run(call, async (publisher) => {
    const deeds = await deedsOf(call, target);
    if (!options.dryRun) return publisher.commit(deeds.map(plannerOf), options);
    const effects = await mapLimited(deeds, WIDTH, (deed) =>
      withRef(deed.call, (base, log) => predict(deed, base, log, knownAtMs)),
    );
    return publishedOf(effects.flat(), call.clock.now(), false);
  });
}

async function predict(deed: Deed, base: Base, log: VersionLog, knownAtMs: number | undefined): Promise<Effect[]> {
  const outcome = await judge(deed.call, base, await stepOf(deed, base, log));
  if (outcome.kind !== "take" && outcome.kind !== "combine")
    return outcome.kind === "keep" ? [] : [replacing(base, null)];
  checkKnownAt(knownAtMs, base.ref.latest);
  return [
    replacing(
      base,
      outcome.kind === "take" ? countRows(outcome.root.children) : await countMerged(outcome.table, outcome.rows),
    ),
  ];
}

function plannerOf(deed: Deed): Planner {
  const { call } = deed;
  async function plan(start: Draft): Promise<Draft> {
    const { base, tools } = start;
    const step = await stepOf(deed, base, tools.log);
    const outcome = await judge(call, base, step);
    if (outcome.kind === "keep") return start;
    const before = step.before?.version ?? -1;
    const draft = step.after
      ? start.withLedgers(reverting(start.ledgers, before, step.after.version, base.ref.nextVersion))
      : start.backAt(before);
    if (outcome.kind === "take") return draft.withTable(outcome.root, "revert");
    if (outcome.kind !== "combine") return draft.withoutSymbol();
    return draft.withTable(
      await writeMerged(call, tools.uploads, outcome.table, outcome.rows, async (nodes) => nodes),
      "revert",
    );
  }
  return { call, plan };
}

async function judge(call: SymbolCall, base: Base, { before, after }: Step): Promise<Outcome> {
  const { latest } = base.ref;
  if (!before && (!latest || isSameVersion(latest, after))) return { kind: latest ? "delete" : "keep" };
  const [was, left, own] = await all([before, after, latest].map((version) => version && rootOf(call, base, version)));
  if (!left && !own) return { kind: "take", root: was! };
  if (!left && (await sameRows({ call, root: was! }, { call, root: own! }))) return { kind: "keep" };
  if (!left || !own) throw conflict(call, "it has been written again since the commit deleted it");
  return judgeRows(call, was ?? { ...left, metadata: "null", children: [] }, left, own).catch(inSymbol(call.symbol));
}

/** The commit has made `left` of `was`, and the table is now `own`. */
async function judgeRows(call: SymbolCall, was: Root, left: Root, own: Root): Promise<Outcome> {
  const metadata = own.metadata === left.metadata ? was.metadata : own.metadata;
  const areSame = (a: Root, b: Root): Promise<boolean> => sameRows({ call, root: a }, { call, root: b });
  const keeping: Outcome = metadata === own.metadata ? { kind: "keep" } : { kind: "take", root: { ...own, metadata } };
  if ((await areSame(was, left)) || (await areSame(was, own))) return keeping;

  const keptColumns = sameShape(was, left);
  const [base, other] = [fittedTo(own, left), fittedTo(own, was)];
  if (await areSame(keptColumns ? base : left, own)) {
    const root = {
      ...(await confirmedUnder({ call, root: own }, { call, root: keptColumns ? other : was })),
      metadata,
    };
    return (await areSame(root, own)) ? keeping : { kind: "take", root };
  }
  // A load may have added or widened columns. Its rows can go while those stay.
  const lostNone = [...namesIn(left, was)].every(([from, to]) => from === to && left.schema.field(to));
  const ofColumns = conflict(call, "the columns or the index have changed, in the commit or since, and so have rows");
  if (!lostNone || !canHold(own, base) || !canHold(own, other)) throw ofColumns;
  if (own.index === null && !keyOf(own))
    throw conflict(call, "later commits have changed it too, and it has no index or key to tell their rows apart");

  const table = { ...own, metadata };
  const sides = { base: { call, root: base }, main: { call, root: own }, branch: { call, root: other } };
  const rows = await mergeRows(table, sides, undefined);
  if (rows.disputed.size > 0) throw conflict(call, `later commits have changed ${describeDisputes(rows, table)}`);
  if (!rows.addsAnything && !keptColumns) throw ofColumns;
  if (!rows.addsAnything) return keeping;
  await confirmMerged(
    { kind: "combine", table, rows, isChange: true },
    { base: sides.base, own: sides.main, other: sides.branch },
  );
  return { kind: "combine", table, rows };
}

/** An earlier table, whose columns have been renamed and dropped as in `own`. */
function fittedTo(own: Root, root: Root): Root {
  const renamed = ruledLike(own, root);
  const dropped = renamed.schema.names.filter((name) => !own.schema.field(name) && name !== renamed.index);
  if (dropped.length === 0) return renamed;
  const rules = renamed.rules.filter(({ columns }) => !columns.some((name) => dropped.includes(name)));
  return { ...withColumns(renamed, new Map(dropped.map((name) => [name, null]))), rules };
}

function conflict({ symbol }: SymbolCall, reason: string): FirnError {
  const advice = see("restore", "Revert the later commits first, or go back with restore.");
  return new FirnError("E_CONFLICT", say`In ${quote(symbol)}, ${reason}. Nothing was reverted. ${advice}`);
}
