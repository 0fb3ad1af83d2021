export { AzureStore, type AzureStoreOptions } from "@firn/storage-azure";
