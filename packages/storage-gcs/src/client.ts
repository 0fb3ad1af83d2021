// Sends one request, with the credentials that Google's library finds.
//
// Google's client for storage cannot abort a request, and repeats some by itself. Firn must know whether a write may have landed.
import type { Readable } from "node:stream";
import { invalid } from "@firn/core/storage";
import type { Watchdog } from "@firn/storage-remote";
import type { Dispatcher } from "undici";
import { NoCredentials } from "./failures.ts";

const GOOGLE = "https://storage.googleapis.com";
const SCOPE = "https://www.googleapis.com/auth/devstorage.read_write";

/** What Firn needs of a `GoogleAuth` or an `AuthClient`. */
export interface GcsAuth {
  getRequestHeaders(): Promise<object>;
}

export interface Request {
  readonly method: "GET" | "POST" | "DELETE";
  /** With the query. */
  readonly path: string;
  readonly headers?: Record<string, string> | undefined;
  readonly body?: Uint8Array | Readable;
}

/** Only closures hold the credentials, so that logging a store does not print them. */
export interface Client {
  send(request: Request, watchdog: Watchdog): Promise<Dispatcher.ResponseData>;
  close(): Promise<void>;
}

export function clientFor(endpoint: string | undefined, given: GcsAuth | undefined): Client {
  const base = endpointOf(endpoint);
  // An emulator needs no credentials, and a mistyped host must not get them.
  const isGoogle = base.protocol === "https:" && base.hostname.endsWith(".googleapis.com");
  let agent: Promise<Dispatcher> | undefined;
  let auth: Promise<GcsAuth | undefined> | undefined;
  return {
    async send({ path, headers, ...request }, watchdog) {
      agent ??= import("@firn/storage-remote/agent").then(({ newAgent }) => newAgent());
      auth ??= !given && isGoogle ? defaultAuth() : Promise.resolve(given);
      const own = await headersOf(await auth);
      const full = base.pathname.replace(/(\/storage\/v1)?\/*$/, "") + path;
      return (await agent).request({
        ...request,
        origin: base.origin,
        path: full,
        headers: { ...own, ...headers },
        signal: watchdog.signal,
      });
    },
    async close() {
      const closing = agent;
      agent = undefined;
      await closing?.then(
        (each) => each.destroy(),
        () => {},
      );
    },
  };
}

/** Google's own programs take the variable with or without its scheme. */
function endpointOf(given: string | undefined): URL {
  const emulator = process.env.STORAGE_EMULATOR_HOST?.replace(/^(?!\w+:\/\/)(?=.)/, "http://");
  const text = given ?? (emulator || GOOGLE);
  const url = /^https?:\/\/[^@?#]+$/.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (url) return url;
  throw invalid(
    `${given === undefined ? "STORAGE_EMULATOR_HOST" : "The endpoint"} must be an http or https URL, such as http://127.0.0.1:9000.`,
  );
}

async function defaultAuth(): Promise<GcsAuth> {
  const { GoogleAuth } = await import("google-auth-library").catch((error: unknown) => {
    throw invalid(
      "Google Cloud Storage needs Google's library, which did not load. Install it with: npm install google-auth-library@10",
      error,
    );
  });
  return new GoogleAuth({ scopes: SCOPE });
}

/** The library keeps a token, and renews it before it expires. */
async function headersOf(auth: GcsAuth | undefined): Promise<Record<string, string>> {
  try {
    return auth ? Object.fromEntries(new Headers((await auth.getRequestHeaders()) as Headers)) : {};
  } catch (error) {
    throw new NoCredentials(error);
  }
}
