// Which column of each table the filter means. It has the newest table's names, or else the last that a column had. A
// column is followed from each table to the one before it, so no rename is lost where a column was dropped or written anew.

import { isDeepStrictEqual } from "node:util";
import { DataType } from "apache-arrow";
import { prefetch } from "../../../base/async/fan-out.ts";
import { hasCode } from "../../../base/errors.ts";
import { TableSchema } from "../../../rows/codec/table-schema.ts";
import type { FilterNode } from "../../../rows/compute/syntax.ts";
import { Search } from "../../../rows/erase/search.ts";
import { withColumnsOf } from "../../../rows/splice/reconcile.ts";
import { namedLike, namesIn, originsOf, withColumns } from "../../../rows/table/lineage.ts";
import type { Root } from "../../../rows/table/nodes.ts";
import { readRoot } from "../../../rows/table/page.ts";
import { versionId } from "../../../versions/version-map/log.ts";
import type { Chunk } from "../../staging/chunk.ts";
import type { Located } from "../diff/same-table.ts";

const ROOTS_AHEAD = 16;

type Columns = Pick<Root, "schema" | "lineage">;

export class Naming {
  /** Each has the columns of one more table, going back in time. */
  readonly #steps: Columns[] = [];
  readonly #byVersion = new Map<string, Columns>();

  /** `tables` are in order, the newest first. */
  static async of(tables: readonly Located[], chunks: readonly Chunk[]): Promise<Naming> {
    const naming = new Naming();
    const read = async ({ call, version }: Located): Promise<[string, Root]> => [
      versionId(version),
      await readRoot(call, version.rootPage),
    ];
    for await (const [id, root] of prefetch(tables, ROOTS_AHEAD, () => 1, read))
      if (!naming.#byVersion.has(id))
        naming.#byVersion.set(id, naming.#join(namedLike(naming.#steps.at(-1) ?? root, root)));
    for (const chunk of chunks) naming.#join(chunk);
    return naming;
  }

  /** A column that the newest table lacks is looked for in the older ones. */
  searchFor(where: FilterNode): Search {
    let failure: unknown;
    for (const { schema } of this.#steps) {
      try {
        return new Search(where, schema);
      } catch (error) {
        if (!hasCode(error, "E_SCHEMA")) throw error;
        failure ??= error;
      }
    }
    throw failure;
  }

  async ofVersion({ call, version }: Located): Promise<Root> {
    return namedLike(
      this.#byVersion.get(versionId(version)) ?? this.#steps[0]!,
      await readRoot(call, version.rootPage),
    );
  }

  /** A chunk does not say whether it was staged before a column was renamed. A name that is no longer in use shows that it was. */
  ofChunk({ schema, index, segments }: Chunk): Root {
    const root = { schema, index, children: segments, metadata: "null", rules: [] };
    const newest = this.#steps[0]!;
    const isOld = ([from, to]: [string, string]): boolean =>
      from !== to && !newest.schema.field(from) && !schema.field(to);
    const renamed = new Map([...namesIn(newest, root)].filter(isOld));
    return renamed.size === 0 ? root : withColumns(root, renamed);
  }

  /** `older` has the filter's names already. Its origins are the ones that lead further back. */
  #join(older: Columns): Columns {
    const known = this.#steps.at(-1) ?? { schema: new TableSchema({ fields: [] }), lineage: [] };
    // A column that has had no value yet would take any filter, and find nothing.
    const typed = known.schema.fields.filter(({ name, type }) => !DataType.isNull(type) || !older.schema.field(name));
    const schema = withColumnsOf(older.schema, known.schema.withFields(typed));
    const origins = [...new Map([...originsOf(known), ...originsOf(older)])];
    const lineage = origins.flatMap(([name, origin]) => (name === origin ? [] : { name, origin }));
    if (this.#steps.length === 0 || !schema.equals(known.schema) || !isDeepStrictEqual(lineage, known.lineage))
      this.#steps.push({ schema, lineage });
    return this.#steps.at(-1)!;
  }
}
