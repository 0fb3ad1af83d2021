import { mapLimited } from "@firn/core/base";
import type { LibraryCall } from "@firn/core/calls";
import { readAll, SNAPSHOTS, sealPrefix } from "@firn/core/stored";
import { measure } from "./reach.ts";
import type { Freed } from "./reports.ts";

/** Removes the seals of snapshots that are gone, without decoding them. */
export async function sweepSeals(call: LibraryCall, dryRun: boolean): Promise<Freed> {
  // INVARIANT: the seals are listed before the snapshots are read. A seal is only begun once its snapshot stands,
  // so one whose snapshot is not seen afterwards has lost it for good.
  const folders = (await call.objects.list("seal/", "/")).map(({ key }) => key).filter((key) => key.endsWith("/"));
  const standing = (folders.length > 0 ? await readAll(call, SNAPSHOTS) : []).filter(
    ({ snapshot }) => snapshot.state !== "deleted",
  );
  const kept = new Set(standing.map(({ snapshot }) => sealPrefix(snapshot.id)));
  const orphans = folders.filter((folder) => !kept.has(folder));
  const doomed = (await mapLimited(orphans, 8, (folder) => call.objects.list(folder))).flat();
  if (!dryRun) await call.objects.delete(doomed.map(({ key }) => key));
  return measure(doomed);
}
