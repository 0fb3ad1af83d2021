import { randomUUID } from "node:crypto";
import { backend } from "firndb";
import { S3Store } from "firndb/s3";
import { describe } from "vitest";
import { contract } from "../support/contract.ts";
import { BUCKET, s3Client } from "../support/minio.ts";
import { ENDPOINT, onBackends } from "../support/places.ts";

onBackends((newUrl) => contract(() => backend(newUrl())));

describe.skipIf(!ENDPOINT)("on MinIO, through a caller's client with the SDK's defaults", () => {
  contract(() => new S3Store({ client: s3Client(ENDPOINT), bucket: BUCKET, prefix: `/${randomUUID()}/` }));
});
