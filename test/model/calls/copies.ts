// Copies of the library, by `copyLibrary` and file by file.
import { deepStrictEqual } from "node:assert";
import { isCopy, LIBRARY } from "../driver.ts";
import { copyLibrary } from "../functions.ts";
import { leaveOut } from "../left-out.ts";
import { Either, need } from "../outcomes.ts";
import { versionNumbered } from "../state/versions.ts";
import { chosenNames, clone, commitTime, linesOf, liveNames, newLine, symbolOf } from "../state/world.ts";
import { cellsOf, infoOf } from "../terms.ts";
import { versionsIn } from "./listings.ts";

const hasErased = (target, source) => target.issued > 0 && target.erasures !== source.erasures;

/** Gives `target` the past of `source`, and those of its versions that are sent or were there. */
function mirror(target, source, step, { copiedAt = -1 }, sweptTo) {
  const held = target.versions;
  const isThere = (version) =>
    step.history !== false || version === source.versions.at(-1) || versionNumbered(target, version.number);
  const versions = source.versions.filter(isThere);
  const going = held.filter(({ number }) => !versionNumbered(source, number));
  const last = source.deletes.at(-1);
  const isDeleted = last && !last.isUndone && last.at > Math.max(copiedAt, sweptTo);
  // The source has brought back what an earlier copy saw deleted, or the copy is sent a version that it had left out.
  const isRevived = source.deletes.some(({ at, undoneAt }) => at < copiedAt && undoneAt > copiedAt);
  target.isRewritten ||= isRevived;
  if (
    (isRevived && versions.length === 0) ||
    versions.some(({ number }) => number < target.issued && !versionNumbered(target, number))
  ) {
    target.isRewritten = true;
    for (const each of target.deletes) Object.assign(each, { isUndone: true, versions: [] });
  }
  if (isDeleted || (going.length > 0 && versions.length === 0))
    target.deletes.push({ at: commitTime(step), versions: going, move: isDeleted ? last.move : undefined });
  for (const { number } of going) target.goneAt[number] = commitTime(step);
  for (const { number } of versions) delete target.goneAt[number];
  // Nothing says which of the target's deleted versions have rows that the source has erased.
  if (hasErased(target, source)) for (const each of target.deletes) each.versions = [];
  target.erasures = source.erasures;
  target.sourceDeletes = clone(source.deletes);
  Object.assign(target, { versions, issued: source.issued, eras: clone(source.eras), numbers: clone(source.numbers) });
}

/** A copy without history leaves the target's snapshots as they are, so it refuses if they may have erased rows. */
function checkOlderPins(copy, line, erased) {
  const pins = Object.values(copy.snapshots).flatMap(({ pins }) => erased.flatMap((name) => pins[name] ?? []));
  const versions = erased.flatMap((name) => line.symbols[name].versions);
  need(
    !pins.some((pin) => versions.some(({ id, table }) => id === pin.id && table.rows.length < pin.table.rows.length)),
    "E_CONFLICT",
  );
  leaveOut(pins.length > 0, "traces in what cannot change");
}

const contentsOf = (line) =>
  liveNames(line).map((name) => [name, versionsIn(line.symbols[name]), line.symbols[name].versions.at(-1).table.rows]);

async function contentsIn(library) {
  const contents = [];
  for (const name of await library.listSymbols())
    contents.push([name, (await library.listVersions(name)).map(infoOf), cellsOf((await library.read(name)).table)]);
  return contents;
}

async function keysOfLibrary({ backend }) {
  const keys = [];
  for await (const { key } of backend.list("")) if (key.split("/").includes(LIBRARY)) keys.push(key);
  return keys;
}

const sourceLines = ({ lines }) => Object.fromEntries(Object.entries(lines).filter(([name]) => !isCopy(name)));

