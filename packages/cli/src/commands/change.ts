// The commands that change a symbol without a file.
import { FirnError } from "@firn/core/errors";
import { printable, quote } from "@firn/core/wording";
import type { Library } from "@firn/firndb";
import { Option } from "commander";
import type { Context } from "../context.ts";
import { names, versionNumbers } from "../flags.ts";
import { counted, report } from "../output/print.ts";
import type { Commands } from "./commands.ts";
import { addCommitFlags, type CommitFlags, commitOptionsIn, reportCommit } from "./commit-flags.ts";
import { addBoundFlags, type RangeFlags, rangeIn, versionIn } from "./row-flags.ts";

interface RemoveFlags extends RangeFlags, CommitFlags {
  readonly versions?: number[];
  readonly staged?: boolean;
  readonly yes?: boolean;
}

export function addChangeCommands(commands: Commands): void {
  const finalize = commands
    .add<CommitFlags & { mode?: "append" | "write"; sort?: boolean; ids?: string[] }>(
      "finalize <symbol>",
      "Make one version of a symbol's staged chunks",
      "firn finalize ticks --sort",
      async (context, [symbol], { mode, sort, ids, ...flags }) => {
        const options = { mode, sort, ids, ...commitOptionsIn(flags), ...context.callOptions };
        reportCommit(context, await (await context.library()).finalize(symbol!, options), flags);
      },
    )
    .addOption(
      new Option("--mode <mode>", "add to the symbol, or replace its rows (default: append)").choices([
        "append",
        "write",
      ]),
    )
    .option("--sort", "merge chunks that overlap")
    .option("--ids <a,b>", "take only these chunks", names);
  addCommitFlags(finalize);

  const restore = commands
    .add<CommitFlags & { snapshot?: string }>(
      "restore <symbol> [version|time]",
      "Make a version with the rows of an older one",
      'firn restore wti 3 -m "undo the bad drop"',
      (context, [symbol, version], flags) => {
        const { snapshot } = flags;
        if ((version === undefined) === (snapshot === undefined))
          context.refuse("name a version, a time or --snapshot, and only one");
        const asOf = snapshot === undefined ? versionIn(context, version!) : { snapshot };
        return context.withSymbol(symbol!, async (library) =>
          reportCommit(
            context,
            await library.restore(symbol!, asOf, { ...commitOptionsIn(flags), ...context.callOptions }),
            flags,
          ),
        );
      },
    )
    .option("--snapshot <name>", "the version that a snapshot pins");
  addCommitFlags(restore);

  const remove = commands
    .add<RemoveFlags>(
      "rm <symbol>",
      "Delete a symbol, or some of its versions, rows or staged chunks",
      "firn rm wti --versions 2,3",
      (context, [symbol], flags) => context.withSymbol(symbol!, (library) => rm(context, library, symbol!, flags)),
    )
    .addOption(
      new Option("--versions <a,b>", "only these versions").argParser(versionNumbers).conflicts(["from", "to"]),
    )
    .addOption(new Option("--staged", "only the chunks that wait for finalize").conflicts(["versions", "from", "to"]));
  addBoundFlags(remove, "to delete, in a new version")
    .option("-m, --message <text>", "a note for that version")
    .option("-y, --yes", "do not ask before deleting every version")
    .option("--json", "print JSON");

  commands
    .add<{ json?: boolean }>(
      "prune <symbol>",
      "Delete every version but the latest",
      "firn prune wti",
      (context, [symbol], { json }) =>
        context.withSymbol(symbol!, async (library) => {
          const before = await liveVersions(context, library, symbol!);
          await library.prunePrevious(symbol!, context.callOptions);
          const left = new Set(await liveVersions(context, library, symbol!));
          reportDeleted(
            symbol!,
            before.filter((version) => !left.has(version)),
            json,
          );
        }),
    )
    .option("--json", "print JSON");
}

async function rm(context: Context, library: Library, symbol: string, flags: RemoveFlags): Promise<void> {
  const { callOptions } = context;
  if (flags.staged) {
    if (!(await library.stagedSymbols(callOptions)).includes(symbol))
      throw new FirnError("E_NO_STAGED_DATA", `${quote(symbol)} has no staged chunks.`);
    await library.deleteStaged(symbol, callOptions);
    return report(flags.json, { symbol, staged: false }, () => [`${printable(symbol)}: deleted the staged chunks`]);
  }
  if ((flags.from ?? flags.to) !== undefined) {
    const range = rangeIn(flags, await library.describe(symbol, callOptions));
    return reportCommit(
      context,
      await library.deleteRange(symbol, range, { message: flags.message, ...callOptions }),
      flags,
    );
  }
  const live = await liveVersions(context, library, symbol);
  const doomed = new Set(flags.versions ?? live);
  if (live.every((version) => doomed.has(version)))
    await context.confirm(`Delete ${quote(symbol)} with its ${counted(live.length, "version")}`, flags.yes);
  await (flags.versions
    ? library.deleteVersions(symbol, [...doomed], callOptions)
    : library.deleteSymbol(symbol, callOptions));
  reportDeleted(symbol, [...doomed], flags.json);
}

async function liveVersions(context: Context, library: Library, symbol: string): Promise<number[]> {
  return (await context.versionsOf(library, symbol)).map(({ version }) => version);
}

function reportDeleted(symbol: string, versions: readonly number[], json: boolean | undefined): void {
  report(json, { symbol, deleted: versions.toSorted((a, b) => a - b) }, () => [
    `${printable(symbol)}: deleted ${counted(versions.length, "version")}`,
  ]);
}
