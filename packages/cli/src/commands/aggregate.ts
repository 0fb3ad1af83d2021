import { FirnError } from "@firn/core/base";
import { anAggregate } from "@firn/core/calls";
import type { Aggregate, Grouping } from "@firn/firndb";
import { InvalidArgumentError, Option } from "commander";
import type { Context } from "../context.ts";
import { gathering, itemsIn, names } from "../flags.ts";
import type { Commands } from "./commands.ts";
import { addVersionFlags } from "./moment-flags.ts";
import { addOutputFlags, type OutputFlags, outputOf } from "./output-flags.ts";
import { addPanelFlags, checkChoice, type PanelFlags, panelIn } from "./panel-flags.ts";
import { addBoundFlags, addWhereFlag, pinned, selectionIn } from "./row-flags.ts";

type AggregateFlags = PanelFlags & OutputFlags & Grouping;

const NAME = String.raw`("(?:[^"]|"")*"|[^\s"=(),](?:[^"=(),]*[^\s"=(),])?)`;
const VALUE = new RegExp(
  String.raw`\s*(?:${NAME}\s*=\s*)?(\w+)\s*\(\s*${NAME}\s*(?:,\s*${NAME}\s*)?\)\s*(?:,|$)`,
  "gy",
);

export function addAggregateCommand(commands: Commands): void {
  const example = 'firn aggregate wti --every 1y --values "mean(Price), close=last(Price), p95=quantile(Price, 0.95)"';
  const description = "Summarize rows by time bars, by columns, or as a whole";
  const functions =
    "each as name=function(column). The functions are count, countDistinct, sum, mean, median, std, min, max, first, " +
    "last, quantile(column, share) and weightedMean(column, weights)";
  const command = commands
    .add("aggregate [symbol]", description, example, aggregate)
    .requiredOption("--values <list>", functions, gathering(valuesIn))
    .option("--by <a,b>", "the columns whose values make a group", names)
    .option("--every <length>", "the length of a bar, such as 15m, 1d or 1mo")
    .option("--time-zone <zone>", "whose calendar the bars follow (default: that of the index)")
    .option("--offset <time>", "when a day starts, such as 6h or 9h30m")
    .addOption(new Option("--label <end>", "the end that names a bar (default: start)").choices(["start", "end"]))
    .addOption(new Option("--closed <end>", "the end that a bar includes (default: start)").choices(["start", "end"]))
    .addOption(new Option("--empty <what>", "bars without rows (default: skip)").choices(["skip", "keep", "previous"]));
  addOutputFlags(addPanelFlags(addWhereFlag(addBoundFlags(addVersionFlags(command), "to take"))));
}

/** The flag may be given again. A value without a name is called after its column and function. */
function valuesIn(text: string, earlier: Grouping["values"] = {}): Grouping["values"] {
  const advice = 'Give a list such as "close=last(price), sum(size)". Put unusual names in double quotes.';
  const values = new Map(Object.entries(earlier));
  for (const parts of itemsIn(text, VALUE, advice)) {
    const [given, fn, column, more] = parts.map((part: string | undefined) =>
      part?.startsWith('"') ? part.slice(1, -1).replaceAll('""', '"') : part,
    );
    const name = given ?? [column, fn, more ?? []].flat().join("_");
    if (values.has(name)) throw new InvalidArgumentError(`Two values have the name ${name}.`);
    if (column === "*")
      throw new InvalidArgumentError("To count rows, count a column without nulls, such as the index.");
    const argument =
      more === undefined ? [] : [fn === "quantile" && Number.isFinite(Number(more)) ? Number(more) : more];
    try {
      values.set(name, anAggregate([column, fn, ...argument], name) as unknown as Aggregate);
    } catch (error) {
      if (!(error instanceof FirnError)) throw error;
      const subject = ({ name: path }: { name?: string }): string =>
        path?.endsWith("[2]") ? `The last argument of ${fn}` : "The function";
      throw new InvalidArgumentError(
        String(error.phrase.reworded((hint) => (hint.kind === "option" ? subject(hint) : undefined))),
      );
    }
  }
  return Object.fromEntries(values);
}

async function aggregate(context: Context, [symbol]: string[], flags: AggregateFlags): Promise<void> {
  checkChoice(context, symbol, flags);
  const { print } = outputOf(context, flags);
  const { values, by, every, timeZone, offset, label, closed, empty } = flags;
  const grouping = { values, by, every, timeZone, offset, label, closed, empty, ...context.callOptions };
  const library = await context.library();
  const { table } = await (symbol === undefined
    ? library.aggregateMany({ ...(await panelIn(context, library, flags)), ...grouping })
    : context.withSymbol(symbol, async () => {
        const { asOf, description } = await pinned(context, library, symbol, flags);
        return library.aggregate(symbol, { asOf, ...selectionIn(context, flags, description), ...grouping });
      }));
  await print(table);
}
