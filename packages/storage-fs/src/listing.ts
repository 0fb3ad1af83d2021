import { statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type ListedObject, type ListOptions, throwIfAborted } from "@firn/core/storage";
import { unless } from "./files.ts";

/** A stat through the thread pool costs ten times one made directly, so they are made directly, a few at a time. */
const STATS_BETWEEN_YIELDS = 256;

/** As on S3, a folder exists only while it holds an object. */
export async function* listFolder(
  root: string,
  prefix: string,
  { delimiter, signal }: ListOptions,
): AsyncGenerator<ListedObject> {
  throwIfAborted(signal);
  const folder = prefix.slice(0, prefix.lastIndexOf("/") + 1);
  const names = (await unless(["ENOENT"], readdir(join(root, folder)))) ?? [];
  for (const [position, name] of names.entries()) {
    const key = folder + name;
    if (name.startsWith(".") || !key.startsWith(prefix)) continue;
    if (position % STATS_BETWEEN_YIELDS === STATS_BETWEEN_YIELDS - 1) await setImmediate();
    const stats = statSync(join(root, key), { throwIfNoEntry: false });
    if (stats?.isFile()) yield { key, size: stats.size };
    if (!stats?.isDirectory()) continue;
    for await (const object of listFolder(root, `${key}/`, { signal })) {
      yield delimiter ? { key: `${key}/`, size: 0 } : object;
      if (delimiter) break;
    }
  }
}
