import { newFolder, sized } from "../support/places.ts";
import { seededTests } from "../support/seeded-tests.ts";
import { historyMetamorphic } from "./history.ts";

seededTests(
  historyMetamorphic((seed) => [seed % 10 === 0 ? newFolder() : "memory:"]),
  sized(8, 40),
);
