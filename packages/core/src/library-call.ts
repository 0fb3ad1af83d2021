// What a call on a library works with. Each layer below takes only its own part of this.

import type { CommitResources } from "./commit/resources.ts";
import type { Config } from "./records/config.ts";
import type { PinCache } from "./records/pin-cache.ts";
import { symbolKey } from "./storage/keys.ts";
import type { TableContext, TableFiles, TableResources } from "./table/context.ts";
import type { Base } from "./version-map/ref.ts";

export interface Views {
  /** With `afresh`, the ref must be read again, as after an object has gone missing. */
  of(call: SymbolCall, afresh: boolean): Promise<Base>;
}

/** Its `objects` are those under the library's id. */
export interface LibraryCall extends CommitResources, TableResources {
  readonly config: Config;
  readonly pins: PinCache;
  /** Set in a batch and in a transaction, whose reads do not simply take each ref as it is now. */
  readonly views: Views | undefined;
  /** Whom its commits are recorded as coming from. */
  readonly author: string | null;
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
