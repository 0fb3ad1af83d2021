// The calls that delete versions. They write tombstones only: the bytes go when a sweep removes them.
import type { Change } from "../commit/change.ts";
import { commit } from "../commit/commit.ts";
import type { SymbolCall } from "../library-call.ts";
import { noSuchSymbol } from "../read/find-version.ts";

export async function deleteSymbol(call: SymbolCall): Promise<void> {
  const change: Change<void> = {
    async prepare({ ref: { latest } }) {
      return { update: latest ? { kind: "deleteThrough", version: latest.version } : undefined, result: undefined };
    },
  };
  await commit(call, change);
}

export async function deleteVersions(call: SymbolCall, versions: readonly number[]): Promise<void> {
  const change: Change<void> = {
    async prepare({ ref }) {
      if (!ref.latest) throw noSuchSymbol();
      return { update: versions.length > 0 ? { kind: "deleteVersions", versions } : undefined, result: undefined };
    },
  };
  await commit(call, change);
}

export async function prunePrevious(call: SymbolCall): Promise<void> {
  const change: Change<void> = {
    async prepare(base, { log }) {
      if (!base.ref.latest) throw noSuchSymbol();
      const version = base.ref.latest.version - 1;
      const earlier = await log.versions(base, 0, version);
      return { update: earlier.length > 0 ? { kind: "deleteThrough", version } : undefined, result: undefined };
    },
  };
  await commit(call, change);
}
