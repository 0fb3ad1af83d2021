// What tables there are, without their rows.
import { invalid, mapLimited, messageOf, throwIfAborted } from "@firn/core/base";
import { lookUp } from "@firn/core/calls";
import { isInstant } from "@firn/core/time";
import type { Description } from "@firn/firndb";
import { indexTypeOf, rangeOf } from "@firn/output";
import type { Summary } from "../wire.ts";
import { type Answer, type Ask, type Context, columnInfo, optionsOf } from "./context.ts";

const MAX_SUMMARIES = 200;
const WIDTH = 32;

/** One table that cannot be read does not hide the others. */
export function summaries(
  { library, signal }: Context,
  { symbols, asOf }: Ask<"summaries">,
): Promise<Answer<"summaries">> {
  if (symbols.length > MAX_SUMMARIES) throw invalid(`Ask for at most ${MAX_SUMMARIES} tables at a time.`);
  return mapLimited(symbols, WIDTH, (symbol) =>
    lookUp(library, symbol, { asOf, signal }).then(summaryOf, (error: unknown) => {
      throwIfAborted(signal);
      return { problem: messageOf(error) };
    }),
  );
}

export async function table({ library, signal }: Context, { symbol, asOf }: Ask<"table">): Promise<Answer<"table">> {
  const description = await lookUp(library, symbol, { asOf, signal });
  const { schema, index, rules, segments } = description;
  return {
    ...summaryOf(description),
    columns: schema.fields.map(columnInfo),
    index,
    hasTimes: index !== null && isInstant(indexTypeOf(description)!),
    key: rules?.key ? [...new Set([index ?? [], rules.key].flat())] : null,
    notNull: rules?.notNull ?? [],
    checks: Object.entries(rules?.checks ?? {}),
    segments,
  };
}

export async function metadata(context: Context, ask: Ask<"metadata">): Promise<string> {
  const { asOf, signal } = optionsOf(context, ask);
  return JSON.stringify((await context.library.readMetadata(ask.symbol, { asOf, signal })).metadata, null, 2);
}

function summaryOf(description: Description): Summary {
  const { version, committedAt, knownAt, operation, author = null, message, rows, bytes } = description;
  return { version, committedAt, knownAt, operation, author, message, rows, bytes, range: rangeOf(description) };
}
