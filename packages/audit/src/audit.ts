import type { Library, LongCallOptions } from "@firn/core";
import {
  compare,
  DamagedObject,
  FirnError,
  groupBy,
  invalid,
  MissingObject,
  mapLimited,
  printable,
  quote,
  show,
} from "@firn/core/base";
import { handleOf, type LibraryCall, must, onSymbol, strings } from "@firn/core/calls";
import { requireSnapshot, type StoredSnapshot } from "@firn/core/stored";
import { type Entry, type Head, StoredManifest, snapshotEntry, treeOf, WITNESS, witnessOf } from "./manifest.ts";
import { type Reached, reachedBy, storedHash } from "./reached.ts";
import { proofsOf, StoredTokens } from "./tokens.ts";

export interface AuditOptions extends LongCallOptions {
  /** As `seal` gave it. */
  readonly witness: string;
  /** By default, all. No other symbol's data is read. */
  readonly symbols?: readonly string[] | undefined;
}

export interface AuditProblem {
  /** `unsealed`: the snapshot reaches it, and the manifest does not have it. `manifest`: that does not match the witness. */
  readonly kind: "changed" | "missing" | "unsealed" | "token" | "manifest";
  /** Null for the snapshot itself and for the manifest. */
  readonly symbol: string | null;
  /** As the backend knows it. */
  readonly key: string;
  readonly problem: string;
}

export interface AuditReport {
  /** Whether there is no problem. */
  readonly ok: boolean;
  /** The number that were hashed again. */
  readonly objects: number;
  readonly problems: AuditProblem[];
}

const SYMBOLS_AT_ONCE = 8;
const OBJECTS_AT_ONCE = 32;

const CHECKS = {
  witness: must(
    "what seal gave: firn1- and 64 hex digits",
    (value) => typeof value === "string" && WITNESS.test(value.trim().toLowerCase()),
  ),
  symbols: strings,
};

/**
 * Hashes a snapshot's stored bytes again, and checks them against a witness. It trusts nothing else in the store, and
 * changes nothing. Whatever differs is a problem in the report.
 *
 * Fails with `E_NO_SUCH_SNAPSHOT`, with `E_NO_SUCH_SYMBOL` for a symbol that was not sealed, and if storage does.
 */
export async function audit(library: Library, snapshot: string, options: AuditOptions): Promise<AuditReport> {
  const spec = { name: "audit", verb: `audit the snapshot ${show(snapshot)}`, options: CHECKS };
  return handleOf(library).run(spec, options, async (call, options) => {
    CHECKS.witness(options.witness, "witness");
    if (options.symbols?.length === 0) throw invalid("`symbols` is empty, so nothing would be checked.");
    await call.confirmExists();
    const auditor = new Auditor(call);
    await auditor.run(snapshot, options.witness.trim().toLowerCase(), options.symbols);
    const problems = auditor.problems.sort((a, b) => compare(a.key, b.key));
    return { ok: problems.length === 0, objects: auditor.objects, problems };
  });
}

/** The parts of one seal. `head` has been checked against the witness. */
interface Seal {
  readonly manifest: StoredManifest;
  readonly head: Head;
  readonly tokens: StoredTokens;
}

class Auditor {
  readonly problems: AuditProblem[] = [];
  objects = 0;
  readonly #call: LibraryCall;

  constructor(call: LibraryCall) {
    this.#call = call;
  }

  async run(name: string, witness: string, asked: readonly string[] | undefined): Promise<void> {
    const stored = await this.#orReport(requireSnapshot(this.#call, name), ({ key, problem }) =>
      this.#report("changed", null, key, problem),
    );
    const seal = stored && (await this.#openSeal(stored, witness));
    if (!stored || !seal) return;

    const own = snapshotEntry(stored);
    const [sealed] = (await this.#entriesOf(seal, 0, null)) ?? [];
    if (sealed && (sealed.key !== own.key || sealed.sha256 !== own.sha256))
      this.#report(
        "changed",
        null,
        own.key,
        "has changed since it was sealed: it has other symbols, versions or metadata",
      );

    // The labels of rounds are not hashed. A false one leaves a symbol's objects without entries, which is reported.
    const rounds = groupBy([...seal.head.rounds.keys()].slice(1), (round) => seal.head.rounds[round]!.symbol ?? "");
    const roots = new Map(stored.snapshot.pins.map(({ symbol, version }) => [symbol, version.rootPage]));
    const symbols = [...new Set(asked ?? [...roots.keys(), ...rounds.keys()])];
    const stray = asked?.find((symbol) => !roots.has(symbol));
    if (stray !== undefined && this.problems.length === 0)
      throw new FirnError("E_NO_SUCH_SYMBOL", `It has no symbol ${quote(stray)}.`);
    this.#call.advance({ totalSymbols: symbols.length });
    await mapLimited(symbols, SYMBOLS_AT_ONCE, (symbol) =>
      this.#checkSymbol(seal, symbol, rounds.get(symbol) ?? [], roots.get(symbol)),
    );
  }

