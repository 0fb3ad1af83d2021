import { sized } from "../support/places.ts";
import { seededTests } from "../support/seeded-tests.ts";
import { columnsMetamorphic } from "./columns.ts";

seededTests(columnsMetamorphic(), sized(3, 120));
