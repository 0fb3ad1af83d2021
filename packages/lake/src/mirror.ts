// Brings one exported table up to date: finish what is there, write files, swap the state, publish it, and remove the garbage.
import { isDeepStrictEqual } from "node:util";
import { all, FirnError, quote } from "@firn/core/base";
import { contentsOf, epochOf, type Source } from "./data-files.ts";
import { deltaCommitOf, deltaCommitPath, LAST_CHECKPOINT, publishDelta } from "./delta.ts";
import { type Loaded, overtaken, type TableFolder } from "./folder.ts";
import { icebergCommitOf, metadataNumberOf, publishIceberg, VERSION_HINT } from "./iceberg.ts";
import { aged, firstState, holds, neededFiles, type State, withCommit } from "./state.ts";

export interface Job {
  readonly symbol: string;
  readonly folder: TableFolder;
  /** INVARIANT: it was read before the version was. So a slow run cannot put an older version over a newer one. */
  readonly loaded: Loaded | undefined;
  /** None if the symbol has been deleted. Its `mark` is another after each change to the symbol, even one that undoes the last. */
  readonly source: (Source & { readonly version: number; readonly mark: string }) | undefined;
  readonly graceMs: number;
  now(): number;
}

/** Gives the state that it has published. It asks for a new start if another run gets in its way. */
export async function mirror({ symbol, folder, loaded: found, source, graceMs, now }: Job): Promise<State> {
  await folder.list();
  let loaded = found ?? (await claim(folder, symbol));
  await check(folder, loaded, symbol);
  await publish(folder, loaded);

  const { state } = loaded;
  const version = source?.version ?? null;
  const contents = source
    ? await contentsOf(source, folder, state)
    : { ...state, location: folder.location, layouts: [], files: [] };
  const mark = source?.mark;
  if (!holds(state, contents, version)) {
    loaded = (await folder.swap({ ...withCommit(state, contents, version, now()), mark }, loaded)) ?? lose();
    await publish(folder, loaded);
  } else if (mark !== state.mark) {
    // The symbol has changed and come back to these rows. A slow run may hold the rows in between, and must lose its swap.
    loaded = (await folder.swap({ ...state, mark }, loaded)) ?? lose();
  }
  return tidy(folder, loaded, aged(loaded.state, now(), graceMs), graceMs);
}

function lose(): never {
  throw overtaken();
}

async function claim(folder: TableFolder, symbol: string): Promise<Loaded> {
  const [path] = folder.paths;
  if (path !== undefined) await folder.refuse(undefined, `it has ${quote(path)}, and no state of Firn's`);
  return (await folder.swap(firstState(symbol, folder.location), undefined)) ?? lose();
}

async function check(folder: TableFolder, loaded: Loaded, symbol: string): Promise<void> {
  const { state } = loaded;
  if (state.symbol !== symbol)
    throw new FirnError(
      "E_CONFLICT",
      `Its folder is that of ${quote(state.symbol)}, since this file system ignores case. Export the two to different targets.`,
    );
  const foreign = folder.paths.find(
    (path) => deltaCommitOf(path) > state.lastCommit || metadataNumberOf(path) > state.lastMetadata,
  );
  if (foreign) await folder.refuse(loaded, `Firn did not write ${quote(foreign)}`);
  const missing = state.commits
    .slice(0, -1)
    .map(({ commit }) => deltaCommitPath(commit))
    .find((path) => !folder.has(path));
  if (missing) await folder.refuse(loaded, `${quote(missing)} has been deleted`);
}

async function publish(folder: TableFolder, loaded: Loaded): Promise<void> {
  const { state } = loaded;
  const commit = state.commits.at(-1);
  if (!commit) return;
  const areOwn = await all([publishDelta(folder, state, commit), publishIceberg(folder, state, commit)]);
  if (areOwn.includes(false))
    await folder.refuse(loaded, `its latest ${areOwn[0] ? "Iceberg" : "Delta"} commit is not Firn's`);
}

/** If another run has come meanwhile, it is left to that one. */
async function tidy(folder: TableFolder, loaded: Loaded, older: State, graceMs: number): Promise<State> {
  // A run that failed has left files that nothing needs now. They may have rows that have been erased since.
  const hasStrays = folder.paths.some((path) => epochOf(path) === older.epoch + 1);
  const state = hasStrays ? { ...older, epoch: older.epoch + 1 } : older;
  if (!isDeepStrictEqual(state, loaded.state)) {
    const swapped = await folder.swap(state, loaded);
    if (!swapped) return loaded.state;
    if (state.lastMetadata > loaded.state.lastMetadata) await publish(folder, swapped);
  }
  const garbage = garbageOf(folder.paths, state);
  for (const paths of garbage) await folder.delete(paths);
  if (garbage.flat().length > 0) await folder.deleteUnfinished(graceMs);
  return state;
}

/** In the order of deleting, so that no file names one that has gone. Only files that Firn has named are among them. */
function garbageOf(paths: readonly string[], state: State): string[][] {
  const { commit = state.lastCommit + 1, metadata = state.lastMetadata + 1 } = state.commits[0] ?? {};
  const needed = neededFiles(state);
  const tests = [
    (path: string) => state.commits.length === 0 && [LAST_CHECKPOINT, VERSION_HINT].includes(path),
    (path: string) => deltaCommitOf(path) < commit || metadataNumberOf(path) < metadata,
    (path: string) => icebergCommitOf(path) < commit || (epochOf(path) <= state.epoch && !needed.has(path)),
  ];
  return tests.map((isGarbage) => paths.filter(isGarbage).sort());
}
