// Bytes as text.
import { isAscii } from "node:buffer";
import { TextDecoder } from "node:util";
import { invalid } from "@firn/core/errors";
import { quote } from "@firn/core/wording";
import type { Bytes } from "../bytes.ts";
import type { Reading } from "../reading.ts";

const START_CHARACTERS = 128 * 1024;
const LINE_BREAK = /\r\n?|\n/g;

export function countLineBreaks(text: string): number {
  return text.match(LINE_BREAK)?.length ?? 0;
}

/** ASCII is the same in UTF-8 and in Windows-1252, so the first chunk with another byte decides between them. */
export async function* decode(bytes: Bytes, reading: Reading): AsyncGenerator<string> {
  const label = reading.options.encoding ?? markedEncoding(await bytes.peek(64));
  let decoder = label === undefined ? undefined : decoderFor(label);
  let isGuess = false;
  for await (const chunk of bytes) {
    if (!decoder && !isAscii(chunk)) {
      isGuess = !startsAsUtf8(Buffer.concat([chunk, await bytes.peek(3)]));
      decoder = decoderFor(isGuess ? "windows-1252" : "utf-8");
    }
    const text = decoder ? decodeWith(decoder, chunk) : chunk.toString("latin1");
    if (text.includes("\0")) throw invalid("It is not CSV, JSON, Parquet or Arrow: it has bytes that text does not.");
    // Western words have few letters beyond ASCII in a row, and none of Windows-1252's unused ones.
    if (isGuess && /[^\0-\x7f]{5}|[\x80-\x9f]/.test(text))
      throw invalid(
        "It is not in UTF-8, and does not read as Windows-1252 either. Pass `encoding`, such as windows-1251 or shift_jis.",
      );
    if (isGuess && /[ÂÃ][\xa0-\xbf]|â€/.test(text))
      throw invalid("It is partly in UTF-8, and partly not. Save it in one encoding, or pass `encoding`.");
    yield text;
  }
  if (decoder) yield decodeWith(decoder, undefined);
  reading.guess(
    "encoding",
    isGuess ? "The text is not UTF-8, and is read as Windows-1252." : `The text is in ${decoder?.encoding ?? "ASCII"}.`,
    isGuess,
  );
}

/** By its byte-order mark, or for UTF-16 by the zeros among its first characters. */
function markedEncoding(start: Buffer): string | undefined {
  const hex = start.toString("hex");
  if (hex.startsWith("efbbbf")) return "utf-8";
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

function startsAsUtf8(bytes: Buffer): boolean {
  try {
    // A file that ends in the first byte of a character is more likely to end in an accented letter.
    const text = decoderFor("utf-8").decode(bytes, { stream: true });
    return /[^\0-\x7f]/.test(text) || bytes[0] === 0xef;
  } catch {
    return false;
  }
}

function decodeWith(decoder: TextDecoder, chunk: Buffer | undefined): string {
  try {
    return decoder.decode(chunk, { stream: chunk !== undefined });
  } catch (error) {
    throw invalid(
      `It starts as ${decoder.encoding}, but has bytes that are not. Save it in one encoding, or pass \`encoding\`.`,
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
