// What a failed request means: whether to try again, and what to tell the user.
import { FirnError } from "@firn/core/storage";

/** The parts of the SDK's errors, and of Node's, that matter here. */
export interface Failure {
  readonly name: string;
  readonly message: string;
  readonly code?: string;
  readonly status?: number | undefined;
}

export class Stalled extends Error {
  override readonly name = "TimeoutError";
}

/** As a connection that broke, so that the request is tried again. */
export function broken(message: string): Error {
  return Object.assign(new Error(message), { code: "ECONNRESET" });
}

export function failureOf(error: unknown): Failure {
  const {
    name = "Error",
    message = "",
    code,
    $metadata,
    $response,
    errors,
  } = (error ?? {}) as Partial<Failure> & {
    $metadata?: { httpStatusCode?: number };
    $response?: { statusCode?: number };
    errors?: Failure[];
  };
  return {
    name,
    message: message || (errors?.[0]?.message ?? ""),
    ...(code && { code }),
    status: $metadata?.httpStatusCode ?? $response?.statusCode,
  };
}

const UNREACHABLE = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "ENETUNREACH"];
const BROKEN = [
  "ECONNRESET",
  "EPIPE",
  "ETIMEDOUT",
  "ECONNABORTED",
  "ERR_STREAM_PREMATURE_CLOSE",
  "ERR_HTTP_CONTENT_LENGTH_MISMATCH",
  "UND_ERR_SOCKET",
  "UND_ERR_RES_CONTENT_LENGTH_MISMATCH",
];
const BAD_KEYS = ["InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidTokenId", "ExpiredToken"];

export function isPassing({ name, code = "", status = 0 }: Failure): boolean {
  if ([...UNREACHABLE, ...BROKEN].includes(code) || ["TimeoutError", "RequestTimeout", "IncompleteBody"].includes(name))
    return true;
  // A 200 can carry a body that was cut short, or an error.
  return [200, 206, 307, 408, 409, 429].includes(status) || (status >= 500 && status !== 501);
}

/** 412 is a failed condition, 409 a concurrent one, and 404 `If-Match` on a missing key. */
export function isRefusal({ name, status }: Failure): boolean {
  return status === 412 || status === 409 || name === "NoSuchKey";
}

/**
 * The SDK's own error is not kept as the cause: it holds the signed request, with the access key and the token,
 * and a logger would print them.
 */
export function explain(failure: Failure, what: string, bucket: string): FirnError {
  const { name, code = "", status } = failure;
  const message =
    BAD_KEYS.includes(name) || /credential|authoriz|token|signature/i.test(name + failure.message)
      ? ""
      : failure.message;
  const cause = Object.assign(new Error(message || name), { name, code, status });
  const fail = (kind: FirnError["code"], text: string): FirnError => new FirnError(kind, text, { cause });
  if (name === "CredentialsProviderError") {
    return fail(
      "E_PERMISSION",
      "No S3 credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.",
    );
  }
  if (BAD_KEYS.includes(name)) {
    const which =
      name === "InvalidAccessKeyId"
        ? "does not know the access key"
        : name === "SignatureDoesNotMatch"
          ? "rejected the secret key"
          : "rejected the token";
    return fail("E_PERMISSION", `S3 ${which} (${name}). Check the credentials.`);
  }
  if (name === "RequestTimeTooSkewed")
    return fail("E_PERMISSION", "S3 says that this machine's clock is too far off to sign requests. Set the clock.");
  if (status === 401 || status === 403 || name === "AccessDenied") {
    return fail(
      "E_PERMISSION",
      `S3 denied access to ${what} in the bucket ${bucket} (${name}). Without s3:ListBucket it also answers so for a missing key.`,
    );
  }
  if (name === "NoSuchBucket")
    return fail("E_STORAGE", `The bucket ${bucket} does not exist. Create it, or check the URL.`);
  if (status === 501)
    return fail(
      "E_UNSUPPORTED_STORE",
      `The service does not implement what it takes to ${what} (501). Firn needs conditional writes.`,
    );
  if (status === 301 || status === 307 || name === "AuthorizationHeaderMalformed")
    return fail("E_STORAGE", `The bucket ${bucket} is in another region (${name}). Add ?region=… to the URL.`);
  if (message === "Region is missing")
    return fail("E_INVALID_ARGUMENT", "No region is set. Add ?region=… to the URL, or set AWS_REGION.");
  if (UNREACHABLE.includes(code))
    return fail(
      "E_STORAGE",
      `The S3 endpoint cannot be reached (${message}). Check that it is running, and its address.`,
    );
  const detail = [status, name === "Error" ? code : name, message.split("\n")[0]].filter(Boolean).join(", ");
  return fail("E_STORAGE", `S3 failed to ${what} in the bucket ${bucket} (${detail}).`);
}
