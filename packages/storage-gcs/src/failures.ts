// What a failed request means: whether to try again, and what to tell the user.
import { FirnError, messageOf } from "@firn/core/storage";
import { BROKEN, type Failure, retryAfterMs, Stalled, UNREACHABLE } from "@firn/storage-remote";

const SERVICE = "Google Cloud Storage";

/** An answer that is no success. A download's is plain text, and the others are JSON. */
export class Refusal extends Error {
  readonly status: number;
  readonly retryAfter: string;

  constructor(status: number, body: string, retryAfter = "") {
    const message = /"message":\s*"((?:[^"\\]|\\.)*)"/.exec(body)?.[1] ?? body;
    // A gateway's page may quote the request's headers.
    super(
      message
        .replace(/Bearer\s+\S+/gi, "…")
        .replaceAll('\\"', '"')
        .split("\n")[0]!
        .slice(0, 300),
    );
    this.status = status;
    this.retryAfter = retryAfter;
  }

  get isOfAbsentBucket(): boolean {
    return this.status === 404 && /specified bucket does not exist|\bBucket \S+ does not exist/.test(this.message);
  }

  get isOfAbsentObject(): boolean {
    return this.status === 404 && !this.isOfAbsentBucket;
  }

  /** The service answers 400, and Google's emulator 412. */
  get isOfDamage(): boolean {
    return [400, 412].includes(this.status) && /crc32c/i.test(this.message);
  }

  /** A policy of the organization, such as one on encryption keys, also refuses with 412. */
  get isOfCondition(): boolean {
    return this.status === 412 && !this.isOfDamage && !/constraints?\/|polic(y|ies)/i.test(this.message);
  }
}

/** The library's own error is not kept: it may hold the request for a token, or quote the file with the key. */
export class NoCredentials extends Error {
  /** Whether the service that gives tokens was out of reach or busy. */
  readonly mayPass: boolean;

  constructor(error: unknown) {
    super(
      /JSON/.test(messageOf(error)) ? "their file is not valid JSON" : messageOf(error).split("\n")[0]!.slice(0, 300),
    );
    const { code = "", status = 0 } = error as { code?: string; status?: number };
    this.mayPass = [...UNREACHABLE, ...BROKEN].includes(code) || status === 429 || status >= 500;
  }
}

export function judge(error: unknown, what: string, bucket: string): Failure {
  if (error instanceof NoCredentials) {
    const advice = "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS.";
    const failure = new FirnError(
      error.mayPass ? "E_STORAGE" : "E_PERMISSION",
      `Google's credentials could not be loaded (${error.message}). ${advice}`,
    );
    return { error: failure, kind: error.mayPass ? "passing" : "final", isDefinite: true };
  }
  if (error instanceof Refusal) {
    const { status } = error;
    // 409 is a write that met another one of the same object.
    const mayPass = error.isOfDamage || status === 408 || status === 409 || (status >= 500 && status !== 501);
    return {
      error: explain(error, what, bucket),
      kind: status === 429 ? "throttled" : mayPass ? "passing" : "final",
      isDefinite: status < 500 && status !== 408,
      retryAfterMs: retryAfterMs(error.retryAfter),
    };
  }
  const { code = "" } = error as { code?: string };
  const isUnsent = UNREACHABLE.includes(code);
  const text = isUnsent
    ? `The endpoint of ${SERVICE} cannot be reached (${messageOf(error)}). Check its address, and any proxy.`
    : `${SERVICE} failed to ${what} in the bucket ${bucket} (${messageOf(error)}).`;
  const mayPass = isUnsent || BROKEN.includes(code) || error instanceof Stalled;
  return {
    error: new FirnError("E_STORAGE", text, { cause: error }),
    kind: mayPass ? "passing" : "final",
    isDefinite: isUnsent,
  };
}

function explain(refusal: Refusal, what: string, bucket: string): FirnError {
  const { status, message } = refusal;
  const fail = (code: FirnError["code"], text: string): FirnError => new FirnError(code, text, { cause: refusal });
  if (status === 401 || status === 403)
    return fail(
      "E_PERMISSION",
      `${SERVICE} denied access to ${what} in the bucket ${bucket} (${status}, ${message}). Check the credentials, and what they permit.`,
    );
  if (refusal.isOfAbsentBucket)
    return fail("E_STORAGE", `The bucket ${bucket} does not exist. Create it, or check the URL.`);
  if (refusal.isOfDamage)
    return fail("E_STORAGE", `${SERVICE} failed to ${what}: the bytes were damaged on their way, at every try.`);
  const advice =
    status === 429
      ? " It takes about one write a second to each object, and so one commit a second to each symbol."
      : "";
  return fail("E_STORAGE", `${SERVICE} failed to ${what} in the bucket ${bucket} (${status}, ${message}).${advice}`);
}
