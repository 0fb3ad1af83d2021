// Walks all that is reachable, and checks every checksum.

import type { Library } from "@firn/core";
import { all, compare, DamagedObject, hasCode, mapLimited, sum } from "@firn/core/base";
import {
  aBoolean,
  chosen,
  handleOf,
  type LibraryCall,
  type LibraryHandle,
  noSuchSymbol,
  SYMBOL_CHOICE,
  type SymbolCall,
} from "@firn/core/calls";
import { BRANCHES, listChunks, nameInKey, refKey, type Shelf, SNAPSHOTS, symbolKey } from "@firn/core/stored";
import { describeLead, liveVersions, NEVER_WRITTEN, readDecision, type Version, VersionMap } from "@firn/core/versions";
import { asDamage, Checker } from "./checker.ts";
import { consumedIn } from "./garbage.ts";
import { readAssigner, readBucket } from "./queue/queue.ts";
import { type Holder, listStamped, type Pins, pinsOf, proposedRoots, shelvesOf } from "./reach.ts";
import type { Problem, VerifyOptions, VerifyProblem, VerifyReport } from "./reports.ts";
import { readVersionKey, salvageLog } from "./salvage.ts";
import { asProblem, eachSymbol, storedSymbols } from "./symbols.ts";
import { listRecords } from "./transactions.ts";

const WIDTH = 8;
const MAX_LOOKS = 10;
const FIRST_COMMIT_MS = 1000;
const UNBORN =
  "is missing: it was lost, or the first commit died or is still under way. `firn repair` takes that commit";

interface Finding {
  readonly damage: DamagedObject;
  readonly versions: Set<number>;
  readonly holders: Set<Holder>;
}

/**
 * Reads every object that a live version, a snapshot, the start of a branch or a staged chunk needs, and names each that is missing or damaged,
 * with the versions that it affects. It also finds symbols that have version keys and no ref, commit times that lie
 * ahead, and a service that ignores conditional writes. It changes nothing.
 */
export async function verify(library: Library, options: VerifyOptions = {}): Promise<VerifyReport> {
  const spec = { name: "verify", verb: "verify the library", options: { ...SYMBOL_CHOICE, deep: aBoolean } };
  return handleOf(library).run(spec, options, async (call, options) => {
    await call.confirmExists();
    const { symbols: named, prefix, has } = chosen(options);
    const { pins, damaged } = await readEverySnapshot(call);
    const pinned = [...pins.keys(), ...(call.origin?.pins.keys() ?? [])];
    const symbols =
      named ?? [...new Set([...(await storedSymbols(call, ["version", "append"])), ...pinned])].filter(has).sort();
    const { results, problems: failures } = await eachSymbol(call, symbols, WIDTH, (each) =>
      verifySymbol(each, new Checker(each, options.deep), pins, named !== undefined),
    );
    const others = [...damaged, ...(named || prefix ? [] : await checkRecords(call))].map((damage) =>
      asProblem(call, null, damage),
    );
    const general = [...(await checkConditions(handleOf(library), call)), ...others, ...failures];
    const problems = [
      ...general.map((problem) => ({ ...problem, versions: [], snapshots: [] })),
      ...results.flatMap((result) => result.problems),
    ];
    return {
      ok: problems.length === 0,
      symbols: symbols.length,
      objects: sum(results, ({ checker }) => checker.objects),
      bytes: sum(results, ({ checker }) => checker.bytes),
      problems,
    };
  });
}

async function verifySymbol(
  call: SymbolCall,
  checker: Checker,
  firstPins: Pins,
  mustExist: boolean,
): Promise<{ checker: Checker; problems: VerifyProblem[] }> {
  let findings = await look(call, checker, firstPins, mustExist);
  // A sweep may have removed an object since the ref was read. One that a later look still needs is really lost.
  for (let [looks, known] = [1, new Set<string>()]; [...findings.keys()].some((key) => !known.has(key)); looks++) {
    known = new Set(findings.keys());
    // A first commit that is under way looks like one whose ref was lost.
    if (findings.get(refKey(call.symbol))?.damage.problem === UNBORN)
      await call.clock.sleep(FIRST_COMMIT_MS, call.signal);
    findings = await look(call, checker, (await readEverySnapshot(call)).pins, false);
    if (looks === MAX_LOOKS) findings = new Map([...findings].filter(([key]) => known.has(key)));
  }
  const problems = [...findings.values()].map(({ damage, versions, holders }) => {
    const namesOn = (shelf: Shelf): string[] =>
      [...holders].flatMap((each) => (each.shelf === shelf ? each.name : [])).sort();
    return {
      ...asProblem(call, call.symbol, damage),
      versions: [...versions].sort(compare),
      snapshots: namesOn(SNAPSHOTS),
      ...(namesOn(BRANCHES).length > 0 && { branches: namesOn(BRANCHES) }),
    };
  });
  return { checker, problems: problems.sort((a, b) => compare(a.key!, b.key!)) };
}

