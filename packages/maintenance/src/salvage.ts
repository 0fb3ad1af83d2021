// Reads as much of a log as can be read.
import { all, type DamagedObject } from "@firn/core/base";
import type { SymbolCall } from "@firn/core/calls";
import { type Entry, LogReader, type Span } from "@firn/core/versions";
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
