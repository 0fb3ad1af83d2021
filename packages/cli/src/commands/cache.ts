import { clearCache } from "@firn/firndb";
import type { Context } from "../context.ts";
import { counted, size } from "../output/print.ts";
import type { Commands } from "./commands.ts";

export function addCacheCommands(commands: Commands): void {
  const example = "firn cache clear --cache ~/.cache/firn";
  commands
    .group("cache", "Look after the cache that --cache names", example)
    .add("clear", "Delete the cache's entries, and nothing else in its directory", example, clear);
}

async function clear(context: Context): Promise<void> {
  const dir = context.cacheDirectory ?? context.refuse("name the cache's directory with --cache or FIRN_CACHE");
  const cleared = await clearCache(dir, { signal: context.signal });
  context.report(cleared, () => [
    `Deleted ${counted(cleared.entries, "file")} of the cache, with ${size(cleared.bytes)}.`,
  ]);
}
