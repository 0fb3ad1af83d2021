// Merges a symbol's small segments and version keys, erases dropped columns, or changes its encoding, in one commit that issues no version.

import type { Encoding, Library } from "@firn/core";
import { groupBy, quote, sum } from "@firn/core/base";
import {
  aBoolean,
  anEncoding,
  chosen,
  handleOf,
  noSuchSymbol,
  rootOf,
  SYMBOL_CHOICE,
  type SymbolCall,
  withRef,
} from "@firn/core/calls";
import {
  allSegments,
  encodingOf,
  hasDroppedColumn,
  identityOf,
  type Root,
  readSegments,
  type Segment,
  SegmentSink,
  TableWriter,
  writeTree,
} from "@firn/core/table";
import { type Base, type Change, commit, fullSpans, type Uploads } from "@firn/core/versions";
import type { Compacted, CompactOptions, CompactReport } from "./reports.ts";
import { countAfter, planConversions, planErasures, planMerges, type Rewrite } from "./rewrites.ts";
import { eachSymbol, storedSymbols } from "./symbols.ts";
import { whySkipped } from "./upgrade.ts";

/** Each holds up to the store's budget of bytes. */
const WIDTH = 4;
/** Writers go first: after losing this many races, the symbol is left for the next run. */
const MAX_ATTEMPTS = 25;

type Outcome = Compacted | { readonly busy: string } | undefined;

/** Some neighbouring segments, and the new ones that hold the same rows. */
interface Replacement {
  readonly from: readonly Segment[];
  readonly to: readonly Segment[];
  /** The table's, when they were written. */
  readonly schema: Root["schema"];
}

interface LatestTable {
  readonly root: Root | undefined;
  readonly segments: readonly Segment[];
}

/**
 * Makes reads quicker by merging each symbol's small segments and version keys. Rows, versions and times stay the same.
 * Segments that hold dropped columns are written again without them. The old objects are freed by a later sweep. A symbol that fails is listed among the problems, and does not stop the rest.
 */
export async function compact(library: Library, options: CompactOptions = {}): Promise<CompactReport> {
  const spec = {
    name: "compact",
    verb: "compact the library",
    writes: true,
    options: { ...SYMBOL_CHOICE, dryRun: aBoolean, encoding: anEncoding },
  };
  return handleOf(library).run(spec, options, async (call, options) => {
    const { dryRun = false, encoding } = options;
    await (dryRun ? call.confirmExists() : call.confirmWritable());
    const older = whySkipped(call.config.readFormat);
    if (older) return { ok: true, dryRun, compacted: [], busy: [], problems: [], ...older };
    // A branch leaves the symbols that it has not changed to the main line, unless it is told to convert them.
    const pinned = (encoding && call.origin?.pins.keys()) ?? [];
    const { symbols: named, has } = chosen(options);
    const symbols = named ?? [...new Set([...(await storedSymbols(call, [])), ...pinned])].filter(has).sort();
    const { results, problems } = await eachSymbol(call, symbols, WIDTH, async (each): Promise<Outcome> => {
      const needed = await estimate(each, encoding, options.symbols !== undefined);
      return needed && !dryRun ? compactSymbol(each, encoding) : needed;
    });
    const compacted = results.filter((result) => result !== undefined && "symbol" in result);
    const busy = results.flatMap((result) => (result && "busy" in result ? [result.busy] : []));
    return { ok: problems.length === 0, dryRun, compacted, busy, problems };
  });
}

function estimate(
  call: SymbolCall,
  encoding: Encoding | undefined,
  mustExist: boolean,
): Promise<Compacted | undefined> {
  return withRef(call, async (base) => {
    if (!base.ref.latest && mustExist) throw noSuchSymbol();
    const table = await latestTable(call, base);
    const saved = (rewrite: Rewrite): number => rewrite.from.length - countAfter(call, table.root!, rewrite);
    const segmentsAfter = table.segments.length - sum(planRewrites(call, table, encoding), saved);
    return describe(call, base, table.segments, segmentsAfter, encoding);
  });
}

