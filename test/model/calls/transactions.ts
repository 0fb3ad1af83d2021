// Transactions. Their steps are other calls, and all the versions that those make of a symbol become one.
import { Draws } from "../draws.ts";
import { LeftOut, leaveOut } from "../left-out.ts";
import { answersIn, Either, need, outcomeOf } from "../outcomes.ts";
import { checkLead } from "../state/commit.ts";
import { spend, standingOf } from "../state/once.ts";
import { noteState } from "../state/versions.ts";
import { clone, commitTime, symbolOf } from "../state/world.ts";
import { answerOf, onceOf, publishedOf, timeOf } from "../terms.ts";
import { skipFinalize } from "./staging.ts";

/** Makes it as if one commit had led from `base` to the symbol as it is. `was` is the symbol before the last step. */
function asOneCommit(symbol, base, was, step) {
  const isOld = ({ number }) => number < base.issued;
  const [own, made] = [was, symbol].map(({ versions }) => versions.findLast((version) => !isOld(version)));
  const isMixed = own ? own.op !== made?.op : was.versions.length === 0 && base.versions.length > 0;
  const version =
    made &&
    Object.freeze({
      ...made,
      number: base.issued,
      follows: base.versions.at(-1)?.id,
      op: isMixed ? "transaction" : made.op,
    });
  symbol.versions = [...symbol.versions.filter(isOld), ...(made ? [version] : [])];
  symbol.issued = base.issued + (made ? 1 : 0);
  delete symbol.goneAt[base.issued];
  const [deletion] = base.versions.length > 0 ? symbol.deletes.slice(base.deletes.length) : [];
  symbol.deletes = [
    ...clone(base.deletes),
    ...(deletion ? [{ ...deletion, versions: deletion.versions.filter(isOld) }] : []),
  ];
  for (const each of symbol.numbers) if (each.undoneAt > base.issued) each.undoneAt = base.issued;
  symbol.eras = clone(base.eras);
  const isAsBefore = symbol.versions.at(-1) === base.versions.at(-1);
  if (made || symbol.versions.length < base.versions.length)
    noteState(symbol, isAsBefore ? { at: step.at } : step, { makes: version?.number });
}

