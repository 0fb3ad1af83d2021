// The options and results of the calls on libraries and snapshots.
import type { Compression } from "../../rows/codec/compression/compression.ts";
import type { Encoding } from "../../rows/codec/packed/layout.ts";
import type { CallOptions, Json, Metadata } from "../../storage/call.ts";
import type { Moment, SymbolChoice } from "../read/types.ts";

/** Given when the library is created. `setLibraryOptions` changes them. */
export interface LibraryOptions {
  /** Lets later data add, omit and widen columns. */
  readonly dynamicSchema?: boolean | undefined;
  /** Lets a write share the previous version's segments where they hold the same rows. */
  readonly dedup?: boolean | undefined;
  /** By default 262,144, or 100,000 in a plain library. */
  readonly rowsPerSegment?: number | undefined;
  /** By default `"lz4"`. */
  readonly compression?: Compression | undefined;
  /** By default `"packed"`, which is smaller and quicker. Other engines can read the files of `"plain"`. */
  readonly encoding?: Encoding | undefined;
}

export interface SnapshotOptions extends CallOptions, SymbolChoice {
  readonly metadata?: Metadata | undefined;
  /** Pins what the symbols held then. */
  readonly asOf?: Moment | undefined;
  /** Pins these versions of these symbols. Without `symbols`, `prefix` or `asOf`, it pins nothing else. */
  readonly versions?: Readonly<Record<string, number>> | undefined;
}

export interface BranchOptions extends CallOptions {
  /** Starts from what the symbols held then. By default, from the latest versions. */
  readonly asOf?: Moment | undefined;
  /** Short for `asOf: { snapshot }`. */
  readonly snapshot?: string | undefined;
}

export interface BranchInfo {
  readonly name: string;
  readonly createdAt: Date;
}

export interface SnapshotInfo {
  readonly name: string;
  readonly createdAt: Date;
  readonly metadata: Json;
}
