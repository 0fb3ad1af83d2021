// DuckDB's instances, which can reach neither files nor the network. Starting one takes longer than a small query, so
// they are kept. A query has an instance to itself, and a connection of its own, which takes its views and settings
// along when it closes.
import { availableParallelism } from "node:os";
import type * as DuckDB from "@duckdb/node-api";
import { invalid, messageOf, printable, throwIfAborted } from "@firn/core/base";
import { loadDuck, type Modules } from "./duck.ts";
import { checkLayout } from "./vectors/layout.ts";

export interface Engine extends Modules {
  readonly connection: DuckDB.DuckDBConnection;
  /** The table function `SOURCE` takes a position here. */
  readonly sources: Source[];
  /**
   * A query starts on one thread, since a second would spin for as long as the first waits for rows. Call this once no
   * more are waited for.
   */
  useAllThreads(): void;
}

/** The three steps of a table function. */
export interface Source {
  bind(info: DuckDB.DuckDBTableFunctionBindInfo): void;
  /** It gives the function that fills each chunk of this scan. */
  start(info: DuckDB.DuckDBTableFunctionInitInfo): Fill;
}

export type Fill = (info: DuckDB.DuckDBTableFunctionInfo, chunk: DuckDB.DuckDBDataChunk) => void;

interface Instance {
  readonly database: DuckDB.DuckDBInstance;
  /** For settings. */
  readonly control: DuckDB.DuckDBConnection;
  readonly sources: Source[];
  closing?: NodeJS.Timeout;
}

export const SOURCE = "firn_rows";

const SETTINGS = [
  "SET temp_directory = ''",
  "SET GLOBAL TimeZone = 'UTC'",
  "SET allowed_configs = ['threads', 'memory_limit', 'debug_asof_iejoin']",
  "SET enable_external_access = false",
  "SET lock_configuration = true",
];
const MAX_IDLE = 4;
const IDLE_MS = 30_000;

const HINTS: readonly (readonly [RegExp, string])[] = [
  [/TIMESTAMPTZ_NS/, "Cast a zoned column of nanoseconds first: ts::timestamptz."],
  [
    /Infinity requires numeric type/,
    "A query with an ASOF right or full join must compare times or floats. Cast first.",
  ],
  [/syntax error at or near "[/-]"/, 'A name with such a sign needs double quotes, as in "fx/eur".'],
];

const idle: Instance[] = [];
let isLayoutChecked = false;

export async function withEngine<T>(
  signal: AbortSignal | undefined,
  use: (engine: Engine) => Promise<T>,
  maxBytes?: number,
): Promise<T> {
  const modules = await loadDuck();
  const instance = idle.pop() ?? (await start(modules));
  clearTimeout(instance.closing);
  const connection = await instance.database.connect();
  let raised: Promise<unknown> | undefined;
  const useAllThreads = (): void => {
    raised ??= instance.control.run(`SET threads = ${availableParallelism()}`).catch(() => {});
  };
  // An interrupt reaches only a statement that is running, so it is repeated.
  const interrupting = signal && setInterval(() => signal.aborted && connection.interrupt(), 20);
  try {
    if (maxBytes) await instance.control.run(`SET memory_limit = '${maxBytes}B'`);
    return await use({ ...modules, connection, sources: instance.sources, useAllThreads });
  } catch (error) {
    // Any statement may have been interrupted.
    throwIfAborted(signal);
    throw error;
  } finally {
    clearInterval(interrupting);
    connection.closeSync();
    await raised;
    await release(instance, Boolean(maxBytes));
  }
}

async function start(modules: Modules): Promise<Instance> {
  const { duck } = modules;
  const database = await duck.DuckDBInstance.create(":memory:", {
    threads: "1",
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
  });
  const [control, sources]: [DuckDB.DuckDBConnection, Source[]] = [await database.connect(), []];
  await control.run(SETTINGS.join(";"));
  if (!isLayoutChecked) await checkLayout(modules, control);
  isLayoutChecked = true;
  control.registerTableFunction(
    duck.DuckDBTableFunction.create({
      name: SOURCE,
      parameterTypes: [duck.INTEGER],
      supportsProjectionPushdown: true,
      bindFunction(info) {
        const source = sources[Number(info.getParameter(0) ?? -1)];
        if (!source) throw new Error(`${SOURCE} has no such table.`);
        source.bind(info);
        info.setBindData(source);
      },
      initFunction: (info) => info.setInitData((info.getBindData() as Source).start(info)),
      mainFunction: (info, chunk) => (info.getInitData() as Fill)(info, chunk),
    }),
  );
  return { database, control, sources };
}

/** An instance that a query has broken fails the statement here, and is not kept. */
async function release(instance: Instance, isBounded: boolean): Promise<void> {
  const close = (): void => {
    instance.control.closeSync();
    instance.database.closeSync();
  };
  instance.sources.length = 0;
  const isSound = await instance.control.run(`SET threads = 1${isBounded ? "; RESET memory_limit" : ""}`).then(
    () => true,
    () => false,
  );
  if (!isSound || idle.length >= MAX_IDLE) return close();
  idle.push(instance);
  instance.closing = setTimeout(() => {
    idle.splice(idle.indexOf(instance), 1);
    close();
  }, IDLE_MS).unref();
}

export function queryError(error: unknown): Error {
  const message = printable(messageOf(error).replace(/\s*\n\s*/g, " "));
  return invalid([message, HINTS.find(([sign]) => sign.test(message))?.[1] ?? []].flat().join(" "), error);
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
