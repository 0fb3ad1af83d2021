export { type SqlOptions, type SqlTable, sql } from "@firn/sql";
