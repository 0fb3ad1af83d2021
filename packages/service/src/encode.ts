// A result as JSON and attachments, in the form that `decode.ts` describes.
import type { Json } from "@firn/core";
import { FirnError, messageOf } from "@firn/core/base";
import { readArrow, streamPieces, TableSchema } from "@firn/core/columns";
import { RecordBatch, Schema, Table } from "apache-arrow";
import type { Attachment, Failure } from "./messages.ts";

/** Stands for a failure of one of the client's functions. */
export class ClientFailure extends Error {
  constructor() {
    super("The caller's function failed.");
  }
}

export class Encoder {
  readonly attachments: Attachment[] = [];
  readonly #releases: (() => void)[] = [];
  readonly #keep: (object: object) => number;

  /** `keep` numbers an object that the client will make calls on. */
  constructor(keep: (object: object) => number) {
    this.#keep = keep;
  }

  encode(value: unknown): Json {
    if (typeof value === "bigint") return { $: "integer", text: String(value) };
    if (typeof value !== "object" || value === null) return (value ?? null) as Json;
    if (Array.isArray(value)) return value.map((item) => this.encode(item));
    if (value instanceof Date) return { $: "time", ms: value.getTime() };
    if (value instanceof Error) return { $: "failure", ...failureOf(value) } as Json;
    if (value instanceof Schema) return this.#attached("schema", streamPieces(new TableSchema(value).bytes, []));
    if (value instanceof Table || value instanceof RecordBatch) {
      // Firn has made these columns, so they need no check.
      const { schema, batches } = readArrow(value, (column) => column)!;
      return this.#attached("table", streamPieces(schema.bytes, batches));
    }
    const isPlain = [Object.prototype, null].includes(Object.getPrototypeOf(value)) && !(Symbol.asyncIterator in value);
    if (!isPlain) return { $: "object", number: this.#keep(value) };
    if ("release" in value && typeof value.release === "function") this.#releases.push(value.release as () => void);
    const entries = Object.entries(value).map(([key, item]) => [key, this.encode(item)]);
    return "$" in value ? { $: "entries", of: entries } : Object.fromEntries(entries);
  }

  /** Gives the results' memory back, once they have been sent. */
  release(): void {
    for (const release of this.#releases) release();
  }

  #attached(kind: string, pieces: Attachment): Json {
    return { $: kind, at: this.attachments.push(pieces) - 1 };
  }
}

export function failureOf(error: unknown): Failure {
  const isClients = [error, (error as Error | undefined)?.cause].some((each) => each instanceof ClientFailure);
  if (error instanceof FirnError) return { code: error.code, parts: error.phrase.parts, isClients };
  return { code: isClients ? "E_ABORTED" : "E_INTERNAL", parts: [{ text: messageOf(error) }], isClients };
}
