import { RecordKind } from "../codec/record.ts";
import { struct, text } from "../codec/shapes.ts";
import type { Runtime } from "../runtime.ts";
import { noteKey, timedId } from "../storage/keys.ts";
import type { ImmutableObjects } from "../storage/objects.ts";

const NOTE = new RecordKind("note", struct({ symbol: text }));

/** Tells a later sweep that a symbol has garbage. A lost note costs space until the next full sweep, and nothing else. */
export function leaveNote(
  objects: ImmutableObjects,
  { clock, random }: Runtime,
  symbol: string,
  timeMs = clock.now(),
): Promise<void> {
  const key = noteKey(symbol, timedId(timeMs, random));
  return objects.create(key, NOTE.encode(objects, key, { symbol }));
}
