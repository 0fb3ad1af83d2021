// Firn's own files in a target: JSON with a format and a checksum.
import { FirnError } from "@firn/core/base";
import { checksum } from "@firn/core/columns";

const FORMAT = 1;

export function encodeRecord(record: object): Uint8Array {
  return Buffer.from(JSON.stringify({ format: FORMAT, checksum: checksum(JSON.stringify(record)), record }));
}

export function decodeRecord<T>(bytes: Uint8Array, key: string): T {
  let format: unknown;
  try {
    const stored = JSON.parse(new TextDecoder().decode(bytes));
    format = stored.format;
    if (format === FORMAT && stored.checksum === checksum(JSON.stringify(stored.record))) return stored.record;
  } catch {}
  throw typeof format === "number" && format > FORMAT
    ? new FirnError("E_FORMAT_TOO_NEW", `A newer release of Firn has written the target's ${key}. Update this one.`)
    : new FirnError("E_CORRUPT", `The target's ${key} is damaged. Export to a new place.`);
}
