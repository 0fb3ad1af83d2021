// Walks the pages of a row group, for what the decoder leaves undone.
import { invalid, quote } from "@firn/core/base";
import { checksum } from "@firn/core/columns";
import type { RandomAccess } from "../random-access.ts";
import { type Chunk, parseStruct, type RowGroup } from "./footer.ts";

const HEADER_BYTES = 1024;
/** These leave the header of a chunk's dictionary out of its length. */
const MISCOUNTING_WRITERS = /^parquet-mr( version 1\.([01]\.|2\.[0-8]\b)|$)/;

interface Page {
  readonly start: number;
  readonly end: number;
  readonly crc: number | undefined;
}

/** Checks the pages' checksums if they have any, and gives the group with the true length of each chunk. */
export async function checkedGroup(
  file: RandomAccess,
  group: RowGroup,
  names: readonly string[],
  writer: string,
): Promise<RowGroup> {
  // A writer gives all its pages a checksum, or none.
  const first = group.columns.flat().find(({ bytes }) => bytes > 0);
  const hasChecksums = first && (await pageAt(file, first.start)).crc !== undefined;
  if (!hasChecksums && !MISCOUNTING_WRITERS.test(writer)) return group;
  const columns: Chunk[][] = [];
  for (const [at, chunks] of group.columns.entries()) {
    columns.push([]);
    for (const chunk of chunks) columns[at]!.push({ ...chunk, bytes: await checkedLength(file, chunk, names[at]!) });
  }
  return { ...group, columns };
}

async function checkedLength(file: RandomAccess, chunk: Chunk, name: string): Promise<number> {
  let offset = chunk.start;
  while (offset < chunk.start + chunk.bytes) {
    const { start, end, crc } = await pageAt(file, offset);
    if (crc !== undefined && checksum(await file.read(start, end - start)) !== crc >>> 0)
      throw invalid(`It is damaged: a page of column ${quote(name)} fails its checksum.`);
    offset = end;
  }
  return offset - chunk.start;
}

/** A header does not say how long it is, and its statistics can make it any length. */
async function pageAt(file: RandomAccess, offset: number, window = HEADER_BYTES): Promise<Page> {
  if (!(offset > 0 && offset < file.size)) throw new Error("it points outside itself");
  const bytes = await file.read(offset, Math.min(window, file.size - offset));
  let header: ReturnType<typeof parseStruct>;
  try {
    header = parseStruct(bytes);
  } catch (error) {
    if (bytes.length < window || window >= 2 ** 26) throw error;
    return pageAt(file, offset, window * 16);
  }
  const start = offset + header.length;
  const end = start + Number(header.struct.field_3);
  if (!(start <= end && end <= file.size)) throw new Error("a page ends outside it");
  return { start, end, crc: header.struct.field_4 as number | undefined };
}
