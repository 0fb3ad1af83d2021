// Draws a chart, and turns the pointer and the keys into zooms.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Chart } from "../../src/wire.ts";
import { visible } from "../base/words.ts";
import { partOf, type Stretch, shareOf, stretchOf } from "./zoom.ts";

const MARGIN = { top: 14, right: 20, bottom: 30 };
const CHARACTER_PX = 7;
/** With fewer pixels than this for each point, the points are not marked. */
const DOT_PX = 8;
const MIN_DRAG_PX = 5;
const KEYS: Record<string, [start: number, end: number]> = {
  "+": [0.25, 0.75],
  "=": [0.25, 0.75],
  "-": [-0.5, 1.5],
  ArrowLeft: [-0.25, 0.75],
  ArrowRight: [0.25, 1.25],
};

interface Props {
  readonly chart: Chart;
  /** What is to be in sight. The chart may still be of another stretch, and is then scaled. */
  readonly stretch: Stretch | undefined;
  readonly width: number;
  readonly height: number;
  onZoom(stretch: Stretch | undefined, isFinal: boolean): void;
}

export function Plot({ chart, stretch, width, height, onZoom }: Props): JSX.Element {
  const [whole, drawn] = [stretchOf(chart.whole)!, stretchOf(chart.shown)!];
  const sight = stretch ?? whole;
  const left = 20 + CHARACTER_PX * Math.max(4, ...chart.yTicks.map(({ label }) => label.length));
  const [across, down] = [Math.max(width - left - MARGIN.right, 1), Math.max(height - MARGIN.top - MARGIN.bottom, 1)];
  const [start, end] = drawn.from === drawn.to ? [0, 1] : [shareOf(sight, drawn.from), shareOf(sight, drawn.to)];
  const x = (share: number): number => (start + share * (end - start)) * across;
  const y = (share: number): number => 6 + (1 - share) * (down - 12);
  const [pointer, setPointer] = useState<{ x: number; y: number; from?: number } | undefined>(undefined);

  const paths = useMemo(
    () =>
      chart.lines.map(({ points }) =>
        pathOf(
          points.map((point) => [x(point[0]), y(point[1])]),
          across,
        ),
      ),
    [chart, start, end, across, down],
  );
  const colours = [...new Set(chart.lines.map(({ column }) => column))];
  const nearest =
    pointer && chart.lines.map(({ points }) => nearestTo(pointer, points, ([a, b]) => [x(a), y(b)], across));

  function placeOf(event: MouseEvent): { x: number; y: number } {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    return {
      x: Math.min(Math.max(event.clientX - box.left - left, 0), across),
      y: event.clientY - box.top - MARGIN.top,
    };
  }

  function onWheel(event: WheelEvent): void {
    event.preventDefault();
    const [at, scale] = [placeOf(event).x / across, event.deltaMode === 0 ? 1 : 30];
    const isAlong = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const shift = isAlong ? ((event.deltaX || event.deltaY) * scale) / across : 0;
    const factor = isAlong ? 1 : Math.exp(Math.min(Math.max((event.deltaY * scale) / 300, -1), 1));
    onZoom(partOf(sight, shift + at - at * factor, shift + at + (1 - at) * factor, whole), false);
  }

  function onPointerDown(event: PointerEvent): void {
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    setPointer({ ...placeOf(event), from: placeOf(event).x });
  }

  function onPointerUp(event: PointerEvent): void {
    const [from, to] = [pointer?.from, placeOf(event).x];
    setPointer(placeOf(event));
    if (from === undefined || Math.abs(to - from) < MIN_DRAG_PX) return;
    const [a, b] = event.shiftKey ? [from - to, from - to + across] : [Math.min(from, to), Math.max(from, to)];
    onZoom(partOf(sight, a / across, b / across, whole), true);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey || !(Object.hasOwn(KEYS, event.key) || event.key === "0"))
      return;
    event.preventDefault();
    onZoom(event.key === "0" ? undefined : partOf(sight, ...KEYS[event.key]!, whole), false);
  }

  const layers = [...chart.lines.entries()].sort(([, a], [, b]) => Number(b.isOverlay) - Number(a.isOverlay));
  return (
    <div
      class="plot"
      role="application"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes keys.
      tabIndex={0}
      aria-label="Chart. Plus and minus zoom, the arrows move along, and 0 shows all."
      onWheel={onWheel}
      onPointerDown={onPointerDown}
      onPointerMove={(event) => setPointer({ ...pointer, ...placeOf(event) })}
      onPointerUp={onPointerUp}
      onPointerLeave={() => setPointer(undefined)}
      onDblClick={() => onZoom(undefined, true)}
      onKeyDown={onKeyDown}
    >
      <svg width={width} height={height} aria-hidden="true">
        <g transform={`translate(${left} ${MARGIN.top})`}>
          {chart.yTicks.map(({ at, label }) => (
            <g key={at} class="tick y">
              <path d={`M0 ${Math.round(y(at)) + 0.5}H${across}`} />
              <text x={-8} y={y(at) + 4}>
                {label}
              </text>
            </g>
          ))}
          {chart.xTicks
            .filter(({ at }) => x(at) >= 0 && x(at) <= across)
            .map(({ at, label }) => (
              <g key={at} class="tick x">
                <path d={`M${Math.round(x(at)) + 0.5} 0V${down + 4}`} />
                <text
                  x={Math.min(
                    Math.max(x(at), (CHARACTER_PX * label.length) / 2 - left),
                    across + MARGIN.right - (CHARACTER_PX * label.length) / 2,
                  )}
                  y={down + 18}
                >
                  {label}
                </text>
              </g>
            ))}
          <svg x={-3} width={across + 6} height={down} viewBox={`-3 0 ${across + 6} ${down}`} aria-hidden="true">
            {layers.map(([at, { column, isOverlay }]) => (
              <g key={at} class={`trace series${colours.indexOf(column)}${isOverlay ? " overlay" : ""}`}>
                <path d={paths[at]!.line} />
                <path class="dots" d={paths[at]!.dots} />
              </g>
            ))}
          </svg>
          {pointer?.from !== undefined && (
            <rect
              class="brush"
              x={Math.min(pointer.from, pointer.x)}
              width={Math.abs(pointer.from - pointer.x)}
              height={down}
            />
          )}
          {nearest?.map(
            (point, at) =>
              point && (
                <circle
                  key={at}
                  class={`spot series${colours.indexOf(chart.lines[at]!.column)}`}
                  cx={x(point[0])}
                  cy={y(point[1])}
                  r={4}
                />
              ),
          )}
        </g>
      </svg>
      {chart.yTicks.length === 0 && <div class="state">These rows have no value to draw.</div>}
      {pointer && nearest?.some(Boolean) && (
        <dl
          class="tip"
          style={pointer.x > across / 2 ? { left: `${left + 12}px` } : { right: `${MARGIN.right + 12}px` }}
        >
          {chart.lines.map(
            ({ column, isOverlay }, at) =>
              nearest[at] && (
                <div key={at} class={`series${colours.indexOf(column)}${isOverlay ? " overlay" : ""}`}>
                  <dt>
                    <i />
                    <bdi>{visible(column)}</bdi>
                  </dt>
                  <dd>{nearest[at][3]}</dd>
                  <dd class="note">{nearest[at][2]}</dd>
                </div>
              ),
          )}
        </dl>
      )}
    </div>
  );
}

