import type { Progress } from "@firn/firndb";
import { counted, size } from "./print.ts";

const QUIET_MS = 300;
const REDRAW_MS = 100;
const BAR_WIDTH = 20;

/** One line on standard error that is drawn over itself: only at a terminal, and only for work that takes a while. */
export class ProgressLine {
  #label = "";
  #startedAt = performance.now();
  #nextAt = this.#startedAt + QUIET_MS;
  #isDrawn = false;
  #isOn = Boolean(process.stderr.isTTY) && process.env.TERM !== "dumb";

  /** Starts a phase, which has a rate of its own. */
  begin(label: string): void {
    [this.#label, this.#startedAt] = [`${label}  `, performance.now()];
  }

  readonly onProgress = ({ rows, totalRows, bytes, totalBytes, symbols, totalSymbols }: Progress): void => {
    const now = performance.now();
    if (!this.#isOn || now < this.#nextAt) return;
    [this.#nextAt, this.#isDrawn] = [now + REDRAW_MS, true];
    const [done, total, noun] = symbols === undefined ? [rows, totalRows, "row"] : [symbols, totalSymbols, "symbol"];
    const share = totalBytes ? bytes / totalBytes : total ? done / total : undefined;
    const rate = Math.round((bytes * 1000) / Math.max(now - this.#startedAt, 1));
    const line = `${this.#label}${share === undefined ? "" : bar(Math.min(share, 1))}${done > 0 ? `${counted(done, noun)}  ` : ""}${bytes > 0 ? `${size(bytes)}  ${size(rate)}/s` : ""}`;
    process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
  };

  clear(): void {
    if (this.#isDrawn) process.stderr.write("\r\x1b[K");
    this.#isDrawn = false;
  }

  stop(): void {
    this.clear();
    this.#isOn = false;
  }
}

function bar(share: number): string {
  return `${"█".repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░")} ${String(Math.floor(100 * share)).padStart(3)}%  `;
}
