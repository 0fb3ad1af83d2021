export { S3Store, type S3StoreOptions } from "@firn/storage-s3";
