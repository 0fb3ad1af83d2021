// What a `restoreAll` makes of a line.
import { need, sideBySide } from "../outcomes.ts";
import { checkKnownAt, checkLead } from "./commit.ts";
import { goBack } from "./once.ts";
import { betterOf, checkBranchPast, followed, heldAt } from "./past.ts";
import { underRulesOf } from "./rules.ts";
import { sameContent } from "./table.ts";
import { addVersion, announce, bring, deleteSymbol, versionNumbered } from "./versions.ts";
import { chosenNames, clone, latestOf, snapshotOf, symbolOf } from "./world.ts";

/** It gives whether a table went back to its name. */
export function restoreAll(world, line, step) {
  const { asOf } = step;
  checkLead(step);
  if (asOf.snapshot) snapshotOf(line, asOf.snapshot);
  else checkBranchPast(world, line, asOf, step);
  const before = clone(line);
  const wishes = sideBySide(chosenNames(line, step), (name) => {
    need(symbolOf(before, name).issued > 0, "E_NO_SUCH_SYMBOL");
    return { name, ...(asOf.snapshot ? wishBySnapshot : wishByTime)(before, name, step) };
  });
  const moveOf = ({ name }) => ({ id: `${step.at} ${name}`, to: name });

  sideBySide(wishes, (wish) => {
    const { name, from, home } = wish;
    const symbol = symbolOf(line, name);
    const claim = wishes.find((other) => other.from === name);
    const now = from ? latestOf(before, from) : claim ? undefined : latestOf(before, name);
    // What the name seems to have held may be only the past of the table that is leaving.
    const isLeavingToo =
      claim && !from && home === name && symbol.eras.at(-1).states.some(({ number }) => number === wish.version.number);
    const wanted = isLeavingToo ? undefined : wish.isLeftAlone ? now : wish.version;
    const isDue = now && wanted ? !sameContent(now.table, wanted.table) : now !== wanted;

    if (claim) deleteSymbol(symbol, step, moveOf(claim));
    else if (from || (isDue && !wanted)) {
      deleteSymbol(symbol, step);
      goBack(symbol, -1);
    }
    if (from) bring(symbol, before.symbols[from], now.number, moveOf(wish).id);
    if (from && !isDue) announce(symbol, step);
    if (!isDue || !wanted) return;
    const restored = from ? symbol.versions.find(({ id }) => id === wanted.id) : (home ?? name) === name && wanted;
    if (restored) goBack(symbol, restored.number);
    checkKnownAt(symbol, step);
    addVersion(symbol, { ...step, op: "restore", symbol: name }, underRulesOf(now?.table, wanted.table));
  });
  return wishes.some(({ from }) => from);
}

/** A wish has the `version` that a name is to hold, its `home` if it has one, and the name `from` which its table returns. */
function wishByTime(line, name, step) {
  const here = heldAt(line, name, step.asOf);
  const there = here?.left && followed(line, here.left, step.asOf, step);
  const held = there ? betterOf(there.held, here) : here;
  return held && { version: need(held.usable, "E_NO_SUCH_VERSION"), home: held.name, from: there?.liveAs };
}

function wishBySnapshot(line, name, step) {
  const { pins, covers, at } = line.snapshots[step.asOf.snapshot];
  const version = pins[name];
  if (!version) return { isLeftAlone: covers === undefined || !name.startsWith(covers) };
  if (versionNumbered(line.symbols[name], version.number)?.id === version.id) return { version, home: name };
  const left = heldAt(line, name, { at })?.left;
  return { version, from: left && followed(line, left, { at }, step).liveAs };
}
