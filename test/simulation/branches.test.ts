import { seededTests } from "../support/seeded-tests.ts";
import { branchSimulation, USUAL_SEEDS } from "./branch-simulation.ts";

seededTests(branchSimulation, USUAL_SEEDS);
