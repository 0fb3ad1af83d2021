// The service as the child of one client, on its standard input and output. It ends when its input does, as happens
// however the parent ends.
import { Socket } from "node:net";
import { BufferPool } from "@firn/core/base";
import type { FromClient } from "./messages.ts";
import { readMessages, writeMessage } from "./pipes.ts";
import { Service } from "./service.ts";

/** Longer than the pools of memory keep what nobody uses. */
const IDLE_MS = 12_000;
/** A process never gives back what its heaps and WebAssembly have grown by. Past this, it offers to end instead. */
const MAX_IDLE_BYTES = 150 * 2 ** 20;
/** For the rows that writers hold. */
const CLOSING_MS = 3000;
const [MIN_POOLED_BYTES, MAX_POOLED_BYTES] = [2 ** 20, 2 ** 30];

/** The parent's variables, which may have changed since the start. They hold credentials. */
interface Environment {
  readonly environment: Record<string, string>;
}

const output = new Socket({ fd: 1, readable: false });
const pool = new BufferPool(MIN_POOLED_BYTES, MAX_POOLED_BYTES);
const service = new Service((message, attachments) => {
  idle.refresh();
  return writeMessage(output, message, attachments);
});

/** The parent decides, since only it knows whether a request is on its way. */
const idle = setTimeout(() => {
  // The first collection only finds the buffers, and the second waits until they are freed.
  for (let round = 0; round < 2; round++) globalThis.gc?.();
  if (service.isDispensable && process.memoryUsage.rss() > MAX_IDLE_BYTES) void writeMessage(output, { idle: true });
}, IDLE_MS);

function adopt({ environment }: Environment): void {
  for (const name of Object.keys(process.env)) if (!Object.hasOwn(environment, name)) delete process.env[name];
  Object.assign(process.env, environment);
}

function end(): void {
  setTimeout(() => process.exit(), CLOSING_MS);
  void service.close().then(() => process.exit());
}

const input = readMessages(0, () => {
  const lease = pool.lease();
  return {
    allocate: lease.allocate,
    receive(message, attachments) {
      idle.refresh();
      if ("environment" in message) adopt(message as Environment);
      else void service.receive(message as FromClient, attachments).then((isDone) => isDone && lease.release());
    },
  };
});
// The pipes carry only messages. Node would open them again for a module that so much as imports `node:process`.
Object.defineProperties(process, { stdin: { value: input }, stdout: { value: process.stderr } });
input.on("end", end).on("error", end);
output.on("error", end);
// Ctrl-C is the parent's to handle.
process.on("SIGINT", () => {});
