import { expect, test } from "vitest";
import { indexTicks, valueTicks } from "../../packages/output/src/axes.ts";

const ns = (text) => BigInt(Date.parse(text)) * 1_000_000n;
const labelsOf = (ticks) => ticks.map(({ label }) => label);

test.for([
  ["1986-01-02", "2024-03-01", undefined, ["1990", "2000", "2010", "2020"]],
  ["2024-01-20", "2024-05-10", undefined, ["2024-02", "2024-03", "2024-04", "2024-05"]],
  ["2024-03-30T12:00Z", "2024-04-02T12:00Z", "Europe/Paris", ["2024-03-31", "2024-04-01", "2024-04-02"]],
  ["2024-03-01T09:20Z", "2024-03-01T11:20Z", undefined, ["2024-03-01 10:00", "2024-03-01 11:00"]],
  ["2024-03-01T09:20:07Z", "2024-03-01T09:20:07Z", undefined, ["2024-03-01 09:20:07"]],
])("from %s to %s, ticks lie on round times", ([from, to, zone, labels]) => {
  expect(labelsOf(indexTicks({ from: ns(from), to: ns(to), isTime: true, zone }, 44))).toEqual(labels);
});

test("an integer index keeps every digit, and no span of values is too wide or too narrow", () => {
  const from = 2n ** 60n + 3n;
  const ticks = indexTicks({ from, to: from + 2n, isTime: false }, 100);
  expect(labelsOf(ticks)).toEqual([0n, 1n, 2n].map((step) => (from + step).toLocaleString("en-US")));
  expect(labelsOf(valueTicks({ least: 0.1, most: 0.3 }, 2))).toEqual(["0.1", "0.2", "0.3"]);
  expect(labelsOf(valueTicks({ least: -1.5e308, most: 1.5e308 }, 3))).toEqual(["-1e+308", "0", "1e+308"]);
  expect(labelsOf(valueTicks({ least: 7, most: 7 }, 3))).toEqual(["7"]);
});
