// The two public ways into a transaction: a callback, and an atomic batch.

import { mapLimited } from "../base/async/fan-out.ts";
import { doing } from "../base/errors.ts";
import type { Run } from "../calls/transaction/run.ts";
import { transact } from "../calls/transaction/transact.ts";
import type { Decision } from "../versions/version-map/decision.ts";
import type { BatchKind, Requests } from "./batches.ts";
import type { LibraryHandle } from "./handle.ts";
import { aFunction, TRANSACTION_OPTIONS, takeOptions } from "./options.ts";
import { Transaction } from "./transaction.ts";
import { Session, Stopper } from "./transaction-session.ts";
import type * as T from "./types.ts";

const WIDTH = 64;

interface Way<Value, Result> {
  readonly name: string;
  /** Whether the data stays as it is until the transaction has settled. */
  readonly borrows: boolean;
  body(session: Session): Value | PromiseLike<Value>;
  resultOf(value: Value, run: Run, decision: Decision | undefined): Promise<Result>;
}

export async function runTransaction<Value>(
  handle: LibraryHandle,
  callback: (tx: Transaction) => Value | PromiseLike<Value>,
  given: T.TransactionOptions | undefined,
): Promise<T.TransactionResult<Value>> {
  const options = doing("run the transaction", () => {
    aFunction(callback, "callback");
    return takeOptions(given, TRANSACTION_OPTIONS);
  });
  return inTransaction<Value, T.TransactionResult<Value>>(handle, options, {
    name: "transaction",
    borrows: false,
    body: (session) => callback(new Transaction(session)),
    async resultOf(value, { participants }, decision) {
      const changed = decision ? participants.filter(({ draft }) => draft.changesAnything) : [];
      const issuing = changed.filter(({ draft }) => draft.changes.version);
      const commits = await mapLimited(issuing, WIDTH, (participant) => participant.result(decision));
      const applied = changed.length > 0;
      return { value, commits, committedAt: applied ? new Date(decision!.timeMs) : null, applied };
    },
  });
}

/** Requests on one symbol make one version, and share their result. */
export function atomicBatch(
  handle: LibraryHandle,
  kind: BatchKind,
  { requests, options: { atomic: _, onProgress, ...options } }: Requests<T.WriteRequest, T.BatchOptions>,
): Promise<PromiseFulfilledResult<T.Commit>[]> {
  const symbols = requests.flatMap((request) => (request.status === "fulfilled" ? [request.value.symbol] : []));
  return inTransaction(handle, options, {
    name: `${kind}Batch`,
    borrows: true,
    body: (session) => session.editEach(kind, () => ({ requests, options: { onProgress } })),
    resultOf: (_value, run, decision) =>
      mapLimited(symbols, WIDTH, async (symbol) => ({
        status: "fulfilled" as const,
        value: await run.participant(symbol).result(decision),
      })),
  });
}

async function inTransaction<Value, Result>(
  handle: LibraryHandle,
  options: T.TransactionOptions,
  way: Way<Value, Result>,
): Promise<Result> {
  const stopper = new Stopper();
  stopper.follow(options.signal);
  try {
    const spec = { name: way.name, verb: "commit the transaction", options: TRANSACTION_OPTIONS };
    const ended = await handle.run(spec, { ...options, signal: stopper.signal }, async (call) => {
      const outcome = await transact(call, options, way.borrows, (run) => {
        const session = new Session(handle, call, run, stopper);
        return session.during(() => way.body(session));
      });
      if ("thrown" in outcome) call.observation.fail(outcome.thrown);
      return "thrown" in outcome
        ? outcome
        : { result: await way.resultOf(outcome.value, outcome.run, outcome.decision) };
    });
    if ("thrown" in ended) throw ended.thrown;
    return ended.result;
  } finally {
    stopper.release();
  }
}
