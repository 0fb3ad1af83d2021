// Merges a symbol's small segments and version keys, in one commit that issues no version.
import type { Library } from "@firn/core";
import type { LibraryCall, SymbolCall } from "@firn/core/call";
import { columnBytes, nullColumn } from "@firn/core/columns/column";
import { commit } from "@firn/core/commit/commit-loop";
import { noSuchSymbol, restarting, rootOf } from "@firn/core/library/find-version";
import { handleOf } from "@firn/core/library/library";
import { aBoolean, strings } from "@firn/core/library/options";
import { sum } from "@firn/core/lists";
import { isSmall, type Root, type Segment } from "@firn/core/table/nodes";
import { SegmentSink } from "@firn/core/table/segment-sink";
import { readSegments, TableWriter } from "@firn/core/table/table-writer";
import { allSegments, countRows, writeTree } from "@firn/core/table/tree";
import { fullSpans } from "@firn/core/version-map/merging";
import type { Base } from "@firn/core/version-map/ref";
import { VersionMap } from "@firn/core/version-map/version-map";
import { quote } from "@firn/core/wording";
import type { Compacted, CompactOptions, CompactReport } from "./reports.ts";
import { eachSymbol, namedSymbols, storedSymbols } from "./symbols.ts";

/** Each holds up to the store's budget of bytes. */
const WIDTH = 4;
/** Writers go first: after losing this many races, the symbol is left for the next run. */
const MAX_ATTEMPTS = 25;

type Outcome = Compacted | { readonly busy: string } | undefined;

/** Some neighbouring segments, and the fewer that hold the same rows. */
interface Merge {
  readonly from: readonly Segment[];
  readonly to: readonly Segment[];
}

/**
 * Makes reads quicker by merging each symbol's small segments and version keys. Rows, versions and times stay the same.
 * The old objects are freed by a later sweep. A symbol that fails is listed among the problems, and does not stop the rest.
 */
export async function compact(library: Library, options: CompactOptions = {}): Promise<CompactReport> {
  const spec = {
    verb: "compact the library",
    writes: !options?.dryRun,
    options: { symbols: strings, dryRun: aBoolean },
  };
  return handleOf(library).run(spec, options, async (call) => {
    const { dryRun = false } = options;
    await (dryRun ? call.confirmExists() : call.confirmWritable());
    const symbols = namedSymbols(options.symbols) ?? (await storedSymbols(call, []));
    const { results, problems } = await eachSymbol(call, symbols, WIDTH, async (each): Promise<Outcome> => {
      const needed = await foresee(each, options.symbols !== undefined);
      return needed && !dryRun ? compactSymbol(each) : needed;
    });
    const compacted = results.filter((result) => result !== undefined && "symbol" in result);
    const busy = results.flatMap((result) => (result && "busy" in result ? [result.busy] : []));
    return { ok: problems.length === 0, dryRun, compacted, busy, problems };
  });
}

function foresee(call: SymbolCall, mustExist: boolean): Promise<Compacted | undefined> {
  return restarting(
    () => new VersionMap(call).load(call.symbol),
    async (base) => {
      if (!base.ref.latest && mustExist) throw noSuchSymbol();
      const { root, segments } = await tableOf(call, base);
      const mergedCount = (run: readonly Segment[]): number =>
        Math.ceil(
          Math.max(
            countRows(run) / call.config.rowsPerSegment,
            sum(run, (segment) => mergedBytes(root!, segment)) / call.tuning.segmentBytes,
          ),
        );
      return describe(
        call,
        base,
        segments.length,
        segments.length - sum(smallRuns(call, root, segments), (run) => run.length - mergedCount(run)),
      );
    },
  );
}

