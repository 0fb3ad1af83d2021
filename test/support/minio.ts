import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";

export const BUCKET = "firn";
export const CREDENTIALS = { accessKeyId: "firn-test-key", secretAccessKey: "firn-test-secret" };

/** Leaves the SDK nothing to look for outside this machine. */
export function useTestCredentials() {
  for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) delete process.env[name];
  Object.assign(process.env, {
    AWS_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
    AWS_EC2_METADATA_DISABLED: "true",
  });
}

export function s3Client(endpoint, config = {}) {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const client = new S3Client({
    endpoint,
    region: "us-east-1",
    forcePathStyle: true,
    credentials: CREDENTIALS,
    ...config,
  });
  delete process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED;
  return client;
}

export const s3Url = (endpoint, prefix, bucket = BUCKET) =>
  `s3://${bucket}/${prefix}?endpoint=${endpoint}&region=us-east-1`;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts a MinIO on loopback, with one empty bucket. */
export async function startMinio(program) {
  const folder = mkdtempSync(join(tmpdir(), "firn-minio-"));
  const address = `127.0.0.1:${await freePort()}`;
  const endpoint = `http://${address}`;
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    MINIO_ROOT_USER: CREDENTIALS.accessKeyId,
    MINIO_ROOT_PASSWORD: CREDENTIALS.secretAccessKey,
    MINIO_CI_CD: "on",
    MINIO_BROWSER: "off",
    MINIO_UPDATE: "off",
  };
  let server;
  async function start() {
    server = spawn(program, ["server", "--quiet", "--address", address, join(folder, "data")], {
      env,
      stdio: "ignore",
    });
    for (let tries = 0; tries < 600 && server.exitCode === null; tries++) {
      if ((await fetch(`${endpoint}/minio/health/cluster`).catch(() => undefined))?.ok) return;
      await setTimeout(50);
    }
    server.kill("SIGKILL");
    throw new Error("MinIO did not start");
  }
  async function kill() {
    if (server.exitCode === null && server.kill("SIGKILL")) await once(server, "exit");
  }

  await start();
  const client = s3Client(endpoint, { maxAttempts: 10 });
  await client.send(new CreateBucketCommand({ Bucket: BUCKET }));
  client.destroy();
  return {
    endpoint,
    async restart() {
      await kill();
      await start();
    },
    async stop() {
      await kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
