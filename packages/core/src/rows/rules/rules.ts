// A table's rules: as callers give them, and what becomes of them when the table changes. Nothing here reads a row.

import { isDeepStrictEqual } from "node:util";
import { DataType } from "apache-arrow";
import { FirnError } from "../../base/errors.ts";
import { option, say, see } from "../../base/hints.ts";
import { printable, quote, quoteAll } from "../../base/wording.ts";
import { sameType, valueType } from "../columns/types.ts";
import { namedLike, namesIn } from "../table/lineage.ts";
import type { Root, Rule } from "../table/nodes.ts";
import type { TableShape } from "../table/row-index.ts";
import { checkOf, meaningOf, renamedIn } from "./checks.ts";

/** What every row of a table must keep. A call that would break one fails with `E_RULE`. */
export interface Rules {
  /** Together with the index, if there is one, these columns identify a row. `[]` is the index alone. */
  readonly key?: readonly string[] | undefined;
  readonly notNull?: readonly string[] | undefined;
  /** A name, and a filter's text that no row may make false. A null makes it unknown, which passes. */
  readonly checks?: Readonly<Record<string, string>> | undefined;
}

export type Ruled = TableShape & Pick<Root, "rules">;

const UNNAMED = { name: "", condition: "" };

/** Throws `E_SCHEMA` if they do not fit the table. */
export function takeRules(given: Rules | null, shape: TableShape): Rule[] {
  const { key, notNull = [], checks = {} } = given ?? {};
  for (const name of [...(key ?? []), ...notNull]) shape.schema.position(name);
  if (key?.length === 0 && shape.index === null)
    throw new FirnError("E_SCHEMA", "The key is the index alone, but there is no index. Name the columns of the key.");
  return [
    ...(key ? [{ kind: "key" as const, columns: [...new Set(key)], ...UNNAMED }] : []),
    ...[...new Set(notNull)].map((name) => ({ kind: "notNull" as const, columns: [name], ...UNNAMED })),
    ...Object.entries(checks).map(([name, condition]) => checkOf(name, condition, shape.schema)),
  ];
}

export function publicRules(rules: readonly Rule[]): Rules | null {
  if (rules.length === 0) return null;
  const key = rules.find(({ kind }) => kind === "key");
  const notNull = rules.flatMap(({ kind, columns }) => (kind === "notNull" ? columns : []));
  const checks = rules.flatMap(({ kind, name, condition }) => (kind === "check" ? [[name, condition]] : []));
  return {
    ...(key && { key: [...key.columns] }),
    ...(notNull.length > 0 && { notNull }),
    ...(checks.length > 0 && { checks: Object.fromEntries(checks) }),
  };
}

/** The columns of the key besides the index, or `undefined` if there is no key. */
export function keyOf({ rules, index }: Pick<Ruled, "rules" | "index">): string[] | undefined {
  return rules.find(({ kind }) => kind === "key")?.columns.filter((name) => name !== index);
}

/** The index, if there is one, and then the other columns of the key. */
export function wholeKeyOf(table: Pick<Ruled, "rules" | "index">): string[] | undefined {
  const key = keyOf(table);
  return key && (table.index === null ? key : [table.index, ...key]);
}

/** Completes "… breaks". */
export function labelOf(rule: Rule, index: string | null): string {
  if (rule.kind === "key") return `the key (${quoteAll(wholeKeyOf({ rules: [rule], index })!)})`;
  if (rule.kind === "notNull") return `the rule that ${quote(rule.columns[0]!)} is not null`;
  return `the check ${quote(rule.name)} (${printable(rule.condition.slice(0, 300))})`;
}

/** A table has at most one rule in each place. */
export function placeOf({ kind, name, columns }: Rule): string {
  return `${kind} ${kind === "notNull" ? columns[0] : name}`;
}

/** By their places, what the rules demand. It is equal for two that only spell a key or a name differently. */
export function demandsOf({ rules, index, schema }: Ruled): Map<string, string> {
  const demandOf = (rule: Rule): unknown =>
    rule.kind === "key"
      ? [index, keyOf({ rules: [rule], index })!.sort()]
      : rule.kind === "check" && meaningOf(rule, schema);
  return new Map(rules.map((rule) => [placeOf(rule), JSON.stringify(demandOf(rule))]));
}

