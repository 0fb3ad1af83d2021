export { connect, type S3Address } from "./connect.ts";
export { S3Store, type S3StoreOptions } from "./s3-store.ts";
