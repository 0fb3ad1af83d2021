// A _panel_ is one version of each of several symbols, read as one table: by symbol, and then in stored order.
import { Field, Null } from "apache-arrow";
import { chain, mapLimited } from "../../base/async/fan-out.ts";
import { FirnError } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { fresh } from "../../base/memory.ts";
import { zoneNameOf } from "../../base/time/iso.ts";
import { quote } from "../../base/wording.ts";
import { TableSchema } from "../../rows/codec/table-schema.ts";
import { buildColumn } from "../../rows/columns/build.ts";
import { type Batch, bytesOf, type Column, makeColumn } from "../../rows/columns/column.ts";
import { Aggregation, type GroupingSpec, type PartialAggregate } from "../../rows/compute/aggregation.ts";
import { aheadOf, project, type Query, type Selected, sourcesOf } from "../../rows/compute/query.ts";
import { skipRows } from "../../rows/compute/row-window.ts";
import type { Computed } from "../../rows/compute/syntax.ts";
import { LABEL_TYPE, Terms } from "../../rows/compute/terms.ts";
import { partialsOfBatches } from "../../rows/scan/aggregate-rows.ts";
import { select } from "../../rows/scan/select.ts";
import { conform } from "../../rows/splice/reconcile.ts";
import { indexType, type TableShape } from "../../rows/table/row-index.ts";
import type { Progress } from "../../storage/call.ts";
import type { LibraryCall } from "../library-call.ts";
import type { Found } from "../read/find-version.ts";
import { aboutSymbol, type Member, Overtaken, WIDTH } from "./members.ts";
import { requireSameBars } from "./panel-bars.ts";
import { inOwnZones, type PanelShape, unitedShape } from "./panel-shape.ts";

export const SYMBOL_COLUMN = "symbol";

/** One symbol's share of a query. */
interface Share {
  readonly member: Member;
  readonly found: Found;
  /** The panel's table, in the symbol's zones. */
  readonly shape: TableShape;
  readonly selected: Selected;
}

export class Panel {
  /** With the symbol's column first, if it has one. */
  readonly schema: TableSchema;
  readonly members: readonly Member[];
  readonly #call: LibraryCall;
  readonly #shape: PanelShape;
  readonly #ownShapes = new Map<TableSchema, TableShape>();
  readonly #symbolColumn: string | undefined;

  /** Without a `symbolColumn` it is one symbol's plain table. */
  constructor(call: LibraryCall, members: readonly Member[], symbolColumn: string | undefined) {
    this.members = members;
    this.#call = call;
    this.#symbolColumn = symbolColumn;
    const tables = members.map(({ symbol, found }) => ({ ...found.root, symbol }));
    const holder = symbolColumn !== undefined && tables.find(({ schema }) => schema.field(symbolColumn));
    if (holder) {
      throw new FirnError(
        "E_SCHEMA",
        say`${quote(holder.symbol)} has a column ${quote(symbolColumn)} of its own. Give ${option("symbolColumn")} another name.`,
      );
    }
    this.#shape = unitedShape(tables);
    this.schema = this.#withSymbol(this.#shape.schema);
  }

  get index(): string | null {
    return this.#shape.index;
  }

  get versions(): Record<string, number> {
    return Object.fromEntries(this.members.map(({ symbol, found }) => [symbol, found.version.version]));
  }

