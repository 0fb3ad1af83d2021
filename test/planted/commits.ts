// Faults in the protocols of commits, transactions and branches. Each replaces some text in a file under packages/.

export const COMMIT_FAULTS = [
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

export const TRANSACTION_FAULTS = [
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

export const BRANCH_FAULTS = [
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
