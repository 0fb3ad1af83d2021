// Brings a call's data to a symbol's shape, checks its order, and uploads it. It outlives the attempts of a commit,
// so that one after a lost race keeps whatever still fits.

import { isDeepStrictEqual } from "node:util";
import { type DataType, Type } from "apache-arrow";
import { collect } from "../../base/async/fan-out.ts";
import { FirnError, invalid, MissingObject } from "../../base/errors.ts";
import { sum } from "../../base/lists.ts";
import type { Pace } from "../../base/pace.ts";
import { isInstant, zoneNameOf } from "../../base/time/iso.ts";
import { checkOffset } from "../../base/time/zones.ts";
import { quote } from "../../base/wording.ts";
import type { SchemaLike } from "../../rows/codec/schema-decoder.ts";
import { TableSchema } from "../../rows/codec/table-schema.ts";
import { type Batch, batchBytes, copyBatches, sliceBatch } from "../../rows/columns/column.ts";
import { childTypes, valueType } from "../../rows/columns/types.ts";
import { isNear1970 } from "../../rows/columns/write-fixed.ts";
import { RowCheck } from "../../rows/rules/row-check.ts";
import type { Rules } from "../../rows/rules/rules.ts";
import { keyOf, rulesAfter } from "../../rows/rules/rules.ts";
import { conformAll, reconcile, withRoomFor } from "../../rows/splice/reconcile.ts";
import type { SegmentSink } from "../../rows/splice/segment-sink.ts";
import { sortBatches } from "../../rows/splice/sort.ts";
import type { NewRows } from "../../rows/splice/splice.ts";
import { readSegments, TableWriter } from "../../rows/splice/table-writer.ts";
import type { TableContext } from "../../rows/table/context.ts";
import type { Root, Rule, Segment } from "../../rows/table/nodes.ts";
import { changedMeanwhile } from "../../rows/table/own-copy.ts";
import {
  checkIndexColumn,
  indexType,
  OrderCheck,
  refuseNullKeys,
  type TableShape,
} from "../../rows/table/row-index.ts";
import { countRows } from "../../rows/table/tree.ts";
import { copyData, loanOf } from "./copy-data.ts";
import type { Room } from "./held-data.ts";
import { type Input, isStream, openSource } from "./source.ts";

/** Up to this many rows, a load that breaks a rule uploads nothing. */
const MAX_CHECKED_FIRST = 1_000_000;

export interface IntakeOptions {
  /** `undefined` keeps the symbol's index. */
  readonly index?: string | null | undefined;
  readonly schema?: SchemaLike | undefined;
  readonly sort?: boolean | undefined;
  /** The data may lack columns of the table that it extends. They are null in the rows that this gives. */
  readonly partial?: boolean | undefined;
  /** The columns by which an upsert finds rows. */
  readonly on?: readonly string[] | undefined;
  readonly rules?: Rules | null | undefined;
  /** Leaves the rows in their order, for the caller to check. */
  readonly unordered?: boolean | undefined;
}

/** `extend` adds rows to the stored table. `replace` only takes its index, and its types where the values fit them. */
export interface Target {
  readonly mode: "extend" | "replace";
  readonly stored: (TableShape & Partial<Pick<Root, "children" | "rules">>) | undefined;
  /** Set for an upsert, whose data must have the columns that it finds rows by. */
  readonly isKeyed?: boolean;
}

/** What is known of the rows, besides their values. */
interface Findings {
  readonly inferred: boolean;
  /** Those of the new version. */
  readonly rules: readonly Rule[];
  /** It has held the rows against each other, and against those rules whose columns the data has. */
  readonly check: RowCheck;
}

/** Sorted rows with the schema of the new version. */
export interface Incoming extends TableShape, Findings {
  readonly batches: readonly Batch[] | AsyncIterable<Batch>;
}