async function compactSymbol(call: SymbolCall): Promise<Outcome> {
  let [attempts, merges]: [number, Merge[]] = [0, []];
  let sink: SegmentSink | undefined;
  const outcome = await commit<Outcome>(call, call.symbol, async ({ map, base, uploads, beginAttempt }) => {
    if (++attempts > MAX_ATTEMPTS) return { result: { busy: call.symbol } };
    const ownSink = sink ?? new SegmentSink(call, uploads);
    sink = ownSink;
    const { root, segments } = await tableOf(call, base);
    // After a lost race, the merges whose segments the writer left alone still hold. Starting over would only lose again.
    let children = substitute(
      segments,
      merges.filter(({ to }) => to.every((segment) => ownSink.stillFits(segment))),
    );
    if (root && children.length === segments.length) {
      merges = [];
      for (const run of smallRuns(call, root, segments)) merges.push(await merge(call, ownSink, root, run));
      children = substitute(segments, merges);
    }
    const result = describe(call, base, segments.length, children.length);
    if (merges.some(({ from, to }) => to.length >= from.length)) uploads.markWaste();
    if (!result) return { result };
    const page =
      root && children.length < segments.length ? writeTree(call, uploads, { ...root, children }) : undefined;
    return { swap: await map.compact(await beginAttempt(), page), result };
  });
  if (outcome && "symbol" in outcome) {
    call.logger.debug(
      `Compacted ${quote(call.symbol)} from ${outcome.segmentsBefore} segments to ${outcome.segmentsAfter}.`,
    );
  }
  return outcome;
}

async function tableOf(
  call: SymbolCall,
  base: Base,
): Promise<{ root: Root | undefined; segments: readonly Segment[] }> {
  const root = base.ref.latest ? await rootOf(call, base, base.ref.latest) : undefined;
  return { root, segments: await allSegments(call, root?.children ?? []) };
}

/** `undefined` if there is nothing to do. */
function describe(
  call: SymbolCall,
  { ref }: Base,
  segmentsBefore: number,
  segmentsAfter: number,
): Compacted | undefined {
  const open = ref.spans.length - fullSpans(ref.spans, call.tuning);
  const versionKeysMerged = open > 1 ? open : 0;
  return segmentsAfter < segmentsBefore || open > 1
    ? { symbol: call.symbol, segmentsBefore, segmentsAfter, versionKeysMerged }
    : undefined;
}

/** Each stretch of two or more small segments. */
function smallRuns(call: LibraryCall, root: Root | undefined, segments: readonly Segment[]): Segment[][] {
  const runs: Segment[][] = [[]];
  for (const segment of segments) {
    if (isSmall({ rows: segment.rows, rawBytes: mergedBytes(root!, segment) }, call)) runs.at(-1)!.push(segment);
    else runs.push([]);
  }
  return runs.filter((run) => run.length > 1);
}

/** What a segment's rows take under the table's schema, which may have more columns and wider ones. */
function mergedBytes({ schema }: Root, segment: Segment): number {
  if (segment.schema === schema) return segment.rawBytes;
  const rowBytes = ({ fields }: Root["schema"]): number =>
    sum(fields, ({ type }) => columnBytes(nullColumn(type, 64))) / 64;
  return segment.rawBytes + segment.rows * (rowBytes(schema) - rowBytes(segment.schema));
}

async function merge(call: SymbolCall, sink: SegmentSink, root: Root, from: readonly Segment[]): Promise<Merge> {
  const writer = new TableWriter(call, sink, root, "even");
  await writer.addAll(readSegments(call, from, root));
  return { from, to: (await writer.finish()) as Segment[] };
}

function substitute(segments: readonly Segment[], merges: readonly Merge[]): Segment[] {
  const byFirst = new Map(
    merges.filter(({ from, to }) => to.length < from.length).map((each) => [each.from[0]!.name, each]),
  );
  const result: (readonly Segment[])[] = [];
  for (let at = 0; at < segments.length; ) {
    const found = byFirst.get(segments[at]!.name);
    const holds = found?.from.every(({ name }, offset) => segments[at + offset]?.name === name) ? found : undefined;
    result.push(holds?.to ?? [segments[at]!]);
    at += holds?.from.length ?? 1;
  }
  return result.flat();
}
