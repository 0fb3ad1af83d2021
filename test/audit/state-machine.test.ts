import { expect, test } from "vitest";
import { SealMachine } from "../../packages/audit/src/machine.ts";

const [a, b, c] = ["a", "b", "c"].map((key) => ({ key }));
const machineWith = (options) => new SealMachine({ capacity: 9, maxTries: 2, filters: [], ...options });

/** A machine in which `a` has reached a state. */
async function reaching(state) {
  const machine = machineWith();
  const steps = {
    absent: () => {},
    queued: () => machine.start(a),
    processing: () => machine.getQueued(1, 0),
    received: () => machine.associate(a, "token"),
    taken: () => machine.getReceived(1, 0),
    completed: () => machine.complete(a),
  };
  for (const [name, step] of Object.entries(steps)) {
    await step();
    if (name === state) break;
  }
  return machine;
}

const LEGAL = { start: ["absent"], associate: ["processing"], retry: ["processing", "taken"], complete: ["taken"] };

test.for(Object.keys(LEGAL))("%s is an error in any other state", async (move) => {
  const legal = [];
  for (const state of ["absent", "queued", "processing", "received", "taken", "completed"]) {
    const machine = await reaching(state);
    await (async () => machine[move](a, "token"))().then(
      () => legal.push(state),
      (error) => expect(error.code).toBe("E_INTERNAL"),
    );
  }
  expect(legal).toEqual(LEGAL[move]);
});

test.for([
  ["processing", "getQueued"],
  ["taken", "getReceived"],
])("retries from %s are bounded, and end with the cause", async ([state, pull]) => {
  const machine = await reaching(state);
  machine.retry(a, "first");
  expect(await machine[pull](5, 0)).toHaveLength(1);
  machine.retry(a, "second");
  expect([machine.stateOf(a), await machine[pull](5, 0)]).toEqual([{ kind: "error", cause: "second" }, []]);
  await machine.idle();
});

test("a pull gives a full batch at once, and otherwise what there is at the timeout", async () => {
  const machine = machineWith();
  const full = machine.getQueued(2, 3_600_000);
  for (const entry of [a, b, c]) await machine.start(entry);
  expect([await full, await machine.getQueued(2, 1)]).toEqual([[a, b], [c]]);
});

test("start waits for room, and filters drop entries", async () => {
  const machine = machineWith({ capacity: 1, filters: [({ key }) => key !== "c", (entry) => !machine.stateOf(entry)] });
  expect([await machine.start(c), await machine.start(a)]).toEqual([false, true]);
  const waiting = [machine.start(a), machine.start(b)];
  expect(await machine.getQueued(2, 5)).toEqual([a]);
  machine.retry(a, "fatal", true);
  expect(await Promise.all(waiting)).toEqual([false, true]);
});
