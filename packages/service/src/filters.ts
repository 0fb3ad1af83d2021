// The JSON form of a filter or an expression: the name of the method that makes it, its subject, and its arguments.
// So `col("price").gt(100)` is { $: "term", name: "gt", of: [{ $: "term", name: "col", of: ["price"] }, 100] }.
import { col, lit } from "@firn/core";
import { invalid, show } from "@firn/core/base";
import { nodeOf } from "@firn/core/calls";

const METHODS = new Set(
  "eq ne lt le gt ge between isIn isNull isNotNull matches add sub mul div abs neg and or not".split(" "),
);

/** It is built by the calls that a program would make, so it meets the same checks and limits. */
export function termOf(name: string, [subject, ...rest]: readonly unknown[]): unknown {
  if (name === "col") return col(subject as string);
  if (name === "lit") return lit(subject as number);
  if (name === "matches" && rest.length > 1) return termOf(name, [subject, patternOf(rest as [string, string])]);
  const method = METHODS.has(name) && typeof subject === "object" && Reflect.get(subject ?? {}, name);
  if (typeof method === "function") return method.apply(subject, rest);
  // This says best what is wrong with `col("a") and …`.
  if (["and", "or", "not"].includes(name)) nodeOf(subject);
  throw invalid(`A filter cannot apply ${show(name)} to ${show(subject)}.`);
}

function patternOf([source, flags]: [string, string]): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw invalid(`${show(source)} is not a regular expression.`, error);
  }
}
