import { invalid } from "@firn/core/storage";
import type { S3Address } from "@firn/storage-s3";

const PARAMETERS = ["endpoint", "region", "timeoutMs", "unquotedTags"];
const NO_SECRETS = "Credentials do not go in the URL: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.";

/** No message repeats the URL, since someone may have put a secret in it. */
export function parseS3Url(url: string): S3Address {
  const [, bucket = "", path = "", query = ""] = /^s3:\/\/([^/?]*)([^?]*)(?:\?(.*))?$/is.exec(url) ?? [];
  // A secret key may hold a slash, which ends the bucket before the @.
  if (/[:@]/.test(bucket) && url.includes("@")) throw invalid(NO_SECRETS);
  if (!/^[\w.-]+$/.test(bucket))
    throw invalid("An S3 URL is s3://bucket/prefix, with any host in ?endpoint=http://host:9000.");
  const parameters = new URLSearchParams(query);
  if ([...parameters.keys()].some((name) => !PARAMETERS.includes(name)))
    throw invalid(`An S3 URL takes only the parameters ${PARAMETERS.join(", ")}. ${NO_SECRETS}`);
  const [endpoint, region, timeoutMs, unquotedTags] = PARAMETERS.map((name) => parameters.get(name) ?? undefined);
  if (endpoint?.includes("@")) throw invalid(NO_SECRETS);
  if (endpoint !== undefined && !(/^https?:\/\//.test(endpoint) && URL.canParse(endpoint)))
    throw invalid("The endpoint must be an http or https URL, such as http://127.0.0.1:9000.");
  if (region !== undefined && !/^[\w-]+$/.test(region)) throw invalid("The region must be a name such as us-east-1.");
  if (timeoutMs !== undefined && !/^[1-9]\d{0,8}$/.test(timeoutMs))
    throw invalid("timeoutMs must be a number of milliseconds above 0.");
  if (![undefined, "true", "false"].includes(unquotedTags)) throw invalid("unquotedTags must be true or false.");
  return {
    bucket,
    prefix: decodePath(path),
    endpoint,
    region,
    timeoutMs: timeoutMs ? Number(timeoutMs) : undefined,
    unquotedTags: unquotedTags === "true",
  };
}

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    throw invalid("The prefix of the S3 URL has a stray %. Write it as %25.");
  }
}
