import type { Library } from "@firn/core";
import type { SymbolCall } from "@firn/core/call";
import { noSuchSymbol, restarting } from "@firn/core/library/find-version";
import { handleOf } from "@firn/core/library/library";
import { strings } from "@firn/core/library/options";
import { refKey } from "@firn/core/storage/keys";
import { VersionMap } from "@firn/core/version-map/version-map";
import { measure, type Pins, pinnedRoots, pinsOf, Reach, readSnapshots, takeInventory } from "./reach.ts";
import type { SymbolsOption, SymbolUsage, UsageReport } from "./reports.ts";
import { eachSymbol, namedSymbols, storedSymbols } from "./symbols.ts";

/** The bytes that each symbol takes, and why. Deleted symbols are among them. It changes nothing. */
export async function usage(library: Library, options: SymbolsOption = {}): Promise<UsageReport> {
  return handleOf(library).run(
    { verb: "measure the library", options: { symbols: strings } },
    options,
    async (call, options) => {
      await call.confirmExists();
      // A pending snapshot may pin what is gone, and promises nothing.
      const pins = pinsOf((await readSnapshots(call)).filter(({ snapshot }) => snapshot.state === "complete"));
      const symbols = namedSymbols(options.symbols) ?? (await storedSymbols(call));
      const { results, problems } = await eachSymbol(call, symbols, 8, (each) => usageOf(each, pins));
      return { ok: problems.length === 0, symbols: results, problems };
    },
  );
}

async function usageOf(call: SymbolCall, pins: Pins): Promise<SymbolUsage> {
  const { symbol } = call;
  const map = new VersionMap(call);
  const { stamped, chunks } = await takeInventory(call);
  const refBytes = (await call.objects.get(refKey(symbol)))?.bytes.length ?? 0;
  if (refBytes + stamped.length + chunks.length === 0) throw noSuchSymbol();
  return restarting(
    () => map.load(symbol),
    async (base) => {
      const reach = await new Reach(call).add(base.ref.latest ? [base.ref.latest.index] : []);
      const spans = new Set(base.ref.spans.map(({ name }) => name));
      const live = new Set(
        stamped.filter(({ folder, name, key }) => (folder === "version" ? spans.has(name) : reach.keys.has(key))),
      );
      await reach.add([...(await map.versions(base)).map(({ index }) => index), ...pinnedRoots(pins, symbol)]);
      const others = stamped.filter((object) => !live.has(object));
      const consumed = await map.consumedAmong(
        base,
        chunks.map(({ id }) => id),
      );
      const chunkBytes = (spent: boolean): number =>
        measure(chunks.filter(({ id }) => consumed.has(id) === spent).flatMap(({ objects }) => objects)).bytes;
      return {
        symbol,
        live: refBytes + measure([...live]).bytes,
        historical: measure(others.filter(({ key }) => reach.keys.has(key))).bytes,
        staged: chunkBytes(false),
        reclaimable: measure(others.filter(({ key }) => !reach.keys.has(key))).bytes + chunkBytes(true),
      };
    },
  );
}
