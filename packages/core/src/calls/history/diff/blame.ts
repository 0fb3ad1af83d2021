// Which commit last changed each row. It goes back through the versions until every row has been found to be new in one,
// and reads only the segments that each of them changed.

import type { Table } from "apache-arrow";
import { all, collect, mapLimited, prefetch } from "../../../base/async/fan-out.ts";
import type { Pace } from "../../../base/pace.ts";
import { COST } from "../../../base/pace.ts";
import type { TableSchema } from "../../../rows/codec/table-schema.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { KeySet } from "../../../rows/columns/key-set.ts";
import { countingUp } from "../../../rows/columns/rows.ts";
import { toTable } from "../../../rows/columns/to-arrow.ts";
import { sameType } from "../../../rows/columns/types.ts";
import { Predicate } from "../../../rows/compute/predicate.ts";
import type { FilterNode } from "../../../rows/compute/syntax.ts";
import { Terms } from "../../../rows/compute/terms.ts";
import { rangeOf } from "../../../rows/rules/keys.ts";
import { select } from "../../../rows/scan/select.ts";
import { conformAll } from "../../../rows/splice/reconcile.ts";
import { namedLike } from "../../../rows/table/lineage.ts";
import type { Root } from "../../../rows/table/nodes.ts";
import { readRoot } from "../../../rows/table/page.ts";
import { ALL_KEYS } from "../../../rows/table/range.ts";
import type { TableShape } from "../../../rows/table/row-index.ts";
import { haveSameIndex } from "../../../rows/table/row-index.ts";
import { countRows } from "../../../rows/table/tree.ts";
import { inherited } from "../../../storage/keys.ts";
import { restartingAll } from "../../../storage/restart.ts";
import type { Version } from "../../../versions/version-map/log.ts";
import { isSameVersion } from "../../../versions/version-map/log.ts";
import type { SymbolCall } from "../../library-call.ts";
import { onSymbol } from "../../library-call.ts";
import type { Found } from "../../read/find-version.ts";
import { withVersion } from "../../read/find-version.ts";
import { queryOf } from "../../read/reads.ts";
import type { BlameOptions } from "../../read/types.ts";
import { withRef } from "../../read/view.ts";
import type { Compared } from "./compare-rows.ts";
import { changesBetween, filtered, plainly, unitedVersions, withKey } from "./compare-rows.ts";
import { sharingSource } from "./sharing-source.ts";
import { stamped, stampedSchema, stampsOf } from "./stamps.ts";

const ROOTS_AHEAD = 16;
const STEPS_AHEAD = 4;

/** From one version to the next, with the names that the columns have in the version that is blamed. */
interface Step {
  readonly from: Root;
  readonly to: Root;
}

export function blame(call: SymbolCall, options: BlameOptions): Promise<Table> {
  return restartingAll(() =>
    withVersion(call, options.asOf, (found) => blameOf({ ...call, pages: new Map() }, found, options)),
  );
}

async function blameOf(call: SymbolCall, { version, root }: Found, options: BlameOptions): Promise<Table> {
  const query = queryOf({ ...options, columns: withKey(root, options.columns) });
  const [selected, earlier] = await all([select(call, root, query), versionsBefore(call, version)]);
  const batches = (await collect(selected.batches)).filter(({ rows }) => rows > 0);
  const versions = [version, ...earlier];
  const shape = { schema: selected.schema, index: root.index };
  const origins = new Origins(call.pace, shape.schema, batches);

  const source = sharingSource(call);
  const sidesOf = comparing(root, shape, batches, query.where);
  const addedIn = async (step: Step): Promise<{ rows: Batch[]; schema: TableSchema }> => {
    const [from, to] = sidesOf(step);
    return { rows: (await changesBetween(call, from, to, source)).added, schema: to.schema };
  };
  let at = 0;
  for await (const steps of batches.length > 0 ? stepsBack(call, root, earlier) : []) {
    for (const { rows, schema } of await all(steps.map(addedIn))) await origins.claim(rows, schema, at++);
    if (origins.open === 0) break;
  }

  const stamps = stampsOf(versions.slice(0, at + 1));
  stamps.delete("knownAt");
  let first = 0;
  const result = await mapLimited(batches, 1, async (batch) => {
    await call.pace.before(batch.rows * COST.row);
    // The oldest version has brought whatever is left.
    const from = origins.steps.subarray(first, first + batch.rows).map((step) => (step < 0 ? at : step));
    first += batch.rows;
    return stamped(batch, stamps, from);
  });
  return toTable(stampedSchema(shape.schema, stamps).toArrow(), result);
}