/** The damage under the symbol's ref, pins and chunks as they are now, by key. */
async function look(call: SymbolCall, checker: Checker, pins: Pins, mustExist: boolean): Promise<Map<string, Finding>> {
  const findings = new Map<string, Finding>();
  const found = (damaged: readonly DamagedObject[], versions: readonly number[] = [], holder?: Holder): void => {
    for (const damage of damaged) {
      const finding = findings.get(damage.key) ?? { damage, versions: new Set(), holders: new Set() };
      for (const version of versions) finding.versions.add(version);
      if (holder) finding.holders.add(holder);
      findings.set(damage.key, finding);
    }
  };

  const chunkIds = (await listChunks(call)).filter(({ hasHead }) => hasHead).map(({ id }) => id);
  let ref = NEVER_WRITTEN;
  try {
    ({ ref } = await new VersionMap(call).view(call.symbol));
    if (ref.sequence === 0 && ((await mayHaveCommitted(call)) || (pins.has(call.symbol) && !ref.latest)))
      throw new DamagedObject(refKey(call.symbol), UNBORN);
    if (ref.sequence === 0 && mustExist && !ref.latest && chunkIds.length === 0) throw noSuchSymbol();
  } catch (error) {
    found([asDamage(error)]);
  }

  const lead = describeLead(ref, call.clock.now());
  if (lead) found([new DamagedObject(refKey(call.symbol), `is sound, but ${lead}`)]);

  if (ref.latest && ref.root) {
    const stored = await call.objects.get(symbolKey("index", call.symbol, ref.latest.rootPage));
    const isSound = stored && (await checker.root(ref.latest.rootPage)).length === 0;
    if (isSound && Buffer.compare(stored.bytes, ref.root) !== 0)
      found(
        [new DamagedObject(refKey(call.symbol), "has a copy of the latest root page that differs from the page")],
        [ref.latest.version],
      );
  }

  const { entries, lost } = await salvageLog(call, ref.spans);
  checker.objects += ref.spans.length + 1;
  for (const { span, damage } of lost) {
    const { min, max } = span.issued ?? { min: 0, max: -1 };
    found(
      [damage],
      Array.from({ length: max - min + 1 }, (_, at) => min + at).filter((version) => version > ref.deletedThrough),
    );
  }
  // With a gap in the log, versions may seem live whose tombstones are lost, and whose objects are rightly gone.
  const live: readonly Version[] = lost.length === 0 ? liveVersions(entries) : ref.latest ? [ref.latest] : [];
  await mapLimited(live, WIDTH, async ({ version, rootPage }) => found(await checker.root(rootPage), [version]));
  await mapLimited(pins.get(call.symbol) ?? [], WIDTH, async ({ holder, version }) =>
    found(await checker.root(version.rootPage), [], holder),
  );

  for (const rootPage of proposedRoots(ref)) found(await checker.root(rootPage));

  const consumed = consumedIn(entries);
  const staged = chunkIds.filter((id) => !consumed.has(id));
  await mapLimited(staged, WIDTH, async (id) => found(await checker.chunk(id)));
  return findings;
}

/** For a symbol without a ref. A transaction that tried to make it, and has not committed, has lost nothing. */
async function mayHaveCommitted(call: SymbolCall): Promise<boolean> {
  const verdicts = await mapLimited(await listStamped(call, "version"), WIDTH, async ({ key }) => {
    const { ref } = await readVersionKey(call, key);
    return (
      ref !== null && (!ref.intent || (await readDecision(call.objects, ref.intent.transaction))?.state === "committed")
    );
  });
  return verdicts.includes(true);
}

/** And the branches. Deleted ones are read too, since only their length says that they are. Only complete ones promise anything. */
async function readEverySnapshot(call: LibraryCall): Promise<{ pins: Pins; damaged: DamagedObject[] }> {
  const readShelf = async (shelf: Shelf): Promise<(Holder | DamagedObject | undefined)[]> => {
    const names = (await call.objects.list(shelf.prefix)).flatMap(({ key }) => nameInKey(key) ?? []);
    return mapLimited(names, WIDTH, (name) =>
      shelf.read(call, name).then((stored) => stored && { ...stored, shelf }, asDamage),
    );
  };
  const found = (await all(shelvesOf(call).map(readShelf))).flat();
  const complete = found.flatMap((each) =>
    each instanceof DamagedObject || each?.snapshot.state !== "complete" ? [] : each,
  );
  return { pins: pinsOf(complete), damaged: found.filter((each) => each instanceof DamagedObject) };
}

/** A store that is read-only sends no write, not even one that must be refused. */
async function checkConditions(handle: LibraryHandle, call: LibraryCall): Promise<Problem[]> {
  try {
    if (!handle.connection.options.readOnly) await handle.tryConditions(call);
    return [];
  } catch (error) {
    if (!hasCode(error, "E_UNSUPPORTED_STORE")) throw error;
    return [{ symbol: null, key: null, problem: error.message }];
  }
}

/** Those of the sweep queue, and of transactions. */
async function checkRecords(call: LibraryCall): Promise<DamagedObject[]> {
  const buckets = await call.objects.list("queue/bucket/");
  const reads: (() => Promise<unknown>)[] = [
    () => readAssigner(call),
    ...buckets.map((bucket) => () => readBucket(call, bucket.key)),
    ...(await listRecords(call)).map((record) => () => readDecision(call.objects, record.id)),
  ];
  const found = await mapLimited(reads, WIDTH, (read) => read().catch(asDamage));
  return found.filter((each) => each instanceof DamagedObject);
}
