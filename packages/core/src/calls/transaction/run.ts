// One run of a transaction's callback: what it has read and what it would change.

import { all, mapLimited } from "../../base/async/fan-out.ts";
import { FirnError, invalid } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { checkLimit } from "../../base/limits.ts";
import { quote, quoteAll } from "../../base/wording.ts";
import type { TransactionSpec } from "../../versions/commit/transaction.ts";
import { commitTransaction } from "../../versions/commit/transaction.ts";
import { Uploads } from "../../versions/commit/uploads.ts";
import type { Decision } from "../../versions/version-map/decision.ts";
import type { Base } from "../../versions/version-map/ref.ts";
import { copyData } from "../input/copy-data.ts";
import { bytesOfData, Room, withNothingBorrowed } from "../input/held-data.ts";
import { Intake, type IntakeOptions } from "../input/intake.ts";
import { isStream } from "../input/source.ts";
import { type LibraryCall, onSymbol, type SymbolCall, type Views } from "../library-call.ts";
import { takeCut } from "../read/cut.ts";
import { removeChunks } from "../staging/chunk.ts";
import { afterSkipping } from "../write/commit-draft.ts";
import { knownAtMsOf } from "../write/preconditions/known-at.ts";
import { numberRefused } from "../write/preconditions/once-numbers.ts";
import type { TransactionOptions } from "../write/types.ts";
import { Listings } from "./listings.ts";
import { changedError, Participant, type RunState } from "./participant.ts";

const WIDTH = 64;

/** What all the runs of one transaction share. */
export interface Lasting {
  readonly call: LibraryCall;
  readonly options: TransactionOptions;
  readonly startedAtMs: number;
  /** Whether the data stays as it is until the transaction has settled, as that of a batch does. */
  readonly borrows: boolean;
  readonly uploads: Map<string, Uploads>;
  /** A stream can be read once, so a later run that is given the same one takes its rows from the first run's uploads. */
  readonly streams: WeakMap<object, { readonly run: Run; readonly call: SymbolCall; readonly intake: Intake }>;
}

export class Run implements Views {
  readonly state: RunState;
  readonly #lasting: Lasting;
  readonly #participants = new Map<string, Participant>();
  readonly #listings: Listings;
  readonly #room: Room;

  constructor(lasting: Lasting) {
    const { message = null, knownAt, once } = lasting.options;
    const labels = { author: lasting.call.author, message, knownAtMs: knownAtMsOf(lasting.call, knownAt) };
    this.state = { labels, once, hasMetNumber: false, changed: undefined, failure: undefined };
    this.#lasting = lasting;
    this.#listings = new Listings(lasting.call, (symbol) => changedError(this.state, symbol));
    this.#room = new Room(lasting.call.tuning.bytesInFlight / 2);
  }

