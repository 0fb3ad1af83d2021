// However quickly storage answers, timers and signals get their turn.
import { backend, open } from "firndb";
import { expect, test } from "vitest";
import { CALLS, furnish, prepared } from "../support/calls.ts";
import { fails, libraryOn, upTo } from "../support/helpers.ts";
import { longOnMinio, onBackends } from "../support/places.ts";

/** A call takes 20 µs at the very least, so this many take far longer than a turn may. */
const MAX_CALLS = 2500;

/** Counts the steps that run before a timer fires, and before a signal of the system is heard. */
async function stepsUntilHeard(step) {
  let waiting = 2;
  setTimeout(() => waiting--, 1);
  process.once("SIGUSR2", () => waiting--);
  process.kill(process.pid, "SIGUSR2");
  let steps = 0;
  for (; waiting > 0 && steps < MAX_CALLS; steps++) await step(steps);
  return steps;
}

onBackends((newUrl, place) => {
  longOnMinio(place)("every call, made again and again, lets the event loop turn", async () => {
    const shared = backend(newUrl());
    const library = await libraryOn(shared);
    const context = await furnish(library);
    const store = await open(shared);
    let n = 0;
    const steps = {
      ...Object.fromEntries(
        Object.keys(CALLS).map((name) => [name, async () => (await prepared(name, library, { ...context, n: n++ }))()]),
      ),
      ...Object.fromEntries(
        ["library", "hasLibrary", "deleteLibrary"].map((name) => [
          name,
          () => store[name](name === "library" ? "lib" : "none"),
        ]),
      ),
      listLibraries: () => store.listLibraries(),
      listApplications: () => store.listApplications(),
      createLibrary: () => store.createLibrary(`new ${n++}`),
      "a new store each time": async () => (await open(shared)).library("lib"),
    };
    const starving = [];
    for (const [name, step] of Object.entries(steps)) if ((await stepsUntilHeard(step)) > 100) starving.push(name);
    expect(starving).toEqual([]);
    await shared.close?.();
  });

  test("a long batch hears its timeout", async () => {
    const shared = backend(newUrl());
    const library = await libraryOn(shared);
    await library.write("s", [{ v: 1 }]);
    const results = await library.readBatch(
      upTo(5000).map(() => "s"),
      { signal: AbortSignal.timeout(20) },
    );
    await fails(Promise.reject(results.at(-1).reason), "E_ABORTED");
    await shared.close?.();
  });
});