export const COPY_CALLS = {
  copyLibrary: {
    weight: 4,
    on: ["main"],
    draw(draws) {
      const last = linesOf(draws.world, "copy").at(-1);
      const { isAhead, symbols = {}, snapshots = {} } = draws.world.lines[last] ?? {};
      // A source that was put back is hardest to tell once it has made as many versions again.
      const isBehind =
        isAhead && Object.keys(symbols).some((name) => symbols[name].issued > symbolOf(draws.line, name).issued);
      if (isBehind && draws.chance(0.95)) return undefined;
      const isSpoilt = Object.values(symbols).some(({ isChanged }) => isChanged);
      // Without history, a copy cannot replace the snapshots that have rows which were erased since.
      const hasOlderPins = Object.values(snapshots).some(({ pins }) =>
        Object.keys(pins).some((name) => hasErased(symbols[name], symbolOf(draws.line, name))),
      );
      return {
        to: last && !(isSpoilt && draws.chance(0.7)) ? last : `backup${draws.at}`,
        history: draws.maybe(hasOlderPins ? 0.5 : 0.1, false),
      };
    },
    model(step, { world, line, note }) {
      leaveOut(world.lines[step.to]?.kind === "given up", "no such line");
      const copy = world.lines[step.to] ?? newLine("copy");
      world.lines[step.to] = copy;
      need(copy.isAhead || !chosenNames(line).some((name) => symbolOf(copy, name).isChanged), "E_CONFLICT");
      const erased = chosenNames(line).filter((name) => hasErased(symbolOf(copy, name), line.symbols[name]));
      if (erased.length > 0) note("erasure copied");
      if (step.history === false) checkOlderPins(copy, line, erased);
      const deleted = liveNames(copy).filter((name) => !liveNames(line).includes(name));
      for (const name of chosenNames(copy.isAhead ? { symbols: { ...copy.symbols, ...line.symbols } } : line))
        mirror(symbolOf(copy, name), symbolOf(line, name), step, copy, line.sweptTo);
      if (step.history !== false) copy.snapshots = clone(line.snapshots);
      copy.copiedAt = step.at;
      const answer = { deleted, contents: contentsOf(copy), snapshots: Object.keys(copy.snapshots).sort() };
      if (!copy.isAhead) return answer;
      // The copy may have seen what its source has lost. It becomes a true mirror or is refused, and is used no more.
      note("copy of a source that was put back");
      copy.kind = "given up";
      return new Either(answer, { error: "E_CONFLICT" });
    },
    async run({ to, history }, library, driver) {
      const target = await driver.store().library(to, { create: true, ...driver.settings.options });
      const { deleted } = await copyLibrary(library, target, { history });
      const again = await copyLibrary(library, target, { history });
      deepStrictEqual(
        again,
        { symbols: [], snapshots: [], deleted: [], versions: 0, bytes: 0 },
        "Wrong answer: a second copy had work to do",
      );
      const snapshots = await target.listSnapshots();
      if (history !== false) deepStrictEqual(snapshots, await library.listSnapshots());
      return { deleted, contents: await contentsIn(target), snapshots: snapshots.map(({ name }) => name) };
    },
  },

  saveFiles: {
    weight: 1,
    on: ["main"],
    draw: ({ world, at, chance }) => at > 5 && (!world.saved || chance(0.15)) && {},
    model({ at }, { world }) {
      world.saved = Object.freeze({ at, isDynamic: world.isDynamic, lines: clone(sourceLines(world)) });
    },
    async run(_step, _library, driver) {
      const keys = await keysOfLibrary(driver);
      const files = await Promise.all(keys.map(async (key) => [key, (await driver.backend.get(key)).bytes]));
      driver.saved = { files, witnesses: new Map(driver.witnesses) };
    },
  },

  putFilesBack: {
    weight: 1.5,
    on: ["main"],
    draw: ({ world, isWild }) =>
      world.saved &&
      (isWild() || Object.values(world.lines).some(({ copiedAt, isAhead }) => copiedAt > world.saved.at && !isAhead)) &&
      {},
    model(_, { world }) {
      const { saved, lines } = world;
      leaveOut(!saved, "no such line");
      for (const name of Object.keys(sourceLines(world))) delete lines[name];
      for (const copy of Object.values(lines)) copy.isAhead ||= copy.copiedAt > saved.at;
      Object.assign(lines, clone(saved.lines));
      world.isDynamic = saved.isDynamic;
    },
    async run(_step, _library, driver) {
      const { backend, saved } = driver;
      await driver.closeStores();
      await backend.delete(await keysOfLibrary(driver));
      await Promise.all(saved.files.map(([key, bytes]) => backend.put(key, bytes)));
      driver.witnesses = new Map(saved.witnesses);
    },
  },
};
