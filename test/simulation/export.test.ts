import { sized } from "../support/places.ts";
import { seededTests } from "../support/seeded-tests.ts";
import { exportSimulation } from "./export-simulation.ts";

seededTests(exportSimulation, sized(3, 30));
