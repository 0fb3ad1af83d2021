// For the writer, which judges many small appends one by one: the keys that the next append may not have.

import type { TableSchema } from "../codec/table-schema.ts";
import type { Batch } from "../columns/column.ts";
import { KeySet } from "../columns/key-set.ts";
import { conform } from "../splice/reconcile.ts";
import { cellsIn } from "../splice/row-keys.ts";
import { readSegments } from "../splice/table-writer.ts";
import type { TableContext } from "../table/context.ts";
import type { Root } from "../table/nodes.ts";
import { keySchemaOf, segmentsSharing } from "./keys.ts";
import { ruleBroken } from "./row-check.ts";
import type { Ruled } from "./rules.ts";

export class TakenKeys {
  readonly schema: TableSchema;
  readonly #call: TableContext;
  readonly #table: Ruled & Pick<Root, "children">;
  readonly #keys: KeySet;
  /** The segments whose keys are in the set. Each is read when an append first comes near it. */
  readonly #loaded = new Set<string>();

  /** The table has a key. */
  constructor(call: TableContext, table: Ruled & Pick<Root, "children">) {
    this.schema = table.schema;
    this.#call = { ...call, pages: new Map() };
    this.#table = table;
    this.#keys = new KeySet(call.pace);
  }

  /** Throws `E_RULE` if one of the rows has a key that is stored, or that has been added. */
  async confirmFree(batches: readonly Batch[]): Promise<void> {
    const table = this.#table;
    const shape = { schema: keySchemaOf(table), index: table.index };
    const keys = batches.map((batch) => conform(batch, table.schema, shape.schema));
    const near = keys.length === 0 ? [] : await segmentsSharing(this.#call, table, table.children, keys, false);
    const unread = near.filter(({ name }) => this.#loaded.size < this.#loaded.add(name).size);
    for await (const batch of readSegments(this.#call, unread, shape)) await this.#keys.add(batch, () => {});
    const rule = table.rules.find(({ kind }) => kind === "key")!;
    let [passed, rows, first, cells] = [0, 0, 0, ""];
    for (const batch of keys) {
      await this.#keys.find(batch, (row) => {
        if (rows++ === 0) [first, cells] = [passed + row, cellsIn(shape, shape.schema.names, batch, row)];
      });
      passed += batch.rows;
    }
    if (rows > 0) throw ruleBroken(table, { rule, rows, first, cells }, { isInput: true, isStored: true });
  }

  async add(batches: readonly Batch[]): Promise<void> {
    const schema = keySchemaOf(this.#table);
    for (const batch of batches) await this.#keys.add(conform(batch, this.schema, schema), () => {});
  }
}
