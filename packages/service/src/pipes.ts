// Messages over a pair of pipes. Each is the length of its JSON in four bytes, that JSON, and then its attachments,
// whose lengths the JSON lists as `sizes`.
import { type OnReadOpts, Socket } from "node:net";
import { type Allocate, fresh, sum } from "@firn/core/base";
import type { Attachment } from "./messages.ts";

/** `allocate` gives the memory for one message's attachments, and `receive` takes the message. */
export type Receiver = () => {
  readonly allocate: Allocate;
  receive(message: object, attachments: Uint8Array[]): void;
};

/** Yields each array that is to be filled next. */
function* framesFor(receiver: Receiver): Generator<Uint8Array, never> {
  const length = Buffer.alloc(4);
  for (;;) {
    yield length;
    const text = Buffer.from(fresh(length.readUInt32LE()).buffer);
    yield text;
    const { sizes = [], ...message } = JSON.parse(text.toString()) as { sizes?: number[] };
    const { allocate, receive } = receiver();
    const attachments = sizes.map((size) => allocate(size));
    yield* attachments;
    receive(message, attachments);
  }
}

/** The socket reads each part straight into its place. */
export function readMessages(fd: number, receiver: Receiver): Socket {
  const frames = framesFor(receiver);
  let rest = frames.next().value;
  const onread: OnReadOpts = {
    buffer: () => rest,
    callback(count) {
      rest = rest.subarray(count);
      while (rest.length === 0) rest = frames.next().value;
      return true;
    },
  };
  const options = { fd, writable: false, onread };
  return new Socket(options).resume();
}

/** It resolves even if the pipe is broken, which the socket reports. */
export function writeMessage(socket: Socket, message: object, attachments: readonly Attachment[] = []): Promise<void> {
  const sizes = attachments.map((pieces) => sum(pieces, ({ length }) => length));
  const head = Buffer.from(`size${JSON.stringify({ ...message, sizes })}`);
  head.writeUInt32LE(head.length - 4);
  const pieces = [head, ...attachments.flat()];
  return new Promise((resolve) => {
    socket.cork();
    for (const piece of pieces.slice(0, -1)) socket.write(piece);
    socket.write(pieces.at(-1)!, () => resolve());
    socket.uncork();
  });
}