/** `calls` are those that can be steps of a transaction. */
export function transactionCalls(calls) {
  const isChange = ({ op }) => !calls[op].isQuestion;
  const namesIn = (steps) => [...new Set(steps.flatMap(({ symbol }) => symbol ?? []))].sort();
  const weights = Object.fromEntries(Object.entries(calls).map(([op, { weight }]) => [op, weight]));

  /** It gives the answers to the questions. A change that fails is the end of the transaction. */
  function perform({ steps, at, knownAt, author, message }, scene) {
    const before = clone(scene.line);
    return steps.flatMap((inner) => {
      const step = { ...inner, at, knownAt, author, message };
      const symbol = step.symbol && symbolOf(scene.line, step.symbol);
      const call = () => calls[step.op].model(step, { ...scene, symbol });
      if (!isChange(step)) return [outcomeOf(call)];
      const was = clone(symbol);
      call();
      asOneCommit(symbol, symbolOf(before, step.symbol), was, step);
      return [];
    });
  }

  function isRepeat({ steps, once }, line) {
    const [changed, read] = [namesIn(steps.filter(isChange)), namesIn(steps.filter((step) => !isChange(step)))];
    const isRead = (name) =>
      read.includes(name) || steps.some(({ op, prefix = "" }) => op === "listSymbols" && name.startsWith(prefix));
    const withStanding = (names, standing) =>
      names.filter((name) => standingOf(symbolOf(line, name), once) === standing);
    need(withStanding(namesIn(steps), "undone").length === 0, "E_CONFLICT");
    const spent = withStanding(changed, "spent");
    if (withStanding(namesIn(steps), "spent").length + withStanding(changed, "missed").length === 0) return false;
    const isOfSnapshot = (step) => !isChange(step) && step.asOf?.snapshot && spent.includes(step.symbol);
    leaveOut(spent.length < changed.length && steps.some(isOfSnapshot), "repeat that reads a snapshot");
    return need(spent.length === changed.length || spent.some(isRead), "E_CONFLICT");
  }

  const transaction = {
    weight: 7,
    /** It ends with the first change that fails, since which of two failures comes to light first is not promised. */
    draw({ dice, habits, world, line, at }) {
      const trial = (steps) => {
        const scene = { world, line: clone(line), note() {} };
        const outcome = outcomeOf(() => perform({ steps, at }, scene));
        return {
          line: scene.line,
          fails: !Array.isArray(outcome),
          isPlain: !outcome.some?.((each) => each instanceof Either),
        };
      };
      const steps = [];
      let draws = new Draws(dice, habits, world, line, at);
      for (let left = dice.between(2, 5); left > 0; left--) {
        const op = dice.weighted(weights);
        const drawn = calls[op].draw(draws);
        if (!drawn) continue;
        const inner = { op, ...drawn, knownAt: undefined, once: undefined, message: undefined };
        try {
          const tried = trial([...steps, inner]);
          if (tried.fails && dice.chance(0.15)) return { steps: [...steps, inner] };
          if (tried.fails || !tried.isPlain) continue;
          steps.push(inner);
          draws = new Draws(dice, habits, world, tried.line, at);
        } catch (error) {
          if (!(error instanceof LeftOut)) throw error;
        }
      }
      const once = draws.once(steps.find(isChange)?.symbol ?? draws.anyName());
      const more = [{}, {}, { throws: true }, { once }, { knownAt: draws.knownAt() }];
      return { steps, message: draws.message(), ...dice.pick(more) };
    },

    model(step, scene) {
      const { line } = scene;
      const { steps, once } = step;
      checkLead(step);
      if (isRepeat(step, line)) {
        for (const each of steps) if (each.op === "finalize") skipFinalize(symbolOf(line, each.symbol), each);
        return { applied: false };
      }
      const before = clone(line);
      const answers = perform(step, scene).map((outcome) => answersIn(outcome));
      need(!step.throws, "thrown");
      const changed = namesIn(steps.filter(isChange)).map((name) => [name, symbolOf(before, name), line.symbols[name]]);
      for (const [, , symbol] of changed) spend(symbol, once);
      const sizes = ({ issued, versions, chunks }) => String([issued, versions.length, chunks.length]);
      const applied = changed.some(([, was, is]) => sizes(was) !== sizes(is));
      if (!applied && once) return { applied };
      const commits = changed
        .filter(([, was, is]) => is.issued > was.issued)
        .map(([name, , { versions }]) => [name, versions.at(-1).number, versions.at(-1).table.rows.length]);
      const deeds = changed.flatMap(([name, was, is]) => {
        const [follows, id] = [was, is].map(({ versions }) => versions.at(-1)?.id);
        return follows === id
          ? []
          : [
              [
                name,
                {
                  follows,
                  id,
                  at: commitTime(step),
                  isPlain: is.issued > was.issued || is.deletes.length > was.deletes.length,
                },
              ],
            ];
      });
      if (deeds.length > 0 && deeds.every(([, { isPlain }]) => isPlain)) line.deeds[step.at] = Object.freeze(deeds);
      const all = answers.reduce((ways, each) => ways.flatMap((way) => each.map((answer) => [...way, answer])), [[]]);
      return new Either(...all.map((way) => ({ applied, answers: way, commits })));
    },

    async run({ steps, throws, once, knownAt, message }, library, driver) {
      const gaveUp = new Error("The callback gave up.");
      const callback = async (tx) => {
        const answers = [];
        for (const step of steps) {
          const call = () => calls[step.op].run(step, tx, driver);
          if (isChange(step)) await call();
          else answers.push(await answerOf(call));
        }
        if (throws) throw gaveUp;
        return answers;
      };
      const options = { once: onceOf(once), knownAt: timeOf(knownAt), message };
      const [{ value: result, reason }] = await Promise.allSettled([library.transaction(callback, options)]);
      if (reason === gaveUp) return { error: "thrown" };
      if (reason) throw reason;
      const { applied, commits } = publishedOf(result);
      return !applied && once ? { applied } : { applied, answers: result.value, commits };
    },
  };
  return { transaction };
}
