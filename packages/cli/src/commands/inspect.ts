import { FirnError } from "@firn/core/errors";
import { printable, quote } from "@firn/core/wording";
import type { VersionInfo } from "@firn/firndb";
import type { Commands } from "../context.ts";
import { counted, report } from "../output/print.ts";

export function addInspectCommands(commands: Commands): void {
  commands
    .add<{ snapshot?: string; json?: boolean }>(
      "ls [prefix]",
      "List the symbols",
      "firn ls fx/",
      async (context, [prefix], flags) => {
        const symbols = await (await context.library()).listSymbols({
          prefix,
          snapshot: flags.snapshot,
          signal: context.signal,
        });
        report(flags.json, symbols, () => symbols.map(printable));
      },
    )
    .option("--snapshot <name>", "those that a snapshot pins")
    .option("--json", "print JSON");

  commands
    .add<{ json?: boolean }>(
      "log <symbol>",
      "List a symbol's versions, newest first",
      "firn log wti",
      (context, [symbol], flags) =>
        context.withSymbol(symbol!, async (library) => {
          const versions = await library.listVersions(symbol!, { signal: context.signal });
          if (versions.length === 0) throw new FirnError("E_NO_SUCH_SYMBOL", `There is no symbol ${quote(symbol!)}.`);
          report(flags.json, versions, () => versions.flatMap(logLines).slice(0, -1));
        }),
    )
    .option("--json", "print JSON");
}

function logLines({ version, operation, rows, committedAt, knownAt, message }: VersionInfo): string[] {
  return [
    `version ${version}  ${printable(operation)}, ${counted(rows, "row")}`,
    `Date:   ${committedAt.toISOString()}`,
    ...(knownAt.getTime() === committedAt.getTime() ? [] : [`Known:  ${knownAt.toISOString()}`]),
    ...(message ? ["", ...message.split(/\r?\n/).map((line) => `    ${printable(line)}`)] : []),
    "",
  ];
}
