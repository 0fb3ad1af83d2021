// A Parquet file's footer. The decoder is given small files that are written here, each with a part of the real one, since
// it would otherwise hold a whole row group, and trip over fields that some writers get wrong.
import { invalid, sum } from "@firn/core/base";
import { dataViewOf } from "@firn/core/columns";
import { deserializeTCompactProtocol } from "hyparquet/src/thrift.js";
import { ByteWriter } from "hyparquet-writer";
import { serializeTCompactProtocol, ThriftStruct } from "hyparquet-writer/src/thrift.js";
import type { RandomAccess } from "../random-access.ts";

/** A Thrift struct, by the numbers of its fields in `parquet.thrift`. */
type Struct = { readonly [field: `field_${number}`]: unknown };

/** One leaf column of one row group. */
export interface Chunk {
  readonly start: number;
  readonly bytes: number;
  readonly rawBytes: number;
  readonly meta: Struct;
}

export interface RowGroup {
  readonly rows: number;
  /** For each column of the table, the chunks of its leaves. */
  readonly columns: readonly (readonly Chunk[])[];
}

export interface Footer {
  readonly rows: number;
  /** For each column of the table, its elements of the schema, depth first. */
  readonly columns: readonly (readonly Struct[])[];
  readonly groups: readonly RowGroup[];
  readonly metadata: ReadonlyMap<string, Uint8Array | undefined>;
}

const MAGIC = Buffer.from("PAR1");
const INT96 = 3;
const INTERVAL = 21;
const THRIFT = { true: 1, false: 2, byte: 3 };
const ENCRYPTED = "It is encrypted Parquet, which Firn does not read. Save it without encryption.";

const textOf = (bytes: unknown): string => Buffer.from((bytes ?? []) as Uint8Array).toString();
const listOf = (value: unknown): Struct[] => (value ?? []) as Struct[];
const isLeaf = (element: Struct): boolean => !element.field_5 && element.field_1 !== undefined;

export function parseStruct(bytes: Uint8Array): { struct: Struct; length: number } {
  const reader = { view: dataViewOf(bytes), offset: 0 };
  return { struct: deserializeTCompactProtocol(reader), length: reader.offset };
}

export async function readFooter(file: RandomAccess): Promise<Footer> {
  const tail = file.size >= 12 ? await file.read(file.size - 8, 8) : undefined;
  if (tail?.toString("latin1", 4) === "PARE") throw invalid(ENCRYPTED);
  if (tail?.toString("latin1", 4) !== "PAR1" || tail.readUInt32LE(0) > file.size - 12)
    throw invalid("It is not whole Parquet: its footer is missing, so it may have been cut short.");
  const length = tail.readUInt32LE(0);
  const { struct } = parseStruct(await file.read(file.size - 8 - length, length));
  if (struct.field_8) throw invalid(ENCRYPTED);
  const columns = subtreesOf(listOf(struct.field_2).slice(1));
  const groups = listOf(struct.field_4).map((group) => {
    const chunks = listOf(group.field_1).map(chunkOf).reverse();
    const leavesOf = (elements: readonly Struct[]): Chunk[] => elements.filter(isLeaf).map(() => chunks.pop()!);
    return { rows: Number(group.field_3), columns: columns.map(leavesOf) };
  });
  const stated = Number(struct.field_3);
  const rows = sum(groups, (group) => group.rows);
  // Some writers leave the total at 0.
  if (stated !== 0 && stated !== rows) throw new Error(`it has ${rows} rows, where its footer says ${stated}`);
  const metadata = new Map(listOf(struct.field_5).map((pair) => [textOf(pair.field_1), pair.field_2 as Uint8Array]));
  return { rows, columns, groups, metadata };
}

function subtreesOf(elements: readonly Struct[]): Struct[][] {
  const subtrees: Struct[][] = [];
  let owed = 0;
  for (const element of elements) {
    if (owed === 0) subtrees.push([]);
    subtrees.at(-1)!.push(element);
    owed = Math.max(owed - 1, 0) + Number(element.field_5 ?? 0);
  }
  return subtrees;
}

function chunkOf({ field_1: path, field_3: stored }: Struct): Chunk {
  if (path) throw invalid("It only describes other Parquet files. Load those.");
  const { field_1, field_3, field_4, field_5, field_6, field_7, field_9, field_11 } = stored as Struct;
  // Some writers put 0 for no dictionary, and list no encoding. Each page names its own.
  const meta = { field_1, field_2: [0], field_3, field_4, field_5, field_6 };
  return { start: Number(field_11 || field_9), bytes: Number(field_7), rawBytes: Number(field_6), meta };
}

/** For each leaf of a column, whether it holds times in the old form of 12 bytes. */
export function int96Leaves(column: readonly Struct[]): boolean[] {
  return column.filter(isLeaf).map((element) => element.field_1 === INT96);
}

/** A column's elements, with its intervals declared as plain bytes. */
export function withoutIntervals(column: readonly Struct[]): Struct[] {
  return column.map((element) => (element.field_6 === INTERVAL ? { ...element, field_6: undefined } : element));
}

/** A file of one row group. `pages` has the bytes of each of its chunks, or nothing if only the schema is to be read. */
export function encodeFile(
  { columns, metadata }: Pick<Footer, "columns" | "metadata">,
  group: RowGroup,
  pages: readonly Buffer[],
): Blob {
  let offset = MAGIC.length;
  const chunks = group.columns.flat().map(({ meta }, at) => {
    const [start, length] = [offset, pages[at]?.length ?? 0];
    offset += length;
    return { field_2: 0n, field_3: { ...meta, field_7: BigInt(length), field_9: BigInt(start) } };
  });
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, {
    field_1: 1,
    field_2: [{ field_4: "schema", field_5: columns.length }, ...columns.flat().map(withByteFields)],
    field_3: BigInt(group.rows),
    field_4: [{ field_1: chunks, field_2: 0n, field_3: BigInt(group.rows) }],
    field_5: metadata.size > 0 ? [...metadata].map(([key, value]) => ({ field_1: key, field_2: value })) : undefined,
  });
  writer.appendUint32(writer.offset);
  return new Blob([MAGIC, ...pages, writer.getBuffer(), MAGIC]);
}

/** Parsing forgets that an integer's width, and a variant's version, are single bytes. */
function withByteFields(element: Struct): Struct {
  const logical = element.field_10 as Struct | undefined;
  const integer = logical?.field_10 as Struct | undefined;
  if (!integer) return logical?.field_16 ? { ...element, field_10: { field_16: {} } } : element;
  const { field_1: width, field_2: isSigned } = integer as { field_1: number; field_2: boolean };
  const typed = new ThriftStruct([
    [1, THRIFT.byte, width],
    [2, isSigned ? THRIFT.true : THRIFT.false, isSigned],
  ]);
  return { ...element, field_10: { field_10: typed } };
}
