// Rows of Firn's, as a table of DuckDB's.
//
// A scan cannot wait, and a chunk of no rows would end it. So while its rows are on their way it gives a row that is
// marked in a hidden column, and the view drops that row after a short sleep on DuckDB's own thread.
import { randomUUID } from "node:crypto";
import type {
  DuckDBDataChunk,
  DuckDBTableFunctionBindInfo,
  DuckDBTableFunctionInitInfo,
  DuckDBType,
} from "@duckdb/node-api";
import { all, collect, FirnError, messageOf, printable, quote } from "@firn/core/base";
import { type Batch, type Column, type TableSchema, typeName, valueType } from "@firn/core/columns";
import { zoneNameOf } from "@firn/core/time";
import type { DataType, Field } from "apache-arrow";
import { type Engine, type Fill, identifier, SOURCE, type Source } from "./engine.ts";
import { Feed } from "./feed.ts";
import { mappingOf } from "./from-duck.ts";
import { folded } from "./syntax.ts";
import { isStarved } from "./thread-pool.ts";
import { type Dialect, duckReader, duckTypeOf } from "./to-duck.ts";
import { isFlat } from "./vectors/plain-form.ts";
import { putColumn } from "./vectors/put.ts";
import { VECTOR_ROWS } from "./vectors/slots.ts";

/** A recursive query scans a table again at each step, so rows of up to this size are fetched only once. */
const KEPT_BYTES = 32 * 2 ** 20;

const ALL_FALSE = new ArrayBuffer(VECTOR_ROWS);

type Writer = (chunk: DuckDBDataChunk, at: number, column: Column) => void;

/** Columns, and a way to get any of them. */
export interface Rows {
  readonly schema: TableSchema;
  /** A guess, for DuckDB's plan. */
  readonly count: number;
  readonly mayStopEarly?: boolean;
  batchesOf(columns: readonly string[]): AsyncIterable<Batch> | readonly Batch[];
}

/** Called when a scan has nearly ended. */
export type OnScanned = (rows: number) => void;

export class View implements Source {
  /** What stopped a scan, if Firn is the cause. */
  failure: { readonly error: unknown } | undefined;
  readonly #engine: Engine & Dialect;
  readonly #name: string;
  readonly #rows: Rows;
  readonly #onScanned: OnScanned;
  /** The name of the hidden column, and the query that leaves it out. */
  readonly #own = `firn_${randomUUID().replaceAll("-", "")}`;
  readonly #select: string;
  /** By the names of their columns, as JSON. */
  readonly #latest = new Map<string, Feed>();
  readonly #held = new Map<string, readonly Batch[]>();
  readonly #starved = new Set<string>();
  readonly #feeds = new Set<Feed>();

  /** The query sees it once it has been shown. */
  constructor(engine: Engine & Dialect, name: string, rows: Rows, onScanned: OnScanned = () => {}) {
    const seen = new Set<string>();
    const { names } = rows.schema;
    const clash = names.find((each) => each === "" || each.includes("\0") || seen.size === seen.add(folded(each)).size);
    if (clash !== undefined)
      throw new FirnError(
        "E_SCHEMA",
        `SQL cannot tell the column ${quote(clash)} of ${quote(name)} apart by its name.`,
      );
    this.#engine = engine;
    this.#name = name;
    this.#rows = rows;
    this.#onScanned = onScanned;
    const waits = `CASE WHEN ${this.#own} THEN sleep_ms(1) IS NOT NULL ELSE true END`;
    this.#select = `SELECT * EXCLUDE (${this.#own}) FROM ${SOURCE}(${engine.sources.push(this) - 1}) WHERE ${waits}`;
  }

  /** Whether a scan has stopped because its rows could not be fetched while the query ran. */
  get isStarved(): boolean {
    return this.#starved.size > 0;
  }

