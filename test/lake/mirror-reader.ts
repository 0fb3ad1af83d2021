// Reads an exported table as each format's specification says, for the tests that look too often to start Python.
import { Readable } from "node:stream";
import { tableFromIPC } from "apache-arrow";
import avro from "avsc";
import { toRows } from "firndb";
import { readParquet } from "parquet-wasm";
import { intercept, listAll } from "../support/spy.ts";

/** A backend that can be a target: one with addresses. */
export const asTarget = (backend, hook = (_, proceed) => proceed()) => ({
  ...intercept(backend, hook),
  url: (key) => `lake://${key}`,
});

async function bytesAt(backend, key) {
  const found = await backend.get(key);
  if (!found) throw new Error(`A reader needs ${key}, which is not there.`);
  return Buffer.from(found.bytes);
}

const parquetAt = async (backend, key) => tableFromIPC(readParquet(await bytesAt(backend, key)).intoIPCStream());
const avroAt = async (backend, key) =>
  Readable.from([await bytesAt(backend, key)])
    .pipe(new avro.streams.BlockDecoder())
    .toArray();

/** Each row is a list of cells, and the rows are sorted as text. */
async function rowsIn(backend, keys, names) {
  const rows = [];
  for (const key of keys)
    rows.push(...toRows(await parquetAt(backend, key)).map((row) => names.map((name) => row[name] ?? null)));
  return sortedRows(rows);
}

export const sortedRows = (rows) =>
  rows.map((row) => JSON.stringify(row.map((cell) => (typeof cell === "bigint" ? Number(cell) : cell)))).sort();

/** `undefined` if there is no table. */
export async function readDelta(backend, folder) {
  const keys = (await listAll(backend, `${folder}/_delta_log/`))
    .map(({ key }) => key)
    .filter((key) => /\d{20}/.test(key))
    .sort();
  if (keys.length === 0) return undefined;
  const numberOf = (key) => Number(/\d{20}/.exec(key)[0]);
  const [checkpoint, commit] = [keys.findLast((key) => key.endsWith(".parquet")), numberOf(keys.at(-1))];
  const actions = checkpoint ? toRows(await parquetAt(backend, checkpoint)) : [];
  for (let at = checkpoint ? numberOf(checkpoint) + 1 : 0; at <= commit; at++) {
    const text = String(await bytesAt(backend, `${folder}/_delta_log/${String(at).padStart(20, "0")}.json`));
    actions.push(
      ...text
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    );
  }
  const files = new Set();
  for (const { add, remove } of actions)
    add ? files.add(`${folder}/${add.path}`) : files.delete(`${folder}/${remove?.path}`);
  const names = JSON.parse(actions.findLast(({ metaData }) => metaData).metaData.schemaString).fields.map(
    ({ name }) => name,
  );
  return { commit, names, rows: await rowsIn(backend, files, names) };
}

export async function readIceberg(backend, folder) {
  const hint = await backend.get(`${folder}/metadata/version-hint.text`);
  if (!hint) return undefined;
  const metadata = JSON.parse(await bytesAt(backend, `${folder}/metadata/v${Buffer.from(hint.bytes)}.metadata.json`));
  const keyOf = (url) => folder + url.slice(metadata.location.length);
  const snapshot = metadata.snapshots.find((each) => each["snapshot-id"] === metadata["current-snapshot-id"]);
  const files = [];
  for (const { manifest_path } of await avroAt(backend, keyOf(snapshot["manifest-list"])))
    for (const { status, data_file } of await avroAt(backend, keyOf(manifest_path)))
      if (status !== 2) files.push(keyOf(data_file.file_path));
  const names = metadata.schemas
    .find((each) => each["schema-id"] === metadata["current-schema-id"])
    .fields.map(({ name }) => name);
  return { commit: snapshot["sequence-number"] - 1, names, rows: await rowsIn(backend, files, names) };
}

/** Every stored byte, with the files of rows and the manifests decoded too. */
export async function everyByte(backend) {
  const parts = [];
  for (const { key } of await listAll(backend)) {
    parts.push(String(await bytesAt(backend, key)));
    const decoded = key.endsWith(".parquet")
      ? toRows(await parquetAt(backend, key))
      : key.endsWith(".avro")
        ? await avroAt(backend, key)
        : [];
    const spelled = (_, value) =>
      typeof value === "bigint"
        ? String(value)
        : value?.type === "Buffer" && value.data.length === 8
          ? String(Buffer.from(value.data).readBigInt64LE())
          : value;
    parts.push(JSON.stringify(decoded, spelled));
  }
  return parts.join("\n");
}
