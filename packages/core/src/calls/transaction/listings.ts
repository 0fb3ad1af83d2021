// The listings that a run of a transaction has made. A symbol that does not exist yet has no ref that could hold an
// intent for it, so the transaction lists again once its intents have landed.
import { mapLimited } from "../../base/async/fan-out.ts";
import type { Base, Ref } from "../../versions/version-map/ref.ts";
import { VersionMap } from "../../versions/version-map/version-map.ts";
import type { LibraryCall } from "../library-call.ts";
import { listRefs } from "../read/list-symbols.ts";

const WIDTH = 32;

export class Listings {
  readonly #call: LibraryCall;
  readonly #changed: (symbol: string) => Error;
  readonly #made = new Map<string, ReadonlySet<string>>();

  constructor(call: LibraryCall, changed: (symbol: string) => Error) {
    this.#call = call;
    this.#changed = changed;
  }

  /** The live symbols that storage has under a prefix. Asking twice gives the same. */
  async of(prefix: string): Promise<ReadonlySet<string>> {
    const live = this.#made.get(prefix) ?? (await this.#list(prefix, () => false))!;
    if (!this.#made.has(prefix)) this.#made.set(prefix, live);
    return this.#made.get(prefix)!;
  }

  /** `undefined` if no listing covers the symbol. */
  wasLive(symbol: string): boolean | undefined {
    return [...this.#made].find(([prefix]) => symbol.startsWith(prefix))?.[1].has(symbol);
  }

  /**
   * Throws if a symbol has come or gone since. With `load`, another transaction that is about to make or delete one is
   * waited for, and false means that this one must give way to it.
   */
  async confirm(isOwn: (symbol: string) => boolean, load?: (symbol: string) => Promise<Base>): Promise<boolean> {
    for (const [prefix, before] of this.#made) {
      const now = await this.#list(prefix, isOwn, load);
      if (!now) return false;
      const differs = (symbol: string): boolean =>
        (isOwn(symbol) ? this.wasLive(symbol) : now.has(symbol)) !== before.has(symbol);
      const symbol = [...before, ...now].find(differs);
      if (symbol !== undefined) throw this.#changed(symbol);
    }
    return true;
  }

  async #list(
    prefix: string,
    isOwn: (symbol: string) => boolean,
    load?: (symbol: string) => Promise<Base>,
  ): Promise<Set<string> | undefined> {
    const map = new VersionMap(this.#call);
    const { live, unclear } = await listRefs(this.#call, prefix);
    const views = await mapLimited(
      unclear.filter((symbol) => !isOwn(symbol)),
      WIDTH,
      async (symbol) => {
        const view = await map.view(symbol);
        return load && isAboutToComeOrGo(view.ref) ? load(symbol) : view;
      },
    );
    if (load && views.some(({ ref }) => isAboutToComeOrGo(ref))) return undefined;
    return new Set([...live, ...views.filter(({ ref }) => ref.latest).map(({ symbol }) => symbol)]);
  }
}

function isAboutToComeOrGo({ intent, latest }: Ref): boolean {
  return intent !== null && ((intent.issued ?? intent.kept) === null) !== (latest === null);
}
