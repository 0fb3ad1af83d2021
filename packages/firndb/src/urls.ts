// The URLs of stores on the network. No message repeats a URL, since someone may have put a secret in it.
import { invalid } from "@firn/core/storage";
import type { AzureStoreOptions } from "@firn/storage-azure";
import type { GcsStoreOptions } from "@firn/storage-gcs";
import { encryptionOf } from "@firn/storage-remote";
import type { S3Address } from "@firn/storage-s3";

interface Scheme {
  /** With its article. */
  readonly name: string;
  readonly form: string;
  readonly parameters: readonly string[];
  readonly variables: string;
}

const S3: Scheme = {
  name: "An S3",
  form: "s3://bucket/prefix, with any host in ?endpoint=http://host:9000",
  parameters: ["endpoint", "region", "timeoutMs", "unquotedTags", "requesterPays", "sse", "sseKmsKeyId"],
  variables: "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
};
const AZURE: Scheme = {
  name: "An Azure",
  form: "az://container/prefix",
  parameters: ["endpoint", "timeoutMs"],
  variables: "AZURE_STORAGE_CONNECTION_STRING",
};

const GCS: Scheme = {
  name: "A Google Cloud Storage",
  form: "gs://bucket/prefix",
  parameters: ["endpoint", "timeoutMs"],
  variables: "GOOGLE_APPLICATION_CREDENTIALS",
};

export function parseS3Url(url: string): S3Address {
  const { top: bucket, parameters, ...rest } = parse(url, S3);
  const [region, sse, sseKmsKeyId] = ["region", "sse", "sseKmsKeyId"].map((name) => parameters.get(name) ?? undefined);
  if (region !== undefined && !/^[\w-]+$/.test(region)) throw invalid("The region must be a name such as us-east-1.");
  const [unquotedTags, requesterPays] = ["unquotedTags", "requesterPays"].map((name) => flagIn(parameters, name));
  return { bucket, ...rest, region, unquotedTags, requesterPays, sse: encryptionOf({ sse, sseKmsKeyId }), sseKmsKeyId };
}

function flagIn(parameters: URLSearchParams, name: string): boolean {
  const value = parameters.get(name) ?? "false";
  if (value !== "true" && value !== "false") throw invalid(`${name} must be true or false.`);
  return value === "true";
}

export function parseAzureUrl(url: string): AzureStoreOptions {
  const { top: container, prefix, endpoint, timeoutMs } = parse(url, AZURE);
  if (endpoint?.includes("?")) throw invalid(noSecrets(AZURE));
  return { container, prefix, endpoint, timeoutMs };
}

export function parseGcsUrl(url: string): GcsStoreOptions {
  const { top: bucket, prefix, endpoint, timeoutMs } = parse(url, GCS);
  return { bucket, prefix, endpoint, timeoutMs };
}

interface Parts {
  /** The bucket or the container. */
  readonly top: string;
  readonly prefix: string;
  readonly endpoint: string | undefined;
  readonly timeoutMs: number | undefined;
  readonly parameters: URLSearchParams;
}

function noSecrets({ variables }: Scheme): string {
  return `Credentials do not go in the URL: set ${variables}.`;
}

function parse(url: string, scheme: Scheme): Parts {
  const [, top = "", path = "", query = ""] = /^\w+:\/\/([^/?]*)([^?]*)(?:\?(.*))?$/s.exec(url) ?? [];
  // A secret key may hold a slash, which ends the bucket before the @.
  if (/[:@]/.test(top) && url.includes("@")) throw invalid(noSecrets(scheme));
  if (!/^[\w.-]+$/.test(top)) throw invalid(`${scheme.name} URL is ${scheme.form}.`);
  const parameters = new URLSearchParams(query);
  if ([...parameters.keys()].some((name) => !scheme.parameters.includes(name)))
    throw invalid(`${scheme.name} URL takes only the parameters ${scheme.parameters.join(", ")}. ${noSecrets(scheme)}`);
  const repeated = scheme.parameters.find((name) => parameters.getAll(name).length > 1);
  if (repeated) throw invalid(`The URL gives ${repeated} twice.`);
  // With & for ?, the parameters would be part of the prefix, and the data would go to the default endpoint, unencrypted.
  if (scheme.parameters.some((name) => path.includes(`&${name}=`)))
    throw invalid("The URL's first parameter must follow a ?, and not an &.");
  const [endpoint, timeoutMs] = ["endpoint", "timeoutMs"].map((name) => parameters.get(name) ?? undefined);
  if (endpoint?.includes("@")) throw invalid(noSecrets(scheme));
  if (endpoint !== undefined && !(/^https?:\/\//.test(endpoint) && URL.canParse(endpoint)))
    throw invalid("The endpoint must be an http or https URL, such as http://127.0.0.1:9000.");
  if (timeoutMs !== undefined && !/^[1-9]\d{0,8}$/.test(timeoutMs))
    throw invalid("timeoutMs must be a number of milliseconds above 0.");
  return { top, prefix: decodePath(path), endpoint, timeoutMs: timeoutMs ? Number(timeoutMs) : undefined, parameters };
}

function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    throw invalid("The prefix of the URL has a stray %. Write it as %25.");
  }
}
