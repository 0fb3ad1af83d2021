// Holds a run of transactions against atomicity and serial order.
//
// `moments` are the states of the whole library, as an observer read them at the instant of each write that changed one:
// { at, states, times }. So their order is the serial order that the transactions must agree with.
import { deepStrictEqual, ok } from "node:assert";
import { isDeepStrictEqual } from "node:util";
import { lastMoment, mayHaveActedAt, nameOf } from "./clients.ts";
import { SYMBOLS } from "./transaction-scripts.ts";

const text = JSON.stringify;

export class TransactionChecker {
  /** For each step that made a moment, its position. */
  #made = new Map();
  #finalized = new Set();

  constructor(calls, moments) {
    Object.assign(this, { calls, moments });
  }

  check() {
    for (const call of this.calls) this.#checkFailure(call);
    for (let n = 1; n < this.moments.length; n++) this.#checkMoment(n);
    for (const call of this.calls) {
      if (call.result?.versions) this.#checkSuccess(call);
      if (call.result?.states) this.#checkRead(call);
      if (call.step.op === "stage" && call.result)
        ok(this.#finalized.has(call.step.id), `Promise 3: ${nameOf(call)} was acknowledged, and its rows are lost.`);
    }
  }

  #checkFailure(call) {
    const { step, error, result, garbled, failed } = call;
    const allowed = [
      "E_COMMIT_UNKNOWN",
      step.throws && "thrown",
      Object.values(step.changes ?? {}).includes("finalize") && "E_NO_STAGED_DATA",
      step.op === "snapshot" && "E_NO_SUCH_SYMBOL",
      // What a transaction cannot hold lies only in its uploads, which a sweep without grace may take.
      step.op === "transaction" && "E_EXPIRED",
      failed && "E_STORAGE",
      garbled && "E_CORRUPT",
    ];
    ok(!error || allowed.includes(error.code), `Promise 4: ${nameOf(call)} failed with ${error?.stack}`);
    const damage = (result?.problems ?? []).filter(({ key }) => key !== null);
    ok(garbled || damage.length === 0, `Promise 4: ${nameOf(call)} found damage: ${text(damage)}`);
  }

