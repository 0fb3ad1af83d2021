export type { GcsAuth } from "./client.ts";
export { GcsStore, type GcsStoreOptions } from "./gcs-store.ts";
