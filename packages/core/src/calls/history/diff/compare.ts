// Which symbols differ between two states of a library.

import { all, mapLimited } from "../../../base/async/fan-out.ts";
import { restartingAll } from "../../../storage/restart.ts";
import { requireBranch } from "../../../versions/pins/branch.ts";
import { requireSnapshot } from "../../../versions/pins/snapshot.ts";
import { type LibraryCall, onBranch, onSymbol } from "../../library-call.ts";
import { takeCut } from "../../read/cut.ts";
import { isSnapshot } from "../../read/find-version.ts";
import { versionOf } from "../../read/past.ts";
import { mapPast } from "../../read/state-at.ts";
import type { SymbolChoice } from "../../read/types.ts";
import { chosen } from "../../symbol-choice.ts";
import type { CompareOptions, Difference, Side } from "../types.ts";
import type { Located } from "./same-table.ts";
import { sameTable, tableOf } from "./same-table.ts";

/** Each may hold two segments in memory. */
const WIDTH = 16;

export async function compare(call: LibraryCall, from: Side, to: Side, options: CompareOptions): Promise<Difference[]> {
  await call.confirmExists();
  return restartingAll(async () => {
    const [before, after] = await all([stateAt(call, from, options), stateAt(call, to, options)]);
    const symbols = [...new Set([...before.keys(), ...after.keys()])].sort();
    const found = await mapLimited(symbols, WIDTH, async (symbol): Promise<Difference[]> => {
      const [was, is] = [before.get(symbol), after.get(symbol)];
      if (!was || !is) return [{ symbol, change: was ? "removed" : "added" }];
      return (await isSame(was, is)) ? [] : [{ symbol, change: "changed" }];
    });
    return found.flat();
  });
}

async function stateAt(call: LibraryCall, side: Side, choice: SymbolChoice): Promise<Map<string, Located>> {
  const { has, ...wanted } = chosen(choice);
  if (typeof side === "object" && "branch" in side) {
    const main = call.main ?? call;
    return stateAt(onBranch(main, await requireBranch(main, side.branch)), "latest", choice);
  }
  if (isSnapshot(side)) {
    const pins = (await requireSnapshot(call, side.snapshot)).snapshot.pins.filter(({ symbol }) => has(symbol));
    return new Map(pins.map(({ symbol, version }) => [symbol, { call: onSymbol(call, symbol), version }]));
  }
  if (side === "latest") {
    const views = (await takeCut(call, { ...wanted, forRows: false })).all();
    return new Map(
      views.flatMap(({ symbol, ref }) =>
        ref.latest ? [[symbol, { call: onSymbol(call, symbol), version: ref.latest }]] : [],
      ),
    );
  }
  return new Map(
    await mapPast(
      call,
      side,
      choice,
      (held, { symbol }) => [symbol, { call: held.call, version: versionOf(held, symbol, side) }] as const,
    ),
  );
}

async function isSame(a: Located, b: Located): Promise<boolean> {
  const placeOf = ({ call, version }: Located): string =>
    call.objects.fullKey(call.files.keyOf("index", version.rootPage));
  if (placeOf(a) === placeOf(b)) return true;
  return a.version.rows === b.version.rows && sameTable(...(await all([tableOf(a), tableOf(b)])));
}
