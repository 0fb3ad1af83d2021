// `firn write` of a CSV file, beside its parser alone.
import { createReadStream, createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import Papa from "papaparse";
import { Dice } from "../test/support/dice.ts";
import { firn } from "../test/support/processes.ts";
import { markdown, median, rounded, timed, withFolder } from "./measure.ts";

const REPORT_PEAK = `--import=data:text/javascript,${encodeURIComponent(
  'import fs from "node:fs"; process.on("exit", () => console.log(/VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]))',
)}`;

const STYLES = {
  plain: (time, prices, size, ticker) => [time, ...prices, size, ticker].join(),
  "quoted, with decimal commas and dotted dates": (time, prices, size, ticker) =>
    [
      time.replace(/(....)-(..)-(..)T(.*)Z/, "$3.$2.$1 $4"),
      ...prices.map((price) => price.replace(".", ",")),
      size,
      ticker,
    ]
      .map((field) => `"${field}"`)
      .join(";"),
};

function* lines(rows, style) {
  const { below } = new Dice(1);
  yield `${["ts", "open", "high", "low", "close", "size", "ticker"].join(style === "plain" ? "," : ";")}\n`;
  for (let row = 0; row < rows; row += 10_000) {
    const line = (_, at) =>
      STYLES[style](
        new Date(Date.UTC(2024, 0, 20) + (row + at) * 7).toISOString(),
        [0, 1, 2, 3].map(() => (90 + below(2000) / 100).toFixed(2)),
        1 + below(1000),
        `T${below(500)}`,
      );
    yield `${Array.from({ length: 10_000 }, line).join("\n")}\n`;
  }
}

async function bare(path, delimiter) {
  let rows = -1;
  await pipeline(
    createReadStream(path),
    Papa.parse(Papa.NODE_STREAM_INPUT, { delimiter }).on("data", () => rows++),
  );
  return rows;
}

export default function run() {
  return withFolder(async (folder) => {
    const [path, table] = [join(folder, "ticks.csv"), []];
    for (const [rows, style] of [...Object.keys(STYLES).map((name) => [1_000_000, name]), [10_000_000, "plain"]]) {
      await pipeline(lines(rows, style), createWriteStream(path));
      const [ours, theirs, peaks] = [[], [], []];
      for (let n = 0; n < (rows > 1_000_000 ? 1 : 3); n++) {
        const env = { ...process.env, NODE_OPTIONS: REPORT_PEAK };
        const load = await timed(() =>
          firn(["write", "ticks", path, "--index", "ts", "--store", join(folder, "store")], { env }),
        );
        const parsed = await timed(() => bare(path, style === "plain" ? "," : ";"));
        const [report, peakKb] = load.result.stdout.split("\n");
        if (parsed.result !== rows || !report.includes(` ${rows.toLocaleString("en-US")} rows`))
          throw new Error(report + load.result.stderr);
        ours.push(load.ms / 1000);
        theirs.push(parsed.ms / 1000);
        peaks.push(Math.round(peakKb / 1024));
      }
      table.push([
        `${rows.toLocaleString("en-US")} ticks, ${style}`,
        ...[median(theirs), median(ours), median(ours) / median(theirs)].map(rounded),
        Math.max(...peaks),
      ]);
    }
    console.log(markdown(["CSV", "Papa Parse alone, s", "firn write, s", "Ratio", "Peak MB"], table));
  });
}
