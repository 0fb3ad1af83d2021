// What a revert makes of one symbol. A _deed_ is its part in a commit: the version that was `made`, if any, and the id of the
// one that it `follows`.

import { isDeepStrictEqual } from "node:util";
import { leaveOut } from "../left-out.ts";
import { need } from "../outcomes.ts";
import { checkKnownAt } from "./commit.ts";
import { canHold, mergeRows } from "./merge-rows.ts";
import { goBack, undoBetween } from "./once.ts";
import { keyOf, obeying, ruledLike, underRulesOf } from "./rules.ts";
import { columnOf, namedLike, namesOf, rowsUnder, sameContent, sameRows, sameShape } from "./table.ts";
import { addVersion, deleteSymbol } from "./versions.ts";

export function revert(line, symbol, { made, follows, at }, step) {
  leaveOut(!follows && !made.isOwn && made.number > 0, "first version from elsewhere");
  const taken = symbol.deletes
    .filter((each) => each.at === at && at > line.sweptTo)
    .flatMap(({ versions }) => versions);
  const before =
    follows &&
    need(
      [...symbol.versions, ...taken].find(({ id }) => id === follows),
      "E_NO_SUCH_VERSION",
    );
  const latest = symbol.versions.at(-1);
  // An undelete can put a version before the same one, which has left the name and come back.
  if (!before && made.id === latest?.id) {
    undoBetween(symbol, -1, made.number);
    return deleteSymbol(symbol, step);
  }
  if (!made && latest) return need(sameRows(before.table, latest.table), "E_CONFLICT");
  const table = made
    ? undone(before?.table ?? { ...made.table, rows: [], metadata: null }, made.table, latest.table)
    : before.table;
  if (latest && sameContent(table, latest.table)) return;
  checkKnownAt(symbol, step);
  if (made) undoBetween(symbol, before?.number ?? -1, made.number);
  else goBack(symbol, before.number);
  addVersion(symbol, step, table);
}

/** An earlier table, whose columns have been renamed and dropped as in `own`. */
function fitted(own, table) {
  const like = ruledLike(own, table);
  const columns = like.columns.filter(({ name }, at) => columnOf(own, name) || (like.isIndexed && at === 0));
  return { ...like, columns, rows: rowsUnder({ columns }, like), rules: [] };
}

/** The commit has made `left` of `was`, and the table is now `own`. */
function undone(was, left, own) {
  const metadata = isDeepStrictEqual(own.metadata, left.metadata) ? was.metadata : own.metadata;
  if (sameRows(was, left) || sameRows(was, own)) return { ...own, metadata };
  const all = [was, left, own].flatMap(({ columns }) => columns);
  leaveOut(
    all.some((a) => all.some((b) => a.id !== b.id && (a.firstName === b.firstName || a.name === b.name))),
    "column added again",
  );
  const keptColumns = sameShape(was, left);
  const [base, other] = [fitted(own, left), fitted(own, was)];
  if (sameRows(keptColumns ? base : left, own)) return { ...underRulesOf(own, keptColumns ? other : was), metadata };

  const lostNone = namesOf(namedLike(left, was)).every(
    (name, at) => name === was.columns[at].name && columnOf(left, name),
  );
  need(lostNone && canHold(own, base) && canHold(own, other) && (own.isIndexed || keyOf(own)), "E_CONFLICT");
  const { rows, disputed } = mergeRows(own, rowsUnder(own, base), own.rows, rowsUnder(own, other));
  need(disputed.length === 0 && (keptColumns || !isDeepStrictEqual(rows, own.rows)), "E_CONFLICT");
  return obeying({ ...own, rows, metadata });
}
