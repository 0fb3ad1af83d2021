// Arrow files and streams, a message at a time.
import { checkLimit, invalid, Pace } from "@firn/core/base";
import {
  type Batch,
  expect,
  explainingIpc,
  IpcDecoder,
  isFile,
  readFooter,
  readMessage,
  schemaIn,
  schemaInFooter,
} from "@firn/core/columns";
import type { Bytes } from "./bytes.ts";
import type { RandomAccess } from "./random-access.ts";
import type { Content } from "./types.ts";

type Peek = (length: number) => Promise<Buffer>;

export function readArrow(bytes: Bytes): Promise<Content> {
  return explainingIpc(async () =>
    isFile(await bytes.peek(8)) ? readFile(await bytes.randomAccess()) : readStream(bytes),
  );
}

async function readStream(bytes: Bytes): Promise<Content> {
  const next = async (): Promise<Buffer | undefined> => {
    const length = (await bytes.peek(1)).length > 0 && (await messageLength((length) => bytes.peek(length)));
    if (length) return bytes.take(length);
    expect((await bytes.peek(9)).length <= 8, "more bytes follow the end of the stream");
    return undefined;
  };
  const first = await next();
  const decoder = new IpcDecoder(schemaIn(first && readMessage(first, 0)), new Pace());
  let isSpent = false;
  return contentOf(decoder, () => {
    if (isSpent) throw invalid("An Arrow stream can be read only once.");
    isSpent = true;
    return next;
  });
}

async function readFile(file: RandomAccess): Promise<Content> {
  const tail = (length: number): Promise<Buffer> =>
    file.read(Math.max(file.size - length, 0), Math.min(length, file.size));
  expect(file.size >= 18 && isFile(await tail(6)), "the file is cut short");
  const footer = readFooter(await tail(Math.min((await tail(10)).readUInt32LE(0), 2 ** 28) + 18));
  return contentOf(new IpcDecoder(schemaInFooter(footer), new Pace()), () => {
    const starts = [...footer.dictionaries, ...footer.batches].values();
    return async () => {
      const { value: start } = starts.next();
      if (start === undefined) return undefined;
      expect(start >= 0 && start < file.size, "the footer points at no message");
      const peek: Peek = (length) => file.read(start, Math.min(length, file.size - start));
      const length = await messageLength(peek);
      expect(length, "the footer points at no message");
      return peek(length);
    };
  });
}

/** `undefined` at the mark that ends a stream. */
async function messageLength(peek: Peek): Promise<number | undefined> {
  const prefix = Buffer.concat([await peek(8)], 8);
  const stated = prefix.readInt32LE(prefix.readInt32LE(0) === -1 ? 4 : 0);
  expect(stated >= 0 && stated < 2 ** 28, "a message has an impossible length");
  const end = readMessage(await peek(8 + stated), 0)?.end;
  checkLimit("columnBytes", end ?? 0, "bytes in one record batch", "Use smaller batches.");
  return end;
}

function contentOf(decoder: IpcDecoder, start: () => () => Promise<Buffer | undefined>): Content {
  async function* batches(): AsyncGenerator<Batch> {
    const next = start();
    for (let bytes = await explainingIpc(next); bytes; bytes = await explainingIpc(next)) {
      // Typed arrays over the bytes need them aligned.
      const aligned = bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
      yield* await explainingIpc(() => decoder.decode(aligned, [readMessage(aligned, 0)!]));
    }
  }
  return { schema: decoder.schema, rows: null, batches };
}
