// The one version that all the parts of a table's view show.
import type { Pin, Side, TableInfo, VersionInfo } from "../../src/wire.ts";
import type { Scene } from "../base/parts.tsx";
import { numberIn } from "../base/route.ts";
import { spaced } from "../base/words.ts";

/** A list for choosing has at most this many versions, those nearest to the one that is shown. */
const CHOICES = 200;

export interface Shown extends Scene {
  readonly symbol: string;
  readonly info: TableInfo;
  readonly asOf: Pin;
  /** The oldest first. `undefined` until they have come. */
  readonly versions: readonly VersionInfo[] | undefined;
  readonly isLatest: boolean;
}

/** What `against` in the URL can be. */
export function othersOf({ versions = [], info, place }: Shown): [value: string, text: string][] {
  const start = Math.max(versions.findIndex(({ version }) => version === info.version) - CHOICES / 2, 0);
  const near = versions
    .slice(start, start + CHOICES)
    .filter(({ version }) => version !== info.version)
    .reverse();
  return [
    ...(place.branch ? [["main", "the main line"] as [string, string]] : []),
    ...near.map(({ version, message, operation }): [string, string] => [
      String(version),
      `version ${version}: ${(message ?? spaced(operation)).slice(0, 50)}`,
    ]),
  ];
}

export function sideOf(against: string | undefined): Side | undefined {
  const asOf = numberIn(against);
  return against === "main" ? { isMain: true } : asOf === undefined ? undefined : { asOf };
}
