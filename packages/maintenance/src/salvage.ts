// Reads as much of a log as can be read.
import { all, DamagedObject } from "@firn/core/base";
import type { SymbolCall } from "@firn/core/calls";
import { type Entry, LogReader, type Span, VERSION_KEY } from "@firn/core/versions";
import { asDamage } from "./checker.ts";

export interface Salvaged {
  readonly entries: Entry[];
  readonly lost: { readonly span: Span; readonly damage: DamagedObject }[];
}

export async function salvageLog(
  call: SymbolCall,
  spans: readonly Span[],
  reader = new LogReader(call.objects),
): Promise<Salvaged> {
  const parts = await all(spans.map((span) => reader.entries(call.symbol, [span]).catch(asDamage)));
  return {
    entries: parts.flatMap((part) => (part instanceof DamagedObject ? [] : part)),
    lost: parts.flatMap((part, at) => (part instanceof DamagedObject ? { span: spans[at]!, damage: part } : [])),
  };
}

export async function readVersionKey(
  { objects }: SymbolCall,
  key: string,
): Promise<ReturnType<typeof VERSION_KEY.decode>> {
  return VERSION_KEY.decode(objects, key, await objects.require(key));
}
