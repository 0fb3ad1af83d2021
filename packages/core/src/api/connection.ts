import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { ByteBudget } from "../base/async/byte-budget.ts";
import { followSignal } from "../base/async/follow-signal.ts";
import { KeyedQueue } from "../base/async/keyed-queue.ts";
import type { Cache } from "../base/cache.ts";
import { FirnError, inContext, invalid, throwIfAborted } from "../base/errors.ts";
import { option, say } from "../base/hints.ts";
import { BufferPool } from "../base/memory.ts";
import type { Runtime } from "../base/runtime.ts";
import type { Observation } from "../base/telemetry.ts";
import { Conditions } from "../calls/catalog/conditions.ts";
import { KnownConfigs } from "../calls/catalog/config.ts";
import { SchemaCache } from "../rows/codec/schema-cache.ts";
import type { Call } from "../storage/call.ts";
import type { ObjectStore } from "../storage/object-store.ts";
import type { Caller } from "../storage/objects.ts";
import { type Gateway, Objects } from "../storage/objects.ts";
import { StoreClock } from "../storage/store-clock.ts";
import { ContentionBackoff } from "../versions/commit/contention-backoff.ts";

export interface ConnectionOptions {
  readonly readOnly: boolean;
  readonly concurrency: number;
  /** Whether closing the store closes the backend. */
  readonly ownsBackend: boolean;
  readonly author?: string | undefined;
  readonly cache?: Cache | undefined;
}

/** All that the calls of one store share. Separate stores share nothing. */
export class Connection {
  readonly runtime: Runtime;
  readonly gateway: Gateway;
  readonly schemas = new SchemaCache();
  readonly configs = new KnownConfigs();
  readonly commitQueue = new KeyedQueue();
  readonly contention = new ContentionBackoff();
  readonly conditions = new Conditions();
  readonly byteBudget: ByteBudget;
  readonly readBudget: ByteBudget;
  readonly pool: BufferPool;
  readonly options: ConnectionOptions;
  readonly #machine: Runtime;
  readonly #running = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  #closed: Promise<void> | undefined;

  constructor(backend: ObjectStore, options: ConnectionOptions, runtime: Runtime) {
    const clock = new StoreClock(runtime);
    this.runtime = { ...runtime, clock };
    this.#machine = runtime;
    this.options = options;
    this.gateway = {
      backend,
      limit: pLimit(options.concurrency),
      pace: runtime.pace,
      clock,
      keepsNoBytes: options.ownsBackend,
    };
    this.pool = new BufferPool(runtime.tuning.minPooledBytes, 1.5 * runtime.tuning.bytesInFlight);
    this.byteBudget = new ByteBudget(runtime.tuning.bytesInFlight);
    this.readBudget = new ByteBudget(runtime.tuning.bytesInFlight);
    setMaxListeners(0, this.#closing.signal);
  }

  /** Aborts when the store starts to close. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** A call that sees the whole store. `release` detaches it from the caller's signal. */
  begin(callerSignal: AbortSignal | undefined, observation: Observation): { call: Call; release(): void } {
    throwIfAborted(callerSignal);
    const { signal, release = (): void => {} } = callerSignal ? followSignal(callerSignal) : {};
    return { call: this.callFor({ signal, observation }), release };
  }

  callFor({ signal, observation }: Caller): Call {
    return { ...this.runtime, signal, observation, objects: new Objects(this.gateway, { signal, observation }) };
  }

  /** The same call on a backend that holds no store. It goes by that service's clock. */
  callElsewhere(caller: Caller, backend: ObjectStore): Call {
    const clock = new StoreClock(this.#machine);
    const gateway = { ...this.gateway, backend, clock, limit: pLimit(this.options.concurrency), keepsNoBytes: false };
    return { ...this.callFor(caller), clock, objects: new Objects(gateway, caller) };
  }

  /** Registers a running call. `close` waits until the function that this returns has been called. */
  enter(): () => void {
    if (this.#closed) throw invalid("The store is closed.");
    let leave!: () => void;
    const running: Promise<unknown> = new Promise<void>((resolve) => {
      leave = resolve;
    }).then(() => this.#running.delete(running));
    this.#running.add(running);
    return leave;
  }

  /** Runs a piece of a public call. `action` completes "Cannot …" in any failure. */
  async run<T>(action: string, work: () => Promise<T>, gate: Pick<Connection, "enter"> = this): Promise<T> {
    let leave: (() => void) | undefined;
    try {
      leave = gate.enter();
      return await work();
    } catch (error) {
      throw inContext(action, error);
    } finally {
      leave?.();
    }
  }

  checkWritable(): void {
    if (this.options.readOnly)
      throw new FirnError("E_PERMISSION", say`The store was opened with ${option("readOnly")}.`);
  }

  close(): Promise<void> {
    this.#closing.abort();
    this.#closed ??= Promise.allSettled(this.#running).then(async () => {
      this.pool.clear();
      await this.options.cache?.close();
      if (this.options.ownsBackend) await this.gateway.backend.close?.();
    });
    return this.#closed;
  }
}
