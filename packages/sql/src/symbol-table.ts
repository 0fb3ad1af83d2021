// One version of a symbol, as a table of DuckDB's.
//
// DuckDB asks for rows synchronously, and says which columns it wants only as a scan starts. So a scan that lacks a
// column notes what it wanted and fails, and the query is run again once that has been fetched.
import type {
  DuckDBDataChunk,
  DuckDBTableFunctionInfo,
  DuckDBTableFunctionInitInfo,
  DuckDBValue,
} from "@duckdb/node-api";
import type { AsOf } from "@firn/core";
import { collect, FirnError, MissingObject, printable, quote } from "@firn/core/base";
import { type Found, isSnapshot, type SymbolCall, select, withVersion } from "@firn/core/calls";
import { type Batch, type Column, typeName } from "@firn/core/columns";
import { type Engine, identifier } from "./engine.ts";
import { type Dialect, duckReader, duckTypeOf } from "./to-duck.ts";

const CHUNK_ROWS = 2048;

/** A column's chunks may be cut in other places than another's, since each is fetched when it is first wanted. */
type Cursor = {
  readonly chunks: readonly Column[];
  chunk: number;
  row: number;
  read?: ((row: number) => DuckDBValue) | undefined;
};

export class SymbolTable {
  readonly #call: SymbolCall;
  readonly #engine: Engine & Dialect;
  readonly #found: Found;
  readonly #pinned: AsOf;
  readonly #fetched = new Map<string, Column[]>();
  readonly #wanted = new Set<string>();

  constructor(call: SymbolCall, engine: Engine & Dialect, found: Found, asOf: AsOf | undefined) {
    this.#call = call;
    this.#engine = engine;
    this.#found = found;
    this.#pinned = isSnapshot(asOf) ? asOf : found.version.version;
  }

  get isMissingColumns(): boolean {
    return this.#wanted.size > 0;
  }

  /** Makes it known under `name`. `id` is unique within the query. */
  async register(name: string, id: number): Promise<void> {
    const { duck, connection } = this.#engine;
    const { fields, names } = this.#found.root.schema;
    const folded = names.map((each) => each.replace(/[A-Z]/g, (letter) => letter.toLowerCase()));
    const clash = names.find((each, at) => each === "" || each.includes("\0") || folded.indexOf(folded[at]!) < at);
    if (clash !== undefined)
      throw new FirnError(
        "E_SCHEMA",
        `SQL cannot tell the column ${quote(clash)} of ${quote(this.#call.symbol)} apart by its name.`,
      );
    connection.registerTableFunction(
      duck.DuckDBTableFunction.create({
        name: `firn_scan_${id}`,
        supportsProjectionPushdown: true,
        bindFunction: (info) => {
          // A column that DuckDB cannot hold is in the way only of a query that uses it.
          for (const field of fields)
            info.addResultColumn(field.name, duckTypeOf(this.#engine, field.type) ?? duck.BLOB);
          info.setCardinality(this.#found.version.rows, true);
        },
        initFunction: (info) => this.#startScan(info),
        mainFunction: (info, chunk) => this.#fill(info, chunk),
      }),
    );
    await connection.run(`CREATE VIEW ${identifier(name)} AS SELECT * FROM firn_scan_${id}()`);
  }

  async fetchWanted(): Promise<void> {
    const columns = [...this.#wanted];
    if (columns.length === 0) return;
    for (const name of columns) {
      const { type } = this.#found.root.schema.field(name)!;
      if (!duckTypeOf(this.#engine, type))
        throw new FirnError(
          "E_SCHEMA",
          `Column ${quote(name)} is ${printable(typeName(type))}, which SQL cannot hold.`,
        );
    }
    const fetch = async ({ version, root }: Found): Promise<Batch[]> => {
      if (version.version !== this.#found.version.version)
        throw new FirnError("E_EXPIRED", "The snapshot was replaced while the query ran.");
      return collect((await select(this.#call, root, { columns, needsIndex: false, windows: [] })).batches);
    };
    // A compaction and a sweep may have moved the version's rows since it was found.
    const batches = await fetch(this.#found).catch((error: unknown) => {
      if (!(error instanceof MissingObject)) throw error;
      return withVersion(this.#call, this.#pinned, fetch);
    });
    const partsAt = (at: number): Column[] => batches.map((batch) => batch.columns[at]!);
    for (const [at, name] of columns.entries()) this.#fetched.set(name, partsAt(at));
    this.#wanted.clear();
  }

  #startScan(info: DuckDBTableFunctionInitInfo): void {
    const names = info.getColumnIndexes().map((position) => this.#found.root.schema.names[position]);
    const missing = names.filter((name): name is string => name !== undefined && !this.#fetched.has(name));
    for (const name of missing) this.#wanted.add(name);
    if (missing.length > 0) info.setError("A column has yet to be fetched.");
    const cursors = names.map((name) =>
      name === undefined ? undefined : { chunks: this.#fetched.get(name) ?? [], chunk: 0, row: 0 },
    );
    info.setMaxThreads(1);
    info.setInitData({ cursors, left: this.#found.version.rows });
  }

  #fill(info: DuckDBTableFunctionInfo, chunk: DuckDBDataChunk): void {
    const scan = info.getInitData() as { cursors: (Cursor | undefined)[]; left: number };
    const rows = Math.min(scan.left, CHUNK_ROWS);
    scan.left -= rows;
    chunk.rowCount = rows;
    if (rows === 0) return;
    for (const [position, cursor] of scan.cursors.entries()) {
      const values = Array.from({ length: rows }, () => (cursor ? this.#next(cursor) : null));
      chunk.setColumnValues(position, values);
    }
  }

  #next(cursor: Cursor): DuckDBValue {
    while (cursor.row === cursor.chunks[cursor.chunk]!.length)
      Object.assign(cursor, { chunk: cursor.chunk + 1, row: 0, read: undefined });
    cursor.read ??= duckReader(this.#engine, cursor.chunks[cursor.chunk]!);
    return cursor.read(cursor.row++);
  }
}
