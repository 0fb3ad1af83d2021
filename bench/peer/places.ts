// Where the sides keep their data. Each place gives a side's URI by its name, and lasts while `use` runs.
import { dirname, join } from "node:path";
import { backend } from "firndb";
import { BUCKET, CREDENTIALS, s3Url } from "../../test/support/minio.ts";
import { listAll } from "../../test/support/spy.ts";
import { withFolder, withMinio } from "../measure.ts";
import { startSlowProxy } from "./slow-proxy.ts";

function onS3(endpoint, certificate = undefined) {
  const access = `access=${CREDENTIALS.accessKeyId}&secret=${CREDENTIALS.secretAccessKey}&region=us-east-1`;
  const [scheme, tls] = certificate ? ["s3s", `&ssl=True&CA_cert_path=${certificate}`] : ["s3", ""];
  return (side) =>
    side === "ArcticDB"
      ? `${scheme}://127.0.0.1:${BUCKET}?port=${new URL(endpoint).port}&${access}&path_prefix=${side}${tls}`
      : s3Url(endpoint, side);
}

async function bytesUnder(endpoint, side) {
  const bucket = backend(s3Url(endpoint, side));
  const listed = await listAll(bucket).finally(() => bucket.close());
  return listed.reduce((sum, { size }) => sum + size, 0);
}

/** `setUpAt` is where data that a workload only needs is written. */
export const PLACES = {
  MinIO: (use) =>
    withMinio((endpoint) => use({ uriOf: onS3(endpoint), bytesOf: (side) => bytesUnder(endpoint, side) })),
  Folder: (use) =>
    withFolder((folder) =>
      use({
        uriOf: (side) => (side === "ArcticDB" ? `lmdb://${join(folder, side)}?map_size=40GB` : join(folder, side)),
      }),
    ),
  TLS: (use, certificate) => withMinio((endpoint) => use({ uriOf: onS3(endpoint, certificate) }), dirname(certificate)),
  "+20 ms": (use) =>
    withMinio(async (endpoint) => {
      const proxy = await startSlowProxy(endpoint, 20);
      return use({ uriOf: onS3(proxy.endpoint), setUpAt: onS3(endpoint), proxy }).finally(proxy.stop);
    }),
};
