import type { Library } from "@firn/core";
import { chosen, handleOf, noSuchSymbol, SYMBOL_CHOICE, type SymbolCall, withRef } from "@firn/core/calls";
import { refKey } from "@firn/core/stored";
import { isAbortedLength } from "@firn/core/versions";
import { measureLayers } from "./layers.ts";
import { measure, type Pins, pinnedRoots, pinsOf, proposedRoots, Reach, readHolders, takeInventory } from "./reach.ts";
import type { SymbolsOption, SymbolUsage, UsageReport } from "./reports.ts";
import { eachSymbol, storedSymbols } from "./symbols.ts";
import { listRecords } from "./transactions.ts";

/** The bytes that each symbol takes, and why. Deleted symbols are among them. It changes nothing. */
export async function usage(library: Library, options: SymbolsOption = {}): Promise<UsageReport> {
  const spec = { name: "usage", verb: "measure the library", options: SYMBOL_CHOICE };
  return handleOf(library).run(spec, options, async (call, options) => {
    await call.confirmExists();
    // A pending snapshot may pin what is gone, and promises nothing.
    const pins = pinsOf((await readHolders(call)).filter(({ snapshot }) => snapshot.state === "complete"));
    const { symbols: named, prefix, has } = chosen(options);
    const symbols = named ?? (await storedSymbols(call)).filter(has);
    const { results, problems } = await eachSymbol(call, symbols, 8, (each) => usageOf(each, pins));
    const records = named || prefix ? [] : await listRecords(call);
    const bytesOf = (aborted: boolean): number =>
      measure(records.filter(({ size }) => isAbortedLength(size) === aborted)).bytes;
    const transactions = records.length > 0 && { transactions: { committed: bytesOf(false), aborted: bytesOf(true) } };
    const branches = named || prefix ? [] : await measureLayers(call);
    return {
      ok: problems.length === 0,
      symbols: results,
      ...transactions,
      ...(branches.length > 0 && { branches }),
      problems,
    };
  });
}

async function usageOf(call: SymbolCall, pins: Pins): Promise<SymbolUsage> {
  const { symbol } = call;

  const { stamped, chunks } = await takeInventory(call);
  const refBytes = (await call.objects.get(refKey(symbol)))?.bytes.length ?? 0;
  if (refBytes + stamped.length + chunks.length === 0 && !call.origin?.pins.has(symbol)) throw noSuchSymbol();
  return withRef(call, async (base, log) => {
    const reach = await new Reach(call).add(base.ref.latest ? [base.ref.latest.rootPage] : []);
    const spans = new Set(base.ref.spans.map(({ name }) => name));
    const live = new Set(
      stamped.filter((each) => (each.folder === "version" ? spans.has(each.name) : reach.keys.has(each.key))),
    );
    await reach.add([
      ...(await log.versions(base)).map(({ rootPage }) => rootPage),
      ...pinnedRoots(pins, symbol, base.ref),
    ]);
    const others = stamped.filter((object) => !live.has(object));
    const historical = measure(others.filter(({ key }) => reach.keys.has(key))).bytes;
    await reach.add(proposedRoots(base.ref));
    const proposed = measure(others.filter(({ key }) => reach.keys.has(key))).bytes - historical;
    const ids = chunks.map(({ id }) => id);
    const consumed = await log.consumedAmong(base, ids);
    const chunkBytes = (spent: boolean): number =>
      measure(chunks.filter(({ id }) => consumed.has(id) === spent).flatMap(({ objects }) => objects)).bytes;
    return {
      symbol,
      live: refBytes + measure([...live]).bytes,
      historical,
      staged: chunkBytes(false) + proposed,
      reclaimable: measure(others.filter(({ key }) => !reach.keys.has(key))).bytes + chunkBytes(true),
    };
  });
}