async function compactSymbol(call: SymbolCall, encoding: Encoding | undefined): Promise<Outcome> {
  let attempts = 0;
  let replacements: Replacement[] = [];
  const plan: Change<Outcome>["plan"] = async (base, { uploads }) => {
    if (++attempts > MAX_ATTEMPTS) return { result: { busy: call.symbol } };
    const { root, segments } = await latestTable(call, base);
    // After a lost race, the replacements whose segments the writer left alone still hold. Starting over would only lose again.
    const names = segments.map((segment) => identityOf(segment));
    replacements = replacements.filter(
      ({ from, to, schema }) =>
        root?.schema.equals(schema) && isRunOf(names, from) && to.every(({ name }) => uploads.isSafe(name)),
    );
    const left = { root, segments: substitute(segments, replacements) };
    for (const rewrite of planRewrites(call, left, encoding, replacements.length === 0)) {
      const { from } = rewrite;
      const to = await write(call, uploads, root!, rewrite);
      const isConversion = encoding !== undefined && encodingOf(from[0]!) !== encoding;
      if (isConversion || from.some(hasDroppedColumn) || to.length < from.length)
        replacements.push({ from, to, schema: root!.schema });
      else uploads.markWaste();
    }
    const children = substitute(segments, replacements);
    const result = describe(call, base, segments, children.length, encoding);
    if (!result) return { result };
    const page = root && replacements.length > 0 ? writeTree(call, uploads, { ...root, children }) : undefined;
    return { update: { kind: "compact", page }, result };
  };
  const { result: outcome } = await commit(call, { plan });
  if (outcome && "symbol" in outcome) {
    call.logger.debug(
      `Compacted ${quote(call.symbol)} from ${outcome.segmentsBefore} segments to ${outcome.segmentsAfter}.`,
    );
  }
  return outcome;
}

async function latestTable(call: SymbolCall, base: Base): Promise<LatestTable> {
  const root = base.ref.latest ? await rootOf(call, base, base.ref.latest) : undefined;
  return { root, segments: await allSegments(call, root?.children ?? []) };
}

/** A conversion merges the small segments that it takes. The merges are of the others. */
function planRewrites(
  call: SymbolCall,
  { root, segments }: LatestTable,
  encoding: Encoding | undefined,
  mayMerge = true,
): Rewrite[] {
  if (!root) return [];
  const merges = mayMerge ? planMerges(call, root, segments) : [];
  const hasEncoding = ({ from }: Rewrite): boolean => from.every((segment) => encodingOf(segment) === encoding);
  const rewrites = encoding ? [...planConversions(call, segments, encoding), ...merges.filter(hasEncoding)] : merges;
  return [...rewrites, ...planErasures(call, segments, rewrites)];
}

/** `undefined` if there is nothing to do. */
function describe(
  call: SymbolCall,
  { ref }: Base,
  segments: readonly Segment[],
  segmentsAfter: number,
  encoding: Encoding | undefined,
): Compacted | undefined {
  const open = ref.spans.length - fullSpans(ref.spans, call.tuning);
  const segmentsConverted = encoding ? segments.filter((segment) => encodingOf(segment) !== encoding).length : 0;
  const segmentsTrimmed = segments.filter(hasDroppedColumn).length;
  if (segmentsAfter >= segments.length && open <= 1 && segmentsConverted + segmentsTrimmed === 0) return undefined;
  return {
    symbol: call.symbol,
    segmentsBefore: segments.length,
    segmentsAfter,
    versionKeysMerged: open > 1 ? open : 0,
    ...(encoding && { segmentsConverted }),
    ...(segmentsTrimmed > 0 && { segmentsTrimmed }),
  };
}

async function write(call: SymbolCall, uploads: Uploads, root: Root, rewrite: Rewrite): Promise<Segment[]> {
  const { from, encoding, rowsPerSegment } = rewrite;
  const writing = { ...call, config: { ...call.config, encoding, rowsPerSegment } };
  const writer = new TableWriter(writing, new SegmentSink(writing, uploads), root, "even");
  await writer.addAll(readSegments(call, from, root));
  return (await writer.finish()) as Segment[];
}

function isRunOf(names: readonly string[], run: readonly Segment[], at = names.indexOf(identityOf(run[0]!))): boolean {
  return run.every((segment, offset) => names[at + offset] === identityOf(segment));
}

function substitute(segments: readonly Segment[], replacements: readonly Replacement[]): Segment[] {
  const names = segments.map((segment) => identityOf(segment));
  // In a library that deduplicates, one segment may stand in several places.
  const byFirst = groupBy(replacements, ({ from }) => identityOf(from[0]!));
  const result: (readonly Segment[])[] = [];
  for (let at = 0; at < segments.length; ) {
    const found = byFirst.get(names[at]!)?.find(({ from }) => isRunOf(names, from, at));
    result.push(found?.to ?? [segments[at]!]);
    at += found?.from.length ?? 1;
  }
  return result.flat();
}
