import type { Library, ObjectStore, Store } from "@firn/core";
import { FirnError, inContext, invalid, quote } from "@firn/core/base";
import { aBoolean, aString, createStore, OPEN_OPTIONS, takeOptions } from "@firn/core/calls";
import { compact } from "./compact.ts";
import type { MaintainOptions, MaintainReport, Report } from "./reports.ts";
import { SWEEP_OPTIONS, sweep } from "./sweep.ts";

/** Compacts and then sweeps each library of a scope. */
export async function maintainBackend(backend: ObjectStore, given: MaintainOptions = {}): Promise<MaintainReport> {
  const options = takeScope(given);
  const { concurrency, logger, signal, onProgress, dryRun, graceMs, full } = options;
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
      const step = async <R extends Report>(work: (opened: Library) => Promise<R>): Promise<R | null> => {
        try {
          const report = await work(await store.library(library, { signal }));
          problems.push(...report.problems.map((problem) => ({ application, library, ...problem })));
          return report;
        } catch (error) {
          if (!(error instanceof FirnError) || signal?.aborted) throw error;
          problems.push({ application, library, symbol: null, key: null, problem: error.message });
          return null;
        }
      };
      libraries.push({
        application,
        library,
        compact: await step((opened) => compact(opened, { dryRun, signal, onProgress })),
        sweep: await step((opened) => sweep(opened, { graceMs, full, dryRun, signal, onProgress })),
      });
    }
  }
  return { ok: problems.length === 0, libraries, problems };
}

function takeScope(given: MaintainOptions): MaintainOptions {
  try {
    const { readOnly: _, threads: __, author: ___, ...open } = OPEN_OPTIONS;
    const options = takeOptions(given, { ...SWEEP_OPTIONS, ...open, library: aString, allApplications: aBoolean });
    const { application, library, allApplications } = options;
    if (library !== undefined && application === undefined)
      throw invalid("A library needs its application: several may have one of that name.");
    if (application === undefined && !allApplications)
      throw invalid("No scope is given. Name an application, or ask for `allApplications`.");
    if (application !== undefined && allApplications)
      throw invalid("Name an application or ask for `allApplications`, but not both.");
    return options;
  } catch (error) {
    throw inContext("maintain the store", error);
  }
}
