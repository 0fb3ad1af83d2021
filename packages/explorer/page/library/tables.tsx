// The library's tables: all of them with their figures, or their names beside one that is open.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { OwnCalls } from "../../src/wire.ts";
import { type Answer, call } from "../base/api.ts";
import { Answered, Empty, Field, Link, Problem, type Scene, useSize } from "../base/parts.tsx";
import { change, elsewhere, go, momentOf, NOW, type Route } from "../base/route.ts";
import { counted, grouped, sizeText, spaced, timeText, visible } from "../base/words.ts";
import { useBlocks } from "../grid/blocks.ts";
import { Grid } from "../grid/grid.tsx";
import { ROW_PX } from "../grid/scroll.ts";

const COLUMNS = ["Table", "Rows", "From", "To", "Size", "Version", "Last change", "By", "Why"].map((name) => ({
  name,
  ...(name === "Table" && { most: 36 }),
  isNumeric: ["Rows", "Size", "Version"].includes(name),
}));

/** Those that have every word of the search, in any case. One that is the search itself comes first. */
export function matching(symbols: readonly string[], search = ""): readonly string[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return symbols;
  const found = symbols.filter((symbol) => words.every((word) => symbol.toLowerCase().includes(word)));
  return found.includes(search) ? [search, ...found.filter((symbol) => symbol !== search)] : found;
}

const routeTo = (route: Route, table: string): Route =>
  elsewhere(route, { table, search: route.search, tab: route.tab });

function Search({ route, first }: { route: Route; first: string | undefined }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function focus(event: KeyboardEvent): void {
      if (event.key !== "/" || (event.target as Element).closest("input, [contenteditable]")) return;
      event.preventDefault();
      input.current!.select();
    }
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  return (
    <input
      ref={input}
      class="search"
      type="search"
      aria-label="Find a table"
      placeholder="Find a table  ( / )"
      spellcheck={false}
      value={route.search ?? ""}
      onInput={({ currentTarget }) => change({ search: currentTarget.value || undefined }, "replace")}
      onKeyDown={({ key }) => key === "Enter" && first !== undefined && go(routeTo(route, first))}
    />
  );
}

function cellsOf(summary: ReturnType<OwnCalls["summaries"]>[number]): string[] {
  if ("problem" in summary) return ["", "", "cannot be read", "", "", "", "", "", summary.problem];
  const { rows, range, bytes, version, committedAt, operation, author, message } = summary;
  return [
    "",
    grouped(rows),
    range?.from ?? "",
    range?.to ?? "",
    sizeText(bytes),
    String(version),
    timeText(committedAt),
    author ?? "",
    message ?? spaced(operation),
  ];
}

export function TablesView({ route, place, symbols }: Scene & { symbols: Answer<string[]> }): JSX.Element {
  const asOf = momentOf(route);
  const found = matching(symbols.value ?? [], route.search);
  const blocks = useBlocks([asOf, found], async ({ rows }, signal) =>
    (await call(place, "summaries", [{ symbols: found.slice(rows.start, rows.end), asOf }], { signal })).map(cellsOf),
  );
  const textAt = (row: number, column: number): string | undefined =>
    column === 0 ? found[row] : blocks.at(row, column);
  const total = symbols.value?.length ?? 0;
  return (
    <>
      <div class="bar">
        <Search route={route} first={found[0]} />
        <Field label="As of" hint="2024-03-01T16:00Z" value={route.at} onSubmit={(at) => change({ ...NOW, at })} />
        {symbols.value && (
          <span class="aside" role="status">
            {found.length < total && `${grouped(found.length)} of `}
            {counted(total, "table")}
          </span>
        )}
      </div>
      <Answered answer={symbols}>
        {() =>
          blocks.error ? (
            <Problem error={blocks.error} retry={() => blocks.retry()} />
          ) : found.length === 0 ? (
            <Empty
              title={
                total > 0
                  ? "No table has such a name"
                  : asOf
                    ? "There was no table then"
                    : "This library has no tables yet"
              }
            />
          ) : (
            <Grid
              label="Tables"
              rows={found.length}
              columns={COLUMNS}
              textAt={textAt}
              contentAt={(row, column) =>
                column === 0 ? (
                  <bdi class="name" title={found[row]}>
                    {visible(found[row]!)}
                  </bdi>
                ) : textAt(row, column) === "" ? (
                  " "
                ) : undefined
              }
              source={blocks}
              onView={(view) => blocks.want(view, found.length)}
              onPick={(row) => go(routeTo(route, found[row]!))}
            />
          )
        }
      </Answered>
    </>
  );
}

export function Sidebar({ route, symbols }: { route: Route; symbols: readonly string[] }): JSX.Element {
  const list = useRef<HTMLElement>(null);
  const [top, setTop] = useState(0);
  const first = Math.max(Math.floor(top / ROW_PX) - 2, 0);
  const shown = symbols.slice(first, first + Math.ceil(useSize(list).height / ROW_PX) + 5);
  useLayoutEffect(() => {
    const [own, px] = [list.current!, Math.max(symbols.indexOf(route.table!), 0) * ROW_PX];
    if (px < own.scrollTop || px > own.scrollTop + own.clientHeight - ROW_PX) own.scrollTop = px - own.clientHeight / 2;
  }, [route.table, symbols.length]);
  return (
    <aside class="side">
      <Search route={route} first={symbols[0]} />
      <nav ref={list} aria-label="Tables" onScroll={({ currentTarget }) => setTop(currentTarget.scrollTop)}>
        <div style={{ height: `${symbols.length * ROW_PX}px`, paddingTop: `${first * ROW_PX}px` }}>
          {shown.map((symbol) => (
            <Link
              key={symbol}
              to={routeTo(route, symbol)}
              title={symbol}
              aria-current={symbol === route.table ? "page" : undefined}
            >
              <bdi>{visible(symbol)}</bdi>
            </Link>
          ))}
        </div>
      </nav>
    </aside>
  );
}
