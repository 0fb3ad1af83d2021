import { type Hint, type Phrase, say, type Text } from "./hints.ts";
import { quote } from "./wording.ts";

/** What went wrong, in terms of what a caller can do about it. The list may grow. */
export type ErrorCode =
  | "E_NO_SUCH_LIBRARY"
  | "E_NO_SUCH_SYMBOL"
  | "E_NO_SUCH_VERSION"
  | "E_NO_SUCH_SNAPSHOT"
  | "E_NO_SYMBOL_DATA"
  | "E_NO_STAGED_DATA"
  | "E_ALREADY_EXISTS"
  | "E_UNSORTED"
  | "E_SCHEMA"
  | "E_RULE"
  | "E_INVALID_ARGUMENT"
  | "E_LIMIT"
  | "E_CONFLICT"
  | "E_COMMIT_UNKNOWN"
  | "E_EXPIRED"
  | "E_ABORTED"
  | "E_CORRUPT"
  | "E_FORMAT_TOO_NEW"
  | "E_PERMISSION"
  | "E_STORAGE"
  | "E_UNSUPPORTED_STORE"
  | "E_INTERNAL";

/** Every failure of a Firn call. Branch on `code`; the message is for people. */
export class FirnError extends Error {
  override readonly name = "FirnError";
  readonly code: ErrorCode;
  readonly #phrase: Phrase;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown });
  /** @internal */
  constructor(code: ErrorCode, message: Text, options?: { cause?: unknown });
  constructor(code: ErrorCode, message: Text, options?: { cause?: unknown }) {
    super(String(message), options?.cause === undefined ? undefined : options);
    this.code = code;
    this.#phrase = say`${message}`;
  }

  /** The options, calls and rows that the message points to, for a program that gives advice of its own. */
  get hints(): Hint[] {
    return this.#phrase.parts.flatMap(({ hint }) => hint ?? []);
  }

  /** @internal */
  get phrase(): Phrase {
    return this.#phrase;
  }

  /** @internal */
  withMessage(message: Text): FirnError {
    return new FirnError(this.code, message, { cause: this.cause });
  }
}

/** A stored object that fails its checks. */
export class DamagedObject extends FirnError {
  readonly key: string;
  readonly problem: string;

  constructor(key: string, problem: string, cause?: unknown) {
    super("E_CORRUPT", `The stored object ${key} ${problem}. Run \`firn verify\` to see what is affected.`, { cause });
    this.key = key;
    this.problem = problem;
  }
}

/** An object that is not there. It is damage only if whatever named it has not changed meanwhile. */
export class MissingObject extends DamagedObject {
  constructor(key: string) {
    super(key, "is missing");
  }
}

export async function unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof DamagedObject) return undefined;
    throw error;
  }
}

/** The failure of a conditional write that the service has turned away, so that it can never land. */
export class NotWritten extends FirnError {
  constructor({ code, message, cause }: FirnError) {
    super(code, message, { cause });
  }
}

export function hasCode<C extends ErrorCode>(error: unknown, ...codes: C[]): error is FirnError & { readonly code: C } {
  return error instanceof FirnError && codes.includes(error.code as C);
}

export function invalid(message: Text, cause?: unknown): FirnError {
  return new FirnError("E_INVALID_ARGUMENT", message, { cause });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For our own bugs only. */
export function assert(condition: unknown, invariant: string): asserts condition {
  if (!condition) throw new FirnError("E_INTERNAL", `A bug in Firn: expected that ${invariant}. Please report it.`);
}

export function abortError(signal: AbortSignal): FirnError {
  return new FirnError("E_ABORTED", "The call was aborted.", { cause: signal.reason });
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw abortError(signal);
}

/** For `catch`. In a call on many symbols, it says whose rule or column it was that failed. */
export function inSymbol(symbol: string): (error: unknown) => never {
  return (error) => {
    throw hasCode(error, "E_RULE", "E_SCHEMA") ? error.withMessage(say`In ${quote(symbol)}: ${error.phrase}`) : error;
  };
}

/** Prefixes a failure with what was being done, such as `append to "AAPL"`, and makes it a `FirnError`. */
export function inContext(action: string, error: unknown): FirnError {
  if (error instanceof FirnError) return error.withMessage(say`Cannot ${action}: ${error.phrase}`);
  return new FirnError("E_INTERNAL", `Cannot ${action}: ${messageOf(error)}`, { cause: error });
}

/** Runs a step that waits for nothing, and puts any failure `inContext`. */
export function doing<T>(action: string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw inContext(action, error);
  }
}
