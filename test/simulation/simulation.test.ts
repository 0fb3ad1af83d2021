import { expect, test } from "vitest";
import { sized } from "../support/places.ts";
import { seededTests } from "../support/seeded-tests.ts";
import { shrink } from "../support/shrink.ts";
import { scriptOf } from "./scripts.ts";
import { simulate, simulation, USUAL_SEEDS } from "./simulation.ts";

seededTests(simulation, sized(20, USUAL_SEEDS));

test("a seed gives the same history each time", async () => {
  const [first, again, other] = [
    await simulate(scriptOf(7), {}),
    await simulate(scriptOf(7), {}),
    await simulate({ ...scriptOf(7), seed: 8 }, {}),
  ];
  expect(again).toEqual(first);
  expect(other.states).not.toEqual(first.states);
});

test("a failing script shrinks to the steps that matter", async () => {
  const failing = async (script) =>
    [3, 17].every((id) => script.steps.some((step) => step.id === id)) ? script : undefined;
  expect((await shrink(scriptOf(1), failing)).steps.map(({ id }) => id)).toEqual([3, 17]);
});
