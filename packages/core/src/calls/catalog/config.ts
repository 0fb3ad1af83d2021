// A library's config. Everything else of the library lies under the id that it holds.

import { FirnError } from "../../base/errors.ts";
import type { Compression } from "../../rows/codec/compression/compression.ts";
import type { Encoding } from "../../rows/codec/packed/layout.ts";
import { checkFormat, FORMAT, type Places, RecordKind } from "../../rows/codec/record/record.ts";
import { flag, int, oneOf, type Shaped, since, struct, text } from "../../rows/codec/record/shapes.ts";
import type { Call } from "../../storage/call.ts";
import type { SwappedKey } from "../../storage/keys.ts";
import { escapeName } from "../../storage/names.ts";
import type { Objects } from "../../storage/objects.ts";
import { swapKey } from "../../storage/swap.ts";

const CONFIG = struct({
  state: oneOf("live", "deleted"),
  /** Counts swaps, so that the content never repeats. */
  sequence: int,
  id: text,
  /** The lowest format that a release must know to read the library, and to write to or sweep it. */
  readFormat: int,
  writeFormat: int,
  /** Where it was made. A copy may lie elsewhere. */
  folder: text,
  dynamicSchema: flag,
  dedup: flag,
  rowsPerSegment: int,
  compression: oneOf<Compression>("lz4", "zstd", "none"),
  /** Format 1 has no packed columns, whatever a new library has by default. */
  encoding: since(2, oneOf<Encoding>("plain", "packed"), "plain"),
});
export type Config = Shaped<typeof CONFIG>;

const RECORD = new RecordKind("config", CONFIG);

/** The config is the one object that is not tied to the library's id. */
const PLACES: Places = { place: () => "config" };

export function libraryFolder(application: string, library: string): string {
  return `${escapeName(application)}/${escapeName(library)}/`;
}

export function configKey(folder: string): SwappedKey {
  return `${folder}config` as SwappedKey;
}

export interface StoredConfig {
  readonly config: Config;
  readonly tag: string;
  readonly bytes: Uint8Array;
}

/** `objects` are those of the whole store. */
export async function readConfig(objects: Objects, folder: string): Promise<StoredConfig | undefined> {
  const found = await objects.get(configKey(folder));
  return found && { ...found, config: RECORD.decode(PLACES, configKey(folder), found.bytes) };
}

/**
 * Swaps the config to what `change` makes of it, and gives the one that then stands. `change` runs again after a lost race,
 * and gives back its argument to leave things as they are. Whatever is written has this release's format.
 */
export async function updateConfig<C extends Config | undefined>(
  call: Call,
  folder: string,
  change: (found: Config | undefined) => C | Promise<C>,
): Promise<C> {
  for (;;) {
    const found = await readConfig(call.objects, folder);
    const changed = await change(found?.config);
    if (!changed || changed === found?.config) return changed;
    const next = { ...changed, sequence: (found?.config.sequence ?? 0) + 1, readFormat: FORMAT, writeFormat: FORMAT };
    const bytes = RECORD.encode(PLACES, configKey(folder), next);
    if ((await swapKey(call, configKey(folder), bytes, found?.tag)) !== undefined) return next;
  }
}

export function writable(config: Config | undefined, ifAbsent: string): Config {
  if (config?.state !== "live") throw new FirnError("E_NO_SUCH_LIBRARY", ifAbsent);
  checkFormat(config.writeFormat, "change this library");
  return config;
}

/** The newest config that a store has seen of each library, so that all its handles write with the same options. */
export class KnownConfigs {
  readonly #configs = new Map<string, Config>();

  note(folder: string, config: Config): void {
    const known = this.#configs.get(folder + config.id);
    if (!known || known.sequence < config.sequence) this.#configs.set(folder + config.id, config);
  }

  of(folder: string, id: string): Config {
    return this.#configs.get(folder + id)!;
  }
}