  /** Sorted by symbol. */
  get participants(): Participant[] {
    return [...this.#participants.keys()].sort().map((symbol) => this.#participants.get(symbol)!);
  }

  participant(symbol: string): Participant {
    const found = this.#participants.get(symbol);
    if (found) return found;
    checkLimit("transactionSymbols", this.#participants.size + 1, "or more symbols in the transaction", "Split it.");
    const { call, uploads } = this.#lasting;
    uploads.get(symbol)?.markWaste();
    if (!uploads.has(symbol)) uploads.set(symbol, new Uploads(call));
    const participant = new Participant(onSymbol(call, symbol), this.state, uploads.get(symbol)!);
    this.#participants.set(symbol, participant);
    return participant;
  }

  async of({ symbol }: SymbolCall, afresh: boolean): Promise<Base> {
    return this.participant(symbol).view(afresh);
  }

  async listSymbols(prefix: string): Promise<string[]> {
    const stored = await this.#listings.of(prefix);
    const changed = this.participants.filter(({ symbol, isChanged }) => isChanged && symbol.startsWith(prefix));
    const views = await mapLimited(changed, WIDTH, (participant) => participant.view(false));
    const live = new Set(stored);
    for (const { symbol, ref } of views) live[ref.latest ? "add" : "delete"](symbol);
    return [...live].sort();
  }

  /** Small data is copied and held. Other data must be read before the change's call settles, and is then let go. */
  intakeOf(call: SymbolCall, given: unknown, options: IntakeOptions): Intake {
    const data = copyData(given);
    if (isStream(data)) return this.#streamIntake(call, data, options);
    if (this.#lasting.borrows) return new Intake(call, data, options);
    const isHeld = this.#room.take(bytesOfData(data));
    return isHeld ? new Intake(call, withNothingBorrowed(data), options) : new Intake(call, data, options, this.#room);
  }

  /** A change may say what the transaction has left unsaid. */
  adopt({ knownAt, message }: Pick<TransactionOptions, "knownAt" | "message">): void {
    const { labels } = this.state;
    const givenMs = knownAtMsOf(this.#lasting.call, knownAt);
    const knownAtMs = labels.knownAtMs ?? givenMs;
    if (givenMs !== undefined && givenMs !== knownAtMs) {
      const [own, other] = [givenMs, knownAtMs!].map((ms) => new Date(ms).toISOString());
      throw invalid(
        say`${option("knownAt")} is ${own!}, but the transaction's is ${other!}. All its versions have the same.`,
      );
    }
    this.state.labels = { ...labels, knownAtMs, message: labels.message ?? message ?? null };
  }

  /** Throws if something that the run has read has changed. If not, there was a moment when all of it was current. */
  async recheck(): Promise<void> {
    await mapLimited(this.participants, WIDTH, (participant) => participant.recheck());
    await this.#listings.confirm(() => false);
  }

  /**
   * For a run that has met its number. It returns if the run is a repeat, and throws if it is another transaction with
   * the same number, or one that has been undone.
   */
  async skip(): Promise<void> {
    const { call } = this.#lasting;
    const once = this.state.once!;
    // An earlier run has recorded the number in all its symbols at once, which only a cut is sure to show.
    const views = (
      await takeCut(call, { symbols: [...this.#participants.keys()], forRows: false, withOnce: true })
    ).all();
    const parts = this.participants.map((part, at) => ({ part, standing: part.standingIn(views[at]!.ref) }));
    const changed = parts.filter(({ part }) => part.isChanged);
    const spent = changed.filter(({ standing }) => standing === "spent");
    const undone = parts.find(({ standing }) => standing === "undone");
    if (undone) throw numberRefused(once, "undone", ` to ${quote(undone.part.symbol)}`);
    // What it has read of its own earlier changes may lead it to change other symbols this time.
    if (spent.length === changed.length || spent.some(({ part }) => part.isRead)) {
      await all(changed.map(({ part }) => afterSkipping(onSymbol(call, part.symbol), part.finalizes)));
      return;
    }
    const namesOf = (some: typeof parts): string => quoteAll(some.map(({ part }) => part.symbol));
    const having = parts.filter(({ standing }) => standing === "spent");
    if (having.length === 0)
      throw numberRefused(once, "missed", ` to ${namesOf(changed.filter(({ standing }) => standing === "missed"))}`);
    const lacking = changed.filter(({ standing }) => standing !== "spent");
    throw new FirnError(
      "E_CONFLICT",
      say`${quote(once.writer)} has committed ${once.sequence} to ${namesOf(having)}, but not to ${namesOf(lacking)}, so this is no repeat of that. Nothing was published. Give ${option("once")} a number of its own.`,
    );
  }

  /** Gives the transaction's record, or `undefined` if it had nothing to commit. */
  async commit(): Promise<Decision | undefined> {
    const { call, startedAtMs } = this.#lasting;
    const { participants: parts, state } = this;
    if (!parts.some(({ isChanged }) => isChanged)) return void (await this.recheck());
    for (const participant of parts) participant.listedAsLive = this.#listings.wasLive(participant.symbol);
    const confirmListings: TransactionSpec["confirmListings"] = (load) =>
      this.#listings.confirm((name) => this.#participants.has(name), load);
    const spec = { parts, startedAtMs, ...state.labels, confirmListings };
    const decision = await commitTransaction(call, spec);
    if (!decision) await this.recheck();
    // INVARIANT: only after the decision. A transaction that aborts leaves its chunks staged.
    const tidy = async ({ symbol, draft: { changes } }: Participant): Promise<void> => {
      await removeChunks(onSymbol(call, symbol), changes.spentChunks);
      await afterSkipping(onSymbol(call, symbol), changes.skipped);
    };
    await all(parts.map(tidy));
    return decision;
  }

  #streamIntake(call: SymbolCall, stream: object, options: IntakeOptions): Intake {
    if (!isOneShot(stream)) return new Intake(call, stream, options, this.#room);
    const { streams } = this.#lasting;
    const first = streams.get(stream) ?? {
      run: undefined,
      intake: new Intake(call, stream, options, this.#room),
      call,
    };
    if (first.run === this || first.call.symbol !== call.symbol)
      throw invalid(
        "The transaction has given this stream to another change, which uses it up. Open it inside the callback, once for each change.",
      );
    streams.set(stream, { ...first, run: this });
    return first.intake;
  }
}

/** An iterator, or a stream of Node or of the web. Any other iterable may start afresh each time. */
function isOneShot(stream: object): boolean {
  return ["next", "pipe", "getReader"].some((method) => typeof Reflect.get(stream, method) === "function");
}
