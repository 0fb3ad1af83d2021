// What a client and the service say to each other. A message is JSON, and the Arrow IPC streams that it names by position.
import type { Hint, Json, Progress } from "@firn/core";

/** The name and the id of a library or a branch. The id tells it from a later one of the same name. */
export interface Identity {
  readonly name: string;
  readonly id: string;
}

/**
 * A store, a library or a branch. It says all that is needed to open one, so it is good for any service, also in another
 * process. Requests with the same `key` share one open store.
 */
export interface Address {
  readonly key: string;
  /** The arguments of `open`. */
  readonly store: readonly Json[];
  readonly library?: Identity;
  readonly branch?: Identity;
  /** The arguments of `Library.symbol`. */
  readonly symbol?: readonly Json[];
}

export interface Request {
  readonly id: number;
  readonly call: string;
  /** A number is a transaction, a writer or a stream that this service has given out. */
  readonly on: Address | number | null;
  readonly args: readonly Json[];
  readonly options: Json;
  readonly wantsProgress?: boolean;
  /** The call starts only once `begun` has left. So without that message, a client knows that nothing was changed. */
  readonly confirms?: boolean;
}

export type FromClient =
  | Request
  | { readonly cancel: number }
  /** The outcome of an `ask`. The client keeps its own failure. */
  | { readonly answer: number; readonly value?: Json; readonly failed?: boolean }
  /** An object's number or a store's key, which the client needs no more. */
  | { readonly release: number | string };

export interface Failure {
  readonly code: string;
  /** The message. A client may put its own words for a part that has a hint. */
  readonly parts: readonly { readonly text: string; readonly hint?: Hint }[];
  /** The cause is a failure of one of the client's functions. */
  readonly isClients: boolean;
}

export type FromService = { readonly id: number } & (
  | { readonly begun: true }
  | { readonly progress: Progress }
  /** Calls a function that the request has passed. */
  | { readonly ask: number; readonly function: number; readonly args: Json }
  | { readonly value: Json; readonly warnings: readonly string[] }
  | { readonly failure: Failure; readonly warnings: readonly string[] }
);

/** A stream's bytes, in pieces that may share the memory of a result. */
export type Attachment = readonly Uint8Array[];

/** Resolves once the message has left, and its attachments are no longer needed. */
export type Send = (message: FromService, attachments?: readonly Attachment[]) => Promise<void>;
