// The page as a client of the service. It can reach only the calls that are named here, and only in the one store.
import { invalid, quote } from "@firn/core/base";
import type { Library, Store } from "@firn/firndb";
import { type Address, failureOf, invoke, Service, type Request as ServiceRequest } from "@firn/service";
import { changes, preview } from "./calls/changes.ts";
import { chart } from "./calls/chart.ts";
import type { Context, Implementations } from "./calls/context.ts";
import { history } from "./calls/history.ts";
import { query } from "./calls/query.ts";
import { count, rows, seek } from "./calls/rows.ts";
import { metadata, summaries, table } from "./calls/tables.ts";
import type { Downloads } from "./downloads.ts";
import type { LibraryCalls, Place, Reply, Request, Start } from "./wire.ts";

const LIBRARY_CALLS: readonly (keyof LibraryCalls)[] = [
  ...(["listApplications", "listLibraries", "library", "branch", "listBranches", "listSnapshots"] as const),
  ...(["listSymbols", "listVersions", "log", "compare"] as const),
];

/** Each application has a store of its own, with its cache. */
const MAX_OPEN = 2;

export class Relay {
  readonly #service: Service;
  readonly #own: Implementations;
  readonly #waiting = new Map<number, { readonly on: Place | null; resolve(reply: Reply): void }>();
  /** By the name of its application, the one that was used last at the end. */
  readonly #stores = new Map<string, Promise<Store> | undefined>();
  #ids = 0;

  constructor(
    open: (application: string) => Promise<Store>,
    { start, downloads }: { start: Start; downloads: Downloads },
  ) {
    const download: Implementations["download"] = (context, ask) => downloads.prepare(context, ask);
    this.#own = {
      summaries,
      table,
      metadata,
      count,
      rows,
      seek,
      chart,
      changes,
      history,
      preview,
      query,
      download,
      start: () => start,
    };
    this.#service = new Service(
      async ({ id, ...reply }) => this.#waiting.get(id)?.resolve(reply as Reply),
      (application) => this.#stores.set(application, open(application)).get(application)!,
      (call, target, args) => this.#invoke(call, target, args),
    );
  }

  /** It never rejects. Once the signal aborts, the call is cancelled. */
  async call(body: string, signal: AbortSignal): Promise<Reply> {
    const id = ++this.#ids;
    try {
      const { call, on, args, options } = requestIn(body);
      const reply = new Promise<Reply>((resolve) => this.#waiting.set(id, { on, resolve }));
      const request = { id, call, on: on && this.#addressOf(on), args, options } as ServiceRequest;
      void this.#service.receive(request);
      const cancel = (): void => void this.#service.receive({ cancel: id });
      if (signal.aborted) cancel();
      signal.addEventListener("abort", cancel);
      return await reply;
    } catch (error) {
      return { failure: failureOf(error) };
    } finally {
      this.#waiting.delete(id);
    }
  }

  close(): Promise<void> {
    return this.#service.close();
  }

  #addressOf({ application, library, branch }: Place): Address {
    const store = this.#stores.get(application);
    this.#stores.delete(application);
    this.#stores.set(application, store);
    const busy = new Set([...this.#waiting.values()].map(({ on }) => on?.application));
    for (const name of [...this.#stores.keys()].slice(0, -MAX_OPEN).filter((each) => !busy.has(each))) {
      this.#stores.delete(name);
      void this.#service.receive({ release: name });
    }
    return { key: application, store: [application, {}], ...(library && { library }), ...(branch && { branch }) };
  }

  #invoke(call: string, target: object | undefined, args: readonly unknown[]): unknown {
    if ((LIBRARY_CALLS as readonly string[]).includes(call)) return invoke(call, target, args);
    if (!Object.hasOwn(this.#own, call)) throw invalid(`The explorer has no call ${quote(call)}.`);
    const library = target as Library;
    const { signal } = args.at(-1) as { signal: AbortSignal };
    const main = async (): Promise<Library> =>
      (await this.#stores.get(library.application)!).library(library.name, { signal });
    const context: Context = { library, main, signal };
    return Reflect.apply(this.#own[call as keyof Implementations], undefined, [context, args[0]]);
  }
}

/** The service's tagged values can name paths and regular expressions, so none is let through. */
function requestIn(body: string): Request {
  const refuseTags = (key: string, value: unknown): unknown => {
    if (key === "$") throw invalid("A request may hold only plain JSON.");
    return value;
  };
  try {
    const request = JSON.parse(body, refuseTags) as Request;
    if (typeof request.call !== "string" || !Array.isArray(request.args))
      throw invalid("A request needs a call and its arguments.");
    return request;
  } catch (error) {
    throw error instanceof SyntaxError || error instanceof TypeError ? invalid("The request is not a call.") : error;
  }
}