type Xy = readonly [x: number, y: number];

/** A neighbour far outside is brought near along its line, since browsers draw huge numbers badly. */
function pathOf(points: readonly Xy[], across: number): { line: string; dots: string } {
  const near = ([x, y]: Xy, at: number): Xy => {
    const [edge, other] = x < -across ? [-across, points[at + 1]] : x > 2 * across ? [2 * across, points[at - 1]] : [];
    return edge === undefined || !other || other[0] === x
      ? [x, y]
      : [edge, other[1] + ((y - other[1]) * (edge - other[0])) / (x - other[0])];
  };
  const texts = points.map(near).map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`);
  return {
    line: texts.length > 0 ? `M${texts.join(" ")}` : "",
    dots: texts.length * DOT_PX <= across ? texts.map((text) => `M${text}h0`).join("") : "",
  };
}

/** Height counts a little, so that a narrow peak can be pointed at. */
function nearestTo<Point>(
  pointer: { x: number; y: number },
  points: readonly Point[],
  placeOf: (point: Point) => Xy,
  across: number,
): Point | undefined {
  let [best, least]: [Point | undefined, number] = [undefined, Infinity];
  for (const point of points) {
    const [x, y] = placeOf(point);
    const distance = Math.abs(x - pointer.x) + Math.abs(y - pointer.y) / 20;
    if (x >= -1 && x <= across + 1 && distance < least) [best, least] = [point, distance];
  }
  return best;
}
