// A version's numbers over its index. The server reduces whatever stretch is in sight, so zooming in shows more.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call, useAnswer } from "../base/api.ts";
import { Choice, Empty, Loading, Problem, useSettled, useSize } from "../base/parts.tsx";
import { change, currentRoute } from "../base/route.ts";
import { visible } from "../base/words.ts";
import { Take } from "../take/take.tsx";
import { Plot } from "./plot.tsx";
import { Filter } from "./rows.tsx";
import { othersOf, type Shown, sideOf } from "./shown.ts";
import { type Stretch, stretchOf } from "./zoom.ts";

const MAX_COLUMNS = 6;
const USUAL = /^(close|price|value|last|mid)$/i;
/** A zoom is asked for once the wheel has rested this long. */
const REST_MS = 150;

function namesIn(text: string | undefined): unknown[] {
  try {
    return [JSON.parse(text ?? "")].flat();
  } catch {
    return [];
  }
}

export function ChartTab(shown: Shown): JSX.Element {
  const numeric = shown.info.columns
    .filter(({ name, isNumeric }) => isNumeric && name !== shown.info.index)
    .map(({ name }) => name);
  if (numeric.length === 0) return <Empty title="This table has no column of numbers to draw" />;
  const chosen = namesIn(shown.route.columns)
    .filter((name): name is string => numeric.includes(name as string))
    .slice(0, MAX_COLUMNS);
  return (
    <Drawn
      shown={shown}
      numeric={numeric}
      columns={chosen.length > 0 ? chosen : [numeric.find((name) => USUAL.test(name)) ?? numeric[0]!]}
    />
  );
}

function Drawn({
  shown,
  numeric,
  columns,
}: {
  shown: Shown;
  numeric: readonly string[];
  columns: readonly string[];
}): JSX.Element {
  const { route, place, symbol, asOf, info } = shown;
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const [stretch, zoomTo] = useZoom(route.from, route.to);
  const settled = useSettled({ ...size, shown: stretchOf(route) && { from: route.from!, to: route.to! } }, 0);
  const [width, height] = [settled.width, settled.height].map((pixels) => Math.ceil(pixels / 100) * 100) as [
    number,
    number,
  ];
  const against = route.against === String(info.version) ? undefined : route.against;
  const source = { symbol, asOf, where: route.where, columns };
  const ask = { ...source, overlay: sideOf(against), shown: settled.shown, width, height };
  const answer = useAnswer([ask, info.rows], async (signal) =>
    width > 0 ? call(place, "chart", [ask], { signal }) : undefined,
  );
  const chart = answer.value;
  const setColumns = (names: readonly string[]): void => change({ columns: JSON.stringify(names) });
  const series = info.index === null ? [] : (info.key ?? []).filter((name) => name !== info.index);
  const others = numeric.filter((name) => !columns.includes(name));
  return (
    <>
      <div class="bar">
        <Filter {...shown} />
        <Choice
          label="Lay over"
          value={against ?? ""}
          choices={[["", "nothing"], ...othersOf(shown)]}
          onChoose={(other) => change({ against: other || undefined })}
        />
        <span class="aside" />
        <Take
          scene={shown}
          what={{ ...source, columns: [...new Set([...series, ...columns])], ...chart?.selection }}
          hasIntegerIndex={!info.hasTimes}
          rows={undefined}
        />
      </div>
      <div class={`bar legend${columns.length === 1 ? " single" : ""}`}>
        {columns.map((name, at) => (
          <button
            key={name}
            type="button"
            class={`series${at}`}
            disabled={columns.length === 1}
            title={columns.length > 1 ? "Take this line away" : undefined}
            onClick={() => setColumns(columns.toSpliced(at, 1))}
          >
            <i />
            <bdi>{visible(name)}</bdi>
            {columns.length > 1 && " ×"}
          </button>
        ))}
        {others.length > 0 && columns.length < MAX_COLUMNS && (
          <Choice
            label="Add"
            value=""
            choices={[["", "a column"], ...others.map((name) => [name, name] as const)]}
            onChoose={(name) => name && setColumns([...columns, name])}
          />
        )}
        {sideOf(against) && (
          <span class="overlay">
            <i />
            {against === "main" ? "the main line" : `version ${against}`}
          </span>
        )}
        <span class="aside">
          {answer.isLoading && chart ? "Loading…" : "Drag or scroll to zoom. With Shift, move along."}
        </span>
        <button type="button" disabled={!stretch} onClick={() => zoomTo(undefined, true)}>
          Show all
        </button>
      </div>
      {series.length > 0 && route.where === undefined && (
        <p class="note hint">
          One line joins the rows of every <bdi>{visible(series.join(" and "))}</bdi>. Use Where to draw one of them.
        </p>
      )}
      <div ref={element} class={`chart${columns.length === 1 ? " single" : ""}`} aria-busy={answer.isLoading}>
        {answer.error ? (
          <Problem error={answer.error} retry={answer.retry} />
        ) : chart === undefined ? (
          <Loading />
        ) : chart === null ? (
          <Empty title={route.where === undefined ? "This version has no rows" : "No row passes the filter"} />
        ) : (
          <Plot chart={chart} stretch={stretch} {...size} onZoom={zoomTo} />
        )}
      </div>
    </>
  );
}

/** The picture follows the wheel at once, and the URL once that has rested. Unless it `isFinal`, a run of moves is one step of the history. */
function useZoom(
  from: string | undefined,
  to: string | undefined,
): [Stretch | undefined, (next: Stretch | undefined, isFinal: boolean) => void] {
  const [stretch, setStretch] = useState(() => stretchOf({ from, to }));
  const timer = useRef(0);
  useLayoutEffect(() => {
    setStretch(stretchOf({ from, to }));
    return () => clearTimeout(timer.current);
  }, [from, to]);
  function zoomTo(next: Stretch | undefined, isFinal: boolean): void {
    setStretch(next);
    clearTimeout(timer.current);
    const publish = (): void =>
      change(
        { from: next && String(next.from), to: next && String(next.to) },
        isFinal || currentRoute().from === undefined ? "push" : "replace",
      );
    if (isFinal) publish();
    else timer.current = setTimeout(publish, REST_MS);
  }
  return [stretch, zoomTo];
}
