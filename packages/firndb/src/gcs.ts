export { type GcsAuth, GcsStore, type GcsStoreOptions } from "@firn/storage-gcs";
