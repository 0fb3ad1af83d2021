// Keeps a mirror of some symbols as Parquet files, in which each is both a Delta table and an Iceberg table.
import type { Library, LongCallOptions, Moment, ObjectStore, SymbolChoice } from "@firn/core";
import { ByteBudget, compare, FirnError, hasCode, invalid, mapLimited, quote, quoteAll, say } from "@firn/core/base";
import {
  aBackend,
  aboutSymbol,
  aDuration,
  aMoment,
  type Call,
  chosen,
  findMembers,
  handleOf,
  type LibraryCall,
  type Member,
  oneOf,
  restartingAll,
  SYMBOL_CHOICE,
  withViews,
} from "@firn/core/calls";
import { lakeFieldsOf, type Nanoseconds } from "./fields.ts";
import { folderNameOf, folderStartOf, type Loaded, TableFolder } from "./folder.ts";
import { metadataPath } from "./iceberg.ts";
import { mirror } from "./mirror.ts";
import { Target } from "./target.ts";

const DEFAULT_GRACE_MS = 24 * 3600 * 1000;
const WIDTH = 16;
const MAX_REASONS = 5;

export interface ExportOptions extends SymbolChoice, LongCallOptions {
  readonly asOf?: Moment | undefined;
  /**
   * What becomes of times in nanoseconds, which neither format has. By default they are `exact`: microseconds, or `E_SCHEMA`
   * if that would change one. `truncate` drops the last three digits, and `integer` gives the count of nanoseconds.
   */
  readonly nanoseconds?: Nanoseconds | undefined;
  /** How long a commit stays readable once another has replaced it. By default a day. */
  readonly graceMs?: number | undefined;
}

export interface ExportedTable {
  readonly symbol: string;
  readonly version: number;
  /** The Delta table's folder. */
  readonly url: string;
  /** The latest metadata file of the Iceberg table. */
  readonly iceberg: string;
  /** How many Parquet files of rows this run has stored. */
  readonly filesWritten: number;
}

export interface ExportResult {
  /** Sorted by symbol. */
  readonly tables: ExportedTable[];
  /** The symbols that have gone, and whose tables this run has emptied. */
  readonly deleted: string[];
}

const CHECKS = {
  ...SYMBOL_CHOICE,
  asOf: aMoment,
  nanoseconds: oneOf("exact", "truncate", "integer"),
  graceMs: aDuration,
};

export function exportTo(
  library: Library,
  backend: ObjectStore,
  given: ExportOptions | undefined,
): Promise<ExportResult> {
  const handle = handleOf(library);
  return handle.run({ name: "exportTables", verb: "export the tables", options: CHECKS }, given, (call, options) => {
    if (!aBackend(backend, "target").url)
      throw invalid("The target must be a folder or a bucket, which other programs can reach.");
    return new Run(call, handle.connection.callElsewhere(call, backend), library, options).run();
  });
}

class Run {
  readonly #call: LibraryCall;
  /** The same call, on the target. */
  readonly #there: Call;
  readonly #target: Target;
  readonly #options: ExportOptions;
  readonly #budget: ByteBudget;
  readonly #result: ExportResult = { tables: [], deleted: [] };

  constructor(call: LibraryCall, there: Call, { name, branchName }: Library, options: ExportOptions) {
    this.#call = call;
    this.#there = there;
    this.#target = new Target(there, { id: call.config.id, library: name, branch: branchName });
    this.#options = options;
    this.#budget = new ByteBudget(call.tuning.bytesInFlight);
  }

