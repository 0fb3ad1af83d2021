// The URLs of stores on the network. No message repeats a URL, since someone may have put a secret in it.
import { invalid } from "@firn/core/storage";
import type { AzureStoreOptions } from "@firn/storage-azure";
import type { S3Address } from "@firn/storage-s3";

interface Scheme {
  readonly name: string;
  readonly form: string;
  readonly parameters: readonly string[];
  readonly variables: string;
}

const S3: Scheme = {
  name: "S3",
  form: "s3://bucket/prefix, with any host in ?endpoint=http://host:9000",
  parameters: ["endpoint", "region", "timeoutMs", "unquotedTags"],
  variables: "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
};
const AZURE: Scheme = {
  name: "Azure",
  form: "az://container/prefix",
  parameters: ["endpoint", "timeoutMs"],
  variables: "AZURE_STORAGE_CONNECTION_STRING",
};

export function parseS3Url(url: string): S3Address {
  const { top: bucket, parameters, ...rest } = parse(url, S3);
  const [region, unquotedTags] = ["region", "unquotedTags"].map((name) => parameters.get(name) ?? undefined);
  if (region !== undefined && !/^[\w-]+$/.test(region)) throw invalid("The region must be a name such as us-east-1.");
  if (![undefined, "true", "false"].includes(unquotedTags)) throw invalid("unquotedTags must be true or false.");
  return { bucket, ...rest, region, unquotedTags: unquotedTags === "true" };
}

export function parseAzureUrl(url: string): AzureStoreOptions {
  const { top: container, prefix, endpoint, timeoutMs } = parse(url, AZURE);
  if (endpoint?.includes("?")) throw invalid(noSecrets(AZURE));
  return { container, prefix, endpoint, timeoutMs };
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
  if (!/^[\w.-]+$/.test(top)) throw invalid(`An ${scheme.name} URL is ${scheme.form}.`);
  const parameters = new URLSearchParams(query);
  if ([...parameters.keys()].some((name) => !scheme.parameters.includes(name)))
    throw invalid(
      `An ${scheme.name} URL takes only the parameters ${scheme.parameters.join(", ")}. ${noSecrets(scheme)}`,
    );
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
