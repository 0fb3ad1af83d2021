// What a merge makes of the tables that two sides have made of one base. It reads rows, and writes nothing.

import type { Field } from "apache-arrow";
import { sameType } from "../../../rows/columns/types.ts";
import { uniteTypes } from "../../../rows/columns/unite.ts";
import { confirmParts, confirmRules } from "../../../rows/rules/confirm.ts";
import {
  demandsOf,
  keyOf,
  labelOf,
  placeOf,
  requireFit,
  ruledLike,
  rulesKeptBy,
  sameRules,
} from "../../../rows/rules/rules.ts";
import { reconcile } from "../../../rows/splice/reconcile.ts";
import { namedLike, originsOf } from "../../../rows/table/lineage.ts";
import type { Root, Rule } from "../../../rows/table/nodes.ts";
import type { TableShape } from "../../../rows/table/row-index.ts";
import { haveSameIndex } from "../../../rows/table/row-index.ts";
import type { StoredTable } from "../../../rows/table/tree.ts";
import { sameRows, sameShape, sameTable } from "../diff/same-table.ts";
import type { Line } from "./merge-keys.ts";
import type { RowMerge } from "./merge-rows.ts";
import { describeDisputes, mergeRows } from "./merge-rows.ts";

/** What a table has besides its columns and its rows. */
type Labels = Pick<Root, "metadata" | "rules">;

export type Judgement =
  /** The branch has nothing new. */
  | { readonly kind: "skip" }
  /** The main line's table stays, and the branch's change counts as merged. */
  | { readonly kind: "keep" }
  /** The branch's table replaces the main line's, perhaps under other `rules`, or the symbol is deleted as it was there. */
  | { readonly kind: "take"; readonly rules?: Root["rules"] }
  /** One side's rows, with metadata or rules of the other's. */
  | ({ readonly kind: "relabel"; readonly rowsFrom: Line } & Labels)
  /** Rows of both. Unless it is a change, it is as `keep`. */
  | {
      readonly kind: "combine";
      readonly rows: RowMerge;
      readonly table: Omit<Root, "children">;
      readonly isChange: boolean;
    }
  /** Unless `onConflict` names the side whose whole table wins. */
  | { readonly kind: "conflict"; readonly reason: string };

/** Null where there is no table. The base is `undefined` if the branch has deleted it. */
export interface Three {
  readonly base: StoredTable | null | undefined;
  readonly own: StoredTable | null;
  readonly other: StoredTable | null;
}

export function keepsMain(judgement: Judgement): boolean {
  return judgement.kind === "keep" || (judgement.kind === "combine" && !judgement.isChange);
}

/** Those that the merged rows have yet to be held against. */
export function rulesToConfirm(judgement: Judgement): readonly Rule[] {
  return (judgement.kind === "combine" ? judgement.table.rules : "rules" in judgement && judgement.rules) || [];
}

/** At least one side has a table. */
export async function judgeTables(
  tables: Three,
  baseNumber: number | null,
  winner: Line | undefined,
): Promise<Judgement> {
  const { base, own, other } = tables;
  const conflict = { kind: "conflict", reason: reasonOf(base, own, other, baseNumber) } as const;
  if (!own || !other)
    return base && (await sameTable(base, (own ?? other)!)) ? { kind: own ? "take" : "keep" } : conflict;
  const renamed = base && { ...base, root: namedLike(own.root, base.root) };
  const fits = renamed && haveSameColumns(renamed.root, own.root, other.root) && canHold(own.root, renamed.root);
  const rowsFrom = fits && own.root.index !== null ? undefined : await sideWithAllChanges(base, own, other);
  if (!rowsFrom && !fits) return conflict;

  const { root } = rowsFrom === "branch" ? other : own;
  const { rules, disputed } = mergeRules(root, base?.root, own.root, other.root, winner);
  if (disputed && !winner) return { kind: "conflict", reason: `both changed ${disputed}` };
  const metadata = mergedMetadata(base?.root, own.root, other.root);
  const isRelabelled = metadata !== root.metadata || !sameRules({ ...root, rules }, root);
  if (rowsFrom)
    return isRelabelled
      ? { kind: "relabel", rowsFrom, metadata, rules }
      : { kind: rowsFrom === "main" ? "keep" : "take" };

  const schema = reconcile(root, other.root.schema, { dynamic: false });
  const table = { schema, index: root.index, lineage: root.lineage, metadata, rules };
  if (table.index === null && !keyOf(table)) return conflict;
  const rows = await mergeRows(table, { base: renamed!, main: own, branch: other }, winner);
  if (rows.disputed.size > 0 && !winner)
    return { kind: "conflict", reason: `both changed ${describeDisputes(rows, table)}` };
  return { kind: "combine", rows, table, isChange: rows.addsAnything || isRelabelled };
}

