// A check's condition is kept as its author wrote it. This finds the columns in that text, and renames them there.

import { FirnError, invalid } from "../../base/errors.ts";
import type { Hint } from "../../base/hints.ts";
import { option, say } from "../../base/hints.ts";
import { printable, quote } from "../../base/wording.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { isText, valueType } from "../columns/types.ts";
import type { Mention, Spelled } from "../compute/filter-text.ts";
import { namesColumn, parseFilter } from "../compute/filter-text.ts";
import { Predicate } from "../compute/predicate.ts";
import { Terms } from "../compute/terms.ts";
import type { Rule } from "../table/nodes.ts";

const PLAIN_NAME = /^(?!(and|or|not|in|is|between|null|true|false)$)[\p{L}_][\p{L}\p{N}_]*$/iu;

/** Throws if the condition cannot be read, or does not fit the table. */
export function checkOf(name: string, condition: string, schema: TableSchema): Rule {
  const { columns } = inCheck(name, () => {
    const mentions: Mention[] = [];
    const predicate = new Predicate(parseFilter(condition, mentions), new Terms(schema));
    for (const mention of mentions) refuseUnclear(mention, schema);
    return predicate;
  });
  return { kind: "check", columns, name, condition };
}

/** Words the failure of some work on a check's condition. */
export function inCheck<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof FirnError)) throw error;
    const subject = `the check ${quote(name)}`;
    const isOwn = (hint: Hint): boolean => hint.kind === "option" && hint.name === "where";
    const reworded = error.phrase.reworded((hint) => (isOwn(hint) ? say`${subject}` : undefined));
    throw error.withMessage(
      error.hints.some(isOwn) ? reworded : say`The check ${quote(name)} does not fit. ${reworded}`,
    );
  }
}

/** The condition, with each column's name spelt in one way. */
export function meaningOf({ condition }: Rule, schema: TableSchema): string {
  return respelled(condition, schema, ({ text }) => backquoted(text));
}

export function renamedIn(condition: string, schema: TableSchema, names: ReadonlyMap<string, string>): string {
  return respelled(condition, schema, ({ text, quotes, start, end }) => {
    const name = names.get(text) ?? text;
    if (name === text) return condition.slice(start, end);
    return !quotes && PLAIN_NAME.test(name) ? name : backquoted(name);
  });
}

function respelled(condition: string, schema: TableSchema, spell: (column: Spelled) => string): string {
  const mentions: Mention[] = [];
  parseFilter(condition, mentions);
  const columns = mentions.flatMap(({ column, operands }) => {
    const type = schema.field(column.text)?.type;
    return [
      column,
      ...operands.filter(({ text, quotes }) => quotes === "`" || (type && namesColumn(text, type, schema))),
    ];
  });
  return columns.reduceRight(
    (text, column) => text.slice(0, column.start) + spell(column) + text.slice(column.end),
    condition,
  );
}

function backquoted(name: string): string {
  return `\`${name.replaceAll("`", "``")}\``;
}

/** Beside a column of text, any word is a value. Nobody sees what a check lets through, so it may leave no such doubt. */
function refuseUnclear({ column, operands }: Mention, schema: TableSchema): void {
  if (!isText(valueType(schema.field(column.text)!.type))) return;
  const word = operands.find(({ text, quotes }) => quotes !== "`" && quotes !== "'" && schema.field(text))?.text;
  if (word === undefined) return;
  throw invalid(
    say`In ${option("where")}, ${quote(word)} could be a column or a value. Write ${printable(backquoted(word))} for the column, or put the value in single quotes.`,
  );
}
