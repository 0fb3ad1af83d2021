// What differs between the version that is shown and another, cell by cell.
import type { JSX } from "preact";
import type { Cell, Change, Changes, Side } from "../../src/wire.ts";
import { call, type Failure, useAnswer } from "../base/api.ts";
import { Answered, Changed, Choice, Empty, Link, Loading } from "../base/parts.tsx";
import { change, numberIn } from "../base/route.ts";
import { grouped } from "../base/words.ts";
import { Grid } from "../grid/grid.tsx";
import { RowPanel } from "./row-panel.tsx";
import { othersOf, type Shown, sideOf } from "./shown.ts";

/** Among more columns than this, those in which no row differs are left out. */
const FEW_COLUMNS = 12;
const MARKS = { added: "+", removed: "−", changed: "~", conflict: "!" };

const kindOf = ({ before, after, isConflict }: Change): keyof typeof MARKS =>
  isConflict ? "conflict" : !before ? "added" : !after ? "removed" : "changed";
const differsAt = ({ before, after }: Change, at: number): boolean =>
  before !== null && after !== null && before[at] !== after[at];

export function ChangesTab(shown: Shown): JSX.Element {
  const { route, versions, info } = shown;
  if (!versions) return <Loading />;
  const previous = versions.findLast(({ version }) => version < info.version)?.version;
  const against =
    sideOf(route.against) && route.against !== String(info.version) ? route.against! : String(previous ?? "");
  return <Compared shown={shown} against={against} />;
}

function Compared({ shown, against }: { shown: Shown; against: string }): JSX.Element {
  const { route, place, symbol, asOf, info, isLatest } = shown;
  // Conflicts are those of the two latest tables.
  const to: Side = against === "main" && isLatest ? {} : { asOf };
  const ask = { symbol, from: sideOf(against) ?? null, to, after: route.after };
  const answer = useAnswer([ask, asOf, info.rows], (signal) =>
    call(place, "changes", [ask], { signal }).catch((error: Failure) => {
      if (against !== "main" || error.code !== "E_NO_SUCH_SYMBOL") throw error;
      return call(place, "changes", [{ ...ask, from: null }], { signal });
    }),
  );
  const page = answer.isLoading ? undefined : answer.value;
  const tally = Object.keys(MARKS).map(
    (kind) => [kind, page?.changes.filter((each) => kindOf(each) === kind).length ?? 0] as const,
  );
  return (
    <>
      <div class="bar">
        <Choice
          label="Since"
          value={against}
          choices={[...othersOf(shown), ...(against === "" ? [["", "the beginning"] as const] : [])]}
          onChoose={(other) => change({ against: other || undefined, after: undefined, row: undefined })}
        />
        <span class="row" role="status">
          {tally.map(
            ([kind, rows]) =>
              rows > 0 && (
                <span key={kind} class={`badge ${kind}`}>
                  {grouped(rows)} {kind === "conflict" ? "in conflict" : kind}
                </span>
              ),
          )}
          {(page?.next || route.after) && <span class="note">on this page</span>}
        </span>
        <span class="aside" />
        {route.after && (
          <Link class="button" to={{ ...route, after: undefined, row: undefined }}>
            First page
          </Link>
        )}
        {page?.next && (
          <Link class="button" to={{ ...route, after: page.next, row: undefined }}>
            Next page
          </Link>
        )}
      </div>
      <Answered answer={answer}>{(found) => <Page shown={shown} page={found} />}</Answered>
    </>
  );
}

function Page({ shown, page: { columns, key, notes, changes } }: { shown: Shown; page: Changes }): JSX.Element {
  const isAllChanged = changes.every(({ before, after }) => before && after);
  const isTelling = (at: number): boolean =>
    key.includes(columns[at]!.name) || changes.some((each) => differsAt(each, at));
  const positions = [...columns.keys()].filter((at) => columns.length <= FEW_COLUMNS || !isAllChanged || isTelling(at));
  const picked = numberIn(shown.route.row);
  const chosen = changes[picked ?? -1];
  function textAt(row: number, column: number): Cell {
    const [{ before, after }, at] = [changes[row]!, positions[column]!];
    return differsAt(changes[row]!, at)
      ? `${before![at] || "empty"} → ${after![at] || "empty"} `
      : (after ?? before)![at]!;
  }
  function contentAt(row: number, column: number): JSX.Element | undefined {
    const [{ before, after }, at] = [changes[row]!, positions[column]!];
    return differsAt(changes[row]!, at) ? <Changed before={before![at]!} after={after![at]!} /> : undefined;
  }
  const all = [
    ...notes,
    ...(positions.length < columns.length && changes.length > 0
      ? [`${columns.length - positions.length} columns without a change are left out`]
      : []),
  ];
  return (
    <>
      {all.length > 0 && (
        <ul class="notes">
          {all.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
      <div class="split">
        {changes.length === 0 ? (
          <Empty title="No row differs" />
        ) : (
          <Grid
            label="Changes"
            rows={changes.length}
            columns={positions.map((at) => columns[at]!)}
            textAt={textAt}
            contentAt={contentAt}
            classAt={(row) => kindOf(changes[row]!)}
            markAt={(row) => MARKS[kindOf(changes[row]!)]}
            picked={picked}
            onPick={(row) => change({ row: String(row) })}
          />
        )}
        {chosen && (
          <RowPanel
            shown={shown}
            title="Row"
            asOf={shown.asOf}
            columns={columns}
            question={chosen}
            cellsOf={async () => (chosen.after ?? chosen.before)!}
          />
        )}
      </div>
    </>
  );
}