/** The two have the same names for their columns. */
export function sameRules(a: Ruled, b: Ruled): boolean {
  return isDeepStrictEqual(demandsOf(a), demandsOf(b));
}

/** The rules of `table` that rows are sure to keep if they have kept those of `earlier`. */
export function rulesKeptBy(earlier: Ruled, table: Ruled): Rule[] {
  if (
    table.rules.length === 0 ||
    (earlier.rules === table.rules && earlier.schema === table.schema && earlier.index === table.index)
  )
    return [...table.rules];
  const [before, after] = [demandsOf(earlier), demandsOf(table)];
  // A value is rounded to the type of a float before it is compared, so a wider type can give another answer.
  const comparesAlike = (name: string): boolean => {
    const types = [earlier, table].map(({ schema }) => valueType(schema.field(name)!.type));
    return sameType(types[0]!, types[1]!) || !types.some(DataType.isFloat);
  };
  return table.rules.filter(
    (rule) =>
      before.get(placeOf(rule)) === after.get(placeOf(rule)) &&
      (rule.kind !== "check" || rule.columns.every(comparesAlike)),
  );
}

/**
 * The rules of a table that takes the place of `stored`, or with `extend` adds rows to it. Only a table that takes its
 * place may lose a rule, and only if the caller gives others.
 */
export function rulesAfter(
  stored: Ruled | undefined,
  shape: TableShape,
  given: Rules | null | undefined,
  mode: "extend" | "replace",
): readonly Rule[] {
  if (!stored || (mode === "replace" && given !== undefined)) return takeRules(given ?? null, shape);
  requireFit(stored, shape);
  if (!given) return stored.rules;
  const more = takeRules(given, shape);
  const [held, asked] = [stored.rules, more].map((rules) => demandsOf({ ...shape, rules }));
  const changed = stored.rules.find(
    (rule) => (asked!.get(placeOf(rule)) ?? held!.get(placeOf(rule))) !== held!.get(placeOf(rule)),
  );
  if (changed)
    throw new FirnError(
      "E_SCHEMA",
      say`It has ${labelOf(changed, shape.index)}, but ${option("rules")} asks for another. ${CHANGE_THEM}`,
    );
  const added = more.filter((rule) => !held!.has(placeOf(rule)));
  return added.length === 0 ? stored.rules : [...stored.rules, ...added];
}

export const CHANGE_THEM = see("setRules", "Change the rules with setRules first.");

/** Throws `E_RULE` unless the rules of one table mean the same in another. */
export function requireFit({ rules, index }: Pick<Ruled, "rules" | "index">, shape: TableShape): void {
  for (const rule of rules) {
    const lost = rule.columns.find((name) => !shape.schema.field(name));
    const problem =
      lost !== undefined
        ? `It would lack the column ${quote(lost)}, which ${labelOf(rule, index)} needs.`
        : rule.kind === "key" &&
          index !== shape.index &&
          `It would have another index, and so lose ${labelOf(rule, index)}.`;
    if (problem) throw new FirnError("E_RULE", say`${problem} ${CHANGE_THEM}`);
  }
}

/** The table's rules once its columns have these names. */
export function renamedRules({ rules, schema }: Ruled, names: ReadonlyMap<string, string>): readonly Rule[] {
  const isRenamed = (name: string): boolean => (names.get(name) ?? name) !== name;
  return rules.map((rule) =>
    rule.columns.some(isRenamed)
      ? {
          ...rule,
          columns: rule.columns.map((name) => names.get(name) ?? name),
          condition: rule.condition && renamedIn(rule.condition, schema, names),
        }
      : rule,
  );
}

/** The same table and its rules, with the names that its columns have in `other`. */
export function ruledLike(other: Pick<Root, "schema" | "lineage">, root: Root): Root {
  const renamed = namedLike(other, root);
  return renamed === root ? root : { ...renamed, rules: renamedRules(root, namesIn(other, root)) };
}

/** A table that comes back takes the rules of the `latest` one, if there is that. Its rows have yet to be checked. */
export function underRulesOf(latest: Root | undefined, root: Root): Root {
  if (!latest) return root;
  const ruled = ruledLike(root, latest);
  requireFit(ruled, root);
  return { ...root, rules: ruled.rules };
}
