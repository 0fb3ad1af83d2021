// Numbers the groups of a whole aggregate by their keys, and sorts them. It keeps each distinct value once.
import { type DataType, Int64 } from "apache-arrow";
import { COST, type Pace } from "../../base/pace.ts";
import { viewAs } from "../columns/column.ts";
import { Interner } from "../columns/interner.ts";
import { orderOfValues } from "../columns/radix-sort.ts";
import { countingUp, lookUp } from "../columns/rows.ts";
import type { KeyPart } from "./aggregation.ts";
import { pairsOf } from "./grouper.ts";

/** A part of the key whose values are distinct. If it is the only one, each group has its own. */
export interface CodedPart extends KeyPart {
  readonly codes: Int32Array;
}

export class GroupKeys {
  readonly #types: readonly DataType[];
  readonly #values: readonly Interner[];
  /** One for each part after the first: it numbers the pairs of the key so far and that part. */
  readonly #pairs: readonly Interner[];

  constructor(types: readonly DataType[]) {
    this.#types = types;
    this.#values = types.map(() => new Interner());
    this.#pairs = types.slice(1).map(() => new Interner());
  }

  /** With no part there is one group, even of no rows. */
  get size(): number {
    return (this.#pairs.at(-1) ?? this.#values[0])?.size ?? 1;
  }

  /** The numbers of `count` groups. Those that are new get the next ones. */
  async numbersOf(key: readonly KeyPart[], count: number, pace: Pace): Promise<Int32Array> {
    let groups: Int32Array | undefined;
    for (const [at, { values, codes }] of key.entries()) {
      const own = await this.#values[at]!.internInSteps(values, pace);
      await pace.before(count * COST.key);
      const ids = codes ? lookUp(own, codes) : own;
      groups = groups ? await this.#pairs[at - 1]!.internInSteps(pairsOf(groups, ids), pace) : ids;
    }
    return groups ?? new Int32Array(count);
  }

  /** Each part, with distinct values. `series` numbers what each group has of all the parts but the last. */
  async parts(pace: Pace): Promise<{ parts: CodedPart[]; series: Int32Array }> {
    const { size } = this;
    const codes: Int32Array[] = [];
    let ids = countingUp(size);
    let series: Int32Array | undefined;
    for (const pairs of this.#pairs.toReversed()) {
      const words = viewAs(Int32Array, (await pairs.valuesInSteps(new Int64(), pace)).values);
      const [own, parents] = [ids, new Int32Array(size)];
      await pace.inParts(size, 2 * COST.key, (start, end) => {
        for (let group = start; group < end; group++) {
          parents[group] = words[2 * own[group]!]!;
          own[group] = words[2 * own[group]! + 1]!;
        }
      });
      codes.unshift(own);
      ids = parents;
      series ??= parents.slice();
    }
    codes.unshift(ids);
    const parts: CodedPart[] = [];
    for (const [at, type] of this.#types.entries())
      parts.push({ values: await this.#values[at]!.valuesInSteps(type, pace), codes: codes[at]! });
    return { parts, series: series ?? new Int32Array(size) };
  }
}

/** The groups by their first part, then by their second, and so on. Each part's distinct values are sorted, and no groups are compared. */
export async function orderOfGroups(parts: readonly CodedPart[], pace: Pace): Promise<Int32Array> {
  if (parts.length <= 1) return parts[0] ? orderOfValues(parts[0].values, pace) : Int32Array.of(0);
  let order = countingUp(parts[0]!.codes.length);
  let next: Int32Array = new Int32Array(order.length);
  for (const { values, codes } of parts.toReversed()) {
    const sorted = await orderOfValues(values, pace);
    const places = new Int32Array(values.length);
    await pace.inParts(codes.length, 2 * COST.key, (start, end) => {
      for (let group = start; group < end; group++) places[codes[group]!]!++;
    });
    let place = 0;
    await pace.inParts(sorted.length, 2 * COST.key, (start, end) => {
      for (let rank = start; rank < end; rank++) {
        const count = places[sorted[rank]!]!;
        places[sorted[rank]!] = place;
        place += count;
      }
    });
    await pace.inParts(order.length, COST.row, (start, end) => {
      for (let at = start; at < end; at++) next[places[codes[order[at]!]!]!++] = order[at]!;
    });
    [order, next] = [next, order];
  }
  return order;
}
