// A grid of any size. Only the cells in sight are elements. Its first column stays in place.
// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot place its cells freely.
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid has the focus, and names the cell with aria-activedescendant.
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid takes the keys for all its cells.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Cell, Window } from "../../src/wire.ts";
import { useSize, Value } from "../base/parts.tsx";
import { grouped, visible } from "../base/words.ts";
import type { View } from "./blocks.ts";
import { ROW_PX, useScroll } from "./scroll.ts";

const CHARACTER_PX = 7.25;
const PADDING_PX = 22;
const MAX_CHARACTERS = 56;

export interface GridColumn {
  readonly name: string;
  readonly type?: string;
  readonly isNumeric?: boolean;
  /** How many characters wide it may grow. */
  readonly most?: number;
}

export interface GridProps {
  readonly label: string;
  readonly rows: number;
  readonly columns: readonly GridColumn[];
  /** `undefined` while it is on its way. A column is as wide as the longest text that it has shown. */
  textAt(row: number, column: number): Cell | undefined;
  /** In place of the text. */
  contentAt?(row: number, column: number): ComponentChildren;
  classAt?(row: number): string;
  /** In place of the row's number. */
  markAt?(row: number): string;
  /** Whenever this object changes, the grid puts that row at the top. */
  readonly jump?: { readonly row: number } | undefined;
  readonly picked?: number | undefined;
  /** A view that is at the last row stays there when rows are added. */
  readonly followsEnd?: boolean;
  /** `onView` is also called again when this changes. */
  readonly source?: unknown;
  onView?(view: View): void;
  onPick?(row: number): void;
  onSelect?(rows: Window | undefined): void;
}

interface Cursor {
  readonly row: number;
  readonly column: number;
  /** The other end of the selected rows. */
  readonly anchor: number;
}

