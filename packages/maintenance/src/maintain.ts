import type { Library, ObjectStore, PruneResult, Store } from "@firn/core";
import { doing, FirnError, invalid, option, quote, say } from "@firn/core/base";
import { aBoolean, aString, createStore, OPEN_OPTIONS, RETENTION, takeOptions } from "@firn/core/calls";
import { compact } from "./compact.ts";
import type { MaintainOptions, MaintainReport, Report } from "./reports.ts";
import { SWEEP_OPTIONS, sweep } from "./sweep.ts";
import { whySkipped } from "./upgrade.ts";

/** Prunes if it is asked to, compacts, and then sweeps each library of a scope, and each of its branches. */
export async function maintainBackend(backend: ObjectStore, given: MaintainOptions = {}): Promise<MaintainReport> {
  const options = doing("maintain the store", () => takeScope(given));
  const { concurrency, logger, signal } = options;
  const storeOf = (application: string | undefined): Store =>
    createStore(backend, { application, concurrency, logger });
  const applications =
    options.application === undefined ? await storeOf(undefined).listApplications({ signal }) : [options.application];

  const libraries: MaintainReport["libraries"] = [];
  const problems: MaintainReport["problems"] = [];
  for (const application of applications) {
    const store = storeOf(application);
    // A scope that names nothing is a mistake, which cron should hear of.
    const names =
      options.library === undefined
        ? await store.listLibraries({ signal })
        : [(await store.library(options.library, { signal })).name];
    if (names.length === 0 && !options.allApplications) {
      throw new FirnError(
        "E_NO_SUCH_LIBRARY",
        `Cannot maintain the application ${quote(application)}: it has no library.`,
      );
    }
    for (const library of names) {
      const open = (): Promise<Library> => store.library(library, { signal });
      libraries.push(await maintainOne({ application, library }, open, options, problems));
      // Whatever keeps them from being listed has failed the sweep too.
      const branches = await open()
        .then((main) => (whySkipped(main.format) ? [] : main.listBranches({ signal })))
        .catch((error: unknown) => {
          throwUnlessProblem(error, options);
          return [];
        });
      for (const { name: branch } of branches) {
        const openBranch = async (): Promise<Library> => (await open()).branch(branch, { signal });
        libraries.push(await maintainOne({ application, library, branch }, openBranch, options, problems));
      }
    }
  }
  return { ok: problems.length === 0, libraries, problems };
}

type Maintained = MaintainReport["libraries"][number];

async function maintainOne(
  place: Omit<Maintained, "compact" | "sweep">,
  open: () => Promise<Library>,
  options: MaintainOptions,
  problems: MaintainReport["problems"],
): Promise<Maintained> {
  const { signal, onProgress, dryRun, graceMs, full, keepMs, keepVersions } = options;
  const step = async <R extends object>(work: (opened: Library) => Promise<R & Partial<Report>>): Promise<R | null> => {
    try {
      const report = await work(await open());
      for (const problem of report.problems ?? []) problems.push({ ...place, ...problem });
      return report;
    } catch (error) {
      throwUnlessProblem(error, options);
      const isDeletedMeanwhile = place.branch !== undefined && error.code === "E_NO_SUCH_LIBRARY";
      if (!isDeletedMeanwhile) problems.push({ ...place, symbol: null, key: null, problem: error.message });
      return null;
    }
  };
  const common = { dryRun, signal, onProgress };
  const prunes = keepMs !== undefined || keepVersions !== undefined;
  const prune = async (opened: Library): Promise<PruneResult> =>
    whySkipped(opened.format)
      ? { dryRun: dryRun ?? false, pruned: [] }
      : opened.prune({ ...common, keepMs, keepVersions });
  return {
    ...place,
    ...(prunes && { prune: await step(prune) }),
    compact: await step((opened) => compact(opened, common)),
    sweep: await step((opened) => sweep(opened, { ...common, graceMs, full })),
  };
}

function throwUnlessProblem(error: unknown, { signal }: MaintainOptions): asserts error is FirnError {
  if (!(error instanceof FirnError) || signal?.aborted) throw error;
}

function takeScope(given: MaintainOptions): MaintainOptions {
  const { readOnly: _, threads: __, author: ___, ...open } = OPEN_OPTIONS;
  const options = takeOptions(given, {
    ...SWEEP_OPTIONS,
    ...RETENTION,
    ...open,
    library: aString,
    allApplications: aBoolean,
  });
  const { application, library, allApplications } = options;
  if (library !== undefined && application === undefined)
    throw invalid("A library needs its application: several may have one of that name.");
  if (application === undefined && !allApplications)
    throw invalid(say`No scope is given. Name an application, or ask for ${option("allApplications")}.`);
  if (application !== undefined && allApplications)
    throw invalid(say`Name an application or ask for ${option("allApplications")}, but not both.`);
  return options;
}