  /** Windows apply to each symbol. */
  async select(query: Query): Promise<Selected> {
    const index = query.needsIndex === false ? null : this.index;
    const columns = query.columns?.filter((name) => name !== this.#symbolColumn);
    const schema = this.#schemaOf({ ...query, columns }, index);
    const own = { ...query, columns: schema.names };
    const parts = await mapLimited(this.members, WIDTH, (member) => this.#partOf(member, own));
    const inTurn = <T>(open: (part: Share, at: number) => AsyncGenerator<T>): AsyncGenerator<T> =>
      chain(
        [...parts.entries()],
        aheadOf(query, this.#call.tuning.bytesInFlight),
        ([, part]) => part.selected.rawBytes ?? 0,
        ([at, part]) => open(part, at),
      );
    const symbols = buildColumn(
      LABEL_TYPE.dictionary,
      this.members.map(({ symbol }) => symbol),
    );
    const result = { schema: this.#withSymbol(schema), index };
    const batchesOf = (part: Share, at: number): AsyncGenerator<Batch> =>
      this.#batchesOf(part, own, schema, symbols, at);
    const partialsOf = (grouping: GroupingSpec, part: Share, at: number): AsyncGenerator<PartialAggregate> => {
      const timeZone = this.#ownBarZone(part, grouping);
      const zoned = { ...grouping, timeZone: timeZone ?? grouping.timeZone };
      const partials = part.selected.partials
        ? partialsOfSegments(part, zoned)
        : partialsOfBatches(new Aggregation(result, zoned), result, batchesOf(part, at), this.#call.pace);
      return timeZone === undefined ? partials : inZone(partials, timeZone);
    };
    return {
      ...result,
      batches: { [Symbol.asyncIterator]: () => inTurn(batchesOf) },
      partials: (grouping) => {
        const { every, timeZone, by } = grouping;
        if (every !== undefined && timeZone === undefined && this.mixesSymbols(by))
          requireSameBars(this.members, every);
        return inTurn((part, at) => partialsOf(grouping, part, at));
      },
    };
  }

  /** Whether a group may have rows of several symbols. */
  mixesSymbols(by: readonly string[] = []): boolean {
    return this.members.length > 1 && !by.includes(this.#symbolColumn!);
  }

  /** Set if a symbol's bars follow another zone than the panel's. */
  #ownBarZone({ shape }: Share, { every, timeZone }: GroupingSpec): string | undefined {
    if (every === undefined || timeZone !== undefined) return undefined;
    const zone = zoneNameOf(indexType(shape));
    return zone && zone !== zoneNameOf(indexType(this.#shape)) ? zone : undefined;
  }

  /** That of a query's result, without the symbol's column. Throws if the query does not fit the symbols. */
  #schemaOf(query: Query, index: string | null): TableSchema {
    // With no symbol, nothing is known of the columns.
    if (this.members.length === 0) {
      const names = new Set(query.columns ?? query.compute?.map(({ name }) => name));
      return new TableSchema({ fields: [...names].map((name) => new Field(name, new Null(), true)) });
    }
    const terms = new Terms(this.#shape.schema, this.#computed("", query));
    const columns = query.columns ?? terms.schema.names.filter((name) => name !== this.#symbolColumn);
    const schema = project({ schema: terms.schema, index: query.columns ? index : null }, columns);
    for (const name of sourcesOf(terms, query)) if (this.#shape.clashes.has(name)) throw this.#shape.clashes.get(name);
    return schema;
  }

  /** To filters and groupings, the symbol's column is one that is computed from nothing. */
  #computed(value: string, { compute = [] }: Query): readonly Computed[] {
    const name = this.#symbolColumn;
    return name === undefined ? compute : [{ name, expression: { kind: "constant", value } }, ...compute];
  }

  #withSymbol(schema: TableSchema): TableSchema {
    const name = this.#symbolColumn;
    return name === undefined ? schema : schema.withFields([new Field(name, LABEL_TYPE), ...schema.fields]);
  }

  async #partOf(member: Member, query: Query): Promise<Share> {
    const { call } = member;
    const own = { ...query, needsIndex: false, compute: this.#computed(member.symbol, query) };
    // One symbol's count of rows is not the call's.
    const counting = {
      ...call,
      advance: (step: Partial<Progress>) => call.advance({ rows: step.rows ?? 0, bytes: step.bytes ?? 0 }),
    };
    for (;;) {
      const { found } = member;
      const { schema } = found.root;
      const shape = this.#ownShapes.get(schema) ?? inOwnZones(this.#shape, schema);
      this.#ownShapes.set(schema, shape);
      // Rows in a shape of their own are cast to the panel's.
      const keepsCodes = query.keepsCodes && shape === this.#shape;
      try {
        return { member, found, shape, selected: await select(counting, found.root, { ...own, keepsCodes }, shape) };
      } catch (error) {
        await relocate({ member, found }, error);
      }
    }
  }

  /** If its rows move, it goes on where it was. */
  async *#batchesOf(
    first: Share,
    query: Query,
    schema: TableSchema,
    symbols: Column,
    at: number,
  ): AsyncGenerator<Batch> {
    let yielded = 0;
    for (let part = first; ; part = await this.#partOf(part.member, query)) {
      try {
        for await (const batch of skipRows(part.selected.batches, yielded)) {
          const { rows, columns } = part.shape === this.#shape ? batch : conform(batch, part.selected.schema, schema);
          yielded += rows;
          yield {
            rows,
            columns: this.#symbolColumn === undefined ? columns : [repeated(symbols, at, rows), ...columns],
          };
        }
        return;
      } catch (error) {
        await relocate(part, error);
      }
    }
  }
}

/** Once rows have moved they lie in other segments, so the partials so far cannot be added to. */
async function* partialsOfSegments(part: Share, grouping: GroupingSpec): AsyncGenerator<PartialAggregate> {
  try {
    yield* part.selected.partials!(grouping);
  } catch (error) {
    await relocate(part, error);
    throw new Overtaken(part.member.symbol, error);
  }
}

async function* inZone(partials: AsyncIterable<PartialAggregate>, timeZone: string): AsyncGenerator<PartialAggregate> {
  for await (const partial of partials) yield { ...partial, timeZone };
}

function relocate({ member, found }: Pick<Share, "member" | "found">, error: unknown): Promise<void> {
  return member.relocate(error, found).catch((reason: unknown) => {
    throw aboutSymbol(member.symbol, reason);
  });
}

function repeated(dictionary: Column, code: number, rows: number): Column {
  const codes = new Int32Array(fresh(4 * rows).buffer).fill(code);
  return makeColumn(LABEL_TYPE, rows, { values: bytesOf(codes), children: [dictionary] });
}
