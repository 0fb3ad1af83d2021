// What every call has, whatever it works on.

import type { Runtime } from "../base/runtime.ts";
import type { Observation } from "../base/telemetry.ts";
import type { Objects } from "./objects.ts";

/** Totals so far of one call. */
export interface Progress {
  readonly rows: number;
  readonly bytes: number;
  /** Each is present where it is known beforehand. */
  readonly totalRows?: number | undefined;
  readonly totalBytes?: number | undefined;
  /** Present in a batch and in upkeep, which go symbol by symbol. */
  readonly symbols?: number | undefined;
  readonly totalSymbols?: number | undefined;
}

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

/** What JSON holds exactly. The type takes any object, since an interface is never assignable to `Json`. */
export type Metadata = Json | object;

export interface CallOptions {
  /** Aborting gives `E_ABORTED`, or `E_COMMIT_UNKNOWN` if the last step of a change had been sent. */
  readonly signal?: AbortSignal | undefined;
}

export interface LongCallOptions extends CallOptions {
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** What one public call works with. */
export interface Call extends Runtime {
  readonly objects: Objects;
  readonly observation: Observation;
  readonly signal: AbortSignal | undefined;
  /** Set in a call on a library. It raises one of an older format, and must precede whatever makes a new record reachable. */
  readonly raiseFormat?: () => Promise<void>;
}
