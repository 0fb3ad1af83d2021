// Whatever a caller passes as data, as a schema and batches.
import { isUint8Array } from "node:util/types";
import { abortable } from "../../base/async/abortable.ts";
import { collect } from "../../base/async/fan-out.ts";
import { FirnError, invalid, messageOf } from "../../base/errors.ts";
import { say } from "../../base/hints.ts";
import type { Pace } from "../../base/pace.ts";
import { printable, quote, show, suggest } from "../../base/wording.ts";
import { type Frame, readIpc } from "../../rows/codec/ipc-reader.ts";
import { TableSchema } from "../../rows/codec/table-schema.ts";
import type { Batch, Column } from "../../rows/columns/column.ts";
import { copyBatches } from "../../rows/columns/column.ts";
import type { SeenDictionaries } from "../../rows/columns/from-arrow.ts";
import { sameType, typeName } from "../../rows/columns/types.ts";
import { uniteTypes } from "../../rows/columns/unite.ts";
import { checkSameNames, conformAll } from "../../rows/splice/reconcile.ts";
import { isArrow, takeArrow } from "./arrow-objects.ts";
import { convertColumns, plainColumnsOf, refuseGaps, type TypeHints } from "./js-values.ts";

export interface Input {
  readonly schema: TableSchema;
  /** An array if they are all in memory. */
  readonly batches: readonly Batch[] | AsyncIterable<Batch>;
  /** Of a stream, the batches of its first item. */
  readonly first?: readonly Batch[];
  /** Whether the types were inferred from JavaScript values. */
  readonly inferred: boolean;
  /** Lets go of a stream that has not been read to its end. */
  close?(): void;
}

export interface SourceOptions {
  /** The caller's `schema`. All data is converted to it. */
  readonly declared: TableSchema | undefined;
  readonly hints: TypeHints | undefined;
  /** The data may lack declared columns, and the result then lacks them too. */
  readonly partial: boolean | undefined;
  /** The columns of an upsert's key, which the data must have even where others may be left out. */
  readonly on: readonly string[];
  readonly signal: AbortSignal | undefined;
  readonly pace: Pace;
}

/** Whether the data can be read only once. */
export function isStream(data: unknown): data is AsyncIterable<unknown> | Iterable<unknown> {
  if (typeof data !== "object" || data === null || isArrow(data) || Array.isArray(data) || ArrayBuffer.isView(data))
    return false;
  return Symbol.asyncIterator in data || (Symbol.iterator in data && !(data instanceof Map));
}

export async function openSource(data: unknown, options: SourceOptions): Promise<Input> {
  if (isStream(data)) return openStream(data, options);
  if (!Array.isArray(data) || !isArrow(data[0])) return readWhole(data, options, new WeakMap());
  const { schema, batches, inferred } = await openStream(data, options);
  return { schema, inferred, batches: await collect(batches as AsyncIterable<Batch>) };
}

async function readWhole(
  data: unknown,
  { declared, hints, partial, on, pace }: SourceOptions,
  seen: SeenDictionaries,
  firstRow = 0,
): Promise<Input & Frame> {
  let frame = isUint8Array(data)
    ? await readIpc(data, pace)
    : isArrow(data) && (await takeArrow(data, hints?.schema, seen, pace));
  const inferred = !frame && !declared;
  if (frame) requireKeyColumns(on, frame.schema.names);
  else {
    const plain = await plainColumnsOf(data, pace);
    if (!plain) {
      throw invalid(
        `The data is ${show(data)}. Pass an Arrow table, record batches, Arrow IPC bytes, an array of rows or an object of columns.`,
      );
    }
    if (plain.columns.size > 0) requireKeyColumns(on, [...plain.columns.keys()]);
    if (Array.isArray(data)) await refuseGaps(plain, { on, partial }, firstRow, pace);
    frame = await convertColumns(
      plain,
      declared ? { ...hints, schema: declared, binding: true } : hints,
      firstRow,
      pace,
    );
  }
  if (!declared) return { ...frame, inferred };
  // Rows have no columns of their own: one that no row mentions is null, as it is in the rows that leave it out.
  const { schema: own, batches } = frame;
  const optional = Array.isArray(data)
    ? declared.fields.filter(({ nullable }) => nullable).map(({ name }) => name)
    : [];
  checkSameNames(declared.names, [...own.names, ...optional], "Make it match the `schema` option.", partial);
  const schema = partial ? declared.withFields(declared.fields.filter(({ name }) => own.field(name))) : declared;
  return { schema, batches: await conformAll(batches, own, schema, pace, firstRow), inferred };
}

