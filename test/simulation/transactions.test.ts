import { seededTests } from "../support/seeded-tests.ts";
import { transactionSimulation, USUAL_SEEDS } from "./transaction-simulation.ts";

seededTests(transactionSimulation, USUAL_SEEDS);
