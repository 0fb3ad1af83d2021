// One listing shows which of many refs are still as they were read, since a ref's content never repeats.
import { refKey } from "../../storage/keys.ts";
import type { Objects } from "../../storage/objects.ts";

/** This many refs are read side by side, in less time than a listing takes. */
const FEW = 64;
/** Where the symbols are a small share of those listed, reading their refs is quicker than listing on. */
const LISTED_FOR_EACH = 4;

/** The tags that the symbols' refs have now. It may lack any of them, and such a ref must be read. */
export async function listedTags(objects: Objects, symbols: readonly string[]): Promise<Map<string, string>> {
  if (symbols.length <= FEW) return new Map();
  const names = new Map<string, string>(symbols.map((symbol) => [refKey(symbol), symbol]));
  const most = LISTED_FOR_EACH * symbols.length;
  const listed = await objects.list(
    sharedStart([...names.keys()]),
    undefined,
    (some) => some.length >= most || !some[0]!.tag,
  );
  return new Map(listed.flatMap(({ key, tag }) => (tag && names.has(key) ? [[names.get(key)!, tag]] : [])));
}

function sharedStart([first = "", ...others]: readonly string[]): string {
  let start = first;
  for (const key of others) while (!key.startsWith(start)) start = start.slice(0, -1);
  return start;
}
