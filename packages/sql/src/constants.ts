// The values of a query's constants. DuckDB works them out, so that a time means to Firn what it means to the query.
import type { DuckDBType, DuckDBValue } from "@duckdb/node-api";
import type { Engine } from "./engine.ts";
import { type Parameters, runWith } from "./parameters.ts";
import { queryOf, treeOf } from "./parse.ts";
import { argumentsOf, type SyntaxNode, textOf } from "./syntax.ts";

export interface Constant {
  readonly type: DuckDBType;
  readonly value: DuckDBValue;
}

/** These give the same answer each time. An INTERVAL is written with the others. */
const STEADY = /^([+-]|trunc|to_(years|quarters|months|weeks|days|hours|minutes|seconds|milliseconds|microseconds))$/;

export class Constants {
  readonly #engine: Engine;
  readonly #parameters: Parameters;
  #template: Promise<SyntaxNode> | undefined;

  constructor(engine: Engine, parameters: Parameters) {
    this.#engine = engine;
    this.#parameters = parameters;
  }

  /** Set if it is text with no type of its own, which takes that of what it is compared with. */
  textOf(node: SyntaxNode): string | undefined {
    const value = node.class === "PARAMETER" ? this.#parameters.get(node.identifier!) : textOf(node);
    return typeof value === "string" ? value : undefined;
  }

  /** `undefined` unless all are constants that have a value, as `type` if that is given. */
  async valuesOf(nodes: readonly SyntaxNode[], type?: DuckDBType): Promise<Constant[] | undefined> {
    if (!nodes.every(isConstant)) return undefined;
    try {
      const select = {
        ...(await this.#selectNull()),
        select_list: nodes.map((node, at) => ({ ...node, alias: `c${at}` })),
      };
      const { query, parameters } = await queryOf(this.#engine, select, this.#parameters);
      const cast = type ? `SELECT CAST(COLUMNS(*) AS ${type}) FROM (${query})` : query;
      const result = await runWith(this.#engine, cast, parameters);
      const [values] = await result.getRows();
      return result.columnTypes().map((each, at) => ({ type: each, value: values![at]! }));
    } catch {
      // The query itself then says what is wrong with them.
      return undefined;
    }
  }

  /** The type that a cast gives. */
  async targetOf(cast: SyntaxNode): Promise<DuckDBType | undefined> {
    const [nothing] = (await this.#selectNull()).select_list!;
    return (await this.valuesOf([{ ...cast, child: nothing! }]))?.[0]?.type;
  }

  #selectNull(): Promise<SyntaxNode> {
    this.#template ??= treeOf(this.#engine, "SELECT NULL");
    return this.#template;
  }
}

/** Whether it is written out, and so has not been through any rounding of DuckDB's. */
export function isWrittenOut(node: SyntaxNode): boolean {
  const [first, second] = argumentsOf(node);
  if (node.function_name === "-") return !second && isWrittenOut(first!);
  return node.class === "CONSTANT" || node.class === "PARAMETER";
}

function isConstant(node: SyntaxNode): boolean {
  if (node.class === "CAST") return isConstant(node.child!);
  if (node.class === "FUNCTION") return STEADY.test(node.function_name!) && argumentsOf(node).every(isConstant);
  return node.class === "CONSTANT" || node.class === "PARAMETER";
}
