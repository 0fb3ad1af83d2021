// Runs the model's calls through Python's public calls. The service behind them runs in this process, on the model's
// clock and backend: the `node` that Python finds is a script which joins its pipes to ours.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { Schema, Table, tableFromIPC, tableToIPC } from "apache-arrow";
import { FirnError } from "firndb";
import { fresh } from "../../packages/core/src/base/memory.ts";
import { expressionNodeOf } from "../../packages/core/src/rows/compute/expression.ts";
import { Filter, nodeOf } from "../../packages/core/src/rows/compute/filter.ts";
import { readMessages, writeMessage } from "../../packages/service/src/pipes.ts";
import { Service } from "../../packages/service/src/service.ts";
import { Driver } from "../model/driver.ts";
import { newFolder, PYTHON } from "../support/places.ts";

/** The model's writers flush only when they are closed. */
const NEVER_MS = 987_654;

function toJson(key, value) {
  const own = this[key];
  if (own instanceof Date) return { $: "time", text: value };
  if (own instanceof Filter) return { $: "term", node: nodeOf(own) };
  if (own instanceof Schema) return { $: "schema", bytes: Buffer.from(tableToIPC(new Table(own))).toString("base64") };
  if (own?.isInPython) return { $: "object", number: own.number };
  if (own?.typeId !== undefined) return { $: "type", name: String(own) };
  if (own?.mul) return { $: "term", node: expressionNodeOf(own) };
  if (own?.next) return { $: "stream", rows: [...own].flat() };
  return typeof own === "bigint" ? Number(own) : value;
}

export class PythonDriver extends Driver {
  #python;
  #service;
  #sockets;
  #waiting = new Map();
  #ids = 0;

  constructor(...args) {
    super(...args);
    const folder = newFolder();
    const [input, output] = ["input", "output"].map((name) => {
      execFileSync("mkfifo", [join(folder, name)]);
      return openSync(join(folder, name), "r+");
    });
    writeFileSync(join(folder, "node"), `#!/bin/sh\ncat "${folder}/output" &\nexec cat > "${folder}/input"`, {
      mode: 0o755,
    });
    const writing = new Socket({ fd: output, readable: false });
    const open = async (_, { author }) => super.newStore(author);
    this.#service = new Service((...message) => writeMessage(writing, ...message), open);
    const receive = (message, attachments) => message.environment ?? this.#service.receive(message, attachments);
    this.#sockets = [writing, readMessages(input, () => ({ allocate: fresh, receive }))];
    const env = { ...process.env, PATH: `${folder}:${process.env.PATH}` };
    this.#python = spawn(PYTHON, [join(import.meta.dirname, "relay.py")], { env, stdio: ["pipe", "pipe", "inherit"] });
    createInterface(this.#python.stdout).on("line", (line) => {
      const { id, ...reply } = JSON.parse(line, (_, value) => this.#fromJson(value));
      this.#waiting.get(id)(reply);
    });
  }

  async sleep(ms, signal) {
    if (ms !== NEVER_MS) this.onSleep();
    // Python's answer must get its turn.
    await setTimeout(ms === NEVER_MS ? ms : 2, undefined, { signal }).catch(() => {});
  }

  newStore(author) {
    return this.#proxy(this.#ask(null, "open", [{ author }]).then(({ number }) => number));
  }

  async close() {
    await super.close();
    await this.#service.close();
    for (const socket of this.#sockets) socket.destroy();
    this.#python.stdin.end();
    await once(this.#python, "exit");
  }

  #fromJson(value) {
    const table = () => tableFromIPC(Buffer.from(value.bytes, "base64"));
    const kinds = {
      time: () => new Date(value.text),
      table,
      schema: () => table().schema,
      error: () => new FirnError(value.code, value.message),
      object: () => this.#proxy(value.number),
      result: () => ({ ...value.fields, release() {} }),
    };
    return kinds[value?.$]?.() ?? value;
  }

  #send(message) {
    this.#python.stdin.write(`${JSON.stringify(message, toJson)}\n`);
  }

  async #ask(number, call, args, callback) {
    const id = ++this.#ids;
    let thrown;
    const reply = new Promise((resolve) =>
      this.#waiting.set(id, async (reply) => {
        if (!reply.transaction) return resolve(reply);
        const tx = this.#proxy(reply.transaction.number, { symbol: undefined });
        const [{ value, reason }] = await Promise.allSettled([callback(tx)]);
        thrown = reason;
        this.#send({ ends: reason ? "badly" : "well", value });
      }),
    );
    const padded = args.map((arg) => arg ?? null);
    this.#send({ id, on: typeof number === "object" ? await number : number, call, args: padded });
    const { value, error, gaveUp } = await reply;
    if (gaveUp || error) throw gaveUp ? thrown : error;
    return value ?? undefined;
  }

  #proxy(number, overrides) {
    const later = (call, args) => this.#proxy(this.#ask(number, call, args).then((made) => made.number));
    const iterating =
      (call) =>
      (...args) => {
        const made = this.#ask(number, call, args).then((items) => items.number);
        return {
          next: async () => this.#ask(await made, "next", []),
          return: async () => this.#ask(await made, "return", []),
          [Symbol.asyncIterator]() {
            return this;
          },
        };
      };
    const own = {
      isInPython: true,
      number,
      // biome-ignore lint/suspicious/noThenProperty: a proxy must not pass for a promise
      then: undefined,
      toJSON: undefined,
      ...Object.fromEntries(["scan", "scanMany", "watch", "watchMany"].map((call) => [call, iterating(call)])),
      writer: (options) => later("writer", [{ ...options, flushMs: NEVER_MS }]),
      symbol: (...args) => later("symbol", args),
      transaction: (callback, options) => this.#ask(number, "transaction", [options], callback),
      ...overrides,
    };
    return new Proxy(own, { get: (_, call) => (call in own ? own[call] : (...args) => this.#ask(number, call, args)) });
  }
}