export function Grid(props: GridProps): JSX.Element {
  const { rows, columns, textAt, contentAt, picked } = props;
  const element = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(element);
  const headPx = columns.some(({ type }) => type) ? 44 : 30;
  const fitting = Math.max((height - headPx) / ROW_PX, 1);
  const scroll = useScroll(element, rows, fitting);
  const [cursor, setCursor] = useState<Cursor | undefined>(undefined);

  const shownRows = countFrom(Math.floor(scroll.top), Math.min(Math.ceil(scroll.top + fitting), rows));
  const markPx = props.markAt ? 30 : Math.max(grouped(rows).length, 2) * CHARACTER_PX + 18;
  const lengths = useRef(new Map<string, number>()).current;
  const widthOf = ({ name, type = "", most = MAX_CHARACTERS }: GridColumn): number =>
    Math.ceil(
      Math.min(Math.max(name.length, type.length * 0.85, lengths.get(name) ?? 0, 4), most) * CHARACTER_PX + PADDING_PX,
    );
  const starts = [markPx];
  const shownColumns: number[] = [];
  for (const [at, column] of columns.entries()) {
    if (at === 0 || (starts[at]! + widthOf(column) > scroll.left + starts[1]! && starts[at]! < scroll.left + width)) {
      shownColumns.push(at);
      lengths.set(
        column.name,
        Math.max(lengths.get(column.name) ?? 0, ...shownRows.map((row) => lengthOf(textAt(row, at)))),
      );
    }
    starts.push(starts[at]! + widthOf(column));
  }

  const view = {
    rows: { start: shownRows[0] ?? 0, end: (shownRows.at(-1) ?? -1) + 1 },
    columns: { start: shownColumns[1] ?? 0, end: (shownColumns.at(-1) ?? 0) + 1 },
  };
  useLayoutEffect(() => void (height > 0 && props.jump && scroll.moveTo(props.jump.row)), [props.jump, height > 0]);
  useEffect(() => void (height > 0 && props.onView?.(view)), [JSON.stringify(view), props.source, height > 0]);
  const wasAtEnd = useRef(false);
  useLayoutEffect(() => void (props.followsEnd && wasAtEnd.current && scroll.moveTo(rows)), [rows]);
  useEffect(() => {
    wasAtEnd.current = scroll.isAtEnd;
  });

  function put(wantedRow: number, wantedColumn: number, extends_: boolean): number {
    const [row, column] = [
      Math.min(Math.max(wantedRow, 0), rows - 1),
      Math.min(Math.max(wantedColumn, 0), columns.length - 1),
    ];
    const anchor = extends_ ? (cursor?.anchor ?? row) : row;
    setCursor({ row, column, anchor });
    props.onSelect?.(anchor === row ? undefined : { start: Math.min(anchor, row), end: Math.max(anchor, row) + 1 });
    const own = element.current!;
    if (column > 0)
      own.scrollLeft = Math.min(Math.max(own.scrollLeft, starts[column + 1]! - width), starts[column]! - starts[1]!);
    else if (cursor?.column) own.scrollLeft = 0;
    scroll.moveTo(Math.min(Math.max(scroll.top, row + 1 - fitting), row));
    return row;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const isInSight = cursor && cursor.row >= view.rows.start && cursor.row < view.rows.end;
    const { row, column } = isInSight ? cursor : { row: Math.ceil(scroll.top), column: cursor?.column ?? 0 };
    const [page, isFar, step] = [Math.floor(fitting), event.ctrlKey || event.metaKey, isInSight ? 1 : 0];
    const targets: Record<string, [row: number, column: number]> = {
      ArrowDown: [isFar ? rows : row + step, column],
      ArrowUp: [isFar ? 0 : row - step, column],
      ArrowRight: [row, isFar ? columns.length : column + step],
      ArrowLeft: [row, isFar ? 0 : column - step],
      PageDown: [row + page, column],
      PageUp: [row - page, column],
      Home: [0, column],
      End: [rows, column],
    };
    if (rows === 0 || event.altKey) return;
    if (Object.hasOwn(targets, event.key)) put(...targets[event.key]!, event.shiftKey);
    else if (event.key === "Enter") props.onPick?.(put(row, column, false));
    else return;
    event.preventDefault();
  }

  function onClick(event: MouseEvent, row: number, column: number): void {
    put(row, column, event.shiftKey);
    if (!event.shiftKey && getSelection()?.isCollapsed !== false) props.onPick?.(row);
  }

  const placeOf = (at: number): { left: string; width: string } => ({
    left: `${starts[at]! - (at === 0 ? 0 : scroll.left)}px`,
    width: `${starts[at + 1]! - starts[at]!}px`,
  });
  const classOf = (at: number): string => `cell${at === 0 ? " first" : ""}${columns[at]!.isNumeric ? " number" : ""}`;
  const isSelected = (row: number): boolean =>
    row === picked ||
    (cursor !== undefined && cursor.anchor !== cursor.row && (row - cursor.row) * (row - cursor.anchor) <= 0);
  return (
    <div
      ref={element}
      class={props.onPick ? "grid picks" : "grid"}
      role="grid"
      tabIndex={0}
      aria-label={props.label}
      aria-rowcount={rows + 1}
      aria-colcount={columns.length}
      aria-activedescendant={
        cursor && shownRows.includes(cursor.row) && shownColumns.includes(cursor.column) ? "cursor" : undefined
      }
      onScroll={scroll.onScroll}
      onWheel={scroll.onWheel}
      onKeyDown={onKeyDown}
      onMouseDown={(event) => event.shiftKey && event.preventDefault()}
    >
      <div style={{ height: `${scroll.travelPx + height}px`, width: `${Math.max(starts.at(-1)!, width)}px` }}>
        <div class="sight" style={{ width: `${width}px`, height: `${height}px` }}>
          <div class="line head" role="row" aria-rowindex={1} style={{ height: `${headPx}px` }}>
            <div class="mark" style={{ width: `${markPx}px` }} />
            {shownColumns.map((at) => (
              <div
                key={at}
                class={classOf(at)}
                role="columnheader"
                aria-colindex={at + 1}
                style={placeOf(at)}
                title={[columns[at]!.name, columns[at]!.type].join("\n").trim()}
              >
                <bdi>{visible(columns[at]!.name)}</bdi>
                {columns[at]!.type && <small>{visible(columns[at]!.type)}</small>}
              </div>
            ))}
          </div>
          {shownRows.map((row) => (
            <div
              key={row}
              class={`line ${props.classAt?.(row) ?? ""}`}
              role="row"
              aria-rowindex={row + 2}
              aria-selected={isSelected(row)}
              style={{ top: `${Math.round(headPx + (row - scroll.top) * ROW_PX)}px` }}
            >
              <div class="mark" style={{ width: `${markPx}px` }}>
                {props.markAt?.(row) ?? grouped(row + 1)}
              </div>
              {shownColumns.map((at) => {
                const [text, isCursor] = [textAt(row, at), cursor?.row === row && cursor.column === at];
                return (
                  <div
                    key={at}
                    id={isCursor ? "cursor" : undefined}
                    class={classOf(at)}
                    role="gridcell"
                    aria-colindex={at + 1}
                    style={placeOf(at)}
                    onClick={(event) => onClick(event, row, at)}
                  >
                    {text === undefined ? <span class="pending" /> : (contentAt?.(row, at) ?? <Value cell={text} />)}
                  </div>
                );
              })}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}

function countFrom(start: number, end: number): number[] {
  return Array.from({ length: Math.max(end - start, 0) }, (_, at) => start + at);
}

/** Most characters beyond Latin, Greek and Cyrillic are twice as wide. */
function lengthOf(text: Cell | undefined): number {
  return visible(text?.slice(0, MAX_CHARACTERS) ?? "").replace(/[\u2e80-\ud7ff]/g, "  ").length + (text === "" ? 7 : 0);
}
