// A request's JSON as the values that the library takes. An object with the key "$" stands for what JSON lacks.
import { resolve } from "node:path";
import type { Json } from "@firn/core";
import { awaitedLater, invalid, Pace, show } from "@firn/core/base";
import { aCacheDirectory, handOver } from "@firn/core/calls";
import { readIpc, readMessage, schemaIn, TableSchema, toTable } from "@firn/core/columns";
import { located } from "@firn/firndb/backend";
import type { Schema, Table } from "apache-arrow";
import { termOf } from "./filters.ts";

type Tagged =
  | { $: "time"; ms: number }
  | { $: "integer" | "float" | "span"; text: string }
  | { $: "bytes"; base64: string }
  /** An object that has the key "$" itself. */
  | { $: "entries"; of: [string, Json][] }
  | { $: "term"; name: string; of: Json[] }
  /** An attachment. Of "schema" and "types" only the schema counts, and the latter is an object of its columns' types. */
  | { $: "table" | "schema" | "types"; at: number }
  /** A function of the client's. That of a stream gives the next table, or null at the end. */
  | { $: "function" | "stream"; number: number }
  /** A path is relative to the client's directory. */
  | { $: "store" | "directory"; path: string; cwd: string };

export interface Sender {
  readonly attachments: readonly Uint8Array[];
  /** Calls one of its functions. */
  ask?(number: number, args: readonly unknown[]): Promise<unknown>;
}

export function decode(json: Json | undefined, sender: Sender): unknown {
  if (typeof json !== "object" || json === null) return json;
  if (Array.isArray(json)) return json.map((item) => decode(item, sender));
  return "$" in json ? untagged(json as Tagged, sender) : fromEntries(Object.entries(json), sender);
}

function fromEntries(entries: readonly [string, Json | undefined][], sender: Sender): object {
  return Object.fromEntries(entries.map(([key, item]) => [key, decode(item, sender)]));
}

function untagged(value: Tagged, sender: Sender): unknown {
  switch (value.$) {
    case "time":
      return new Date(value.ms);
    case "integer":
      return BigInt(value.text);
    case "float":
      return Number(value.text);
    case "span":
      return { nanoseconds: BigInt(value.text) };
    case "bytes":
      return Buffer.from(value.base64, "base64");
    case "entries":
      return fromEntries(value.of, sender);
    case "term":
      return termOf(value.name, decode(value.of, sender) as unknown[]);
    case "table":
      return sender.attachments[value.at];
    case "schema":
      return schemaOf(sender.attachments[value.at]!);
    case "types":
      return Object.fromEntries(schemaOf(sender.attachments[value.at]!).fields.map(({ name, type }) => [name, type]));
    case "function":
      // An argument that is a signal stays here.
      return (first: unknown) => sender.ask!(value.number, [first]);
    case "stream":
      return handOver(tablesOf(() => sender.ask!(value.number, [])));
    case "store":
      return located(value.path, value.cwd);
    case "directory":
      return resolve(value.cwd, aCacheDirectory(value.path, "cache.dir"));
  }
  throw invalid(`The service knows no value of the kind ${show((value as Tagged).$)}.`);
}

function schemaOf(bytes: Uint8Array): Schema {
  return new TableSchema(schemaIn(readMessage(bytes, 0))).toArrow();
}

/** The client makes the next table while this one is being stored. */
async function* tablesOf(next: () => Promise<unknown>): AsyncGenerator<Table> {
  const pace = new Pace();
  let coming = next();
  for (let bytes = await coming; bytes !== null; bytes = await coming) {
    coming = awaitedLater(next());
    const { schema, batches } = await readIpc(bytes as Uint8Array, pace);
    yield toTable(schema.toArrow(), batches);
  }
}