export class Intake {
  readonly #call: TableContext;
  readonly #options: IntakeOptions;
  readonly #declared: TableSchema | undefined;
  readonly #room: Room | undefined;
  readonly #isBorrowed: boolean;
  /** Whether a later attempt must take the rows from what the first has uploaded. */
  readonly isReadOnce: boolean;
  #data: unknown;
  #isOpened = false;
  #source: Input | undefined;
  #last: { target: Target; rows: NewRows & Findings } | undefined;

  /**
   * It takes rows and plain columns as they are now. With `room`, it lets go of the data once it has read it,
   * and holds the rows that fill no segment only if they fit there.
   */
  constructor(call: TableContext, data: unknown, options: IntakeOptions, room?: Room) {
    this.#call = call;
    this.#data = copyData(data);
    this.#options = options;
    this.#declared = options.schema && new TableSchema(options.schema);
    this.#room = room;
    this.#isBorrowed = loanOf(this.#data) !== undefined;
    this.isReadOnce = room !== undefined || isStream(this.#data);
  }

  /** Whether the caller has said which index the table has, if any. */
  get namesIndex(): boolean {
    return this.#options.index !== undefined;
  }

  /** The data's own columns, once it has been read. */
  get given(): TableSchema {
    return this.#source!.schema;
  }

  /** Uploads the rows that fill whole segments. `check` may refuse rows that are in memory before any upload. */
  async store(target: Target, sink: SegmentSink, check?: (rows: NewRows) => void): Promise<NewRows & Findings> {
    sink.isBorrowing = this.#isBorrowed;
    const last = this.#last;
    if (
      last?.target.mode === target.mode &&
      sameShape(last.target.stored, target.stored) &&
      isDeepStrictEqual(last.target.stored?.rules, target.stored?.rules) &&
      last.rows.segments.every((segment) => sink.isSafe(segment))
    ) {
      return last.rows;
    }
    const { batches, unchecked, ...shape } = await this.#open(target, true);
    if (Array.isArray(batches)) check?.({ ...shape, segments: [], rest: batches });
    const writer = new TableWriter(this.#call, sink, shape, "full");
    await writer.addAll(
      unchecked ? shape.check.through(inSlices(unchecked, this.#call.config.rowsPerSegment)) : batches,
    );
    const rest = await this.#restOf(writer);
    const segments = (await writer.finish()) as Segment[];
    if (this.isReadOnce) this.confirmUnchanged();
    this.#last = { target, rows: { ...shape, rest, segments } };
    if (this.isReadOnce) [this.#data, this.#source] = [undefined, { ...this.#source!, batches: [] }];
    return this.#last.rows;
  }

  /** The rows themselves. A stream is uploaded first and read back, since a later attempt will need it again. */
  async read(target: Target, sink: SegmentSink): Promise<Incoming> {
    sink.isBorrowing = this.#isBorrowed;
    if (!this.isReadOnce) return this.#open(target);
    const rows = await this.store(target, sink);
    await sink.durable();
    return { ...rows, batches: this.#readBack(rows, rows.schema) };
  }

  /** Throws if the caller has filled borrowed arrays again. It must follow the last use of the rows. */
  confirmUnchanged(): void {
    loanOf(this.#data)?.confirmUnchanged();
  }

  /** Lets go of a stream once the work that reads it has ended, however it ends. */
  async closeAfter<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      // A borrowed array has been transferred, or released.
      throw error instanceof TypeError && error.message.includes("detached ArrayBuffer") ? changedMeanwhile() : error;
    } finally {
      this.#source?.close?.();
    }
  }

  async #restOf(writer: TableWriter): Promise<Batch[]> {
    const rest = writer.takeRest();
    if (!this.#room) return rest;
    if (this.#room.take(sum(rest, batchBytes))) return copyBatches(rest);
    await writer.addAll(rest);
    return [];
  }

  /** With `mayDefer`, it gives many rows as `unchecked`, so that the rules are checked while earlier rows are being stored. */
  async #open(
    { mode, stored, isKeyed }: Target,
    mayDefer = false,
  ): Promise<Incoming & { readonly unchecked?: readonly Batch[] | undefined }> {
    const { pace } = this.#call;
    const dynamic = this.#call.config.dynamicSchema;
    const { partial, sort, unordered } = this.#options;
    const source = await this.#openSource(
      stored,
      mode === "extend" && Boolean(stored?.schema.fields.length) && !dynamic,
      isKeyed
        ? (this.#options.on ??
            this.#options.rules?.key ??
            (stored?.rules && keyOf({ rules: stored.rules, index: null })))
        : undefined,
    );
    const extended = extendedBy({ mode, stored }, source.schema, this.#options.index);
    const index = chooseIndex(this.#options.index, source.schema, stored, Boolean(extended));
    const sample = source.first ?? (Array.isArray(source.batches) ? source.batches : []);
    const schema = extended
      ? withRoomFor(reconcile(extended, source.schema, { dynamic, partial }), source.schema, sample)
      : source.schema;
    if (index !== null) checkIndexColumn(schema, index);
    checkZones(schema, extended?.schema);
    const shape = { schema, index };
    const order = new OrderCheck(shape, pace);
    const sorts = sort && index !== null;
    const rules = rulesAfter(stored?.rules && { ...stored, rules: stored.rules }, shape, this.#options.rules, mode);
    const isGiven = ({ columns }: Rule): boolean => !partial || columns.every((name) => source.schema.field(name));
    const passing = { isSorted: !sorts && !unordered, isInput: true, isLent: this.#room !== undefined };
    const check = new RowCheck(pace, { ...shape, rules: rules.filter(isGiven) }, passing);
    const found = { ...shape, inferred: source.inferred, rules, check };
    if (!Array.isArray(source.batches) && !sorts)
      return { ...found, batches: check.through(checked(source, schema, order, pace)) };
    const given = Array.isArray(source.batches)
      ? source.batches
      : await collect(source.batches as AsyncIterable<Batch>);
    check.expect(countRows(given));
    let batches = await conformAll(given, source.schema, schema, pace);
    if (index !== null && (sorts || unordered)) {
      let firstRow = 0;
      for (const { rows, columns } of batches) {
        refuseNullKeys(index, columns[schema.position(index)]!, firstRow);
        firstRow += rows;
      }
    }
    if (!sorts && !unordered) for (const batch of batches) await order.check(batch);
    // Before the rows are sorted, so that a failure can give a row's number.
    const defers = mayDefer && !sorts && rules.length > 0 && countRows(batches) > MAX_CHECKED_FIRST;
    for (const batch of defers ? [] : batches) await check.take(batch);
    check.finish();
    if (sorts && countRows(batches) > 0) batches = await sortBatches(shape, batches, pace);
    this.#call.advance({ totalRows: countRows(batches) });
    return { ...found, batches: batches.filter(({ rows }) => rows > 0), unchecked: defers ? batches : undefined };
  }

  async #openSource(stored: TableShape | undefined, binding: boolean, on: readonly string[] = []): Promise<Input> {
    if (this.#source && this.#last && this.isReadOnce) {
      // The stream is spent, but its uploads hold the same rows.
      const { rows } = this.#last;
      const own = this.#source.schema;
      const schema = rows.schema.withFields(rows.schema.fields.filter(({ name }) => own.field(name)));
      return { schema, batches: this.#readBack(rows, schema), inferred: rows.inferred };
    }
    if (this.#isOpened && isStream(this.#data))
      throw invalid("An earlier run of the transaction has read a part of this stream. Open it inside the callback.");
    this.#isOpened = true;
    const hints = stored && { schema: stored.schema, binding, near1970: indexNear1970(stored) };
    const { signal, pace } = this.#call;
    const { partial } = this.#options;
    this.#source = await openSource(this.#data, { declared: this.#declared, hints, partial, on, signal, pace });
    return this.#source;
  }

  async *#readBack(rows: NewRows, schema: TableSchema): AsyncGenerator<Batch> {
    try {
      yield* readSegments(this.#call, rows.segments, { schema });
    } catch (error) {
      if (!(error instanceof MissingObject)) throw error;
      throw new FirnError(
        "E_EXPIRED",
        "A sweep removed this call's uploads before it could commit, and a stream cannot be read twice. " +
          "Nothing was published. Run it again, use stage, or give sweeps a longer grace period.",
      );
    }
    yield* await conformAll(rows.rest, rows.schema, schema, this.#call.pace);
  }
}

/**
 * The stored table, if it binds the rows that follow it. One without columns does not. Nor does one with neither rows nor
 * an index, once rows bring all its columns, if it has no types yet or lacks the one of their index.
 */
export function extendedBy(
  { mode, stored }: Target,
  incoming: TableSchema,
  index: string | null | undefined,
): Target["stored"] {
  if (mode !== "extend" || !stored?.schema.fields.length) return undefined;
  const { names } = stored.schema;
  if (stored.index !== null || stored.children?.length !== 0 || !names.every((name) => incoming.field(name)))
    return stored;
  const isUntyped = (name: string): boolean => (stored.schema.field(name)?.type.typeId ?? Type.Null) === Type.Null;
  return (typeof index === "string" ? isUntyped(index) : names.every(isUntyped)) ? undefined : stored;
}

/** The index of a table that is extended cannot change. One that is replaced keeps it while the column is there. */
export function chooseIndex(
  asked: string | null | undefined,
  incoming: TableSchema,
  stored: TableShape | undefined,
  extending: boolean,
): string | null {
  const kept = stored?.index ?? null;
  // A name that differs only in case is a slip, which fails as an unknown column instead of dropping the index.
  const isThere = incoming.names.some((name) => name.trim().toLowerCase() === kept?.trim().toLowerCase());
  if (!extending) return asked !== undefined ? asked : isThere ? kept : null;
  if (asked === undefined || asked === kept) return kept;
  const name = (index: string | null): string => (index === null ? "no index" : `the index ${quote(index)}`);
  throw new FirnError(
    "E_SCHEMA",
    `It has ${name(kept)}, but the call asks for ${name(asked)}. Only write can change that.`,
  );
}

function indexNear1970(stored: NonNullable<Target["stored"]>): string | undefined {
  const first = stored.index === null ? undefined : stored.children?.[0]?.first;
  return first !== undefined && isInstant(indexType(stored)) && isNear1970(first, indexType(stored))
    ? stored.index!
    : undefined;
}

/** A column that the table has already keeps its zone, whatever that is. */
export function checkZones(schema: TableSchema, kept: TableSchema | undefined): void {
  const check = (type: DataType): void => {
    checkOffset(zoneNameOf(valueType(type)) ?? "");
    for (const child of childTypes(type)) check(child);
  };
  if (schema !== kept) for (const { name, type } of schema.fields) if (!kept?.field(name)) check(type);
}

async function* checked(source: Input, schema: TableSchema, order: OrderCheck, pace: Pace): AsyncGenerator<Batch> {
  let firstRow = 0;
  for await (const batch of source.batches) {
    for (const part of await conformAll([batch], source.schema, schema, pace, firstRow)) yield order.check(part);
    firstRow += batch.rows;
  }
}

function sameShape(a: TableShape | undefined, b: TableShape | undefined): boolean {
  return a && b ? a.index === b.index && a.schema.equals(b.schema) : a === b;
}

function* inSlices(batches: readonly Batch[], rows: number): Generator<Batch> {
  for (const batch of batches)
    for (let start = 0; start < batch.rows; start += rows)
      yield sliceBatch(batch, start, Math.min(start + rows, batch.rows));
}