  async #openSeal({ snapshot }: StoredSnapshot, witness: string): Promise<Seal | undefined> {
    const manifest = new StoredManifest(this.#call, snapshot.id);
    const head = await this.#orReport(manifest.readHead(), (damage) =>
      this.#mismatch(
        damage.key,
        damage instanceof MissingObject
          ? "there is none, so this snapshot was never sealed or its seal was removed"
          : `it ${damage.problem}`,
      ),
    );
    if (!head) return undefined;
    if (head.rounds.length > 0 && witnessOf(head.rounds.map(({ root }) => root)) === witness)
      return { manifest, head, tokens: await StoredTokens.open(this.#call, snapshot.id) };
    return this.#mismatch(manifest.headKey, "the witness is of other data, or the seal was replaced");
  }

  async #checkSymbol(seal: Seal, symbol: string, rounds: readonly number[], root: string | undefined): Promise<void> {
    const call = onSymbol(this.#call, symbol);
    const unreadable: DamagedObject[] = [];
    const reached = root === undefined ? [] : await reachedBy(call, root, (damage) => unreadable.push(damage));
    const unmatched = new Map<string, Reached>(reached.map((object) => [object.key, object]));
    let isWhole = true;
    for (const round of rounds) {
      const entries = await this.#entriesOf(seal, round, symbol);
      isWhole &&= entries !== undefined;
      await mapLimited(entries ?? [], OBJECTS_AT_ONCE, async ({ key, sha256 }) => {
        const hash = await this.#orReport(storedHash(call, unmatched.get(key) ?? { key }), () =>
          this.#report("missing", symbol, key, "is missing"),
        );
        if (hash !== undefined && hash !== sha256)
          this.#report("changed", symbol, key, "has changed since it was sealed");
        unmatched.delete(key);
        this.objects++;
      });
    }
    for (const key of isWhole ? unmatched.keys() : [])
      this.#report("unsealed", symbol, key, "is reached by the snapshot, but is not in the manifest");
    // What lies below such a page was not looked at, so it must not pass.
    for (const { key, problem } of unreadable) {
      if (!this.problems.some((each) => each.key === call.objects.fullKey(key)))
        this.#report("changed", symbol, key, problem);
    }
    call.advance({ symbols: 1 });
  }

  /** A round's entries, if they are those that the witness commits to. It also checks their tokens. */
  async #entriesOf(
    { manifest, head, tokens }: Seal,
    round: number,
    symbol: string | null,
  ): Promise<readonly Entry[] | undefined> {
    const entries = await this.#orReport(manifest.readRound(round), ({ key, problem }) =>
      this.#mismatch(key, `this round ${problem}`),
    );
    if (!entries) return undefined;
    if (treeOf(entries).root !== head.rounds[round]!.root)
      return this.#mismatch(manifest.roundKey(round), "this round has other entries");
    const { keys, bad } = await tokens.read(round, proofsOf(entries));
    for (const { key, problem } of bad) this.#report("token", symbol, key, problem);
    for (const { key } of head.hasTokens && bad.length === 0 ? entries : [])
      if (!keys.has(key)) this.#report("token", symbol, key, "has lost its token");
    return entries;
  }

  async #orReport<T>(work: Promise<T>, report: (damage: DamagedObject) => undefined): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      if (error instanceof DamagedObject) return report(error);
      throw error;
    }
  }

  #mismatch(key: string, cause: string): undefined {
    return this.#report("manifest", null, key, `The manifest does not match the witness: ${cause}`);
  }

  #report(kind: AuditProblem["kind"], symbol: string | null, key: string, problem: string): undefined {
    const text = kind === "manifest" ? `${problem}.` : `${key} ${problem}.`;
    this.problems.push({ kind, symbol, key: this.#call.objects.fullKey(key), problem: printable(text) });
  }
}
