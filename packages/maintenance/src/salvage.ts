// Reads as much of a log as can be read.
import { all } from "@firn/core/async/fan-out";
import type { SymbolCall } from "@firn/core/call";
import type { DamagedObject } from "@firn/core/errors";
import type { Entry } from "@firn/core/version-map/log";
import { LogReader } from "@firn/core/version-map/log-reader";
import type { Span } from "@firn/core/version-map/span";
import { damageIn } from "./checker.ts";

export interface Salvaged {
  readonly entries: Entry[];
  readonly lost: { readonly span: Span; readonly damage: DamagedObject }[];
}

export async function salvageLog(
  call: SymbolCall,
  spans: readonly Span[],
  reader = new LogReader(call.objects),
): Promise<Salvaged> {
  const parts = await all(
    spans.map(async (span) => {
      let entries: Entry[] = [];
      const damaged = await damageIn(async () => {
        entries = await reader.entries(call.symbol, [span]);
        return [];
      });
      return { entries, lost: damaged.map((damage) => ({ span, damage })) };
    }),
  );
  return { entries: parts.flatMap(({ entries }) => entries), lost: parts.flatMap(({ lost }) => lost) };
}
