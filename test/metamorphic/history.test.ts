import { newFolder, sized } from "../support/places.ts";
import { seededTests } from "../support/seeded-tests.ts";
import { historyMetamorphic } from "./history.ts";

seededTests(
  historyMetamorphic((seed) => [seed % 10 === 7 ? newFolder() : "memory:"]),
  sized(2, 40),
);
