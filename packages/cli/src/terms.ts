// The library's messages point to its options and calls. At the command line those are flags and commands.
import type { Hint } from "@firn/core/base";

const TERMS: Record<string, string> = {
  decimal: "--decimal point or --decimal comma",
  rows: "--head or --tail",
  listSymbols: "See `firn ls`.",
  listVersions: "See `firn log`.",
  listSnapshots: "See `firn snapshot ls`.",
  listBranches: "See `firn branch ls`.",
  params: "--param or --number, which fill ? and $1 in turn,",
  "cache.dir": "--cache",
  dir: "--cache",
  keepMs: "--keep",
  deleted: "`firn ls --deleted`",
  deleteStaged: "Or discard them with `firn rm --staged --ids`.",
  toPlain:
    "For files that they can read, pass --encoding plain to `firn library create` or `firn library set`, and to `firn compact`, which converts the latest versions.",
  setRules: "Change the rules with `firn rules` first.",
  rules: "the command",
  log: "See `firn log`.",
  restore: "Revert the later commits first, or go back with `firn restore`.",
  restoreAll: "Rename it back, or use `firn restore-all`.",
  deleteSymbol: "To delete everything, use `firn rm`.",
};

export function flagFor(option: string): string {
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function inCommandTerms(hint: Hint): string | undefined {
  if (hint.kind === "row") return undefined;
  return TERMS[hint.name] ?? (hint.kind === "option" ? flagFor(hint.name) : undefined);
}
