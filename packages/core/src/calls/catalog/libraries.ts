// Creating, finding and deleting libraries. These calls see the keys of the whole store.
import { isDeepStrictEqual } from "node:util";
import { mapLimited } from "../../base/async/fan-out.ts";
import { DamagedObject, FirnError, hasCode } from "../../base/errors.ts";
import { checkFormat, FORMAT } from "../../rows/codec/record/record.ts";
import { ROWS_PER_SEGMENT } from "../../rows/table/nodes.ts";
import type { Call } from "../../storage/call.ts";
import type { SwappedKey } from "../../storage/keys.ts";
import { escapeName, unescapeName } from "../../storage/names.ts";
import type { StoredConfig } from "./config.ts";
import { type Config, configKey, libraryFolder, readConfig, updateConfig, writable } from "./config.ts";
import { probeConditions } from "./probe.ts";
import type { LibraryOptions } from "./types.ts";
import { logRaising } from "./upgrade/raise-format.ts";

const DEFAULTS = {
  dynamicSchema: false,
  dedup: false,
  rowsPerSegment: ROWS_PER_SEGMENT.packed,
  compression: "lz4",
  encoding: "packed",
} as const;
const WIDTH = 16;

export async function findLibrary({ objects }: Call, folder: string): Promise<StoredConfig | undefined> {
  const found = await readConfig(objects, folder);
  if (found?.config.state !== "live") return undefined;
  const { config } = found;
  checkFormat(config.readFormat, "read this library");
  // A copy under another name brings its objects along. Another library's config, put here by mistake, does not.
  if (config.folder !== folder) {
    const ids = (await objects.list(folder, "/")).filter(({ key }) => key.endsWith("/"));
    if (ids.length > 0 && !ids.some(({ key }) => key === `${folder}${config.id}/`))
      throw new DamagedObject(configKey(folder), "belongs to another library");
  }
  return found;
}

export function createLibrary(call: Call, folder: string, options: LibraryOptions): Promise<Config> {
  const id = call.random.id();
  const blank = {
    ...DEFAULTS,
    state: "live",
    sequence: 0,
    id,
    readFormat: FORMAT,
    writeFormat: FORMAT,
    folder,
  } as const;
  let probed: Promise<void> | undefined;
  return updateConfig(call, folder, async (found) => {
    if (found?.id === id) return found;
    if (found?.state === "live") throw new FirnError("E_ALREADY_EXISTS", "It exists already. Open it with library().");
    probed ??= probeConditions(call, `${folder}${id}/probe` as SwappedKey);
    await probed;
    return withOptions(blank, options);
  });
}

/** Gives the config that has them. */
export async function setLibraryOptions(call: Call, folder: string, options: LibraryOptions): Promise<Config> {
  let from = FORMAT;
  const config = await updateConfig(call, folder, (found) => {
    const live = writable(found, "There is no such library.");
    const changed = withOptions(live, options);
    from = Math.min(from, live.readFormat);
    return isDeepStrictEqual(changed, live) ? live : changed;
  });
  if (from < config.readFormat) logRaising(call, from);
  return config;
}

/** The swap is what deletes it; a purge that was cut short is finished by the next call. */
export async function deleteLibrary(call: Call, folder: string): Promise<void> {
  let id: string | undefined;
  const config = await updateConfig(call, folder, (found) => {
    id ??= found?.id;
    // A library that has taken the name since is not the one that was meant.
    if (!found || found.id !== id) return found;
    checkFormat(found.writeFormat, "delete this library");
    return found.state === "live" ? { ...found, state: "deleted" as const } : found;
  });
  if (config) await purge(call, folder);
}

/** A number of rows that is the default of one encoding becomes that of the other. */
function withOptions(config: Config, options: LibraryOptions): Config {
  const { dynamicSchema = config.dynamicSchema, dedup = config.dedup } = options;
  const { compression = config.compression, encoding = config.encoding } = options;
  const hasDefaultRows = config.rowsPerSegment === ROWS_PER_SEGMENT[config.encoding];
  const { rowsPerSegment = hasDefaultRows ? ROWS_PER_SEGMENT[encoding] : config.rowsPerSegment } = options;
  return { ...config, dynamicSchema, dedup, rowsPerSegment, compression, encoding };
}

/** Lists first and reads the config second: an id has objects only once the config holds it, so a new library is safe. */
async function purge({ objects }: Call, folder: string): Promise<void> {
  const listed = await objects.list(folder);
  const now = (await readConfig(objects, folder))?.config;
  const doomed = listed
    .map(({ key }) => key)
    .filter((key) => {
      const [, id, rest] = /^([0-9a-f]{16})\/(.*)$/.exec(key.slice(folder.length)) ?? [];
      // A new library's probe comes before its config.
      return id !== undefined && (now?.id === id ? now.state !== "live" : rest !== "probe");
    });
  await objects.deleteMany(doomed);
  await objects.deleteUnfinished(folder);
}

export async function listLibraries(call: Call, application: string): Promise<string[]> {
  const names = await namesIn(call, `${escapeName(application)}/`);
  const live = await mapLimited(names, WIDTH, (name) => isListed(call, libraryFolder(application, name)));
  return names.filter((_, at) => live[at]);
}

export async function listApplications(call: Call): Promise<string[]> {
  const names = await namesIn(call, "");
  const libraries = await mapLimited(names, 4, (name) => listLibraries(call, name));
  return names.filter((_, at) => libraries[at]!.length > 0);
}

/** A library that this release cannot open is listed all the same, and says why when it is opened. */
async function isListed({ objects }: Call, folder: string): Promise<boolean> {
  try {
    return (await readConfig(objects, folder))?.config.state === "live";
  } catch (error) {
    if (!hasCode(error, "E_CORRUPT", "E_FORMAT_TOO_NEW")) throw error;
    // Some other program's file may be called `config` too.
    return (await objects.list(folder, "/")).some(({ key }) => /\/[0-9a-f]{16}\/$/.test(key));
  }
}

async function namesIn({ objects }: Call, prefix: string): Promise<string[]> {
  const folders = (await objects.list(prefix, "/")).filter(({ key }) => key.endsWith("/"));
  return folders.flatMap(({ key }) => unescapeName(key.slice(prefix.length, -1)) ?? []).sort();
}
