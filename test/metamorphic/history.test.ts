import { newFolder, sized } from "../support/places.ts";
import { seededTests } from "../support/seeded-tests.ts";
import { historyMetamorphic } from "./history.ts";

seededTests(
  historyMetamorphic((seed) => [seed % 10 === 7 ? newFolder() : "memory:"]),
  sized(4, 40),
  // Four seeds from here meet every call and error.
  sized(39, 0),
);
