import { extname } from "node:path";
import { invalid, quote } from "@firn/core/base";
import type { Description, Moment } from "@firn/firndb";
import { extentOf, isNumeric, type Layer, requireNumbers, traceLayers } from "@firn/output";
import { Option } from "commander";
import type { Context } from "../context.ts";
import { count, versionOrTime } from "../flags.ts";
import { toFile, toStandardOutput } from "../output/destination.ts";
import type { Commands, Target } from "./commands.ts";
import type { VersionFlags } from "./moment-flags.ts";
import { addRowFlags, pinned, type RangeFlags, selectionIn } from "./row-flags.ts";

interface PlotFlags extends VersionFlags, RangeFlags {
  readonly against?: Moment | number;
  readonly output?: string;
  readonly format?: "text" | "svg";
  readonly width?: number;
  readonly height?: number;
}

const MAX_LINES = 6;
const MAX_SIZE = 5000;

export function addPlotCommand(commands: Commands): void {
  const example = "firn plot co2 --columns Average --against 0 --output co2.svg";
  const description = "Draw columns over the index, in the terminal or as SVG";
  const command = commands.addOnSymbol("plot <symbol>", description, example, plot);
  addRowFlags(command)
    .option("--against <version|time>", "draw another version too", versionOrTime)
    .option("-o, --output <file>", "write to a file")
    .addOption(new Option("--format <format>", "default: svg with --output, else text").choices(["text", "svg"]))
    .option("--width <n>", "in characters, or for SVG in pixels", count)
    .option("--height <n>", "likewise", count);
}

async function plot({ context, library, symbol }: Target, flags: PlotFlags): Promise<void> {
  // Other commands start sooner without the libraries that these two load.
  const { drawSvg, SVG_SIZE } = await import("../plot/svg.ts");
  const { drawText } = await import("../plot/terminal.ts");
  const { output, against } = flags;
  if (output !== undefined && !flags.format && extname(output).toLowerCase() !== ".svg")
    context.refuse("--output takes an .svg file, unless --format says otherwise");
  const isSvg = (flags.format ?? (output === undefined ? "text" : "svg")) === "svg";
  const usual = isSvg
    ? SVG_SIZE
    : { width: Math.min(process.stdout.columns || 100, 160), height: Math.min((process.stdout.rows || 24) - 2, 24) };
  const least = isSvg ? { width: 300, height: 150 } : { width: 40, height: 8 };
  const [width, height] = (["width", "height"] as const).map((side) => {
    const length = flags[side] ?? Math.max(usual[side], least[side]);
    return length >= least[side] && length <= MAX_SIZE
      ? length
      : context.refuse(`--${side} must lie between ${least[side]} and ${MAX_SIZE}`);
  }) as [number, number];

  const versions = [await pinned(context, library, symbol, flags)];
  if (against !== undefined) versions.unshift(await pinned(context, library, symbol, { asOf: against }));
  const descriptions = versions.map(({ description }) => description);
  const columns = columnsToDraw(context, descriptions, flags.columns);
  const layers = versions.map(
    ({ asOf, description }): Layer => ({
      library,
      description,
      options: { asOf, columns, ...selectionIn(context, flags, description), ...context.callOptions },
    }),
  );
  const extent = await extentOf(layers);
  if (!extent) throw invalid(`${quote(symbol)} has no such rows to draw.`);
  const chart = await traceLayers(layers, columns, extent, isSvg ? width : 8 * width);
  if (chart.least > chart.most) throw invalid(`Those rows of ${quote(symbol)} have no value to draw.`);
  const picture = [isSvg ? drawSvg(chart, width, height) : drawText(chart, width, height, output === undefined)];
  await (output === undefined ? toStandardOutput(picture, context) : toFile(output, picture, context.signal));
}

function columnsToDraw(
  context: Context,
  versions: readonly Description[],
  asked: readonly string[] | undefined,
): string[] {
  const { schema, index, symbol } = versions.at(-1)!;
  for (const { name, type } of schema.fields) if (asked?.includes(name) && name !== index) requireNumbers(name, type);
  const isEverywhere = (name: string): boolean =>
    versions.every((each) => each.schema.fields.some((field) => field.name === name && isNumeric(field.type)));
  const columns = [...new Set(asked ?? (schema.names as string[]).filter(isEverywhere))].filter(
    (name) => name !== index,
  );
  if (columns.length === 0) throw invalid(`${quote(symbol)} has no column of numbers to draw.`);
  const most = MAX_LINES / versions.length;
  if (asked && columns.length > most) context.refuse(`a plot has room for ${MAX_LINES} lines`);
  if (columns.length > most)
    context.logger.warn(`Drawing the first ${most} of ${columns.length} columns. Choose with --columns.`);
  return columns.slice(0, most);
}
