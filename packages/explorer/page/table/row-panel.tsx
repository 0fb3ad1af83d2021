// One row: how it came to be, and all its values in full.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { type Cell, type ColumnInfo, type History, type Pin, shortened } from "../../src/wire.ts";
import { call, useAnswer } from "../base/api.ts";
import { Answered, Changed, Link, Value } from "../base/parts.tsx";
import { change, NOW } from "../base/route.ts";
import { counted, timeText, visible } from "../base/words.ts";
import type { Shown } from "./shown.ts";

const CELLS_SHOWN = 8;
const CAVEATS: Partial<Record<History["by"], string>> = {
  likeness:
    "The table has no key, so among the rows of one index value, each is paired with the one that is most like it.",
  values: "The table has neither a key nor an index, so only rows that are equal to this one are followed.",
};

interface Props {
  readonly shown: Shown;
  readonly title: string;
  /** The version whose names the columns have. */
  readonly asOf: Pin;
  readonly columns: readonly ColumnInfo[];
  readonly question: unknown;
  cellsOf(signal: AbortSignal): Promise<readonly Cell[]>;
}

const close = (): void => change({ row: undefined });

export function RowPanel({ shown, title, asOf, columns, question, cellsOf }: Props): JSX.Element {
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void =>
      void (event.key === "Escape" && !document.querySelector("dialog[open]") && close());
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  const answer = useAnswer(question, cellsOf);
  return (
    <aside class="panel" aria-label="Row">
      <header>
        <h2>{title}</h2>
        <button type="button" class="quiet" aria-label="Close" onClick={close}>
          ×
        </button>
      </header>
      <Answered answer={answer} keeps>
        {(cells) => (
          <div class="sheet">
            <h3>History</h3>
            <RowHistory
              shown={shown}
              asOf={asOf}
              names={columns.map(({ name }) => name)}
              cells={cells.map((cell) => shortened(cell))}
            />
            <h3>Values</h3>
            <dl class="values">
              {columns.map(({ name, type }, at) => (
                <div key={name}>
                  <dt title={type}>
                    <bdi>{visible(name)}</bdi>
                  </dt>
                  <dd>{cells[at] ? <bdi>{cells[at]}</bdi> : <Value cell={cells[at] ?? null} />}</dd>
                </div>
              ))}
            </dl>
          </div>
        )}
      </Answered>
    </aside>
  );
}

function RowHistory({
  shown,
  ...row
}: {
  shown: Shown;
  asOf: Pin;
  names: readonly string[];
  cells: readonly Cell[];
}): JSX.Element {
  const { place, symbol } = shown;
  const ask = { symbol, ...row };
  const answer = useAnswer(ask, (signal) => call(place, "history", [ask], { signal }));
  return (
    <Answered answer={answer}>
      {({ names, by, entries, omitted }) => (
        <>
          <ol class="history" aria-label="History">
            {entries.map((entry, at) => (
              <Entry key={at} shown={shown} names={names} entry={entry} />
            ))}
          </ol>
          {entries.length === 0 && <p class="note">No live version has this row.</p>}
          {omitted > 0 && <p class="note">{counted(omitted, "older change")} not shown.</p>}
          {CAVEATS[by] && <p class="note">{CAVEATS[by]}</p>}
        </>
      )}
    </Answered>
  );
}

function Entry({
  shown,
  names,
  entry,
}: {
  shown: Shown;
  names: readonly string[];
  entry: History["entries"][number];
}): JSX.Element {
  const { route, place, info, versions } = shown;
  const { version, committedAt, author, message, before, after } = entry;
  const isLater = version > info.version;
  // Every row counts as added by the oldest live version, though an earlier commit may have brought it.
  const isInherited = version > 0 && version === versions?.[0]?.version;
  const kind = !before ? "added" : !after ? "removed" : "changed";
  const telling = [...names.keys()].filter((at) => !before || !after || before[at] !== after[at]);
  const most = kind === "changed" ? Infinity : CELLS_SHOWN;
  return (
    <li class={`${kind}${isLater ? " later" : ""}`}>
      <p>
        <Link
          to={{
            ...route,
            ...NOW,
            version: String(version),
            tab: "changes",
            against: undefined,
            row: undefined,
            after: undefined,
          }}
        >
          Version {version}
        </Link>{" "}
        {isInherited ? "has it already" : `${kind} it${isLater ? " later" : ""}`}
      </p>
      {isInherited ? (
        <p class="note">
          {place.branch ? "Its earlier history is on the main line." : "The versions before it are gone."}
        </p>
      ) : (
        <p class="note">
          {timeText(committedAt)}
          {author && (
            <>
              {" "}
              by <bdi>{visible(author)}</bdi>
            </>
          )}
        </p>
      )}
      {message && !isInherited && (
        <p class="why">
          <bdi>{message}</bdi>
        </p>
      )}
      <dl class="values">
        {telling.slice(0, most).map((at) => (
          <div key={at}>
            <dt>
              <bdi>{visible(names[at]!)}</bdi>
            </dt>
            <dd>
              {before && after ? (
                <Changed before={before[at]!} after={after[at]!} />
              ) : (
                <Value cell={(before ?? after)![at]!} />
              )}
            </dd>
          </div>
        ))}
      </dl>
      {telling.length > most && <p class="note">and {counted(telling.length - most, "more column")}</p>}
    </li>
  );
}
