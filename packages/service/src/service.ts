// The library's calls as messages, for one client in another process. It knows no transport.
import { abortable, invalid, throwIfAborted } from "@firn/core/base";
import { type ColumnTypes, type Library, open, type Progress } from "@firn/firndb";
import { invoke, opensLibrary } from "./calls.ts";
import { decode, type Sender } from "./decode.ts";
import { ClientFailure, Encoder, failureOf } from "./encode.ts";
import type { Address, FromClient, Request, Send } from "./messages.ts";
import { type Open, Places } from "./places.ts";

const PROGRESS_MS = 100;

/** A transaction, a writer or a stream. */
interface Held {
  readonly object: object;
  /** Of the call that gave it. */
  readonly stop: AbortController;
  readonly storeKey: string | undefined;
}

export class Service {
  readonly #send: Send;
  readonly #invoke: typeof invoke;
  readonly #places: Places;
  readonly #running = new Map<number, AbortController>();
  readonly #held = new Map<number, Held>();
  readonly #asked = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>();
  #numbers = 0;

  /** `call` decides which calls there are. */
  constructor(send: Send, openStore: Open = open, call = invoke) {
    this.#invoke = call;
    this.#send = send;
    this.#places = new Places(openStore);
  }

  /** Whether the client could go on with a new service, and lose nothing. */
  get isDispensable(): boolean {
    return this.#running.size + this.#held.size === 0 && !this.#places.holdsMemory;
  }

  /** It never rejects. It resolves with true once a call has succeeded, and so has done with its attachments. */
  async receive(message: FromClient, attachments: readonly Uint8Array[] = []): Promise<boolean> {
    if ("call" in message) return this.#serve(message, attachments);
    if ("cancel" in message) this.#running.get(message.cancel)?.abort();
    else if ("release" in message) await this.#release(message.release);
    else if (message.failed) this.#asked.get(message.answer)?.reject(new ClientFailure());
    else this.#asked.get(message.answer)?.resolve(decode(message.value, { attachments }));
    return false;
  }

  /** The client has gone. Its calls are cancelled, and what its writers have taken is committed. */
  async close(): Promise<void> {
    for (const stop of this.#running.values()) stop.abort();
    await Promise.all([...this.#held.keys()].map((number) => this.#release(number)));
    await this.#places.closeAll();
  }

  async #serve(request: Request, attachments: readonly Uint8Array[]): Promise<boolean> {
    const { id, on } = request;
    const stop = new AbortController();
    const storeKey = typeof on === "number" ? this.#held.get(on)?.storeKey : on?.key;
    const hold = (object: object): number => {
      this.#held.set(++this.#numbers, { object, stop, storeKey });
      return this.#numbers;
    };
    const ask = (number: number, args: readonly unknown[]): Promise<unknown> =>
      this.#ask(id, number, args, hold, stop.signal);
    const encoder = new Encoder(hold);
    this.#running.set(id, stop);
    const outcome = await this.#run(request, { attachments, ask }, stop.signal)
      .then((result) => ({ value: encoder.encode(result) }))
      .catch((error: unknown) => ({ failure: failureOf(error) }));
    this.#running.delete(id);
    await this.#send({ id, ...outcome, warnings: this.#places.takeWarnings(storeKey) }, encoder.attachments);
    encoder.release();
    return "value" in outcome;
  }

  async #run(request: Request, sender: Sender, signal: AbortSignal): Promise<unknown> {
    const { id, call, on } = request;
    if (request.confirms) await this.#send({ id, begun: true });
    const target = typeof on === "number" ? this.#objectOf(on) : on ? await this.#targetOf(on, sender) : undefined;
    const args = decode(request.args, sender) as unknown[];
    if (call === "copyLibrary") args[0] = await this.#places.find(request.args[0] as unknown as Address);
    const progress = request.wantsProgress ? this.#reporter(id) : undefined;
    // A writer's calls take no signal.
    const isStoppable = !(target && "flush" in target);
    const options = {
      ...(decode(request.options, sender) as object),
      ...(isStoppable && { signal }),
      onProgress: progress?.report,
    };
    // A typed symbol has a library's calls, without their first argument.
    const isTyped = typeof on === "object" && on?.symbol !== undefined;
    const name = isTyped && call === "hasSymbol" ? "exists" : call;
    const result = await this.#invoke(name, target, [...args.slice(Number(isTyped)), options]);
    progress?.end();
    return opensLibrary(call) ? this.#places.note(on as Address, result as Library) : result;
  }

  async #targetOf(address: Address, sender: Sender): Promise<object> {
    const found = await this.#places.find(address);
    if (!address.symbol) return found;
    return (found as Library).symbol(...(decode(address.symbol, sender) as [string, ColumnTypes]));
  }

  #objectOf(number: number): object {
    const held = this.#held.get(number);
    if (!held) throw invalid("The transaction, writer or stream has ended.");
    return held.object;
  }

  /** The objects among the arguments last until the answer comes. */
  async #ask(
    id: number,
    number: number,
    args: readonly unknown[],
    hold: (object: object) => number,
    signal: AbortSignal,
  ): Promise<unknown> {
    throwIfAborted(signal);
    const [ask, lent] = [++this.#numbers, [] as number[]];
    const answer = new Promise((resolve, reject) => this.#asked.set(ask, { resolve, reject }));
    const encoder = new Encoder((object) => lent[lent.push(hold(object)) - 1]!);
    void this.#send({ id, ask, function: number, args: encoder.encode(args) });
    try {
      return await abortable(answer, signal);
    } finally {
      this.#asked.delete(ask);
      for (const each of lent) this.#held.delete(each);
    }
  }

  /** It passes on the first news, the last, and some in between. */
  #reporter(id: number): { report(progress: Progress): void; end(): void } {
    let [sentAtMs, unsent] = [-Infinity, undefined as Progress | undefined];
    const end = (): void => {
      if (unsent) void this.#send({ id, progress: unsent });
      [sentAtMs, unsent] = [performance.now(), undefined];
    };
    const report = (progress: Progress): void => {
      unsent = progress;
      if (performance.now() - sentAtMs >= PROGRESS_MS) end();
    };
    return { report, end };
  }

  async #release(what: number | string): Promise<void> {
    if (typeof what === "string") return this.#places.close(what);
    const { object, stop } = this.#held.get(what) ?? {};
    this.#held.delete(what);
    if (!object || !(Symbol.asyncIterator in object)) return;
    stop!.abort();
    await (object as AsyncIterableIterator<unknown>).return?.().catch(() => {});
  }
}
