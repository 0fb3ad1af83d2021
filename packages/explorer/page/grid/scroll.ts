// The position of a grid, in rows. A browser cannot scroll an element of a billion pixels. So a long grid's scroll bar
// stands for a share of the rows, and the wheel and the keys move by rows without it.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export const ROW_PX = 26;
const MAX_PX = 6_000_000;

export interface Scroll {
  /** The first row in sight, with the share of it that is hidden. */
  readonly top: number;
  readonly left: number;
  /** How far the element must be able to scroll. */
  readonly travelPx: number;
  readonly isAtEnd: boolean;
  moveTo(top: number): void;
  onScroll(): void;
  onWheel(event: WheelEvent): void;
}

export function useScroll(element: RefObject<HTMLElement | null>, rows: number, visibleRows: number): Scroll {
  const [position, setPosition] = useState({ top: 0, left: 0 });
  /** `px` is where the bar was put for `top`. An event that finds it there is no move of the user's. */
  const last = useRef({ top: 0, px: 0 });
  const maxTop = Math.max(rows - visibleRows, 0);
  const travelPx = Math.min(Math.ceil(maxTop * ROW_PX), MAX_PX);

  function moveTo(wanted: number): void {
    const [own, top] = [element.current!, Math.min(Math.max(wanted, 0), maxTop)];
    own.scrollTop = maxTop > 0 ? (top / maxTop) * travelPx : 0;
    last.current = { top, px: own.scrollTop };
    setPosition({ top, left: own.scrollLeft });
  }

  function onScroll(): void {
    // A browser may deliver the event after the grid has gone.
    if (!element.current) return;
    const { scrollTop: px, scrollLeft: left } = element.current;
    if (px !== last.current.px) last.current = { px, top: px >= travelPx - 1 ? maxTop : (px / travelPx) * maxTop };
    setPosition({ top: last.current.top, left });
  }

  function onWheel(event: WheelEvent): void {
    if (travelPx < MAX_PX || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    element.current!.scrollLeft += event.deltaX;
    moveTo(last.current.top + event.deltaY * [1 / ROW_PX, 1, visibleRows][event.deltaMode]!);
  }

  useLayoutEffect(() => moveTo(last.current.top), [maxTop]);
  const top = Math.min(position.top, maxTop);
  return { top, left: position.left, travelPx, isAtEnd: maxTop > 0 && top >= maxTop - 0.01, moveTo, onScroll, onWheel };
}
