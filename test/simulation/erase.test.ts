import { sized } from "../support/places.ts";
import { seededTests } from "../support/seeded-tests.ts";
import { eraseSimulation } from "./erase-simulation.ts";

seededTests(eraseSimulation, sized(4, 100));
