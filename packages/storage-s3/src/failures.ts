// What a failed request means: whether to try again, and what to tell the user.
import { FirnError } from "@firn/core/storage";
import { BROKEN, type Failure, retryAfterMs, UNREACHABLE } from "@firn/storage-remote";

/** The parts of the SDK's errors, and of Node's, that matter here. */
interface Details {
  readonly name: string;
  readonly message: string;
  readonly code: string;
  readonly status: number | undefined;
  readonly retryAfter: string;
  /** The bucket's own, in the refusal of a request that was meant for another. */
  readonly region: string | undefined;
  /** The client has learnt from this refusal that its clock is off. */
  readonly isClockCorrected: boolean | undefined;
}

interface SdkError extends Partial<Error> {
  readonly code?: string;
  readonly errors?: readonly Error[];
  readonly Region?: string;
  readonly $metadata?: { httpStatusCode?: number; clockSkewCorrected?: boolean };
  readonly $response?: { statusCode?: number; headers?: Record<string, string | undefined> };
}

export function detailsOf(error: unknown): Details {
  const { name = "Error", message, code, errors, Region, $metadata, $response } = (error ?? {}) as SdkError;
  return {
    name,
    message: message || (errors?.[0]?.message ?? ""),
    code: code || "",
    status: $metadata?.httpStatusCode ?? $response?.statusCode,
    retryAfter: $response?.headers?.["retry-after"] ?? "",
    region: $response?.headers?.["x-amz-bucket-region"] ?? Region,
    isClockCorrected: $metadata?.clockSkewCorrected,
  };
}

const EXPIRED = ["ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired"];
/** What S3 means by each. */
const BAD_KEYS = new Map([
  ["InvalidAccessKeyId", "does not know the access key"],
  ["SignatureDoesNotMatch", "rejected the secret key"],
  ["InvalidToken", "rejected the token"],
  ["InvalidTokenId", "rejected the token"],
]);
/** An upload that does not match its checksum. */
const DAMAGED = ["BadDigest", "InvalidDigest", "XAmzContentChecksumMismatch", "XAmzContentSHA256Mismatch"];
const WRONG_REGION = ["AuthorizationHeaderMalformed", "IllegalLocationConstraintException", "InvalidRegion"];

/** AWS's own ways to say that it is too busy. Any other 503 may be a gateway's, which can have passed the request on. */
const BUSY =
  /^(SlowDown|ServiceUnavailable$|TooManyRequests|PriorRequestNotComplete)|Throttl|(Limit|Throughput)Exceeded/;

/** The status with which a proxy has refused a tunnel, so that nothing was sent. */
function proxyStatusOf({ message }: Details): number | undefined {
  return Number(/^Proxy response \((\d+)\)/.exec(message)?.[1]) || undefined;
}

export function isExpired({ name }: Details): boolean {
  return EXPIRED.includes(name);
}

export function judge(details: Details, what: string, bucket: string): Failure {
  const { name, code, status = 0, retryAfter } = details;
  const isTurnedAway = (status >= 300 && status < 500 && status !== 408) || (status === 503 && BUSY.test(name));
  const isThrottled = status === 429 || BUSY.test(name) || (status === 503 && retryAfter !== "");
  return {
    error: explain(details, what, bucket),
    kind: isThrottled ? "throttled" : isPassing(details) ? "passing" : "final",
    isDefinite: isTurnedAway || UNREACHABLE.includes(code) || proxyStatusOf(details) !== undefined,
    retryAfterMs: retryAfterMs(retryAfter),
  };
}

/** For a request that stalled while the client was still waiting for its credentials. */
export function slowCredentials(failure: Failure): Failure {
  const advice = "Check the profile's credential_process or SSO login, or raise `timeoutMs`.";
  return { ...failure, error: new FirnError("E_STORAGE", `The S3 credentials did not come in time. ${advice}`) };
}

function isPassing(details: Details): boolean {
  const { name, code, status = proxyStatusOf(details) ?? 0 } = details;
  // A client that is refused for its date learns the server's time from that.
  if (name === "RequestTimeTooSkewed" || (details.isClockCorrected && status === 403)) return true;
  const names = ["TimeoutError", "RequestTimeout", "RequestTimeoutException", "IncompleteBody", ...EXPIRED, ...DAMAGED];
  if ([...UNREACHABLE, ...BROKEN].includes(code) || names.includes(name)) return true;
  // A 200 can carry a body that was cut short, or an error.
  return [200, 206, 307, 408, 409].includes(status) || (status >= 500 && status !== 501);
}

