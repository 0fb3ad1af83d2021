// Loads DuckDB, and makes sure that it is one whose memory Firn may copy to and from.
import { createRequire } from "node:module";
import type * as DuckDB from "@duckdb/node-api";
import type * as DuckBindings from "@duckdb/node-bindings";
import { invalid } from "@firn/core/base";

export type Duck = typeof DuckDB;
export type Bindings = typeof DuckBindings;

export interface Modules {
  readonly duck: Duck;
  /** The C functions under it. None of them checks a length. */
  readonly bindings: Bindings;
}

export const INSTALL = "npm install @duckdb/node-api@2.0.0-r.1";

export async function loadDuck(): Promise<Modules> {
  const duck = await import("@duckdb/node-api").catch((error: unknown) => {
    throw invalid(`SQL needs DuckDB, which did not load. Install it with: ${INSTALL}`, error);
  });
  // DuckDB 1 reads dates in the calendar of the machine's locale, and has no zoned nanoseconds.
  const version = duck.version();
  if (Number.parseInt(version.replace(/^v/, ""), 10) < 2)
    throw invalid(`SQL needs DuckDB 2, and ${version} is installed. Update it with: ${INSTALL}`);
  // It must be the very copy that the API uses.
  const api = createRequire(import.meta.url).resolve("@duckdb/node-api");
  return { duck, bindings: createRequire(api)("@duckdb/node-bindings") };
}
