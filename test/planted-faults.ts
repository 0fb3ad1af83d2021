// Shows that the tests can fail. Each fault is planted in a copy of the source, and a simulation or the model must catch it.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { USUAL_SEEDS } from "./simulation/simulation.ts";
import { ROOT } from "./support/tools.ts";

const COMMIT_FAULTS = [
  {
    name: "the ref is written before a version key",
    file: "core/src/versions/version-map/log-writer.ts",
    from: /\.\.\.writes,/,
    to: "void writes.map((write) => write.catch(() => {})),",
  },
  {
    name: "a prune swaps the ref before the new version does",
    file: "core/src/versions/version-map/version-map.ts",
    from: /const timeMs = Math\.max\(attempt\.timeMs, \(brought/,
    to: `if (proposal.issued && proposal.tombstoneAll !== null) {
      const { ref, reply } = await this.apply(attempt, { proposal: { ...proposal, issued: null, once: [], consumed: [] } }, labels);
      if (reply.written === true) attempt = { ...attempt, base: { ...attempt.base, ref, tag: reply.tag } };
    }
    $&`,
  },
  {
    name: "the swap is unconditional",
    file: "core/src/storage/objects.ts",
    from: /\{ \.\.\.options, condition \}/,
    to: '{ ...options, condition: key.startsWith("ref/") ? undefined : condition }',
  },
  {
    name: "a lost reply is taken for a lost race",
    file: "core/src/versions/commit/commit.ts",
    from: /await hasLanded\(/,
    to: "(swap.reply.written === true) ?? hasLanded(",
  },
  {
    name: "append-data is deleted before the ref is written",
    file: "core/src/calls/staging/finalize.ts",
    from: /return \{ \.\.\.shape, rules, upheld/,
    to: "await removeChunks(call, spentChunks); $&",
  },
  {
    name: "a sweep reads the snapshots before it raises the fence",
    file: "maintenance/src/sweep.ts",
    from: /each\.remove\(pins\)/,
    to: "each.remove(earlierPins)",
  },
  {
    name: "a writer ignores the fence",
    file: "core/src/versions/commit/uploads.ts",
    from: / && stampOf\(name\) >= this\.#fence/,
    to: "",
  },
  {
    name: "an older library is changed before it is upgraded",
    file: "core/src/api/handle.ts",
    from: /if \(isOlder\(\)\) raising/,
    to: "if (false) raising",
  },
];

const TRANSACTION_FAULTS = [
  {
    name: "a transaction is decided before every intent has landed",
    file: "core/src/versions/commit/transaction.ts",
    from: /await all\(parts\.map\(prepare\)\);/,
    to: "await Promise.race(parts.map(prepare));",
  },
  ...["committed", "aborted"].map((state) => ({
    name: `the record is written as ${state} even if there is one`,
    file: "core/src/versions/commit/intents.ts",
    from: /return sendSwap\((.*), undefined\);/,
    to: `return call.objects.get(transactionKey(transaction)).catch(() => undefined).then((found) =>
      sendSwap($1, decision.state === "${state}" ? found?.tag : undefined));`,
  })),
  {
    name: "a commit is made over an intent",
    file: "core/src/versions/commit/commit.ts",
    from: /withoutIntent\(this\.#call, this\.#map, base\)/,
    to: "{ ...base, ref: { ...base.ref, intent: null } }",
  },
  {
    name: "an owner drops its intents after it has sent its decision",
    file: "core/src/versions/commit/decide.ts",
    from: /return hasLanded\(call, await send\(\), inspect, send\);/,
    to: 'const reply = await send(); return reply.written !== "unknown" && hasLanded(call, reply, inspect, send);',
  },
  {
    name: "an owner believes a record that says aborted",
    file: "core/src/versions/commit/decide.ts",
    from: /: verdictOfLogs\(map, transaction, decision\);/,
    to: ': "lost";',
  },
  {
    name: "a reader does not read the record",
    file: "core/src/versions/version-map/version-map.ts",
    from: /if \(!intent\) return base;/,
    to: "return base;",
  },
  {
    name: "a reader that finds no record does not read the ref again",
    file: "core/src/versions/version-map/version-map.ts",
    from: /if \(!decision\) return this\.load\(base\.symbol\);/,
    to: "if (!decision) return base;",
  },
  {
    name: "a sweep deletes a record without reading the refs",
    file: "maintenance/src/transactions.ts",
    from: /const isDone = /,
    to: "return [record]; $&",
  },
  {
    name: "a sweep deletes an aborted record",
    file: "maintenance/src/transactions.ts",
    from: /!isAbortedLength\(size\) && (.*)decision\?\.state !== "committed"/s,
    to: "$1!decision",
  },
  {
    name: "a read of several symbols takes its first pass",
    file: "core/src/calls/read/cut.ts",
    from: /if \(holdsNone \|\|/,
    to: "if (true ||",
  },
  {
    name: "a read of several symbols takes its second pass",
    file: "core/src/calls/read/cut.ts",
    from: /advanced\(map, first, second, choice\)/,
    to: "second",
  },
  {
    name: "a read of several symbols moves each on only once",
    file: "core/src/calls/read/cut.ts",
    from: /if \(transaction !== null\) held\.add\(transaction\);/,
    to: ";",
  },
  {
    name: "a symbol that a transaction has only read gets no intent",
    file: "core/src/calls/transaction/run.ts",
    from: /const spec = \{ parts,/,
    to: "await this.recheck(); const spec = { parts: parts.filter(({ isChanged }) => isChanged),",
  },
  {
    name: "a snapshot pins one symbol afresh past a transaction",
    file: "core/src/versions/pins/pinning.ts",
    from: /lastApplied <= pin\.sequence/,
    to: "true",
  },
  {
    name: "chunks are deleted before the transaction is decided",
    file: "core/src/calls/transaction/participant.ts",
    from: /return draft\.withOnce\(this\.isChanged/,
    to: 'await (await import("../staging/chunk.ts")).removeChunks(this.#call, draft.changes.spentChunks); $&',
  },
];

const BRANCH_FAULTS = [
  {
    name: "a merge points at an object which only the pin keeps",
    file: "core/src/calls/history/merge/merge-symbol.ts",
    from: /if \(isPinLive\)/,
    to: "if (pin)",
  },
  {
    name: "a merge misses its branch being deleted",
    file: "core/src/calls/read/cut.ts",
    from: /await origin\?\.confirm\(\);/,
    to: "",
  },
  {
    name: "a branch's sweep deletes an inherited object",
    file: "maintenance/src/symbol-sweep.ts",
    from: /const stillRoots = new Set\(roots\);/,
    to: `$& const dead = entries.flatMap(({ issued }) => (issued?.rootPage[0] === "^" && !stillRoots.has(issued.rootPage) ? issued.rootPage : []));
      await call.objects.delete(dead.map((name) => call.files.keyOf("index", name)));`,
  },
  {
    name: "the main line's sweep does not read the branches",
    file: "maintenance/src/reach.ts",
    from: /\[SNAPSHOTS, BRANCHES\]/,
    to: "[SNAPSHOTS]",
  },
  {
    name: "an undelete revives versions from below the fence",
    file: "core/src/calls/history/undelete.ts",
    from: /const entries = await draft\.tools\.log\.entries\(base\);(.*?)recoverable\(base, entries, last\)/s,
    to: "const entries = (call.seen ??= await draft.tools.log.entries(base));$1liveVersions(entries.slice(0, entries.indexOf(last)))",
  },
  {
    name: "a sweep takes a revived version for dead",
    file: "core/src/versions/version-map/forgetting.ts",
    from: /sequence > fence && revivedFrom !== null/,
    to: "false",
  },
];

const HISTORY_FAULTS = [
  {
    name: "a name answers with the table that came later",
    file: "core/src/versions/version-map/timeline.ts",
    from: /if \(!stay \|\| /,
    to: "$&this.current.carried.length > 0 || ",
  },
  {
    name: "panels and listings leave out a history that was copied or renamed in",
    file: "core/src/calls/read/past.ts",
    from: /const followed = held\?\.movedTo/,
    to: `const byThen = new Timeline(await log.entries(base)).by(instantOf(time));
      if (byThen.length > 0 && byThen.every(({ commitId }) => commitId === "carried")) return null; $&`,
  },
  {
    name: "a past panel by prefix fails after a rename",
    file: "core/src/calls/panel/members.ts",
    from: /await heldAmong\(call, log, base, asOf, has\)/,
    to: 'await (await import("../read/past.ts")).heldAt(call, log, base, asOf)',
  },
  {
    name: "a past panel by prefix has a renamed table twice",
    file: "core/src/calls/panel/members.ts",
    from: /heldAmong\(call, log, base, asOf, has\)/,
    to: "heldAmong(call, log, base, asOf, prefix === undefined ? has : () => false)",
  },
  {
    name: "a copy knows a version by its number, though its source was put back and went another way",
    file: "core/src/calls/history/copy/copy-symbol-log.ts",
    from: /held\.some\(\(version\) => !isSameVersion\(/,
    to: "false && $&",
  },
];

const ERASE_FAULTS = [
  {
    name: "an erase does not raise the count of erasures",
    file: "core/src/versions/version-map/next-ref.ts",
    from: / \+ Number\(entry\.erasure !== null\)/,
    to: "",
  },
  {
    name: "a pin that began under a lower count goes on",
    file: "core/src/versions/pins/pinning.ts",
    from: / && view\.ref\.erasures === pin\.erasures/,
    to: "",
  },
  {
    name: "a restoreAll that began under a lower count goes on",
    file: "core/src/calls/history/restore-all.ts",
    from: /base\.ref\.erasures !== this\.#seen\.ref\.erasures/,
    to: "false",
  },
  {
    name: "a restore keeps the snapshot that it read before the ref",
    file: "core/src/calls/write/restore.ts",
    from: /pins: new PinCache\(\)/,
    to: "pins: (call.kept ??= new PinCache())",
  },
  {
    name: "a snapshot is pending while it gets its new tables",
    file: "core/src/calls/history/erase/changes.ts",
    from: /\(await SNAPSHOTS\.swap\(call, name, stored, next\)\)/,
    to: `(await SNAPSHOTS.swap(call, name, stored, { ...snapshot, state: "pending" })) &&
      (await SNAPSHOTS.swap(call, name, await (await import("../../../versions/pins/snapshot.ts")).readSnapshot(call, name), next))`,
  },
  {
    name: "a sweep frees the tables that the ref holds for snapshots",
    file: "maintenance/src/reach.ts",
    from: /pinned\.has\(from\) \? rootPage/,
    to: "false ? rootPage",
  },
  {
    name: "an erase does not list the snapshots and branches again",
    file: "core/src/calls/history/erase/erase.ts",
    from: /const found = await survey\(call\);/,
    to: "const now = await survey(call); this.first ??= now.holders.map(({ name }) => name); const found = { ...now, holders: now.holders.filter(({ name }) => this.first.includes(name)) };",
  },
  {
    name: "an erase passes over pending snapshots and branches",
    file: "core/src/calls/history/erase/inspector.ts",
    from: /snapshot\.state === "pending" &&/,
    to: "false &&",
  },
  {
    name: "an erase makes no commit after it has changed the snapshots",
    file: "core/src/calls/history/erase/erase.ts",
    from: /outside === 0\]/,
    to: "true]",
  },
];

const ERASED_COPY_FAULTS = [
  {
    name: "a copy keeps the versions from which its source has erased rows",
    file: "core/src/calls/history/copy/copy-symbol-log.ts",
    from: /const stale = gap\.hasErased/,
    to: "const stale = false",
  },
  {
    name: "a copy can bring back versions that it had deleted before an erase",
    file: "core/src/calls/history/copy/copy-symbol-log.ts",
    from: /bars: true/,
    to: "bars: false",
  },
  {
    name: "a copy goes on after an erase, though a snapshot of its own has the rows",
    file: "core/src/calls/history/copy/copy-erasures.ts",
    from: /erased\.length === 0/,
    to: "true",
  },
  {
    name: "an erase goes on though a branch has such rows",
    file: "core/src/calls/history/erase/inspector.ts",
    from: /shelf === BRANCHES/,
    to: "false",
  },
];

const BAR_FAULTS = [
  {
    name: "an empty bar repeats the first bar, whichever came before it",
    file: "core/src/rows/compute/totals.ts",
    from: /previous\[group - full\]!/,
    to: "0",
  },
];

const EXPORT_FAULTS = [
  {
    name: "an export deletes the files of one that is under way, without a fence",
    file: "lake/src/mirror.ts",
    from: /if \(!isDeepStrictEqual\(state, loaded\.state\)\)/,
    to: "if (!isDeepStrictEqual(older, loaded.state))",
  },
  {
    name: "an export goes on without publishing what a killed one has committed",
    file: "lake/src/mirror.ts",
    from: /await check\(folder, loaded, symbol\);\s+await publish\(folder, loaded\);/,
    to: "",
  },
  {
    name: "a slow export points readers to older metadata",
    file: "lake/src/folder.ts",
    from: />= number\) return/,
    to: "=== number) return",
  },
  {
    name: "an export with nothing to write lets a slower one put older rows in",
    file: "lake/src/mirror.ts",
    from: /mark !== state\.mark/,
    to: "false",
  },
  {
    name: "an export that has lost a race keeps its version",
    file: "lake/src/index.ts",
    from: /const \[member\] = isFirst \?/,
    to: "const [member] = true ?",
  },
  {
    name: "the statistics of erased rows stay in Delta's log",
    file: "lake/src/mirror.ts",
    from: /deltaCommitOf\(path\) < commit \|\|/,
    to: "",
  },
];

/** A run ends at its first failing seed, so only the run without a fault takes them all. */
const SUITES = [
  { part: "simulation", seeds: USUAL_SEEDS, faults: COMMIT_FAULTS },
  { part: "transactions", seeds: 1000, faults: TRANSACTION_FAULTS },
  { part: "branches", seeds: 300, faults: BRANCH_FAULTS },
  { part: "erase", seeds: 300, faults: ERASE_FAULTS },
  { part: "export", seeds: 500, faults: EXPORT_FAULTS },
  { part: "model", seeds: 220, faults: [...HISTORY_FAULTS, ...ERASED_COPY_FAULTS, ...BAR_FAULTS] },
];

export function plantFaults(scratch, only = "") {
  const suites = SUITES.map((suite) => ({
    ...suite,
    faults: suite.faults.filter(({ name }) => `${suite.part}: ${name}`.includes(only)),
  }));
  const copy = join(scratch, "copy");
  for (const name of ["package.json", "tsconfig.base.json", "packages", "scripts", "test", "bench"]) {
    cpSync(join(ROOT, name), join(copy, name), { recursive: true, verbatimSymlinks: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  const missed = suites.flatMap((suite) => (suite.faults.length > 0 ? missedBy(copy, suite) : []));
  if (missed.length > 0) throw new Error(`${missed.length} planted faults were missed.`);
  return `all ${suites.flatMap(({ faults }) => faults).length} were caught`;
}

function missedBy(copy, { part, seeds, faults }) {
  const simulate = () =>
    spawnSync(process.execPath, ["scripts/long-run.mjs", part, "--count", String(seeds)], {
      cwd: copy,
      env: { ...process.env, FIRN_TEST_NO_SHRINKING: "1" },
      encoding: "utf8",
    });

  const control = simulate();
  if (control.status !== 0) throw new Error(`The copy fails with no fault in it:\n${control.stderr}`);
  return faults.filter(({ name, file, from, to }) => {
    const path = join(copy, "packages", file);
    const source = readFileSync(path, "utf8");
    if (!from.test(source)) throw new Error(`${file} no longer has ${from}, so this cannot be planted: ${name}.`);
    writeFileSync(path, source.replace(from, to));
    // Only a broken promise or a wrong answer counts, and not a copy that fails to build.
    const caught = /Seed \d+ fails: (Promise \d|Wrong answer|Erased rows).{0,110}/.exec(simulate().stderr)?.[0];
    writeFileSync(path, source);
    console.log(`${caught ? "caught" : "MISSED"}: ${name}${caught ? `\n  ${caught}` : ""}`);
    return !caught;
  });
}
