// Renaming and copying a symbol within its library. Each symbol's objects lie under its own name, so both copy them.
import { FirnError, invalid } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { quote } from "../../base/wording.ts";
import { type Sent, TableCopier } from "../../rows/splice/table-copier.ts";
import { checkName } from "../../storage/names.ts";
import { overtakenOn } from "../../storage/restart.ts";
import type { Base } from "../../versions/version-map/ref.ts";
import { onSymbol, type SymbolCall } from "../library-call.ts";
import { findVersion, isSnapshot, noSuchSymbol, withVersion } from "../read/find-version.ts";
import { withRef } from "../read/view.ts";
import { type Planner, Publisher } from "../transaction/publisher.ts";
import { commitDraft } from "../write/commit-draft.ts";
import type { Draft } from "../write/draft.ts";
import type { Commit } from "../write/types.ts";
import { arriving, carryHistory, hasChangedSince } from "./carry.ts";
import type { CopySymbolOptions, MessageOptions } from "./types.ts";

export async function renameSymbol(from: SymbolCall, name: string, options: MessageOptions): Promise<Commit> {
  const to = targetOf(from, name);
  return Publisher.run(from, async (publisher) => {
    // A transaction checks all its symbols before it plans any, so this is set in time.
    let source: Base | undefined;
    const id = from.random.id();
    const old: Planner = {
      call: from,
      check(base) {
        if (!base.ref.latest) throw noSuchSymbol();
        source ??= base;
        if (hasChangedSince(source, base)) throw overtakenOn(quote(from.symbol));
      },
      plan: (draft) => draft.withoutSymbol({ id, symbol: name }),
    };
    const renamed: Planner = {
      call: to,
      check: refuseLive,
      plan: async (draft, copierFrom) => (await arriving(draft, from, source!, copierFrom, id)).draft,
    };
    return (await publisher.commit([old, renamed], options)).commits[0]!;
  });
}

export async function copySymbol(from: SymbolCall, name: string, options: CopySymbolOptions): Promise<Commit> {
  const { asOf, history } = options;
  const to = targetOf(from, name);
  const sent: Sent = new Map();
  const commitCopy = (copy: (draft: Draft, copier: TableCopier) => Promise<Draft>): Promise<Commit> =>
    commitDraft(to, options, (draft) => {
      refuseLive(draft.base);
      return copy(draft, new TableCopier(from, to, draft.tools.uploads, sent));
    });
  if (!history) {
    return withVersion(from, asOf, ({ root }) =>
      commitCopy(async (draft, copier) =>
        draft.withTable({ ...root, children: await copier.leaveOutDropped().copy(root.children) }, "copySymbol"),
      ),
    );
  }
  if (isSnapshot(asOf)) throw invalid(say`A snapshot pins one version, so it does not go with ${option("history")}.`);
  return withRef(from, async (source, log) => {
    const { version } = await findVersion(from, log, source, asOf);
    return commitCopy(async (draft, copier) => {
      const route = { from, source, to, uploads: draft.tools.uploads, copier };
      return draft.withOldVersions(await carryHistory(route, draft.base, version, "copySymbol"));
    });
  });
}

function targetOf(from: SymbolCall, name: string): SymbolCall {
  checkName("symbol", name);
  if (name === from.symbol) throw invalid("The new name is the same as the old.");
  return onSymbol(from, name);
}

function refuseLive({ symbol, ref }: Base): void {
  if (ref.latest)
    throw new FirnError("E_ALREADY_EXISTS", `${quote(symbol)} exists. Delete it first, or choose another name.`);
}
