import { readFile } from "node:fs/promises";
import { addAbortSignal } from "node:stream";
import { buffer } from "node:stream/consumers";
import { Pace } from "@firn/core/async/pace";
import { readIpc } from "@firn/core/codec/ipc-reader";
import { isFile } from "@firn/core/codec/messages";
import { toTable } from "@firn/core/columns/to-arrow";
import { hasCode, inContext, invalid, messageOf, throwIfAborted } from "@firn/core/errors";
import { quote } from "@firn/core/wording";
import { type DataType, Field, Schema, type Table, Type } from "apache-arrow";
import { parseCsv } from "./csv.ts";
import { convertText, inferTextType, type TextColumn } from "./text-columns.ts";

export interface FileTable {
  readonly table: Table;
  /** For a text file, the line of each row. */
  readonly lines?: readonly number[];
}

export interface ReadFileOptions {
  /** The schema of the table that the rows will join. Text is converted to it. */
  readonly joins?: { readonly schema: Schema; readonly dynamic: boolean } | undefined;
  readonly signal: AbortSignal;
}

/** Reads CSV or Arrow, whichever the content is. The path `-` is standard input. */
export async function readTableFile(path: string, options: ReadFileOptions): Promise<FileTable> {
  try {
    const bytes = await readBytes(path, options.signal);
    if (bytes.toString("latin1", 0, 4) === "PAR1") throw invalid("It is Parquet. Convert it to Arrow or CSV.");
    if (!isFile(bytes) && !bytes.subarray(0, 4).equals(Buffer.from([255, 255, 255, 255])))
      return fromCsv(bytes, options);
    const { schema, batches } = await readIpc(bytes, new Pace());
    return { table: toTable(schema.toArrow(), batches) };
  } catch (error) {
    throw inContext(`read ${path === "-" ? "standard input" : quote(path)}`, error);
  }
}

async function readBytes(path: string, signal: AbortSignal): Promise<Buffer> {
  try {
    return await (path === "-" ? buffer(addAbortSignal(signal, process.stdin)) : readFile(path, { signal }));
  } catch (error) {
    throwIfAborted(signal);
    throw invalid(
      (error as NodeJS.ErrnoException).code === "ENOENT" ? "There is no such file." : `${messageOf(error)}.`,
      error,
    );
  }
}

function fromCsv(bytes: Uint8Array, { joins }: ReadFileOptions): FileTable {
  const { names, columns: cells, lines } = parseCsv(bytes);
  const stored = new Map<string, DataType>(joins?.schema.fields.map(({ name, type }) => [name, type]));
  const convert = (text: TextColumn): ReturnType<typeof convertText> => {
    const type = stored.get(text.name);
    try {
      if (type && type.typeId !== Type.Null) return convertText(text, type);
    } catch (error) {
      if (!joins?.dynamic || !hasCode(error, "E_SCHEMA")) throw error;
    }
    return convertText(text, inferTextType(text));
  };
  const columns = names.map((name, at) => convert({ name, cells: cells[at]!, lines }));
  const schema = new Schema(names.map((name, at) => new Field(name, columns[at]!.type, true)));
  return { table: toTable(schema, [{ rows: lines.length, columns }]), lines };
}
