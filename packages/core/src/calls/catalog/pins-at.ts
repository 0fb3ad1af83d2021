// The pins of a new snapshot or branch.

import { mapLimited } from "../../base/async/fan-out.ts";
import { quote } from "../../base/wording.ts";
import { overtakenOn, restarting, restartingAll, startingOver } from "../../storage/restart.ts";
import type { Pin } from "../../versions/pins/pinning.ts";
import { pinOf } from "../../versions/pins/pinning.ts";
import type { StoredSnapshot } from "../../versions/pins/snapshot.ts";
import { readSnapshot, requireSnapshot } from "../../versions/pins/snapshot.ts";
import type { LibraryCall } from "../library-call.ts";
import { takeCut } from "../read/cut.ts";
import { isSnapshot } from "../read/find-version.ts";
import { versionOf } from "../read/past.ts";
import { mapPast } from "../read/state-at.ts";
import type { Moment, SymbolChoice } from "../read/types.ts";
import { chosen } from "../symbol-choice.ts";
import { PinCopier } from "./pin-copier.ts";

const WIDTH = 16;

/** What the chosen symbols, but for those in `except`, held at a moment. By default, that is now. */
export async function pinsAt(
  call: LibraryCall,
  asOf: Moment | undefined,
  choice: SymbolChoice,
  except: { has(symbol: string): boolean } = new Set(),
): Promise<Pin[]> {
  if (isSnapshot(asOf)) {
    const { has } = chosen(choice);
    // A sweep could miss both snapshots, so the new one does not rely on the old one's pins.
    const copyPins = async ({ snapshot, tag }: StoredSnapshot): Promise<Pin[]> => {
      const copier = new PinCopier(call, call);
      const wanted = snapshot.pins.filter(({ symbol }) => has(symbol) && !except.has(symbol));
      const pins = await mapLimited(wanted, WIDTH, (pin) => copier.copy(pin));
      // INVARIANT: the snapshot was as it has been read when the pins took their counts of erasures.
      if ((await readSnapshot(call, asOf.snapshot))?.tag !== tag) throw overtakenOn(quote(asOf.snapshot));
      return pins;
    };
    return startingOver(() => restarting(() => requireSnapshot(call, asOf.snapshot), copyPins));
  }
  if (asOf === undefined) {
    const views = (await takeCut(call, { ...choice, forRows: false, withOnce: true })).all();
    return views.flatMap((view) => (view.ref.latest && !except.has(view.symbol) ? pinOf(view, view.ref.latest) : []));
  }
  const found = await restartingAll(() =>
    mapPast<Pin | []>(call, asOf, choice, async (held, base) => {
      const { symbol } = base;
      if (except.has(symbol)) return [];
      const version = versionOf(held, symbol, asOf);
      if (held.call.symbol === symbol) return pinOf(base, version);
      const copy = await new PinCopier(call, call).copy({ symbol, version }, held.call.symbol);
      // The copy has looked at the ref again, but the version was found before that.
      return { ...copy, erasures: base.ref.erasures, tag: base.tag };
    }),
  );
  return found.flat();
}