  #changedAt(n) {
    return SYMBOLS.filter(
      (symbol) => !isDeepStrictEqual(this.moments[n - 1].states[symbol], this.moments[n].states[symbol]),
    );
  }

  /** A moment follows from the one before it by the whole of one call, which had read nothing older. */
  #checkMoment(n) {
    const [before, now] = [this.moments[n - 1], this.moments[n]];
    const explaining = this.calls.filter(
      (call) =>
        call.step.changes &&
        !this.#made.has(call.step.id) &&
        mayHaveActedAt(call, now.at) &&
        this.#explains(call.step, before.states, now.states),
    );
    ok(
      explaining.length > 0,
      `Promise 1: no whole call that was under way made ${text(now.states)} of ${text(before.states)}.`,
    );
    const isSerial = (call) =>
      !call.saw ||
      (isDeepStrictEqual({ ...before.states, ...call.saw.states }, before.states) && this.#listingHeld(call, n));
    // Two calls that only delete or finalize can look alike. One that claims to have done something goes first.
    const serial = explaining.filter(isSerial);
    const call = serial.find(({ result }) => result?.applied) ?? serial[0];
    ok(
      call,
      `Promise 1: ${nameOf(explaining[0])} had read ${text(explaining[0].saw)}, and committed on ${text(before.states)}.`,
    );
    this.#made.set(call.step.id, n);

    const issued = this.#changedAt(n).filter((symbol) => now.states[symbol].version !== null);
    ok(
      new Set(issued.map((symbol) => now.times[symbol])).size <= 1,
      `Promise 2: the versions of ${nameOf(call)} have different times.`,
    );
    for (const symbol of issued.filter((each) => call.step.changes[each] === "finalize")) {
      for (const id of now.states[symbol].rows.slice(before.states[symbol].rows.length)) {
        ok(!this.#finalized.has(id), `Promise 1: the staged row ${id} was finalized twice.`);
        this.#finalized.add(id);
      }
    }
  }

  /**
   * A listing is checked once the intents are up, and other symbols may come or go between that and the decision.
   * Such commits touch nothing of the transaction's, so they can stand after it in the serial order.
   */
  #listingHeld({ step, saw, start }, n) {
    const own = [...step.reads, ...Object.keys(step.changes)];
    for (let at = n - 1; saw.symbols; at--) {
      const live = SYMBOLS.filter((symbol) => this.moments[at].states[symbol].version !== null);
      if (isDeepStrictEqual(saw.symbols, live)) break;
      if (this.moments[at].at <= start || this.#changedAt(at).some((symbol) => own.includes(symbol))) return false;
    }
    return true;
  }

  #explains({ id, changes }, before, now) {
    const isStaged = (symbol, row) =>
      this.calls.some(({ step }) => step.id === row && step.changes[symbol] === "stage");
    return SYMBOLS.every((symbol) => {
      const [was, is] = [before[symbol], now[symbol]];
      const added = is.rows.slice(was.rows.length);
      const follows =
        is.version !== null && is.version > (was.version ?? -1) && isDeepStrictEqual(is.rows, [...was.rows, ...added]);
      if (changes[symbol] === "append") return follows && isDeepStrictEqual(added, [id]);
      if (changes[symbol] === "finalize") return follows && added.every((row) => isStaged(symbol, row));
      return changes[symbol] === "deleteSymbol" ? is.version === null : isDeepStrictEqual(was, is);
    });
  }

  #checkSuccess(call) {
    const { step, result, end } = call;
    const moment = this.moments[this.#made.get(step.id)];
    const onlyDeletes = Object.values(step.changes).every((kind) => kind === "deleteSymbol");
    if (!result.applied && onlyDeletes) return;
    ok(moment && moment.at <= end, `Promise 1: ${nameOf(call)} returned success, and is not in the history.`);
    ok(result.applied || step.repeated, `Promise 1: ${nameOf(call)} was skipped, though it had not run before.`);
    for (const [symbol, version] of Object.entries(result.versions))
      deepStrictEqual(version, moment.states[symbol].version, `Promise 1: ${nameOf(call)} returned another's version.`);
  }

  /** Each symbol was seen as it was at some moment of the call, and each call is in all that it changed or in none. */
  #checkRead(call) {
    const { step, result } = call;
    const [start, end] = [step.op === "readAsOf" ? 0 : call.start, lastMoment(call)];
    const during = [...this.moments.keys()].filter(
      (n) => this.moments[n].at <= end && (this.moments[n + 1]?.at ?? Infinity) >= start,
    );
    const choices = Object.entries(result.states).map(([symbol, state]) => {
      const fitting = during.filter((n) => isDeepStrictEqual(this.moments[n].states[symbol], state));
      ok(
        fitting.length > 0,
        `Promise 2: ${nameOf(call)} saw ${text(state)} of ${symbol}, which was no state of its time.`,
      );
      return { symbol, fitting };
    });
    if (step.op === "readOnly") {
      const isOneMoment = during.some((n) => choices.every(({ fitting }) => fitting.includes(n)));
      return ok(isOneMoment, `Promise 2: ${nameOf(call)} saw ${text(result.states)}, which never stood together.`);
    }
    const changed = this.moments.map((_, n) => (n === 0 ? [] : this.#changedAt(n)));
    const isWhole = (seenAt) =>
      changed.every(
        (symbols, n) =>
          new Set(symbols.filter((symbol) => symbol in seenAt).map((symbol) => seenAt[symbol] >= n)).size <= 1,
      );
    // An absent symbol looks the same each time that it is absent.
    const someCut = ([first, ...rest], seenAt) =>
      first
        ? first.fitting
            .filter((n) => !first.fitting.includes(n - 1))
            .some((n) => someCut(rest, { ...seenAt, [first.symbol]: n }))
        : isWhole(seenAt);
    ok(someCut(choices, {}), `Promise 2: ${nameOf(call)} saw half a transaction: ${text(result.states)}.`);
  }
}
