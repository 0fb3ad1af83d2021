import type { Progress } from "@firn/firndb";
import { counted, size } from "./print.ts";

const QUIET_MS = 300;
const REDRAW_MS = 100;

/** One line on standard error that is drawn over itself: only at a terminal, and only for work that takes a while. */
export class ProgressLine {
  readonly #startedAt = performance.now();
  #nextAt = this.#startedAt + QUIET_MS;
  #drawn = false;

  show(describe: (seconds: number) => string): void {
    const now = performance.now();
    if (!process.stderr.isTTY || now < this.#nextAt) return;
    this.#nextAt = now + REDRAW_MS;
    this.#drawn = true;
    process.stderr.write(
      `\r\x1b[K${describe((now - this.#startedAt) / 1000).slice(0, (process.stderr.columns || 80) - 1)}`,
    );
  }

  readonly onRows = ({ rows, totalRows, bytes }: Progress): void => {
    const share = totalRows ? `${Math.floor((100 * rows) / totalRows)}%  ` : "";
    this.show((seconds) => `${share}${counted(rows, "row")}  ${size(Math.round(bytes / seconds))}/s`);
  };

  clear(): void {
    if (this.#drawn) process.stderr.write("\r\x1b[K");
    this.#drawn = false;
  }
}
