// The framing of Arrow IPC: messages, and a file's footer.

import { MessageHeader, MetadataVersion } from "apache-arrow";
import { expect, padded } from "../columns/buffers.ts";
import { dataViewOf } from "../columns/numbers.ts";
import { FlatTable } from "./flat-reader.ts";

export const MAGIC = Buffer.from("ARROW1");
/** By a length's remainder, the zeros that take it to a multiple of 8. */
const PADDINGS = Array.from({ length: 8 }, (_, rest) => new Uint8Array(padded(rest) - rest));

export function withPadding(bytes: Uint8Array): Uint8Array[] {
  return [bytes, PADDINGS[bytes.length % 8]!];
}

/** A message after -1 and its length. An empty one is the mark that ends a stream. */
export function framed(message: Uint8Array): Uint8Array[] {
  const prefix = Buffer.alloc(8, 0xff);
  prefix.writeInt32LE(padded(message.length), 4);
  return [prefix, ...withPadding(message)];
}

export interface Message {
  readonly kind: MessageHeader;
  readonly version: MetadataVersion;
  readonly header: FlatTable;
  readonly bodyStart: number;
  readonly end: number;
}

/** The message at `at`, whose body need not be there; `undefined` at the mark that ends a stream. */
export function readMessage(bytes: Uint8Array, at: number): Message | undefined {
  const view = dataViewOf(bytes);
  const word = (position: number): number => {
    expect(position >= 0 && position + 4 <= bytes.length, "the data is cut short");
    return view.getInt32(position, true);
  };
  // Writers before Arrow 0.15 left out the leading -1.
  const start = word(at) === -1 ? at + 8 : at + 4;
  const length = word(start - 4);
  if (length === 0) return undefined;
  expect(length > 0 && start + length <= bytes.length, "a message is longer than the data");
  const message = FlatTable.root(bytes.subarray(start, start + length));
  const version = message.int(0, 2);
  const header = message.table(2);
  const bodyLength = message.int(3, 8);
  expect(header && bodyLength >= 0, "a message has no header");
  expect(version === MetadataVersion.V4 || version === MetadataVersion.V5, "the version of the format is unknown");
  return { kind: message.int(1, 1), version, header, bodyStart: start + length, end: start + length + bodyLength };
}

export function bodyOf(bytes: Uint8Array, message: Message): Uint8Array {
  expect(message.end <= bytes.length, "the data is cut short");
  return bytes.subarray(message.bodyStart, message.end);
}

export function readBatchMessage(bytes: Uint8Array, at: number): Message {
  const message = readMessage(bytes, at);
  expect(message?.kind === MessageHeader.RecordBatch, "a record batch is not where it should be");
  return message;
}

export function isFile(bytes: Uint8Array): boolean {
  return MAGIC.equals(bytes.subarray(0, MAGIC.length));
}

export interface Footer {
  readonly table: FlatTable;
  /** Where the messages start. */
  readonly dictionaries: number[];
  readonly batches: number[];
}

export function readFooter(bytes: Uint8Array): Footer {
  const end = bytes.length - MAGIC.length - 4;
  expect(end >= 8 && MAGIC.equals(bytes.subarray(end + 4)), "the file is cut short");
  const start = end - dataViewOf(bytes).getUint32(end, true);
  expect(start >= 8, "the footer is longer than the file");
  const table = FlatTable.root(bytes.subarray(start, end));
  const blocks = (slot: number): number[] => {
    const vector = table.vector(slot, 24);
    return Array.from({ length: vector.length }, (_, block) => vector.int64(block * 3));
  };
  return { table, dictionaries: blocks(2), batches: blocks(3) };
}
