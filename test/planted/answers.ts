// Faults that give wrong answers about the past, keep erased rows, or spoil bars and exports.

export const HISTORY_FAULTS = [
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

export const ERASE_FAULTS = [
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

export const ERASED_COPY_FAULTS = [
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

export const BAR_FAULTS = [
  {
    name: "an empty bar repeats the first bar, whichever came before it",
    file: "core/src/rows/compute/totals.ts",
    from: /previous\[group - full\]!/,
    to: "0",
  },
];

export const EXPORT_FAULTS = [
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
