// Timeouts, retries and throttling, for any service on the network. A backend only says how to send each request once,
// and what a failure means.
import { setTimeout as sleep } from "node:timers/promises";
import type * as T from "@firn/core/storage";
import { FirnError, groupsOf, invalid, NotWritten, Pace, throwIfAborted } from "@firn/core/storage";
import { ServiceClock } from "./service-clock.ts";
import { Stalled, type Watchdog, watched } from "./watchdog.ts";

/** What a failed request means. */
export interface Failure {
  /** What the caller is told, if the request is not tried again. */
  readonly error: FirnError;
  /** `throttled` is the service asking for fewer requests. `passing` is any other trouble that may go away. */
  readonly kind: "throttled" | "passing" | "final";
  /** The request is known to have had no effect. */
  readonly isDefinite: boolean;
  readonly retryAfterMs?: number | undefined;
}

export interface ListedPage {
  readonly objects: readonly T.ListedObject[];
  /** Absent on the last page. */
  readonly next?: string | undefined;
}

export interface RemoteObject extends T.StoredObject {
  /** The time in the reply's `Date` header, if it has one. */
  readonly dateMs?: number | undefined;
}

/** Each verb is one try, which tells the watchdog of its progress and ends when that aborts. */
export interface RemoteService {
  readonly deletedAtOnce: number;
  get(key: string, options: T.GetOptions, watchdog: Watchdog): Promise<RemoteObject | undefined>;
  put(key: string, bytes: Uint8Array, condition: T.PutCondition | undefined, watchdog: Watchdog): Promise<T.PutResult>;
  list(prefix: string, options: T.ListOptions, token: string | undefined, watchdog: Watchdog): Promise<ListedPage>;
  delete(keys: readonly string[], watchdog: Watchdog): Promise<void>;
  /** `what` completes "failed to …". It is not asked about a `FirnError`, which is final. */
  judge(error: unknown, what: string): Failure | Promise<Failure>;
}

/** With MinIO on loopback, a request takes about as much work as this many bytes. */
export const REMOTE_REQUEST_BYTES = 2 ** 20;

/** With the waits between them, these ride out about two seconds of trouble. */
const MAX_TRIES = 7;
const MAX_STALLS = 2;
/** A throttled request is kept up for this many timeouts. */
const THROTTLED_TIMEOUTS = 6;
const MAX_WAIT_MS = 2000;
/** Signing a request and opening its connection, as `COST` counts it. A read starts dozens at once. */
const SENDING_COST = 1_000_000;
const sending = new Pace();

/** A caller's prefix as the start of keys: empty, or ending in `/`. */
export function folderOf(prefix = ""): string {
  const folders = prefix.split("/").filter((folder) => folder !== "");
  if (folders.some((folder) => folder === "." || folder === ".."))
    throw invalid('A prefix cannot have "." or ".." as a folder.');
  return folders.map((folder) => `${folder}/`).join("");
}

/** An `ObjectStore` over a service on the network. */
export class RemoteStore implements T.ObjectStore {
  readonly requestBytes: number = REMOTE_REQUEST_BYTES;
  // Not `#private`: a caller may wrap a backend in a Proxy.
  private readonly service: RemoteService;
  private readonly timeoutMs: number;
  private readonly clock = new ServiceClock();

  /** `timeoutMs` is how long a request may go without progress. */
  constructor(service: RemoteService, timeoutMs = 10_000) {
    if (!(timeoutMs > 0 && timeoutMs < 2 ** 30)) throw invalid("`timeoutMs` must be a number of milliseconds above 0.");
    this.service = service;
    this.timeoutMs = timeoutMs;
  }

  get(key: string, options: T.GetOptions = {}): Promise<T.StoredObject | undefined> {
    return this.request(`read ${key}`, options, async (watchdog) => {
      const sentAtMs = Date.now();
      const found = await this.service.get(key, options, watchdog);
      if (!found) return undefined;
      if (found.dateMs) this.clock.observe(found.dateMs, sentAtMs);
      const { offsetMs } = this.clock;
      return { bytes: found.bytes, tag: found.tag, ...(offsetMs !== 0 && { clockOffsetMs: offsetMs }) };
    });
  }

  put(key: string, bytes: Uint8Array, options: T.PutOptions = {}): Promise<T.PutResult> {
    const { condition } = options;
    return this.request(`write ${key}`, options, (watchdog) => this.service.put(key, bytes, condition, watchdog));
  }

  async *list(prefix: string, options: T.ListOptions = {}): AsyncIterable<T.ListedObject> {
    let token: string | undefined;
    do {
      const page = await this.request(`list ${prefix}`, options, (watchdog) =>
        this.service.list(prefix, options, token, watchdog),
      );
      yield* page.objects;
      token = page.next;
    } while (token);
  }

  async delete(keys: readonly string[], options: T.RequestOptions = {}): Promise<void> {
    for (const group of groupsOf(keys, this.service.deletedAtOnce)) {
      const what = `delete ${group.length === 1 ? group[0] : `${group.length} objects`}`;
      await this.request(what, options, (watchdog) => this.service.delete(group, watchdog));
    }
  }

  /**
   * A conditional write that may have landed is not sent again, as it would be refused by its own success: its caller
   * must look first. One that the service has turned away is sent again like any other request.
   */
  private async request<T>(
    what: string,
    { signal, onRetry, condition }: T.PutOptions,
    send: (watchdog: Watchdog) => Promise<T>,
  ): Promise<T> {
    const counts = { throttled: 0, passing: 0, final: 0, stalls: 0 };
    let patienceMs = THROTTLED_TIMEOUTS * this.timeoutMs;
    let isDefinite = true;
    for (;;) {
      let failure: Failure;
      await sending.before(SENDING_COST);
      try {
        return await watched(this.timeoutMs, signal, send);
      } catch (error) {
        if (error instanceof FirnError) throw error;
        if (error instanceof Stalled) counts.stalls++;
        failure = await this.service.judge(error, what);
      }
      const { kind, error, retryAfterMs = 0 } = failure;
      isDefinite &&= failure.isDefinite;
      const waitMs = Math.max(backOffMs(kind, ++counts[kind]), retryAfterMs);
      patienceMs -= waitMs;
      const mayRepeat = kind === "throttled" || (kind === "passing" && (isDefinite || !condition));
      if (!mayRepeat || patienceMs < 0 || counts.passing === MAX_TRIES || counts.stalls === MAX_STALLS)
        throw condition && isDefinite ? new NotWritten(error) : error;
      if (waitMs > 0) await sleep(waitMs, undefined, { signal }).catch(() => throwIfAborted(signal));
      onRetry?.();
    }
  }
}

function backOffMs(kind: Failure["kind"], failures: number): number {
  // The first failure is often a kept-alive connection that the server has closed.
  if (kind !== "throttled" && failures === 1) return 0;
  return Math.min((kind === "throttled" ? 40 : 15) * 2 ** failures, MAX_WAIT_MS) * (0.5 + Math.random());
}