  /**
   * Its outline has only the names and types of its columns, and one row of nulls. Unlike a scan, DuckDB can write that
   * out in a plan. In a zoned outline, every time that has a zone is a TIMESTAMPTZ.
   */
  async show(part: "rows" | "outline" | "zoned outline"): Promise<void> {
    const typeOf = (type: DataType): DuckDBType | string =>
      part === "zoned outline" && zoneNameOf(valueType(type))
        ? "TIMESTAMPTZ"
        : (duckTypeOf(this.#engine, type) ?? "BLOB");
    const nullOf = ({ name, type }: Field): string => `CAST(NULL AS ${typeOf(type)}) AS ${identifier(name)}`;
    const select =
      part === "rows" ? this.#select : `SELECT ${this.#rows.schema.fields.map(nullOf).join(", ") || "NULL"}`;
    await this.#engine.connection.run(`CREATE OR REPLACE TEMP VIEW ${identifier(this.#name)} AS ${select}`);
  }

  bind(info: DuckDBTableFunctionBindInfo): void {
    const { duck } = this.#engine;
    // A column that DuckDB cannot hold is in the way only of a query that uses it.
    for (const { name, type } of this.#rows.schema.fields)
      info.addResultColumn(name, duckTypeOf(this.#engine, type) ?? duck.BLOB);
    info.addResultColumn(this.#own, duck.BOOLEAN);
    info.setCardinality(this.#rows.count, false);
  }

  start(info: DuckDBTableFunctionInitInfo): Fill {
    const fields = info.getColumnIndexes().map((position) => this.#rows.schema.fields[position]);
    const columns = fields.flatMap((field) => field?.name ?? []);
    const key = JSON.stringify(columns);
    const latest = this.#latest.get(key);
    if (latest?.isComplete && latest.kept) this.#held.set(key, latest.kept);
    const held = this.#held.get(key);
    const feed = new Feed(held ?? this.#batchesOf(columns), { ...this.#rows, keptBytes: KEPT_BYTES });
    if (!held) {
      this.#latest.set(key, feed);
      this.#feeds.add(feed);
    }
    info.setMaxThreads(1);
    const writers = fields.map((field) => field && this.#writerOf(field));
    let isReported = false;
    return (info, chunk) => {
      const batch = feed.take();
      if (!isReported && feed.isNearItsEnd) this.#onScanned(feed.rows);
      isReported = feed.isNearItsEnd;
      if (batch) return this.#fill(chunk, batch, writers);
      if (feed.isComplete) chunk.rowCount = 0;
      else if (feed.failure || isStarved()) {
        if (feed.failure) this.failure ??= feed.failure;
        else this.#starved.add(key);
        info.setError("Its rows could not be fetched.");
      } else chunk.setRows([fields.map((field) => (field ? null : true))]);
    };
  }

  /** Ends the scans of one run of the query. */
  async close(): Promise<void> {
    await all([...this.#feeds].map((feed) => feed.close()));
    this.#feeds.clear();
  }

  /** Fetches all the rows of the scans that starved, and holds them for the next run. */
  async holdStarved(): Promise<void> {
    for (const key of this.#starved) this.#held.set(key, await collect(this.#batchesOf(JSON.parse(key))));
    this.#starved.clear();
  }

  async *#batchesOf(columns: readonly string[]): AsyncGenerator<Batch> {
    for (const name of columns) {
      const { type } = this.#rows.schema.field(name)!;
      if (!duckTypeOf(this.#engine, type))
        throw new FirnError(
          "E_SCHEMA",
          `Column ${quote(name)} is ${printable(typeName(type))}, which SQL cannot hold.`,
        );
    }
    yield* this.#rows.batchesOf(columns);
  }

  #writerOf({ name, type }: Field): Writer {
    const { duck, bindings } = this.#engine;
    const plain = mappingOf(duck, duckTypeOf(this.#engine, type) ?? duck.BLOB).type;
    return (chunk, at, column) => {
      try {
        if (isFlat(plain)) return putColumn(bindings, bindings.data_chunk_get_vector(chunk.chunk, at), column, plain);
        const read = duckReader(this.#engine, column);
        chunk.setColumnValues(
          at,
          Array.from({ length: column.length }, (_, row) => read(row)),
        );
      } catch (error) {
        this.failure ??= { error: cannotHold(name, error) };
        throw error;
      }
    };
  }

  /** The hidden column has no writer. */
  #fill(chunk: DuckDBDataChunk, { rows, columns }: Batch, writers: readonly (Writer | undefined)[]): void {
    const { bindings } = this.#engine;
    chunk.rowCount = rows;
    let next = 0;
    for (const [at, write] of writers.entries()) {
      if (write) write(chunk, at, columns[next++]!);
      else bindings.copy_data_to_vector(bindings.data_chunk_get_vector(chunk.chunk, at), 0, ALL_FALSE, 0, rows);
    }
  }
}

export function cannotHold(name: string, error: unknown): FirnError {
  return new FirnError("E_SCHEMA", `SQL cannot hold column ${quote(name)}: ${messageOf(error)}.`);
}
