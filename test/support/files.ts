// Reads files into text that a test can compare, and makes archives.
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { openFile } from "firndb/files";
import { render } from "../../packages/cli/src/output/formats.ts";
import { typeName } from "../../packages/core/src/rows/columns/types.ts";

export const bytes = (content) => (typeof content === "string" ? Buffer.from(content) : content);

/** The types on one line, and then the rows as CSV. */
export async function read(content, options = {}) {
  const file = await openFile(bytes(content), options);
  try {
    let text = `${file.schema.fields.map(({ type }) => typeName(type)).join(" ")}\n`;
    for await (const chunk of render("csv", { schema: file.schema, batches: file }, { exactText: true }))
      text += Buffer.from(chunk);
    return text;
  } finally {
    await file.close();
  }
}

/** One column `v`, with values that are separated by bars. */
export const column = (values) =>
  `n;v\n${values
    .split("|")
    .map((value) => `1;${value}\n`)
    .join("")}`;
export const readColumn = async (values, options) =>
  (await read(column(values), options))
    .trimEnd()
    .replace(/^Int64 (.*)\nn,v\n1,/, "$1: ")
    .replaceAll("\n1,", "|");

export async function zipOf(files, options = {}) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options });
  for (const [name, content] of Object.entries(files))
    await writer.add(name, new Uint8ArrayReader(new Uint8Array(bytes(content))));
  return Buffer.from(await writer.close());
}
