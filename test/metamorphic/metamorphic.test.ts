import { randomUUID } from "node:crypto";
import { s3Url } from "../support/minio.ts";
import { ENDPOINT, newFolder, sized } from "../support/places.ts";
import { seededTests } from "../support/seeded-tests.ts";
import { metamorphic } from "./metamorphic.ts";

const real = (seed) =>
  seed % 10 === 0 ? [newFolder()] : seed % 20 === 5 && ENDPOINT ? [s3Url(ENDPOINT, randomUUID())] : [];

seededTests(
  metamorphic((seed) => ["memory:", ...real(seed)]),
  sized(2, 60),
);
