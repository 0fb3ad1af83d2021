import { mapLimited } from "@firn/core/async/fan-out";
import type { LibraryCall } from "@firn/core/call";
import { sealPrefix } from "@firn/core/storage/keys";
import { measure, readSnapshots } from "./reach.ts";
import type { Freed } from "./reports.ts";

/** Removes the seals of snapshots that are gone, without decoding them. */
export async function sweepSeals(call: LibraryCall, dryRun: boolean): Promise<Freed> {
  // INVARIANT: the seals are listed before the snapshots are read. A seal is only begun once its snapshot stands,
  // so one whose snapshot is not seen afterwards has lost it for good.
  const folders = (await call.objects.list("seal/", "/")).map(({ key }) => key).filter((key) => key.endsWith("/"));
  const standing = (folders.length > 0 ? await readSnapshots(call) : []).filter(
    ({ snapshot }) => snapshot.state !== "deleted",
  );
  const kept = new Set(standing.map(({ snapshot }) => sealPrefix(snapshot.id)));
  const doomed = (
    await mapLimited(
      folders.filter((folder) => !kept.has(folder)),
      8,
      (folder) => call.objects.list(folder),
    )
  ).flat();
  if (!dryRun) await call.objects.delete(doomed.map(({ key }) => key));
  return measure(doomed);
}