/** The live ones, newest first. Those of a branch go on into the main line. */
async function versionsBefore(call: SymbolCall, version: Version): Promise<Version[]> {
  const through = (own: SymbolCall, last: Version): Promise<Version[]> =>
    withRef(own, (base, log) => log.versions(base, 0, last.version));
  const own = (await through(call, version)).filter(
    (each) => each.version < version.version && each.committedAtMs <= version.committedAtMs,
  );
  const pin = call.origin?.pins.get(call.symbol)?.version;
  if (!pin || !isSameVersion(own[0] ?? version, pin)) return own.reverse();
  const main = await through(onSymbol({ ...call.main!, views: undefined }, call.symbol), pin);
  const older = isSameVersion(main.pop(), pin)
    ? main.map((each) => ({ ...each, rootPage: inherited(each.rootPage) }))
    : [];
  return [...older, ...own].reverse();
}

/** A few at a time. A column is followed from each version to the one before it. */
async function* stepsBack(call: SymbolCall, root: Root, earlier: readonly Version[]): AsyncGenerator<Step[]> {
  let to = root;
  const steps: Step[] = [];
  for await (const older of prefetch(
    earlier,
    ROOTS_AHEAD,
    () => 1,
    ({ rootPage }) => readRoot(call, rootPage),
  )) {
    const from = namedLike(to, older);
    if (steps.push({ from, to }) === STEPS_AHEAD) yield steps.splice(0);
    to = from;
  }
  yield steps;
}

/** Gives the parts of two versions that can hold some of the rows. */
function comparing(
  root: Root,
  shape: TableShape,
  batches: readonly Batch[],
  where: FilterNode | undefined,
): (step: Step) => [Compared, Compared] {
  const hasTypesOf = ({ schema }: Root, names: readonly string[]): boolean =>
    names.every((name) => {
      const [own, asked] = [schema.field(name), shape.schema.field(name)];
      return own && asked && sameType(own.type, asked.type);
    });
  const tested = where && new Predicate(where, new Terms(root.schema)).columns;
  const extent = shape.index === null || batches.length === 0 ? ALL_KEYS : rangeOf(shape, batches, true);
  return ({ from, to }) => {
    const both = [from, to];
    const hasIndex = both.every((each) => haveSameIndex(each, shape));
    // Rows that are equal in all the columns that a filter reads pass it alike.
    const mayFilter = tested && both.every((each) => hasTypesOf(each, tested));
    return both.map((each) => {
      const fields = shape.schema.names.flatMap((name) => each.schema.field(name) ?? []);
      const side = {
        schema: each.schema.withFields(fields),
        index: hasIndex ? each.index : null,
        range: hasIndex ? extent : ALL_KEYS,
        nodes: each.children,
      };
      return mayFilter ? filtered(side, each.schema, where) : side;
    }) as [Compared, Compared];
  };
}

/** For each of some rows, the step that brought it. Of equal rows, the last is taken to be the newest. */
class Origins {
  /** -1 while it has not been found. */
  readonly steps: Int32Array;
  open: number;
  readonly #pace: Pace;
  readonly #schema: TableSchema;
  readonly #batches: readonly Batch[];
  #known: { schema: TableSchema; rows: KeySet; last: Int32Array; before: Int32Array } | undefined;

  constructor(pace: Pace, schema: TableSchema, batches: readonly Batch[]) {
    this.open = countRows(batches);
    this.steps = new Int32Array(this.open).fill(-1);
    this.#pace = pace;
    this.#schema = schema;
    this.#batches = batches;
  }

  async claim(added: readonly Batch[], own: TableSchema, step: number): Promise<void> {
    if (added.length === 0 || this.open === 0) return;
    const held = this.#known?.schema ?? plainly(this.#schema);
    const united = plainly(unitedVersions({ schema: held, index: null }, own));
    if (!this.#known?.schema.equals(united)) await this.#hash(united);
    const { schema, rows, last, before } = this.#known!;
    for (const batch of await conformAll(added, own, schema, this.#pace)) {
      await rows.find(batch, (_, first) => {
        const row = last[first]!;
        if (row < 0) return;
        [this.steps[row], last[first]] = [step, before[row]!];
        this.open--;
      });
    }
  }

  /** Chains the open rows that are equal: `last` is kept at the first of them, and `before` leads back from each. */
  async #hash(schema: TableSchema): Promise<void> {
    const rows = new KeySet(this.#pace);
    const firsts = countingUp(this.steps.length);
    let passed = 0;
    for (const batch of await conformAll(this.#batches, this.#schema, schema, this.#pace)) {
      await rows.add(batch, (row, first) => {
        firsts[passed + row] = first;
      });
      passed += batch.rows;
    }
    const [last, before] = [new Int32Array(passed).fill(-1), new Int32Array(passed)];
    await this.#pace.inParts(passed, COST.key, (start, end) => {
      for (let row = start; row < end; row++) {
        if (this.steps[row]! >= 0) continue;
        before[row] = last[firsts[row]!]!;
        last[firsts[row]!] = row;
      }
    });
    this.#known = { schema, rows, last, before };
  }
}
