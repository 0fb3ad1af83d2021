import type { ColumnChanges } from "@firn/firndb";
import { Bool, type DataType, DateDay, Decimal, Float64, Int64, Timestamp, TimeUnit, Utf8 } from "apache-arrow";
import { InvalidArgumentError } from "commander";
import { gathering, itemsIn, names } from "../flags.ts";
import type { Commands, Target } from "./commands.ts";
import { addCommitFlags, type CommitFlags, commitOptionsIn, reportCommit } from "./commit-flags.ts";

const TYPES = "text, int, float, bool, date, timestamp, timestamp[ms,UTC] or decimal[18,4]";
const SIMPLE: Record<string, () => DataType> = {
  text: () => new Utf8(),
  int: () => new Int64(),
  float: () => new Float64(),
  bool: () => new Bool(),
  date: () => new DateDay(),
  timestamp: () => new Timestamp(TimeUnit.MILLISECOND, "UTC"),
};
const UNITS = ["s", "ms", "us", "ns"];

export function addAlterCommand(commands: Commands): void {
  const description = "Add, rename, drop or widen columns, without rewriting any rows";
  const command = commands
    .addOnSymbol("alter <symbol>", description, "firn alter wti --rename Price=usd --add source=text", alter)
    .option("--add <name=type,…>", `new columns, null in the stored rows: ${TYPES}`, gathering(added))
    .option("--rename <old=new,…>", "new names, for the index too", gathering(renamed))
    .option("--drop <a,b>", "columns to drop; older versions keep them", gathering(dropped))
    .option("--widen <name=type,…>", "wider types, which hold all the stored values", gathering(added));
  addCommitFlags(command);
}

async function alter({ context, library, symbol }: Target, flags: CommitFlags & ColumnChanges): Promise<void> {
  const { add, rename, drop, widen } = flags;
  if (!add && !rename && !drop && !widen) context.refuse("give --add, --rename, --drop or --widen");
  const options = { ...commitOptionsIn(flags), ...context.callOptions };
  reportCommit(context, await library.alter(symbol, { add, rename, drop, widen }, options), flags);
}

function added(text: string, earlier: Record<string, DataType> = {}): Record<string, DataType> {
  const advice = `Give pairs such as volume=int. The types are ${TYPES}.`;
  const pairs = itemsIn(text, /(.+?)=([a-z]+(?:\[[^\]]*\])?)(?:,|$)/gy, advice).map(([name, word]) => {
    const type = typeOf(word!);
    if (!type) throw new InvalidArgumentError(advice);
    return [name!, type] as const;
  });
  return withPairs(earlier, pairs);
}

function typeOf(word: string): DataType | undefined {
  if (Object.hasOwn(SIMPLE, word)) return SIMPLE[word]!();
  const [, unit, zone] = /^timestamp\[(s|ms|us|ns)(?:, ?(.+))?\]$/.exec(word) ?? [];
  if (unit) return new Timestamp(UNITS.indexOf(unit), zone);
  const [precision = 0, scale = 0] = (/^decimal\[(\d\d?), ?(\d\d?)\]$/.exec(word) ?? []).slice(1).map(Number);
  return precision > 0 && precision <= 38 && scale <= precision ? new Decimal(scale, precision, 128) : undefined;
}

function renamed(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = itemsIn(text, /([^=]+)=([^,=]+)(?:,|$)/gy, "Give pairs such as px=price.");
  return withPairs(earlier, pairs as [string, string][]);
}

function dropped(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...names(text)];
}

function withPairs<T>(earlier: Record<string, T>, pairs: readonly (readonly [string, T])[]): Record<string, T> {
  const all = [...Object.entries(earlier), ...pairs];
  if (new Map(all).size < all.length) throw new InvalidArgumentError("It names a column twice.");
  return Object.fromEntries(all);
}
