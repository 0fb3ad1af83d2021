import { inContext, invalid, quote, throwIfAborted } from "@firn/core/base";
import { takeOptions } from "@firn/core/calls";
import { isFile, TableSchema, toRecordBatch, toTable } from "@firn/core/columns";
import { readArrow, retyped } from "./arrow.ts";
import { type Bytes, bytesOf } from "./bytes.ts";
import { readCsv } from "./csv/rows.ts";
import { readJson } from "./json/rows.ts";
import { FILE_OPTIONS } from "./options.ts";
import { readParquet } from "./parquet.ts";
import { Reading, type Target } from "./reading.ts";
import { decode, withStart } from "./text/decode.ts";
import { typedContent } from "./text/typed-content.ts";
import type { Content, DataFile, FileFormat, FileOptions, FileSource } from "./types.ts";

/** A comment or a fence above it is not JSON, but the error should say so. */
const JSON_START = /^\s*((\/\/|```).*\s+)?(\[\s*([{[]|\]\s*$|$)|\{\s*["}])/;

/** By their first bytes, in hex. */
const NOT_READ: Record<string, string> = {
  "504b0304": "It is a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV.",
  d0cf11e0: "It is an Excel workbook. Save the sheet as CSV.",
  "28b52ffd": "It is compressed with zstd. Pipe it through `zstd -dc`.",
  fd377a58: "It is compressed with xz. Pipe it through `xz -dc`.",
  "25504446": "It is a PDF.",
};

/**
 * Opens CSV, JSON, JSON Lines, Parquet or Arrow, gzipped or not, whichever the content is. Text is read to its end here,
 * since a type comes from a whole column. Memory stays bounded.
 *
 * Fails with `E_INVALID_ARGUMENT` for a malformed file, `E_SCHEMA` for a value that is bad or could be misread, and
 * `E_LIMIT` for an endless row. The message names the line, the column, and any option that would settle it.
 */
export async function openFile(source: FileSource, options: FileOptions = {}): Promise<DataFile> {
  return openFileFor(source, options, undefined);
}

/** The `schema` option goes before `stored`. */
export async function openFileFor(
  source: FileSource,
  given: FileOptions,
  stored: Target | undefined,
): Promise<DataFile> {
  const action = `read ${typeof source === "string" || source instanceof URL ? quote(String(source)) : "the input"}`;
  let reading: Reading | undefined;
  try {
    const options = takeOptions(given, FILE_OPTIONS);
    reading = new Reading(
      options,
      options.schema ? { schema: new TableSchema(options.schema), rule: "convert" } : stored,
    );
    const { format, content } = await read(await bytesOf(source, reading), reading);
    const schema = content.schema.toArrow();
    return {
      format,
      schema,
      guesses: reading.guesses,
      rows: content.rows,
      lineOf: (row) => content.lineOf?.(row) ?? null,
      close: reading.close.bind(reading),
      async *[Symbol.asyncIterator]() {
        try {
          let isEmpty = true;
          for await (const batch of content.batches()) {
            throwIfAborted(options.signal);
            isEmpty &&= batch.rows === 0;
            if (batch.rows > 0) yield toRecordBatch(schema, batch);
          }
          // One batch without rows carries the schema.
          if (isEmpty) yield* toTable(schema, []).batches;
        } catch (error) {
          throw inContext(action, error);
        }
      },
    };
  } catch (error) {
    await reading?.close();
    throw inContext(action, error);
  }
}

async function read(stored: Bytes, reading: Reading): Promise<{ format: FileFormat; content: Content }> {
  const bytes = (await stored.peek(2)).toString("hex") === "1f8b" ? stored.gunzipped() : stored;
  const start = await bytes.peek(8);
  const magic = start.toString("hex", 0, 4);
  if (NOT_READ[magic]) throw invalid(NOT_READ[magic]);
  const isParquet = magic === "50415231" && start.subarray(4).some((byte) => byte < 32 && byte !== 10 && byte !== 13);
  const binary = isParquet ? "parquet" : magic === "ffffffff" || isFile(start) ? "arrow" : undefined;
  const format = reading.options.format ?? binary;
  if (format === "parquet" || format === "arrow") {
    const content = await (format === "arrow" ? readArrow(bytes) : readParquet(await bytes.randomAccess(), reading));
    return { format, content: retyped(content, reading) };
  }
  const { start: first, chunks } = await withStart(decode(bytes, reading));
  if (first.trim() === "") throw invalid("It is empty.");
  if (!format && /^\s*<(!doctype|html|\?xml)/i.test(first))
    throw invalid("It is HTML or XML, which is often a server's error page.");
  const isJson = format ? format !== "csv" : JSON_START.test(first);
  const table = isJson ? readJson(chunks, reading) : readCsv(first, chunks, reading);
  return { format: format ?? (isJson ? "json" : "csv"), content: await typedContent(table, reading) };
}
