// Bytes as text.
import { isAscii } from "node:buffer";
import { TextDecoder } from "node:util";
import { invalid, option, quote, say } from "@firn/core/base";
import type { Bytes } from "../bytes.ts";
import type { Reading } from "../reading.ts";

const START_CHARACTERS = 128 * 1024;
const LINE_BREAK = /\r\n?|\n/g;

export function countLineBreaks(text: string): number {
  if (text.includes("\r")) return text.match(LINE_BREAK)?.length ?? 0;
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Files are often too short, and too full of numbers, for any other encoding to be taken without being named. */
const DETECTED = ["utf-8", "utf-8-sig", "windows-1252"];
const SUGGESTED = [
  "windows-1251",
  "windows-1253",
  "windows-1255",
  "windows-1256",
  "koi8-r",
  "shift_jis",
  "euc-jp",
  "euc-kr",
  "gb18030",
  "big5",
];

/** ASCII is the same in UTF-8 and in Windows-1252, so the first chunk with another byte decides between them. */
export async function* decode(bytes: Bytes, reading: Reading): AsyncGenerator<string> {
  const label = reading.options.encoding ?? utf16Label(await bytes.peek(4));
  let decoder = label === undefined ? undefined : decoderFor(label);
  let isGuess = false;
  for await (const chunk of bytes) {
    if (!decoder && !isAscii(chunk)) {
      decoder = decoderFor(await detect(Buffer.concat([chunk, await bytes.peek(3)]), DETECTED));
      isGuess = decoder.encoding !== "utf-8";
    }
    const text = decoder ? decodeWith(decoder, chunk) : chunk.toString("latin1");
    if (text.includes("\0")) throw invalid("It is not CSV, JSON, Parquet or Arrow: it has bytes that text does not.");
    // Western words have few different letters beyond ASCII in a row, and none of Windows-1252's unused ones.
    if (isGuess && /[^\0-\x7f]{5}|[\x80-\x9f]/.test(text.replace(/([^\0-\x7f])\1\1+/g, "$1"))) {
      const advice = say`Pass ${option("encoding")}: it may be ${await detect(chunk, SUGGESTED)}.`;
      throw invalid(say`It is not in UTF-8, and does not read as Windows-1252 either. ${advice}`);
    }
    if (isGuess && /[ÂÃ][\xa0-\xbf]|â€/.test(text))
      throw invalid(
        say`It is partly in UTF-8, and partly not. Save it in one encoding, or pass ${option("encoding")}.`,
      );
    yield text;
  }
  if (decoder) yield decodeWith(decoder, undefined);
  reading.guess(
    "encoding",
    isGuess ? "The text is not UTF-8, and is read as Windows-1252." : `The text is in ${decoder?.encoding ?? "ASCII"}.`,
    isGuess,
  );
}

/** The detector is large, so it is loaded only when it is needed. It looks at few bytes, so the leading ASCII is left out. */
async function detect(bytes: Buffer, detectEncodings: string[]): Promise<string> {
  const sample = bytes.subarray(bytes.findIndex((byte) => byte > 0x7f));
  const { encoding } = (await import("jschardet")).detect(sample, { detectEncodings });
  return encoding?.toLowerCase().replace("utf-8-sig", "utf-8") ?? detectEncodings.at(-1)!;
}

/** By its byte-order mark, or by the zeros in its first two characters. The detector misses it in a table of numbers. */
function utf16Label(start: Buffer): string | undefined {
  const hex = start.toString("hex");
  if (/^fffe|^((?!00)..00){2}/.test(hex)) return "utf-16le";
  return /^feff|^(00(?!00)..){2}/.test(hex) ? "utf-16be" : undefined;
}

function decoderFor(label: string): TextDecoder {
  try {
    return new TextDecoder(label, { fatal: true });
  } catch (error) {
    throw invalid(`The encoding ${quote(label)} is unknown. Give one such as utf-8, windows-1252 or shift_jis.`, error);
  }
}

function decodeWith(decoder: TextDecoder, chunk: Buffer | undefined): string {
  try {
    return decoder.decode(chunk, { stream: chunk !== undefined });
  } catch (error) {
    throw invalid(
      say`It starts as ${decoder.encoding}, but has bytes that are not. Save it in one encoding, or pass ${option("encoding")}.`,
      error,
    );
  }
}

/** Enough of the text to tell its layout. `chunks` still has all of it. */
export async function withStart(
  text: AsyncGenerator<string>,
): Promise<{ start: string; chunks: AsyncIterable<string> }> {
  let start = "";
  // The header of a wide table can be longer.
  while (start.length < START_CHARACTERS || (start.length < 32 * START_CHARACTERS && countLineBreaks(start) < 8)) {
    const next = await text.next();
    if (next.done) break;
    start += next.value;
  }
  async function* chunks(): AsyncGenerator<string> {
    yield start;
    yield* text;
  }
  return { start, chunks: chunks() };
}