/** A column that the data lacks would be null, and its rows would be matched with the wrong ones. */
function requireKeyColumns(on: readonly string[], names: readonly string[]): void {
  const absent = on.find((name) => !names.includes(name));
  if (absent === undefined) return;
  throw new FirnError(
    "E_SCHEMA",
    say`The data lacks ${quote(absent)}, by which the upsert finds rows.${suggest(absent, names)} To replace all the rows in a range of the index, use update.`,
  );
}

const handedOver = new WeakSet<object>();

/** Says that nothing will change the memory of the stream's items, which then need no copy. */
export function handOver<T extends AsyncIterable<unknown>>(stream: T): T {
  handedOver.add(stream);
  return stream;
}

/** The first item that has columns sets the schema. */
async function openStream(stream: AsyncIterable<unknown> | Iterable<unknown>, options: SourceOptions): Promise<Input> {
  const iterator = Symbol.asyncIterator in stream ? stream[Symbol.asyncIterator]() : stream[Symbol.iterator]();
  // Not awaited: a generator that is stuck on its own input would never answer.
  const close = (): void =>
    void Promise.resolve()
      .then(() => iterator.return?.())
      .catch(() => {});
  const seen = new WeakMap();
  const copies = new WeakMap<Column, Column>();
  let rows = 0;
  const next = async (hints: TypeHints | undefined): Promise<(Input & Frame) | undefined> => {
    const item = await abortable(pull(iterator), options.signal);
    if (item.done) return undefined;
    if (isUint8Array(item.value))
      throw invalid("The stream yields bytes. Pass record batches, as from RecordBatchReader.from(stream).");
    const frame = await readWhole(item.value, { ...options, hints }, seen, rows);
    // A producer may reuse its memory for the next item.
    return Array.isArray(stream) || handedOver.has(stream)
      ? frame
      : { ...frame, batches: copyBatches(frame.batches, copies) };
  };

  try {
    let first = await next(options.hints);
    while (first?.inferred && first.batches.length === 0) first = await next(options.hints);
    if (!first)
      return {
        schema: options.declared ?? options.hints?.schema ?? new TableSchema({ fields: [] }),
        batches: [],
        inferred: true,
      };
    const { schema, inferred } = first;
    async function* batches(frame: (Input & Frame) | undefined): AsyncGenerator<Batch> {
      for (; frame; frame = await next({ ...options.hints, schema, binding: true })) {
        checkLaterItem(schema, frame.schema, rows);
        for (const batch of await conformAll(frame.batches, frame.schema, schema, options.pace, rows)) {
          rows += batch.rows;
          yield batch;
        }
      }
    }
    return { schema, batches: batches(first), first: first.batches, inferred, close };
  } catch (error) {
    close();
    throw error;
  }
}

async function pull(iterator: AsyncIterator<unknown> | Iterator<unknown>): Promise<IteratorResult<unknown>> {
  try {
    return await iterator.next();
  } catch (error) {
    throw error instanceof FirnError ? error : invalid(`The input stream failed: ${messageOf(error)}`, error);
  }
}

function checkLaterItem(first: TableSchema, later: TableSchema, row: number): void {
  if (first === later) return;
  const advice = `Every batch of a stream needs the columns of the first, and the one at row ${row} differs.`;
  checkSameNames(first.names, later.names, advice);
  for (const { name, type } of first.fields) {
    const other = later.field(name)!.type;
    if (sameType(uniteTypes(type, other, "static") ?? other, type)) continue;
    const [was, is] = [type, other].map((each) => printable(typeName(each)));
    throw new FirnError(
      "E_SCHEMA",
      `Column ${quote(name)} starts the stream as ${was}, but is ${is} at row ${row}. Pass \`schema\`.`,
    );
  }
}
