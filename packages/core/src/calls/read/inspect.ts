// The calls that read about symbols and versions, and no rows.

import { invalid } from "../../base/errors.ts";
import { option, say, see } from "../../base/hints.ts";
import { sum } from "../../base/lists.ts";
import { integerValue } from "../../rows/columns/read-values.ts";
import { publicRules } from "../../rows/rules/rules.ts";
import { positionIn } from "../../rows/table/mapping.ts";
import { hasPackedColumn, type Segment, segmentCount } from "../../rows/table/nodes.ts";
import { indexType } from "../../rows/table/row-index.ts";
import { allSegments } from "../../rows/table/tree.ts";
import type { Json } from "../../storage/call.ts";
import { symbolKey } from "../../storage/keys.ts";
import type { Version } from "../../versions/version-map/log.ts";
import type { LibraryCall, SymbolCall } from "../library-call.ts";
import { withVersion } from "./find-version.ts";
import type { Description, MetadataResult, PlanOptions, ReadPlan, VersionInfo, VersionOptions } from "./types.ts";
import { loadView, withRef } from "./view.ts";

export function versionInfo(stored: Version): VersionInfo {
  const { version, committedAtMs, knownAtMs, operation, message, rows, author, merged } = stored;
  const times = { committedAt: new Date(committedAtMs), knownAt: new Date(knownAtMs) };
  return {
    version,
    ...times,
    operation,
    message,
    rows,
    ...(author !== null && { author }),
    ...(merged.length > 0 && { merged: [...merged] }),
  };
}

export function readMetadata(call: SymbolCall, { asOf }: VersionOptions): Promise<MetadataResult> {
  return withVersion(call, asOf, ({ version, root }) => ({
    symbol: call.symbol,
    version: version.version,
    committedAt: new Date(version.committedAtMs),
    metadata: JSON.parse(root.metadata) as Json,
  }));
}

export function describe(call: SymbolCall, { asOf }: VersionOptions): Promise<Description> {
  return withVersion(call, asOf, ({ version, root }) => {
    const first = root.children[0]?.first;
    const last = root.children.at(-1)?.last;
    const bounded = root.index !== null && first !== undefined && last !== undefined;
    return {
      symbol: call.symbol,
      ...versionInfo(version),
      schema: root.schema.toArrow(),
      index: root.index,
      rules: publicRules(root.rules),
      range: bounded ? { from: integerValue(first, indexType(root)), to: integerValue(last, indexType(root)) } : null,
      segments: sum(root.children, segmentCount),
      bytes: sum(root.children, ({ bytes }) => bytes),
    };
  });
}

export function plan(call: SymbolCall, { asOf, packed, mapped }: PlanOptions): Promise<ReadPlan> {
  return withVersion(call, asOf, async ({ version, root }) => {
    const segments = await allSegments(call, root.children);
    if (!packed && segments.some(hasPackedColumn)) {
      const toPlain = see(
        "toPlain",
        'For files that they can read, pass `encoding: "plain"` to createLibrary or setLibraryOptions, and to compact, which converts the latest versions.',
      );
      const decoder = say`If your reader has a decoder, pass ${option("packed", "`packed: true`")}.`;
      throw invalid(
        say`Version ${version.version} has packed columns, which other engines cannot read. ${toPlain} ${decoder}`,
      );
    }
    if (!mapped && segments.some(({ mapping }) => mapping)) {
      const way = say`Pass ${option("mapped", "`mapped: true`")}, and follow each segment's \`columns\`.`;
      throw invalid(
        say`The columns of version ${version.version} have been altered, so its files may have other names than the table. ${way}`,
      );
    }
    const columnsOf = (segment: Segment): Record<string, string | null> =>
      Object.fromEntries(
        root.schema.names.map((name) => [name, segment.schema.names[positionIn(segment, name) ?? -1] ?? null]),
      );
    return {
      symbol: call.symbol,
      version: version.version,
      schema: root.schema.toArrow(),
      index: root.index,
      segments: segments.map((segment) => {
        const { name, rows, bytes } = segment;
        const key = symbolKey("data", call.symbol, name);
        const file = { key: call.objects.fullKey(key), url: call.objects.url(key), rows, bytes };
        return mapped ? { ...file, columns: columnsOf(segment) } : file;
      }),
    };
  });
}

export async function listVersions(call: SymbolCall): Promise<VersionInfo[]> {
  const versions = await withRef(call, (base, log) => log.versions(base));
  return unlessDeleted(call, versions.reverse().map(versionInfo));
}

export async function hasSymbol(call: SymbolCall): Promise<boolean> {
  const { ref } = await loadView(call);
  if (!ref.latest) await call.confirmExists();
  return ref.latest !== null;
}

/** An empty list may be empty because the library is gone. */
export async function unlessDeleted<T>(call: LibraryCall, list: T[]): Promise<T[]> {
  if (list.length === 0) await call.confirmExists();
  return list;
}
