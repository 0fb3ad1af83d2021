// A wrong idea of DuckDB's memory would give wrong rows, or end the process. So the first instance has to show that its
// vectors lie as `slots.ts` says, and no address is followed until it has.
import type { DuckDBConnection } from "@duckdb/node-api";
import { FirnError } from "@firn/core/base";
import { INSTALL, type Modules } from "../duck.ts";
import { VECTOR_ROWS, validityBytes } from "./slots.ts";

const LONG = "longer than a slot";
const hex = (text: string): string => Buffer.from(text).toString("hex");

/** Values, each with the bytes that its place in a vector starts with. */
const SAMPLES: readonly (readonly [value: string, bytes: string])[] = [
  ["true", "01"],
  ["'inline text!'", `0c000000${hex("inline text!")}`],
  ["'a'::blob", `0100000061${"00".repeat(11)}`],
  ["-2::decimal(4, 0)", "feff"],
  ["-2::decimal(9, 0)", "feffffff"],
  ["-2::decimal(18, 0)", `fe${"ff".repeat(7)}`],
  ["18446744073709551618::decimal(20, 0)", `02${"00".repeat(7)}01${"00".repeat(7)}`],
  ["date '1970-01-03'", "02000000"],
  ["time '00:00:00.000003'", `03${"00".repeat(7)}`],
  ["timestamptz '1970-01-01 00:00:00.000004+00'", `04${"00".repeat(7)}`],
  ["'-infinity'::timestamp_ns", `01${"00".repeat(6)}80`],
  [`'${LONG}'`, `12000000${hex(LONG.slice(0, 4))}`],
];

export async function checkLayout({ duck, bindings }: Modules, connection: DuckDBConnection): Promise<void> {
  // The second row is null, and a third shows the width of each.
  const columns = SAMPLES.map(([value]) => `CASE WHEN range <> 1 THEN ${value} END`);
  const { chunk } = (await connection.run(`SELECT ${columns.join(", ")} FROM range(3)`)).getChunk(0);
  const vectors = SAMPLES.map((_, at) => bindings.data_chunk_get_vector(chunk, at));
  const liesRight = ([value, bytes]: (typeof SAMPLES)[number], at: number): boolean => {
    const width = value.includes(LONG) ? 16 : bytes.length / 2;
    const data = Buffer.from(bindings.vector_get_data(vectors[at]!, 3 * width));
    const validity = bindings.vector_get_validity(vectors[at]!, validityBytes(3));
    return (
      [0, 2].every((row) => data.toString("hex", row * width).startsWith(bytes)) && ((validity?.[0] ?? 0) & 7) === 5
    );
  };
  const longText = (): string => {
    const slot = new Uint8Array(bindings.vector_get_data(vectors.at(-1)!, 16));
    return Buffer.from(bindings.get_data_from_pointer(slot.buffer, 8, LONG.length)).toString();
  };
  if (bindings.vector_size() === VECTOR_ROWS && SAMPLES.every(liesRight) && longText() === LONG) return;
  throw new FirnError(
    "E_UNSUPPORTED_STORE",
    `DuckDB ${duck.version()} keeps its rows in memory in a way that Firn does not know. Install one that it does: ${INSTALL}`,
  );
}
