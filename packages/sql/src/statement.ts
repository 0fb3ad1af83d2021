// One run of a query in DuckDB, on its views.
import { all, messageOf, throwIfAborted } from "@firn/core/base";
import type { LibraryCall } from "@firn/core/calls";
import type { Frame } from "@firn/core/columns";
import type { Constants } from "./constants.ts";
import type { Engine } from "./engine.ts";
import { type Parameters, runWith } from "./parameters.ts";
import type { Parsed } from "./parse.ts";
import { resultOf } from "./result.ts";
import { queryThreads } from "./thread-pool.ts";
import type { Dialect } from "./to-duck.ts";
import type { View } from "./view.ts";

export interface Statement {
  readonly call: LibraryCall;
  readonly engine: Engine & Dialect;
  readonly query: string;
  readonly parameters: Parameters;
  readonly parsed: Parsed;
  readonly constants: Constants;
}

/** DuckDB has refused the query, or failed on it. */
export class Refusal extends Error {}

export async function run(
  { call, engine, query, parameters }: Pick<Statement, "call" | "engine" | "query" | "parameters">,
  views: readonly View[],
): Promise<Frame> {
  for (const view of views) await view.show("rows");
  for (;;) {
    throwIfAborted(call.signal);
    const running = queryThreads.holding(1, call.signal, async () => runWith(engine, query, parameters));
    const [outcome] = await Promise.allSettled([running]);
    await all(views.map((view) => view.close()));
    throwIfAborted(call.signal);
    for (const { failure } of views) if (failure) throw failure.error;
    if (views.some((view) => view.isStarved)) await all(views.map((view) => view.holdStarved()));
    else if (outcome.status === "rejected") throw new Refusal(messageOf(outcome.reason), { cause: outcome.reason });
    else return resultOf(outcome.value, engine, call.pace).finally(() => outcome.value.closeSync());
  }
}
