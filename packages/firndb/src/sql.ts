export { sql } from "@firn/sql";
