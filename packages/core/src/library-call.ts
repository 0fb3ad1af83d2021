// What a call on a library works with. Each layer below takes only its own part of this.
import type { CommitResources } from "./commit/commit.ts";
import type { Config } from "./records/config.ts";
import type { PinCache } from "./records/pin-cache.ts";
import { symbolKey } from "./storage/keys.ts";
import type { TableContext, TableFiles, TableResources } from "./table/context.ts";

/** Its `objects` are those under the library's id. */
export interface LibraryCall extends CommitResources, TableResources {
  readonly config: Config;
  readonly pins: PinCache;
  /** Reads the config again, and fails unless this library still exists. */
  confirmExists(): Promise<void>;
}

export interface SymbolCall extends LibraryCall, Omit<TableContext, keyof TableResources> {
  readonly symbol: string;
}

export function onSymbol(call: LibraryCall, symbol: string): SymbolCall {
  const { objects } = call;
  const files: TableFiles = {
    places: objects,
    requestBytes: objects.requestBytes,
    keepsNoBytes: objects.keepsNoBytes,
    keyOf: (kind, name) => symbolKey(kind, symbol, name),
    read: (key, range, into) => objects.require(key, range, into),
  };
  return { ...call, symbol, files };
}
