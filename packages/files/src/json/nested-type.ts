// The type that holds all of a column's JSON arrays or objects.
import { checkLimit } from "@firn/core/base";
import { Bool, type DataType, Field, Float64, Int64, List, Null, Struct, Utf8 } from "apache-arrow";
import { JsonNumber, type JsonValue } from "./values.ts";

export class NestedType {
  #kind: "boolean" | "string" | "number" | "array" | "object" | undefined;
  #hasFraction = false;
  readonly #children = new Map<string, NestedType>();

  /** False if the value is of another kind than an earlier one in its place. */
  add(value: JsonValue): boolean {
    if (value === null) return true;
    const kind =
      value instanceof JsonNumber
        ? "number"
        : Array.isArray(value)
          ? "array"
          : (typeof value as "boolean" | "string" | "object");
    this.#kind ??= kind;
    if (kind !== this.#kind) return false;
    if (value instanceof JsonNumber) this.#hasFraction ||= value.text.length > 1 && /[^\d-]/.test(value.text);
    if (Array.isArray(value)) return value.every((item) => this.#child("item").add(item));
    return !(value instanceof Map) || [...value].every(([name, item]) => this.#child(name).add(item));
  }

  type(): DataType {
    const field = (name: string): Field => new Field(name, this.#child(name).type(), true);
    switch (this.#kind) {
      case undefined:
        return new Null();
      case "boolean":
        return new Bool();
      case "string":
        return new Utf8();
      case "number":
        return this.#hasFraction ? new Float64() : new Int64();
      case "array":
        return new List(field("item"));
      case "object":
        return new Struct([...this.#children.keys()].map(field));
    }
  }

  #child(name: string): NestedType {
    if (!this.#children.has(name)) this.#children.set(name, new NestedType());
    checkLimit("columns", this.#children.size, "or more keys in the objects of one column");
    return this.#children.get(name)!;
  }
}
