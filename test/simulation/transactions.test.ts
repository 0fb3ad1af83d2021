import { sized } from "../support/places.ts";
import { seededTests } from "../support/seeded-tests.ts";
import { transactionSimulation } from "./transaction-simulation.ts";

seededTests(transactionSimulation, sized(6, 40));