/** Throws `E_RULE` if the merged table would break its rules. Each side has checked its own rows against its own. */
export async function confirmMerged(judgement: Judgement, { own, other }: Three): Promise<void> {
  const sides = [own, other].filter((side) => side !== null);
  const vouchersFor = (table: Omit<Root, "children">): StoredTable[] =>
    sides.map(({ call, root }) => ({ call, root: ruledLike(table, root) }));
  if (judgement.kind === "combine") {
    const { table, rows } = judgement;
    // Rows are merged by the key, so they cannot come to repeat one that both sides have.
    const vouchers = vouchersFor(table);
    const shared = vouchers.map(({ root }) => new Set(rulesKeptBy(root, table)));
    const rules = table.rules.filter((rule) => !shared.every((kept) => kept.has(rule)));
    if (judgement.isChange && rules.length > 0)
      await confirmParts(own!.call, { ...table, rules }, rows.pieces, vouchers);
  } else if ((judgement.kind === "relabel" || judgement.kind === "take") && judgement.rules) {
    const { call, root } = judgement.kind === "relabel" && judgement.rowsFrom === "main" ? own! : other!;
    await confirmRules(call, { ...root, rules: judgement.rules }, vouchersFor(root));
  }
}

/** Each rule is as the side that changed it has left it. `table` is the one that they are for, and `disputed` names one that both changed. */
export function mergeRules(
  table: Root,
  base: Root | undefined,
  own: Root,
  other: Root,
  winner: Line | undefined,
): { rules: Rule[]; disputed: string | undefined } {
  const sides = { main: ruledLike(table, own), branch: ruledLike(table, other) };
  const [before, ours, theirs] = [
    base && demandsOf(ruledLike(table, base)),
    demandsOf(sides.main),
    demandsOf(sides.branch),
  ];
  const isDisputed = (place: string): boolean =>
    new Set([before, ours, theirs].map((demands) => demands?.get(place))).size === 3;
  const sideOf = (place: string): Line =>
    isDisputed(place)
      ? (winner ?? "main")
      : ours.get(place) === before?.get(place) && ours.get(place) !== theirs.get(place)
        ? "branch"
        : "main";
  const disputed = [...sides.main.rules, ...sides.branch.rules].find((rule) => isDisputed(placeOf(rule)));
  const rules = (["main", "branch"] as const).flatMap((line) => {
    const taken = sides[line].rules.filter((rule) => sideOf(placeOf(rule)) === line);
    if (winner || !disputed) requireFit({ rules: taken, index: sides[line].index }, table);
    return taken;
  });
  return { rules, disputed: disputed && labelOf(disputed, table.index) };
}

/** The side whose rows lack no change of the other's. */
async function sideWithAllChanges(
  base: Three["base"],
  own: StoredTable,
  other: StoredTable,
): Promise<Line | undefined> {
  if ((await sameRows(own, other)) || (base && (await sameRows(base, other)))) return "main";
  return base && (await sameRows(base, own)) ? "branch" : undefined;
}

/** A change of the columns that both have made is no obstacle. Columns of one name that have different pasts are. */
function haveSameColumns(base: Root, own: Root, other: Root): boolean {
  const [ownOrigins, otherOrigins] = [originsOf(own), originsOf(other)];
  const old = new Set(originsOf(base).values());
  const areSameColumns = own.schema.names.every((name) => {
    const [ours, theirs] = [ownOrigins.get(name)!, otherOrigins.get(name) ?? name];
    return ours === theirs || (!old.has(ours) && !old.has(theirs));
  });
  return sameShape(own, other) && areSameColumns;
}

/** Whether the rows of `table` can be read in `shape`, but for any columns that this lacks. */
export function canHold(shape: TableShape, table: TableShape): boolean {
  const fits = ({ name, type }: Field): boolean => {
    const wider = shape.schema.field(name)?.type ?? type;
    return sameType(uniteTypes(wider, type, "dynamic") ?? type, wider);
  };
  const hasIndex = shape.index === null ? table.index === null : haveSameIndex(table, shape);
  return hasIndex && table.schema.fields.every(fits);
}

/** Most changes leave no metadata, so only metadata that the branch has given counts as its change. */
function mergedMetadata(base: Root | undefined, own: Root, other: Root): string {
  return other.metadata !== "null" && other.metadata !== base?.metadata ? other.metadata : own.metadata;
}

function reasonOf(
  base: StoredTable | null | undefined,
  own: StoredTable | null,
  other: StoredTable | null,
  baseNumber: number | null,
): string {
  if (!own) return "the main line deleted it, and the branch changed it";
  if (!other) return "the branch deleted it, and the main line changed it";
  if (base === null) return "both created it, with different tables";
  if (!base) return `both changed it, and the branch has deleted its version ${baseNumber}, which was merged last`;
  if (sameShape(own.root, other.root) && own.root.index === null && !keyOf(own.root))
    return "both changed it, and it has no index or key to merge by";
  return "both changed it, and its columns or its index too";
}
