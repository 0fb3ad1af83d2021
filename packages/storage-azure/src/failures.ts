// What a failed request means: whether to try again, and what to tell the user.
import { FirnError } from "@firn/core/storage";
import { BROKEN, type Failure, retryAfterMs, UNREACHABLE } from "@firn/storage-remote";

/** `code` is Azure's or Node's. */
interface Details {
  readonly name: string;
  readonly message: string;
  readonly code: string;
  readonly status: number;
  readonly retryAfter: string;
}

interface SdkError extends Partial<Error> {
  readonly code?: string;
  readonly statusCode?: number;
  readonly response?: { readonly headers?: { get(name: string): string | undefined } };
}

export function detailsOf(error: unknown): Details {
  const { name = "Error", message = "", code = "", statusCode = 0, response } = (error ?? {}) as SdkError;
  const header = (wanted: string): string => response?.headers?.get(wanted) ?? "";
  return {
    name,
    message,
    code: header("x-ms-error-code") || code,
    status: statusCode,
    retryAfter: header("retry-after"),
  };
}

/** A blob that exists fails `If-None-Match` with 409. Any other 409 or 412, as for a lease, is no lost race. */
export function isRefusal({ code }: Details): boolean {
  return ["ConditionNotMet", "BlobAlreadyExists", "BlobNotFound"].includes(code);
}

/** An upload that does not match its checksum. The emulator has no code of its own for that. */
function isDamaged({ code, message, status }: Details): boolean {
  return code === "Md5Mismatch" || (status === 400 && /MD5 doesn't match/.test(message));
}

export function judge(details: Details, what: string, container: string): Failure {
  const { name, code, status, retryAfter } = details;
  const isThrottled = status === 429 || code === "ServerBusy";
  const isCutShort = code === "PARSE_ERROR" && status < 300;
  const mayPass =
    isCutShort || isDamaged(details) || status === 408 || (status >= 500 && status !== 501) || name === "TimeoutError";
  return {
    error: explain(details, what, container),
    kind: isThrottled ? "throttled" : mayPass || [...UNREACHABLE, ...BROKEN].includes(code) ? "passing" : "final",
    // Azure does not promise that a request which ends in ServerBusy has had no effect.
    isDefinite: (status >= 300 && status < 500 && status !== 408) || UNREACHABLE.includes(code),
    retryAfterMs: retryAfterMs(retryAfter),
  };
}

/** The SDK's own error is not kept as the cause: it holds the signed request, which a logger would print. */
function explain(details: Details, what: string, container: string): FirnError {
  const { name, message, code, status } = details;
  // A URL's query may be a shared access signature, and a gateway's page may quote the URL.
  const reason = message
    .split("\n")[0]!
    .replace(/\?\S+|\bsig=\S+/g, "…")
    .slice(0, 300);
  const cause = Object.assign(new Error(reason), { name, code, status });
  const fail = (kind: FirnError["code"], text: string): FirnError => new FirnError(kind, text, { cause });
  if (status === 401 || status === 403)
    return fail(
      "E_PERMISSION",
      `Azure denied access to ${what} in the container ${container} (${code || status}). Check the credentials, what they permit, and this machine's clock.`,
    );
  if (status === 407)
    return fail(
      "E_PERMISSION",
      "The proxy refused a connection to Azure (407). Check HTTPS_PROXY or HTTP_PROXY, or list the endpoint's host in NO_PROXY.",
    );
  if (code === "SnapshotsPresent")
    return fail(
      "E_STORAGE",
      `Azure failed to ${what} in the container ${container}: that blob has snapshots in Azure, which Firn does not delete. Delete them there, and try again.`,
    );
  if (isDamaged(details))
    return fail("E_STORAGE", `Azure failed to ${what}: the bytes were damaged on their way, at every try (${code}).`);
  if (/Credential|Authentication/.test(name))
    return fail("E_PERMISSION", `The Azure credentials could not be loaded: ${reason}`);
  if (code === "ContainerNotFound")
    return fail("E_STORAGE", `The container ${container} does not exist. Create it, or check the URL.`);
  if (UNREACHABLE.includes(code))
    return fail("E_STORAGE", `The Azure endpoint cannot be reached (${reason}). Check its address, and any proxy.`);
  const detail = [status, code, reason].filter(Boolean).join(", ");
  return fail("E_STORAGE", `Azure failed to ${what} in the container ${container} (${detail}).`);
}