export function refusal(): Error {
  return Object.assign(new Error("the condition does not hold"), { $metadata: { httpStatusCode: 412 } });
}

/** 412 is a failed condition, 409 a concurrent one, and 404 `If-Match` on a missing key. */
export function isRefusal({ name, status }: Details): boolean {
  return status === 412 || status === 409 || name === "NoSuchKey";
}

/**
 * The SDK's own error is not kept as the cause: it holds the signed request, with the access key and the token,
 * and a logger would print them.
 */
function explain(failure: Details, what: string, bucket: string): FirnError {
  const { name, code, status } = failure;
  const message = BAD_KEYS.has(name) || isExpired(failure) ? "" : withoutSecrets(name, failure.message);
  const cause = Object.assign(new Error(message || name), { name, code, status });
  const fail = (kind: FirnError["code"], text: string): FirnError => new FirnError(kind, text, { cause });
  if (/^(Credentials|Token)ProviderError$/.test(name)) {
    return fail(
      "E_PERMISSION",
      /from any provider/.test(message)
        ? "No S3 credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE. If a profile has a credential_process, run that to see whether it fails."
        : `The S3 credentials could not be loaded: ${message}`,
    );
  }
  const proxyStatus = proxyStatusOf(failure);
  if (proxyStatus)
    return fail(
      proxyStatus === 407 ? "E_PERMISSION" : "E_STORAGE",
      `The proxy refused a connection to S3 (${proxyStatus}). Check HTTPS_PROXY or HTTP_PROXY, or list the endpoint's host in NO_PROXY.`,
    );
  if (isExpired(failure))
    return fail("E_PERMISSION", `S3 says that the token has expired (${name}). Renew the credentials.`);
  if (DAMAGED.includes(name))
    return fail("E_STORAGE", `S3 failed to ${what}: the bytes were damaged on their way, at every try (${name}).`);
  if (BAD_KEYS.has(name)) return fail("E_PERMISSION", `S3 ${BAD_KEYS.get(name)} (${name}). Check the credentials.`);
  if (name === "RequestTimeTooSkewed")
    return fail("E_PERMISSION", "S3 says that this machine's clock is too far off to sign requests. Set the clock.");
  if (status === 401 || status === 403 || name === "AccessDenied") {
    const isBare = /^(Access Denied\.?|Forbidden|UnknownError|)$/i.test(message);
    const hint =
      isBare && what.startsWith("read ") ? " Without s3:ListBucket it also answers so for a missing key." : "";
    return fail(
      "E_PERMISSION",
      `S3 denied access to ${what} in the bucket ${bucket} (${isBare ? name : `${name}: ${message}`}).${hint}`,
    );
  }
  if (name === "NoSuchBucket")
    return fail("E_STORAGE", `The bucket ${bucket} does not exist. Create it, or check the URL.`);
  if (status === 501)
    return fail(
      "E_UNSUPPORTED_STORE",
      `The service does not implement what it takes to ${what} (501). Firn needs conditional writes.`,
    );
  if (status === 301 || status === 307 || WRONG_REGION.includes(name)) {
    const region = /^[\w-]+$/.exec(failure.region ?? "")?.[0] ?? /expecting '([\w-]+)'/.exec(failure.message)?.[1];
    const where = region ? `the region ${region}` : "another region";
    return fail("E_STORAGE", `The bucket ${bucket} is in ${where} (${name}). Put region=${region ?? "…"} in the URL.`);
  }
  if (message === "Region is missing")
    return fail("E_INVALID_ARGUMENT", "No region is set. Add ?region=… to the URL, or set AWS_REGION.");
  if (UNREACHABLE.includes(code))
    return fail(
      "E_STORAGE",
      `The S3 endpoint cannot be reached (${message}). Check that it is running, its address, and any proxy.`,
    );
  const detail = [status, name === "Error" ? code : name, message].filter(Boolean).join(", ");
  return fail("E_STORAGE", `S3 failed to ${what} in the bucket ${bucket} (${detail}).`);
}

/** The first line of a reason. One about credentials may quote a command or its output, so that is left out too. */
function withoutSecrets(name: string, message: string): string {
  if (message.startsWith("Command failed")) return "The profile's credential_process failed. Run it to see why.";
  const line = message.split("\n")[0]!;
  if (!/credential|authoriz|token|signature/i.test(name + message)) return line;
  // Keys and tokens are long runs without a space. An ARN is one too, and names what a policy lacks.
  return line.replace(/[^\s'"]{16,}/g, (run) =>
    /^(arn:|[a-z0-9-]+:[A-Z][A-Za-z]+$|[a-z_-]+[.,]?$)/.test(run) ? run : "…",
  );
}
