// Services other than MinIO, each on loopback with one empty bucket or container.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CreateBucketCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { ContainerClient } from "@azure/storage-blob";
import { BUCKET, CREDENTIALS, freePort, s3Client } from "./minio.ts";
import { newFolder } from "./places.ts";
import { findAzurite, findGarage, findSeaweed } from "./tools.ts";

async function serve(program, args, prepare, env = {}) {
  const server = spawn(program, args, { stdio: "ignore", cwd: newFolder(), env: { ...process.env, ...env } });
  const stop = async () => void (server.kill("SIGKILL") && (await once(server, "exit")));
  for (let tries = 0; ; tries++) {
    try {
      await prepare();
      return stop;
    } catch (error) {
      if (tries < 120 && server.exitCode === null) await setTimeout(500);
      else throw await stop().then(() => error);
    }
  }
}

export async function startSeaweed() {
  const folder = newFolder();
  const identities = [
    {
      name: "test",
      credentials: [{ accessKey: CREDENTIALS.accessKeyId, secretKey: CREDENTIALS.secretAccessKey }],
      actions: ["Admin", "Read", "Write", "List"],
    },
  ];
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities }));
  const ports = {};
  for (const part of ["master", "volume", "filer", "s3"])
    for (const kind of ["port", "port.grpc"]) ports[`${part}.${kind}`] = await freePort();
  const flags = {
    dir: folder,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.telemetry": false,
    "s3.port.iceberg": 0,
    "master.volumeSizeLimitMB": 256,
    "s3.config": join(folder, "s3.json"),
    ...ports,
  };
  const endpoint = `http://127.0.0.1:${ports["s3.port"]}`;
  const client = s3Client(endpoint);
  const stop = await serve(
    findSeaweed(),
    ["server", "-s3", ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)],
    async () => {
      await client.send(new CreateBucketCommand({ Bucket: BUCKET })).catch(() => {});
      await client.send(new PutObjectCommand({ Bucket: BUCKET, Key: "ready", Body: "x".repeat(5000) }));
    },
  );
  client.destroy();
  return { endpoint, stop };
}

export async function startGarage() {
  const [folder, rpc, api] = [newFolder(), await freePort(), await freePort()];
  const [program, config] = [findGarage(), join(folder, "garage.toml")];
  const settings = [
    `metadata_dir = "${folder}/meta"`,
    `data_dir = "${folder}/data"`,
    'db_engine = "sqlite"',
    "replication_factor = 1",
    `rpc_bind_addr = "127.0.0.1:${rpc}"`,
    `rpc_public_addr = "127.0.0.1:${rpc}"`,
    `rpc_secret = "${"1".repeat(64)}"`,
    "[s3_api]",
    's3_region = "us-east-1"',
    `api_bind_addr = "127.0.0.1:${api}"`,
  ];
  writeFileSync(config, settings.join("\n"));
  const garage = (line) =>
    execFileSync(program, ["-c", config, ...line.split(" ")], { encoding: "utf8", stdio: "pipe" });
  const stop = await serve(program, ["-c", config, "server"], () =>
    garage(`layout assign -z test -c 1G ${garage("node id -q").split("@")[0]}`),
  );
  const credentials = { accessKeyId: `GK${"1".repeat(24)}`, secretAccessKey: "2".repeat(64) };
  garage("layout apply --version 1");
  garage(`bucket create ${BUCKET}`);
  garage(`key import --yes ${credentials.accessKeyId} ${credentials.secretAccessKey}`);
  garage(`bucket allow --read --write ${BUCKET} --key ${credentials.accessKeyId}`);
  return { endpoint: `http://127.0.0.1:${api}`, credentials, stop };
}

export async function startAzurite() {
  const [port, key] = [await freePort(), Buffer.from("a key that only these tests use").toString("base64")];
  const endpoint = `http://127.0.0.1:${port}/firn`;
  const connectionString = `DefaultEndpointsProtocol=http;AccountName=firn;AccountKey=${key};BlobEndpoint=${endpoint}`;
  const container = new ContainerClient(connectionString, BUCKET, { retryOptions: { maxTries: 1 } });
  const flags = `--blobHost 127.0.0.1 --blobPort ${port} --inMemoryPersistence --skipApiVersionCheck --disableTelemetry --silent`;
  const stop = await serve(process.execPath, [findAzurite(), ...flags.split(" ")], () => container.create(), {
    AZURITE_ACCOUNTS: `firn:${key}`,
  });
  return { endpoint, connectionString, key, stop };
}
