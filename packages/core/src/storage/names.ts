// Escapes users' names one-to-one into key parts that are safe on S3, on MinIO and on case-blind file systems.
import { invalid } from "../base/errors.ts";
import { checkLimit } from "../base/limits.ts";
import { quote, show } from "../base/wording.ts";

/** Leaves room, within the 255 bytes of a file name, for what a key adds to the same path segment. */
const MAX_SEGMENT = 210;
const DENSE = "~~";
const CONTINUED = ".more/";
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/;

export type NameKind = "symbol" | "snapshot" | "branch" | "writer" | "author" | "check" | "library" | "application";

export function checkName(kind: NameKind, name: unknown): asserts name is string {
  if (typeof name !== "string" || name === "")
    throw invalid(`The ${kind} name must be a string that is not empty, but it is ${show(name)}.`);
  const limit = kind === "library" || kind === "application" ? "libraryNameBytes" : "nameBytes";
  checkLimit(limit, Buffer.byteLength(name), `bytes in the ${kind} name`);
  if (!name.isWellFormed()) throw invalid(`The ${kind} name ${quote(name)} has half of a surrogate pair.`);
}

export function isName(kind: NameKind, name: unknown): name is string {
  try {
    checkName(kind, name);
    return true;
  } catch {
    return false;
  }
}

/**
 * `a-z`, `0-9`, `_` and `-` stand for themselves, `!a` for `A`, and `~2f` for any other byte.
 * A name that would grow too long is written as one base-32 number, over two path segments if need be.
 */
export function escapeName(name: string): string {
  let escaped = name.replace(/[^a-z0-9_-]/gu, (char) =>
    char >= "A" && char <= "Z" ? `!${char.toLowerCase()}` : escapeBytes(char),
  );
  if (WINDOWS_DEVICE.test(escaped)) escaped = escapeBytes(escaped[0]!) + escaped.slice(1);
  if (escaped.length <= MAX_SEGMENT) return escaped;
  // The leading 1 keeps leading zero bytes.
  const dense = DENSE + BigInt(`0x1${Buffer.from(name).toString("hex")}`).toString(32);
  return dense.length <= MAX_SEGMENT ? dense : dense.slice(0, MAX_SEGMENT) + CONTINUED + dense.slice(MAX_SEGMENT);
}

/** The name that escapes to exactly this text, or `undefined` for text that Firn did not write. */
export function unescapeName(escaped: string): string | undefined {
  const bytes = escaped.startsWith(DENSE) ? denseBytes(escaped) : plainBytes(escaped);
  const name = bytes.toString();
  return name !== "" && escapeName(name) === escaped ? name : undefined;
}

/** Whether a listed folder is the first half of a long name. */
export function isContinued(folder: string): boolean {
  return folder.endsWith(CONTINUED);
}

function escapeBytes(text: string): string {
  return Buffer.from(text).toString("hex").replace(/../g, "~$&");
}

function plainBytes(escaped: string): Buffer {
  const latin1 = escaped.replace(/!([a-z])|~([0-9a-f]{2})/g, (_, letter: string | undefined, hex: string) =>
    letter ? letter.toUpperCase() : String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return Buffer.from(latin1, "latin1");
}

function denseBytes(escaped: string): Buffer {
  let number = 0n;
  for (const digit of escaped.slice(DENSE.length).replace(CONTINUED, ""))
    number = number * 32n + BigInt(Number.parseInt(digit, 32) || 0);
  return Buffer.from(number.toString(16).slice(1), "hex");
}
