// A browser saves a large file only if it fetches that itself, and it then sends no token. So a call starts the file, and
// gives a secret path that is good for one request.
import { randomBytes } from "node:crypto";
import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { FirnError, invalid } from "@firn/core/base";
import { lookUp } from "@firn/core/calls";
import { fileOf, type Rows } from "@firn/output";
import { Table } from "apache-arrow";
import { boundOf, type Context, optionsOf } from "./calls/context.ts";
import { firstRowsOf } from "./calls/query.ts";
import { type Download, FORMATS, type Selection } from "./wire.ts";

const MAX_QUERY_ROWS = 1_000_000;
const MAX_WAITING = 4;
const WAITING_MS = 30_000;

interface Started {
  readonly name: string;
  readonly first: IteratorResult<string | Uint8Array>;
  readonly rest: AsyncGenerator<string | Uint8Array>;
  readonly stop: AbortController;
  readonly expiry: NodeJS.Timeout;
}

export class Downloads {
  readonly #waiting = new Map<string, Started>();

  /** It makes the first bytes, so that the page hears of most failures. */
  async prepare(own: Context, ask: Download): Promise<string> {
    if (!FORMATS.includes(ask.format)) throw invalid(`The formats are ${FORMATS.join(", ")}.`);
    // The file outlives the call, unless that is abandoned.
    const stop = new AbortController();
    const abandon = (): void => stop.abort();
    own.signal.addEventListener("abort", abandon);
    const context = { ...own, signal: stop.signal };
    const rows = "query" in ask ? await firstRowsOf(context, ask, MAX_QUERY_ROWS) : await selected(context, ask);
    if (rows instanceof Table && rows.numRows > MAX_QUERY_ROWS)
      throw new FirnError("E_LIMIT", "The result has more than 1,000,000 rows. Run the query with `firn sql`.");
    const rest = fileOf(ask.format, rows, { exactText: false, toTerminal: false });
    const first = await rest.next();
    own.signal.removeEventListener("abort", abandon);

    const path = `/download/${randomBytes(24).toString("base64url")}`;
    const name = `${"query" in ask ? "query" : ask.symbol.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 100)}.${ask.format}`;
    this.#waiting.set(path, { name, first, rest, stop, expiry: setTimeout(() => this.#drop(path), WAITING_MS) });
    for (const old of [...this.#waiting.keys()].slice(0, -MAX_WAITING)) this.#drop(old);
    return path;
  }

  /** Gives whether the path is one of them. A failure on the way breaks the connection, so the browser keeps no short file. */
  async send(path: string, response: ServerResponse): Promise<boolean> {
    const started = this.#take(path);
    if (!started) return false;
    const { name, first, rest, stop } = started;
    response.on("close", () => stop.abort());
    response.writeHead(200, {
      "content-type": "application/octet-stream",
      "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(name.toWellFormed())}`,
    });
    if (!first.done) response.write(first.value);
    await pipeline(rest, response);
    return true;
  }

  close(): void {
    for (const path of this.#waiting.keys()) this.#drop(path);
  }

  #take(path: string): Started | undefined {
    const started = this.#waiting.get(path);
    this.#waiting.delete(path);
    clearTimeout(started?.expiry);
    return started;
  }

  #drop(path: string): void {
    const started = this.#take(path);
    started?.stop.abort();
    void started?.rest.return(undefined).catch(() => {});
  }
}

async function selected(context: Context, ask: Selection): Promise<Rows> {
  const { library, signal } = context;
  const { symbol, rows, columns } = ask;
  const description = await lookUp(library, symbol, { asOf: ask.asOf, signal });
  const range = ask.range && { from: boundOf(description, ask.range.from), to: boundOf(description, ask.range.to) };
  const options = { ...optionsOf(context, ask), range, rows, columns };
  const { schema } = (await library.read(symbol, { ...options, rows: { end: 0 } })).table;
  return { schema, batches: { [Symbol.asyncIterator]: () => library.scan(symbol, options) } };
}
