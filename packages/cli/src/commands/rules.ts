// `firn rules`, and the flags that give rules to a load.

import { invalid, printable, quote, suggest } from "@firn/core/base";
import type { Description, Rules } from "@firn/firndb";
import type { Command } from "commander";
import { InvalidArgumentError, Option } from "commander";
import { gathering, names } from "../flags.ts";
import { aligned } from "../output/print.ts";
import type { Commands, Target } from "./commands.ts";
import type { CommitFlags } from "./commit-flags.ts";
import { addCommitFlags, commitOptionsIn, reportCommit } from "./commit-flags.ts";

export interface RuleFlags {
  readonly key?: string[];
  readonly notNull?: string[];
  readonly check?: Record<string, string>;
}

interface ChangeFlags extends RuleFlags, CommitFlags {
  readonly dropKey?: boolean;
  readonly dropNotNull?: string[];
  readonly dropCheck?: string[];
  readonly clear?: boolean;
}

const moreNames = gathering((text: string, earlier: string[] = []) => [...earlier, ...names(text)]);

export function addRuleFlags(command: Command): Command {
  return command
    .option(
      "--key <a,b>",
      "the columns that identify a row, together with the index; for the index alone, name that",
      names,
    )
    .option("--not-null <a,b>", "columns that may not be null", moreNames)
    .option(
      "--check <name=condition>",
      'a condition that no row may make false, as in "positive=price > 0"',
      gathering(checkIn),
    );
}

export function rulesIn({ key, notNull, check: checks }: RuleFlags): Rules | undefined {
  return (key ?? notNull ?? checks) && { key, notNull, checks };
}

export function addRulesCommand(commands: Commands): void {
  const description = "Show a symbol's rules, or add and drop some; the others stay";
  const example = 'firn rules wti --key Date --not-null Price --check "sane=Price < 1000"';
  const command = addRuleFlags(commands.addOnSymbol("rules <symbol>", description, example, rules))
    .addOption(new Option("--drop-key", "drop the key").conflicts("key"))
    .option("--drop-not-null <a,b>", "let these columns be null", moreNames)
    .option(
      "--drop-check <name>",
      "drop a check",
      gathering((name: string, earlier: string[] = []) => [...earlier, name]),
    )
    .option("--clear", "drop all the rules that it has");
  addCommitFlags(command);
}

export function ruleLines({ rules, index }: Pick<Description, "rules" | "index">): string[] {
  const { key, notNull = [], checks = {} } = rules ?? {};
  return aligned([
    ...(key ? [["key", [...new Set([index ?? [], key].flat())].join(", ")]] : []),
    ...(notNull.length > 0 ? [["not null", notNull.join(", ")]] : []),
    ...Object.entries(checks).map(([name, condition]) => [`check ${name}`, condition]),
  ]);
}

async function rules({ context, library, symbol }: Target, flags: ChangeFlags): Promise<void> {
  const { dropKey, dropNotNull, dropCheck, clear } = flags;
  if (!(rulesIn(flags) ?? dropKey ?? dropNotNull ?? dropCheck ?? clear)) {
    const description = await library.describe(symbol, context.callOptions);
    return context.report(description.rules, () =>
      description.rules ? ruleLines(description) : [`${printable(symbol)} has no rules.`],
    );
  }
  // In a transaction, so that a rule which another writer adds meanwhile is not lost.
  const { once, knownAt, message, ...options } = commitOptionsIn(flags);
  const { commits } = await library.transaction(
    async (tx) => tx.setRules(symbol, changed((await tx.describe(symbol)).rules, flags), options),
    { once, knownAt, message, ...context.callOptions },
  );
  if (commits[0]) return reportCommit(context, commits[0], flags);
  const { version, rows, committedAt } = await library.describe(symbol, context.callOptions);
  reportCommit(context, { symbol, version, rows, committedAt, applied: false, rowsAdded: 0, rowsRemoved: 0 }, flags);
}

function changed(stored: Rules | null, flags: ChangeFlags): Rules {
  const { key, notNull = [], checks = {} } = (!flags.clear && stored) || {};
  const { dropNotNull = [], dropCheck = [] } = flags;
  const [column, check] = [
    dropNotNull.find((name) => !notNull.includes(name)),
    dropCheck.find((name) => !Object.hasOwn(checks, name)),
  ];
  if (flags.dropKey && !key) throw invalid("It has no key to drop.");
  if (column !== undefined)
    throw invalid(`It has no rule that ${quote(column)} is not null.${suggest(column, notNull)}`);
  if (check !== undefined)
    throw invalid(
      `The table has no check ${quote(check)}.${suggest(check, Object.keys(checks)) || " `firn rules` lists those that it has."}`,
    );
  return {
    key: flags.dropKey ? undefined : (flags.key ?? key),
    notNull: [...notNull.filter((name) => !dropNotNull.includes(name)), ...(flags.notNull ?? [])],
    checks: {
      ...Object.fromEntries(Object.entries(checks).filter(([name]) => !dropCheck.includes(name))),
      ...flags.check,
    },
  };
}

function checkIn(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  // A name has no sign of a comparison, so that a condition without one, such as "a >= 1", is not cut in two.
  const [, name, condition] = /^([^=<>!~()'"`]+)=(?!=)(.*)$/s.exec(text) ?? [];
  if (!name?.trim()) throw new InvalidArgumentError('Give a name and a condition, as in "positive=price > 0".');
  if (Object.hasOwn(earlier, name.trim())) throw new InvalidArgumentError("Two checks have that name.");
  return { ...earlier, [name.trim()]: condition!.trim() };
}
