// The calls that delete versions. They write tombstones only: the bytes go when a sweep removes them.
import type { SymbolCall } from "../call.ts";
import { commit } from "../commit/commit-loop.ts";
import { noSuchSymbol } from "./find-version.ts";

export function deleteSymbol(call: SymbolCall): Promise<void> {
  return commit(call, call.symbol, async ({ map, base: { ref }, beginAttempt }) => ({
    swap: ref.latest ? await map.deleteThrough(await beginAttempt(), ref.latest.version) : undefined,
    result: undefined,
  }));
}

export function deleteVersions(call: SymbolCall, versions: readonly number[]): Promise<void> {
  return commit(call, call.symbol, async ({ map, base, beginAttempt }) => {
    if (!base.ref.latest) throw noSuchSymbol();
    return {
      swap: versions.length > 0 ? await map.deleteVersions(await beginAttempt(), versions) : undefined,
      result: undefined,
    };
  });
}

export function prunePrevious(call: SymbolCall): Promise<void> {
  return commit(call, call.symbol, async ({ map, base, beginAttempt }) => {
    if (!base.ref.latest) throw noSuchSymbol();
    const through = base.ref.latest.version - 1;
    const earlier = await map.versions(base, 0, through);
    return {
      swap: earlier.length > 0 ? await map.deleteThrough(await beginAttempt(), through) : undefined,
      result: undefined,
    };
  });
}
