// The upkeep reports, for people.
import { printable, sum } from "@firn/core/base";
import type * as T from "@firn/firndb";
import { aligned, counted, size } from "./print.ts";

export function compactLines({ compacted, busy, dryRun, problems, skipped }: T.CompactReport): string[] {
  if (skipped) return [skipped];
  return [
    ...compacted.map(
      ({ symbol, segmentsBefore, segmentsAfter, versionKeysMerged, segmentsConverted, segmentsTrimmed }) =>
        printable(
          `${symbol}: ${counted(segmentsBefore, "segment")} to ${segmentsAfter}, ${counted(versionKeysMerged, "version key")} merged` +
            (segmentsConverted ? `, ${counted(segmentsConverted, "segment")} converted` : "") +
            (segmentsTrimmed ? `, dropped columns left out of ${counted(segmentsTrimmed, "segment")}` : ""),
        ),
    ),
    ...busy.map((symbol) => `${printable(symbol)}: left for the next run, since writers kept changing it`),
    ...problems.map(problemLine),
    `${dryRun ? "Would compact" : "Compacted"} ${counted(compacted.length, "symbol")}.`,
  ];
}

export function pruneLines({ pruned, dryRun }: T.PruneResult): string[] {
  const total = counted(
    sum(pruned, ({ versions }) => versions.length),
    "version",
  );
  return [
    ...pruned.map(({ symbol, versions, kept }) =>
      printable(
        `${symbol}: ${versions.length === 1 ? "version" : "versions"} ${runs(versions)}, which leaves ${kept.toLocaleString("en-US")}`,
      ),
    ),
    `${dryRun ? "Would delete" : "Deleted"} ${total} of ${counted(pruned.length, "symbol")}.`,
  ];
}

export function upgradeLines({
  library,
  dryRun,
  from,
  to,
}: T.UpgradeReport & { library: string; dryRun: boolean }): string[] {
  const change = `${dryRun ? "would be upgraded" : "upgraded"} from format ${from} to ${to}`;
  return [`${printable(library)}: ${from === to ? `has format ${to} already` : change}`];
}

export function sweepLines({
  swept,
  seals,
  transactions,
  branches,
  deferred,
  left,
  objects,
  bytes,
  dryRun,
  problems,
  skipped,
}: T.SweepReport): string[] {
  if (skipped) return [skipped];
  const amount = (freed: { objects: number; bytes: number }): string =>
    `${counted(freed.objects, "object")}, ${size(freed.bytes)}`;
  return [
    ...swept.map((freed) => `${printable(freed.symbol)}: ${amount(freed)}`),
    ...(seals.objects > 0 ? [`seals of deleted snapshots: ${amount(seals)}`] : []),
    ...(transactions ? [`records of transactions: ${amount(transactions)}`] : []),
    ...(branches ? [`remains of deleted branches: ${amount(branches)}`] : []),
    ...deferred.map(
      ({ symbol, retryAt }) =>
        `${printable(symbol)}: has garbage within the grace period; sweep again after ${retryAt.toISOString()}, with --full`,
    ),
    ...left.map((kept) => `${printable(kept.symbol)}: left ${amount(kept)}: ${kept.reason}`),
    ...problems.map(problemLine),
    `${dryRun ? "Would free" : "Freed"} ${amount({ objects, bytes })}.`,
  ];
}

export function maintainLines({ libraries, problems }: T.MaintainReport): string[] {
  if (libraries.length === 0) return ["There is no library."];
  return libraries.flatMap(({ application, library, branch, prune, compact, sweep }) => {
    const own = problems.filter(
      (each) => each.application === application && each.library === library && each.branch === branch,
    );
    const failures = compact && sweep && prune !== null ? [] : own.filter(({ symbol }) => symbol === null);
    const lines = [
      ...(prune && !sweep?.skipped ? pruneLines(prune) : []),
      ...(compact ? compactLines(compact) : []),
      ...(sweep ? sweepLines(sweep) : []),
      ...failures.map(problemLine),
    ];
    return [
      printable(`${application}/${library}${branch === undefined ? "" : `, branch ${branch}`}`),
      ...[...new Set(lines)].map((line) => `  ${line}`),
    ];
  });
}

export function verifyLines({ symbols, objects, bytes, problems }: T.VerifyReport): string[] {
  const affected = ({ versions, snapshots, branches }: T.VerifyProblem): string[] => {
    const parts = [
      versions.length > 0 && `versions ${runs(versions)}`,
      snapshots.length > 0 && `snapshots ${snapshots.join(", ")}`,
      branches && `branches ${branches.join(", ")}`,
    ].filter(Boolean);
    return parts.length > 0 ? [printable(`  It affects ${parts.join(", and ")}.`)] : [];
  };
  return [
    ...problems.flatMap((problem) => [problemLine(problem), ...affected(problem)]),
    `Checked ${counted(symbols, "symbol")}, ${counted(objects, "object")}, ${size(bytes)} of rows: ${problems.length === 0 ? "no problem" : counted(problems.length, "problem")}.`,
  ];
}

export function repairLines({ symbol, fault, repaired, latest, versions, choices }: T.RepairReport): string[] {
  const state = `${counted(versions, "live version")}${latest === null ? "" : `, the latest being ${latest}`}`;
  if (fault === null) return [printable(`${symbol}: the ref and the log are sound, with ${state}.`)];
  return [
    `${symbol}: ${fault}`,
    ...choices.map((choice) => `  ${choice}`),
    `${repaired ? "Repaired" : "A repair would give"}: ${state}.`,
  ].map(printable);
}

export function usageLines({ symbols, transactions, branches = [], problems }: T.UsageReport): string[] {
  const kinds = ["live", "historical", "staged", "reclaimable"] as const;
  const extra = (symbol: string, live: number, reclaimable = 0) => ({
    symbol,
    live,
    historical: 0,
    staged: 0,
    reclaimable,
  });
  const all = [
    ...symbols,
    ...branches.map(({ name, bytes }) => extra(`(branch ${name})`, bytes)),
    ...(transactions ? [extra("(transactions)", transactions.aborted, transactions.committed)] : []),
  ];
  const rows = all.map((each) => [each.symbol, ...kinds.map((kind) => size(each[kind]))]);
  const total = ["(total)", ...kinds.map((kind) => size(sum(all, (each) => each[kind])))];
  return [
    ...aligned([["symbol", ...kinds], ...rows, total], [false, true, true, true, true]),
    ...problems.map(problemLine),
  ];
}

function problemLine({ symbol, key, problem }: T.Problem): string {
  return printable(["problem", symbol, key, problem].filter((part) => part !== null).join(": "));
}

/** Ascending numbers, as in "0-3, 7". */
function runs(numbers: readonly number[]): string {
  const starts = [...numbers.keys()].filter((at) => numbers[at - 1] !== numbers[at]! - 1);
  return starts
    .map((at, run) => [...new Set([numbers[at], numbers[(starts[run + 1] ?? numbers.length) - 1]])].join("-"))
    .join(", ");
}
