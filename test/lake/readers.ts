// Exported tables, as deltalake, pyiceberg and Polars read them.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tableToIPC } from "apache-arrow";
import { expect } from "vitest";
import { CREDENTIALS } from "../support/minio.ts";
import { ENDPOINT, newFolder } from "../support/places.ts";
import { start } from "../support/processes.ts";
import { findLakeReader, ROOT } from "../support/tools.ts";

const programs = {};

/** What is to be read: an item of an export's `tables`, which must equal `table`. `more` is for read_back.py. */
export function jobOf({ symbol, url, iceberg }, table, more = {}) {
  const wanted = join(newFolder(), `${randomUUID()}.arrows`);
  writeFileSync(wanted, tableToIPC(table));
  return { label: symbol, url, iceberg, wanted, ...more };
}

/** Fails unless every reader gives the wanted tables. Gives what else each format's reader has found. */
export async function readBack(context, jobs) {
  const s3 = { endpoint: ENDPOINT, key: CREDENTIALS.accessKeyId, secret: CREDENTIALS.secretAccessKey };
  const [delta, iceberg] = await Promise.all(
    ["deltalake", "pyiceberg"].map(async (reader) => {
      programs[reader] ??= findLakeReader(reader);
      context.skip(!programs[reader] && !process.env.CI, `needs ${reader} and Polars, or micromamba to install them`);
      const input = JSON.stringify({ s3, jobs });
      const { code, stdout, stderr } = await start(programs[reader], [join(ROOT, "test/lake/read_back.py"), reader], {
        input,
      }).done;
      expect(code, stderr).toBe(0);
      return JSON.parse(stdout);
    }),
  );
  expect([...delta, ...iceberg].flatMap(({ wrong }) => wrong)).toEqual([]);
  expect([delta.length, iceberg.length]).toEqual([jobs.length, jobs.length]);
  return { delta, iceberg };
}
