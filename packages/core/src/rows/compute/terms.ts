// Binds expressions to a table: its stored columns, and those that a query computes from them.
import { Dictionary, Field, Int32, Utf8 } from "apache-arrow";
import { FirnError } from "../../base/errors.ts";
import { checkLimit } from "../../base/limits.ts";
import { sum } from "../../base/lists.ts";
import { fresh } from "../../base/memory.ts";
import { quote } from "../../base/wording.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { buildColumn } from "../columns/build.ts";
import { type Batch, makeColumn } from "../columns/column.ts";
import { arithmetic, numberTerm } from "./arithmetic.ts";
import type { Computed, ExpressionNode } from "./syntax.ts";
import type { Inputs, Term } from "./term.ts";

export const LABEL_TYPE = new Dictionary(new Utf8(), new Int32(), 0);

export class Terms {
  /** The stored columns, and then the computed ones. */
  readonly schema: TableSchema;
  readonly #computed = new Map<string, Term>();

  /** A computed column may use those before it. Throws `E_SCHEMA` for an unknown column, or one that is no number. */
  constructor(stored: TableSchema, computed: readonly Computed[] = []) {
    this.schema = stored;
    const added: Field[] = [];
    for (const { name, expression } of computed) {
      if (stored.field(name) || this.#computed.has(name))
        throw new FirnError("E_SCHEMA", `There is a column ${quote(name)} already. Compute it under another name.`);
      const term = this.bind(expression);
      this.#computed.set(name, { ...term, label: quote(name) });
      added.push(new Field(name, term.type, true));
    }
    this.schema = stored.withFields([...stored.fields, ...added]);
  }

  named(name: string): Term {
    const computed = this.#computed.get(name);
    if (computed) return computed;
    const { type } = this.schema.fields[this.schema.position(name)]!;
    const evaluate: Term["evaluate"] = (inputs, asStored = false) => inputs.column(name, asStored);
    return { label: quote(name), type, sources: [name], stored: name, size: 1, cost: 0, evaluate };
  }

  /** The stored columns that these columns are, or are computed from. */
  sourcesOf(names: readonly string[]): readonly string[] {
    return this.#computed.size === 0 ? names : names.flatMap((name) => this.#computed.get(name)?.sources ?? name);
  }

  isComputed(name: string): boolean {
    return this.#computed.has(name);
  }

  bind(node: ExpressionNode): Term {
    if (node.kind === "column") return this.named(node.name);
    if (node.kind === "constant") return typeof node.value === "string" ? textTerm(node.value) : numberTerm(node.value);
    const parts = node.parts.map((part) => this.bind(part));
    // A computed column counts each time that it is used, since it is worked out each time.
    const size = 1 + sum(parts, (part) => part.size);
    checkLimit("expressionTerms", size, "terms in the expression");
    return { ...arithmetic(node.kind, parts), size, sources: [...new Set(parts.flatMap(({ sources }) => sources))] };
  }
}

export function inputsOfBatch(schema: TableSchema, { rows, columns }: Batch): Inputs {
  return { rows, allocate: fresh, column: (name) => columns[schema.position(name)]! };
}

function textTerm(text: string): Term {
  const children = [buildColumn(LABEL_TYPE.dictionary, [text])];
  const evaluate: Term["evaluate"] = ({ rows, allocate }) =>
    makeColumn(LABEL_TYPE, rows, { values: allocate(4 * rows).fill(0), children });
  return { label: quote(text), type: LABEL_TYPE, sources: [], size: 1, cost: 0, evaluate };
}
