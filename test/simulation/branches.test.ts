import { sized } from "../support/places.ts";
import { seededTests } from "../support/seeded-tests.ts";
import { branchSimulation } from "./branch-simulation.ts";

seededTests(branchSimulation, sized(2, 30));
