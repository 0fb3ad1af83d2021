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

  readonly onProgress = ({ rows, totalRows, bytes, symbols, totalSymbols }: Progress): void => {
    const [done, total, noun] = symbols === undefined ? [rows, totalRows, "row"] : [symbols, totalSymbols, "symbol"];
    const share = total ? `${Math.floor((100 * done) / total)}%  ` : "";
    this.show((seconds) => `${share}${counted(done, noun)}  ${size(bytes)}  ${size(Math.round(bytes / seconds))}/s`);
  };

  clear(): void {
    if (this.#drawn) process.stderr.write("\r\x1b[K");
    this.#drawn = false;
  }
}
