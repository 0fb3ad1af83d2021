import { invalid } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { keyOf } from "../../rows/rules/rules.ts";
import { KeyedUpsert } from "../../rows/splice/keyed-upsert.ts";
import { mirror } from "../../rows/splice/mirror.ts";
import { confirmWidening } from "../../rows/splice/reconcile.ts";
import { matchingOf } from "../../rows/splice/row-keys.ts";
import { Upsert } from "../../rows/splice/upsert.ts";
import type { Rule } from "../../rows/table/nodes.ts";
import type { TableShape } from "../../rows/table/row-index.ts";
import type { Intake } from "../input/intake.ts";
import type { SymbolCall } from "../library-call.ts";
import { noSuchSymbol } from "../read/find-version.ts";
import type { NewTable, StartingPoint } from "./starting-point.ts";
import { keepsMetadata } from "./starting-point.ts";
import type { UpsertOptions } from "./types.ts";

/** `undefined` means that nothing would change. */
export async function upsert(
  call: SymbolCall,
  start: StartingPoint,
  intake: Intake,
  options: UpsertOptions,
): Promise<NewTable | undefined> {
  const { stored, sink } = start;
  const { partial, create, deleteMissing } = options;
  if (!stored && !create) throw noSuchSymbol();
  if (stored?.children.length) requireKey(stored, options.on ?? options.rules?.key ?? keyOf(stored) ?? []);
  const { schema, index, rules, batches } = await intake.read({ mode: "extend", stored, isKeyed: true }, sink);
  // A stream is uploaded only to be read back.
  if (intake.isReadOnce) start.uploads.markWaste();
  const shape = { schema, index };
  const key = keyOf({ rules, index });
  const on = options.on ?? key ?? [];
  requireKey(shape, on);
  if (stored) await confirmWidening(call, stored, schema);
  const matching = matchingOf(shape, on, partial ? intake.given : undefined, deleteMissing);
  const nodes = stored?.children ?? [];
  const merged = await (index === null
    ? (await KeyedUpsert.of(call, schema, matching, batches)).run(sink, nodes)
    : deleteMissing
      ? mirror(call, sink, shape, matching, nodes, batches)
      : new Upsert(call, sink, shape, matching, nodes).run(batches));
  // A new row takes the place of any stored one with its key, as long as rows are found by columns of the key alone.
  const replacesByKey = on.every((name) => name === index || key?.includes(name));
  const isUpheld = ({ kind, columns }: Rule): boolean =>
    (kind !== "key" || replacesByKey) && (!partial || columns.every((name) => intake.given.field(name)));
  const table = { ...shape, rules, upheld: rules.filter(isUpheld) };
  if (merged) return { ...table, ...merged };
  const isSame =
    stored && keepsMetadata(start, stored) && schema.equals(stored.schema) && rules.length === stored.rules.length;
  return isSame ? undefined : { ...table, children: nodes, rowsAdded: 0 };
}

function requireKey({ index }: TableShape, on: readonly string[]): void {
  if (index === null && on.length === 0)
    throw invalid(
      say`It has no index, by which upsert could find rows. Name its key in ${option("on")}, or write it with ${option("index")}.`,
    );
}