  /** A table that fails does not hold up the others, whose deletes and erasures must still reach the target. */
  async run(): Promise<ExportResult> {
    const { symbols, prefix = symbols ? undefined : "" } = chosen(this.#options);
    const states = await this.#loadStates();
    const members = new Map((await this.#find({ symbols, prefix })).map((member) => [member.symbol, member]));
    // Only a symbol that has been deleted is a reason to empty its table, and not a moment that was given by mistake.
    const { asOf } = this.#options;
    const absent = symbols?.find((symbol) => !members.has(symbol) && (asOf !== undefined || !states.has(symbol)));
    if (absent !== undefined || (asOf !== undefined && members.size === 0))
      throw new FirnError(
        "E_NO_SUCH_SYMBOL",
        `There ${asOf === undefined ? "is" : "was"} no ${absent === undefined ? "such symbol" : `symbol ${quote(absent)}`}${asOf === undefined ? "" : " at that moment"}.`,
      );

    const due = [...new Set([...members.keys(), ...states.keys()])].sort();
    this.#call.advance({ totalSymbols: due.length });
    const failures = new Map<string, unknown>();
    await mapLimited(due, WIDTH, async (symbol) => {
      await this.#export(symbol, states.get(symbol), members.get(symbol)).catch((error: unknown) => {
        if (!hasCode(error, "E_SCHEMA", "E_CONFLICT", "E_CORRUPT")) throw aboutSymbol(symbol, error);
        failures.set(symbol, error);
      });
      this.#call.advance({ symbols: 1 });
    });
    if (failures.size > 0) throw failureOf(failures, due.length);
    const { tables, deleted } = this.#result;
    return { tables: tables.sort((a, b) => compare(a.symbol, b.symbol)), deleted: deleted.sort() };
  }

  /** Those of the chosen symbols that the target has. */
  async #loadStates(): Promise<Map<string, Loaded>> {
    const { symbols, prefix = "", has } = chosen(this.#options);
    const [named, start] = [symbols && new Set(symbols.map(folderNameOf)), folderStartOf(prefix)];
    const folders = (await this.#target.inspect()).filter((name) => named?.has(name) ?? name.startsWith(start));
    const all = await mapLimited(folders, 4 * WIDTH, (name) => new TableFolder(this.#there, name).load());
    return new Map(
      all.flatMap((loaded) => (loaded && has(loaded.state.symbol) ? [[loaded.state.symbol, loaded]] : [])),
    );
  }

  /** They show all of a transaction or none of it. */
  #find(symbols: SymbolChoice): Promise<Member[]> {
    const choice = { ...symbols, asOf: this.#options.asOf, missing: "skip" as const };
    return restartingAll(() => withViews(this.#call, [choice], (call) => findMembers(call, choice)));
  }

  async #export(symbol: string, first: Loaded | undefined, firstMember: Member | undefined): Promise<void> {
    const { nanoseconds = "exact", graceMs = DEFAULT_GRACE_MS } = this.#options;
    const folder = new TableFolder(this.#there, folderNameOf(symbol));
    let starts = 0;
    await restartingAll(async () => {
      const isFirst = starts++ === 0;
      const loaded = isFirst ? first : await folder.load();
      const [member] = isFirst ? [firstMember] : await this.#find({ symbols: [symbol] });
      if (!member && !loaded) return;
      const source = member && {
        call: member.call,
        root: member.found.root,
        version: member.found.version.version,
        mark: `${member.found.version.version} ${member.tag}`,
        nanoseconds,
        budget: this.#budget,
      };
      // A table that cannot be exported leaves no trace.
      if (source) lakeFieldsOf(source.root.schema.fields, nanoseconds);
      await this.#target.claim();
      const state = await mirror({ symbol, folder, loaded, source, graceMs, now: () => this.#there.clock.now() });
      const { url, location, filesWritten } = folder;
      const iceberg = `${location}/${metadataPath(state.lastMetadata)}`;
      if (source) this.#result.tables.push({ symbol, version: source.version, url, iceberg, filesWritten });
      else if (state.lastCommit > loaded!.state.lastCommit) this.#result.deleted.push(symbol);
    });
  }
}

function failureOf(failures: ReadonlyMap<string, unknown>, tables: number): FirnError {
  const symbols = [...failures.keys()].sort();
  const errors = symbols.slice(0, MAX_REASONS).map((symbol) => aboutSymbol(symbol, failures.get(symbol)) as FirnError);
  const reasons = errors.map(({ phrase }) => phrase).reduce((all, reason) => say`${all} ${reason}`);
  const also = symbols.length > MAX_REASONS ? ` ${quoteAll(symbols.slice(MAX_REASONS))} failed too.` : "";
  return errors[0]!.withMessage(
    say`${reasons}${also}${tables > failures.size ? " The other tables are up to date." : ""}`,
  );
}
