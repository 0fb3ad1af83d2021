// The library's commits, the newest first. A transaction is one entry.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { LogEntry } from "../../src/wire.ts";
import { useCall } from "../base/api.ts";
import { Answered, Empty, Field, Link, type Scene } from "../base/parts.tsx";
import { change, elsewhere, NOW, type Route } from "../base/route.ts";
import { counted, spaced, timeText, visible } from "../base/words.ts";

const PAGE = 100;
const CHANGES_SHOWN = 6;

export function LogView({ route, place }: Scene): JSX.Element {
  const { prefix, author, until } = route;
  const answer = useCall(place, "log", [], { prefix, author, until, limit: PAGE, follows: until === undefined });
  return (
    <>
      <div class="bar">
        <Field label="Tables that start with" hint="px/" value={prefix} onSubmit={(text) => change({ prefix: text })} />
        <Field label="Author" hint="anyone" value={author} onSubmit={(text) => change({ author: text })} />
        <Field label="Until" hint="now" value={until} onSubmit={(text) => change({ until: text })} />
        {until === undefined && !answer.error && <span class="aside live">Live</span>}
      </div>
      <Answered answer={answer}>
        {(entries) =>
          entries.length === 0 ? (
            <Empty
              title={prefix || author || until ? "No commit is like that" : "Nothing has been committed here yet"}
            />
          ) : (
            <div class="sheet">
              <ol class="log" aria-label="Commits">
                {entries.map((entry) => (
                  <Entry key={JSON.stringify([entry.committedAt, entry.changes[0]])} route={route} entry={entry} />
                ))}
              </ol>
              {entries.length === PAGE && (
                <Link class="button" to={{ ...route, until: olderThan(entries) }}>
                  Older commits
                </Link>
              )}
            </div>
          )
        }
      </Answered>
    </>
  );
}

/** Other commits may share the last one's millisecond, so the next page has that again, unless the whole page lies in it. */
function olderThan(entries: readonly LogEntry[]): string {
  const [first, last] = [entries[0]!, entries.at(-1)!].map(({ committedAt }) => committedAt.getTime()) as [
    number,
    number,
  ];
  return new Date(first === last ? last - 1 : last).toISOString();
}

function Entry({ route, entry }: { route: Route; entry: LogEntry }): JSX.Element {
  const { committedAt, author, message, transaction, changes } = entry;
  const [shown, setShown] = useState(CHANGES_SHOWN);
  return (
    <li>
      <Link
        class="when"
        title="See the library as this commit left it"
        to={elsewhere(route, { ...NOW, at: committedAt.toISOString() })}
      >
        {timeText(committedAt)}
      </Link>
      <bdi class="who">{visible(author ?? "")}</bdi>
      <div>
        {(message || changes.length > 1) && (
          <p>
            <bdi>{message}</bdi>
            {changes.length > 1 && (
              <span class="badge" title={transaction ?? ""}>
                transaction of {counted(changes.length, "change")}
              </span>
            )}
          </p>
        )}
        <ul>
          {changes.slice(0, shown).map(({ symbol, operation, version, rowsErased }) => (
            <li key={`${symbol} ${version}`}>
              <Link
                to={elsewhere(route, {
                  ...NOW,
                  table: symbol,
                  ...(version !== null && { version: String(version), tab: "changes" }),
                })}
              >
                <bdi>{visible(symbol)}</bdi>
              </Link>
              <span>
                {spaced(operation)}
                {version !== null && `, version ${version}`}
                {rowsErased !== undefined && `, ${counted(rowsErased, "row")}`}
              </span>
            </li>
          ))}
        </ul>
        {changes.length > shown && (
          <button type="button" class="quiet" onClick={() => setShown(shown + 500)}>
            {counted(changes.length - shown, "more change")}
          </button>
        )}
      </div>
    </li>
  );
}
