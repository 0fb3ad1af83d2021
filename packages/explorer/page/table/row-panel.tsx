// One row: how it came to be, and all its values in full.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { type Cell, type ColumnInfo, type History, type Pin, shortened } from "../../src/wire.ts";
import { useAnswer, useCall } from "../base/api.ts";
import { Answered, Changed, IconButton, Link, Pairs, Value } from "../base/parts.tsx";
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

const inFull = (cell: Cell): JSX.Element => (cell ? <bdi>{cell}</bdi> : <Value cell={cell} />);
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
        <IconButton label="Close" onClick={close}>
          ×
        </IconButton>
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
            <Pairs pairs={columns.map(({ name, type }, at) => [name, inFull(cells[at] ?? null), type])} />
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
  const answer = useCall(shown.place, "history", [{ symbol: shown.symbol, ...row }]);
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
  const valueAt = (at: number): JSX.Element =>
    before && after ? <Changed before={before[at]!} after={after[at]!} /> : <Value cell={(before ?? after)![at]!} />;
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
      <Pairs pairs={telling.slice(0, most).map((at) => [names[at]!, valueAt(at)])} />
      {telling.length > most && <p class="note">and {counted(telling.length - most, "more column")}</p>}
    </li>
  );
}
