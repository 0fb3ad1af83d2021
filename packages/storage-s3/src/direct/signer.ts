// AWS Signature Version 4, for requests with no query.
import { createHash, createHmac } from "node:crypto";

export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string | undefined;
}

export interface Request {
  readonly method: string;
  /** Escaped. */
  readonly path: string;
  /** With names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
}

export function sha256(data: Uint8Array | string): string {
  return createHash("sha256").update(data).digest("hex");
}

export function escapePath(path: string): string {
  return encodeURIComponent(path)
    .replaceAll("%2F", "/")
    .replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

export class Signer {
  readonly #region: string;
  /** It takes four hashes to derive, and lasts a day. */
  #derived: { secret: string; scope: string; key: Uint8Array | string } | undefined;

  constructor(region: string) {
    this.#region = region;
  }

  /** `payload` is the body's SHA-256, or "UNSIGNED-PAYLOAD". Every header is signed. */
  sign({ method, path, headers: given }: Request, payload: string, credentials: Credentials, now: Date): Request {
    const time = now.toISOString().replace(/[-:]|\.\d+/g, "");
    const scope = `${time.slice(0, 8)}/${this.#region}/s3/aws4_request`;
    const headers: Record<string, string> = { ...given, "x-amz-content-sha256": payload, "x-amz-date": time };
    if (credentials.sessionToken) headers["x-amz-security-token"] = credentials.sessionToken;
    const names = Object.keys(headers).sort();
    const lines = names.map((name) => `${name}:${headers[name]!.trim().replace(/\s+/g, " ")}\n`);
    const canonical = [method, path, "", lines.join(""), names.join(";"), payload].join("\n");
    const signature = createHmac("sha256", this.#key(credentials.secretAccessKey, scope))
      .update(`AWS4-HMAC-SHA256\n${time}\n${scope}\n${sha256(canonical)}`)
      .digest("hex");
    headers.authorization = `AWS4-HMAC-SHA256 Credential=${credentials.accessKeyId}/${scope}, SignedHeaders=${names.join(";")}, Signature=${signature}`;
    return { method, path, headers };
  }

  #key(secret: string, scope: string): Uint8Array | string {
    if (this.#derived?.secret !== secret || this.#derived.scope !== scope) {
      let key: Uint8Array | string = `AWS4${secret}`;
      for (const part of scope.split("/")) key = createHmac("sha256", key).update(part).digest();
      this.#derived = { secret, scope, key };
    }
    return this.#derived.key;
  }
}
