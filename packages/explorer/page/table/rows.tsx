// A version's rows, with a filter and a jump to an index value.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Cell, Counts, Window } from "../../src/wire.ts";
import { call, useAnswer } from "../base/api.ts";
import { Empty, Field, Problem } from "../base/parts.tsx";
import { change, currentRoute, numberIn } from "../base/route.ts";
import { counted, grouped } from "../base/words.ts";
import { type Blocks, useBlocks, type View } from "../grid/blocks.ts";
import { Grid } from "../grid/grid.tsx";
import { Take } from "../take/take.tsx";
import { RowPanel } from "./row-panel.tsx";
import type { Shown } from "./shown.ts";

/** The URL gets the scroll position once it has rested this long. Browsers limit how often it may change. */
const REST_MS = 300;

/** Rows among all that pass, as a read finds them that skips the earlier stretches. */
function located({ start, end }: Window, counts: Counts | undefined): { skipped: number; rows: Window } {
  let [at, before] = [0, 0];
  while (counts && at < counts.passing.length - 1 && before + counts.passing[at]! <= start)
    before += counts.passing[at++]!;
  return { skipped: at * (counts?.stretch ?? 0), rows: { start: start - before, end: end - before } };
}

export function Filter({ route, info }: Shown): JSX.Element {
  const { name = "price" } = info.columns.find((column) => column.isNumeric && column.name !== info.index) ?? {};
  const hint = /^\w{1,20}$/.test(name) ? `${name} > 100` : "price > 100";
  return (
    <Field
      wide
      label="Where"
      hint={hint}
      value={route.where}
      onSubmit={(where) => change({ where, top: undefined, row: undefined })}
    />
  );
}

export function RowsTab(shown: Shown): JSX.Element {
  const { route, place, symbol, info, asOf } = shown;
  const source = { symbol, asOf, where: route.where };
  // An erase changes the rows of a version, and nothing else of it.
  const question = [source, info.rows];
  const counting = useAnswer(question, async (signal) =>
    source.where === undefined ? null : call(place, "count", [source], { signal }),
  );
  const counts = source.where === undefined || counting.isLoading ? undefined : (counting.value ?? undefined);
  const total = source.where === undefined ? info.rows : counts?.passing.reduce((sum, rows) => sum + rows, 0);
  const blocks = useBlocks([question, total], ({ rows, columns }, signal) =>
    call(place, "rows", [{ ...source, ...located(rows, counts), columns }], { signal }),
  );
  const textAt = useSteady(blocks, shown.isLatest && JSON.stringify([source.where, info.columns]));
  const [jump, setJump] = usePosition(route.top);
  const [selected, setSelected] = useState<Window | undefined>(undefined);
  const [lost, setLost] = useState<Error | undefined>(undefined);
  useEffect(() => setSelected(undefined), [route.where, route.version]);

  async function seek(to: string | undefined): Promise<void> {
    setLost(undefined);
    if (to === undefined) return;
    try {
      const number = numberIn(to.replaceAll(",", ""));
      if (info.index === null && number === undefined) throw new Error("Give the number of a row.");
      const row = info.index === null ? number! - 1 : await call(place, "seek", [{ ...source, to, counts }]);
      change({ top: String(Math.max(Math.min(row, (total ?? 1) - 1), 0)) });
    } catch (error) {
      setLost(error as Error);
    }
  }

  function onView(view: View): void {
    blocks.want(view, total ?? 0);
    setJump(view.rows.start);
  }

  const picked = numberIn(route.row);
  const error = counting.error ?? blocks.error;
  const whole = (signal: AbortSignal): Promise<Cell[][]> => {
    const rows = located({ start: picked!, end: picked! + 1 }, counts);
    return call(
      place,
      "rows",
      [{ ...source, ...rows, columns: { start: 0, end: info.columns.length }, isWhole: true }],
      { signal },
    );
  };
  return (
    <>
      <div class="bar">
        <Filter {...shown} />
        <Field
          label="Go to"
          hint={info.index === null ? "a row's number" : (info.range?.to.slice(0, 16) ?? "")}
          onSubmit={seek}
        />
        <span class="aside" role="status">
          {selected
            ? `${counted(selected.end - selected.start, "row")} selected`
            : source.where && total !== undefined && `${grouped(total)} of ${counted(info.rows, "row")}`}
        </span>
        <Take
          scene={shown}
          what={{ ...source, rows: selected }}
          hasIntegerIndex={!info.hasTimes}
          rows={selected ? selected.end - selected.start : total}
        />
      </div>
      {lost && (
        <p class="notes bad" role="alert">
          {lost.message}
        </p>
      )}
      <div class="split">
        {error ? (
          <Problem error={error} retry={counting.error ? counting.retry : () => blocks.retry()} />
        ) : total === 0 ? (
          <Empty title={source.where === undefined ? "This version has no rows" : "No row passes the filter"} />
        ) : total === undefined ? (
          <Empty title="Counting the rows that pass…" />
        ) : (
          <Grid
            key={route.where}
            label="Rows"
            rows={total}
            columns={info.columns}
            textAt={textAt}
            jump={jump}
            picked={picked}
            followsEnd={shown.isLatest}
            source={blocks}
            onView={onView}
            onPick={(row) => change({ row: String(row) })}
            onSelect={setSelected}
          />
        )}
        {picked !== undefined && picked < (total ?? 0) && (
          <RowPanel
            shown={shown}
            title={`Row ${grouped(picked + 1)}`}
            asOf={asOf}
            columns={info.columns}
            question={[question, picked]}
            cellsOf={async (signal) => (await whole(signal))[0] ?? []}
          />
        )}
      </div>
    </>
  );
}

/** While `likeness` stays the same, a cell keeps its last text until the new one has come, so a live feed does not flicker. */
function useSteady(blocks: Blocks<Cell>, likeness: string | false): (row: number, column: number) => Cell | undefined {
  const last = useRef<{ now: Blocks<Cell>; before?: Blocks<Cell> | undefined; likeness: string | false }>({
    now: blocks,
    likeness,
  });
  if (last.current.now !== blocks)
    last.current = {
      now: blocks,
      before: likeness && likeness === last.current.likeness ? last.current.now : undefined,
      likeness,
    };
  return (row, column) => {
    const cell = blocks.at(row, column);
    return cell === undefined ? last.current.before?.at(row, column) : cell;
  };
}

/** Keeps the grid's first row in the URL. It gives a jump whenever the URL has changed by other means. */
function usePosition(top: string | undefined): [jump: { row: number }, onScroll: (row: number) => void] {
  const own = useRef({ top, jump: { row: numberIn(top) ?? 0 }, timer: 0 }).current;
  if (own.top !== top) Object.assign(own, { top, jump: { row: numberIn(top) ?? 0 } });
  useEffect(() => () => clearTimeout(own.timer), [top]);
  function onScroll(row: number): void {
    clearTimeout(own.timer);
    own.timer = setTimeout(() => {
      if (currentRoute().top !== own.top) return;
      own.top = row > 0 ? String(row) : undefined;
      change({ top: own.top }, "replace");
    }, REST_MS);
  }
  return [own.jump, onScroll];
}
