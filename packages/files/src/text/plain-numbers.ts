// Most cells of most files are plain numbers. They are read once, and kept in a form that still gives their text back.
import type { Cell } from "./cells.ts";

export const NULL = 255;
/** The scale of a cell that spells null with a word. */
export const NULL_WORD = 254;
/** Up to 15 digits are exact as a double, so one division by these rounds as `Number` does. */
const POWERS_OF_TEN = Array.from({ length: 15 }, (_, power) => Number(`1e${power}`));

/** Some cells, each null or a short number in its shortest spelling, apart from zeros at the end of its fraction. */
export interface PlainNumbers {
  readonly values: Float64Array;
  /** The digits after each one's decimal mark, or else `NULL` or `NULL_WORD`. */
  readonly scales: Uint8Array;
  /** The one decimal mark that they have, if any. */
  readonly mark: string;
  /** The one word for null that they have, if any. */
  readonly nullWord: string | undefined;
  /** Of those that are not null. */
  readonly count: number;
  /** The most digits before a mark, and after one. */
  readonly whole: number;
  readonly scale: number;
}

export function plainNumbersIn(
  cells: readonly Cell[],
  isNull = (_text: string): boolean => false,
): PlainNumbers | undefined {
  if (!/^-?\d+([.,]\d+)?$/.test(cells.find((cell) => cell !== null && !isNull(cell)) ?? "")) return undefined;
  const values = new Float64Array(cells.length);
  const scales = new Uint8Array(cells.length).fill(NULL);
  let [mark, count, mostWhole, mostScale] = [0, 0, 0, 0];
  let nullWord: string | undefined;
  for (let row = 0; row < cells.length; row++) {
    const text = cells[row]!;
    if (text === null) continue;
    const { length } = text;
    const last = text.charCodeAt(length - 1);
    if (!(last >= 48 && last <= 57)) {
      if (nullWord === undefined && isNull(text)) nullWord = text;
      if (text !== nullWord) return undefined;
      scales[row] = NULL_WORD;
      continue;
    }
    const start = text.charCodeAt(0) === 45 ? 1 : 0;
    let digits = 0;
    let point = length;
    if (length > 15) return undefined;
    for (let at = start; at < length; at++) {
      const code = text.charCodeAt(at);
      if (code >= 48 && code <= 57) digits = digits * 10 + (code - 48);
      else if (point < length || (mark ? code !== mark : code !== 44 && code !== 46)) return undefined;
      else {
        point = at;
        mark = code;
      }
    }
    const whole = point - start;
    const scale = point < length ? length - point - 1 : 0;
    if (whole < 1 || (whole > 1 && text.charCodeAt(start) === 48)) return undefined;
    values[row] = (start === 1 ? -digits : digits) / POWERS_OF_TEN[scale]!;
    scales[row] = scale;
    if (whole > mostWhole) mostWhole = whole;
    if (scale > mostScale) mostScale = scale;
    count++;
  }
  return {
    values,
    scales,
    mark: mark ? String.fromCharCode(mark) : "",
    nullWord,
    count,
    whole: mostWhole,
    scale: mostScale,
  };
}

export function spelledOut({ values, scales, mark, nullWord }: PlainNumbers): readonly Cell[] {
  return Array.from(values, (value, row) => {
    if (scales[row] === NULL) return null;
    if (scales[row] === NULL_WORD) return nullWord!;
    const sign = value < 0 || Object.is(value, -0) ? "-" : "";
    return sign + Math.abs(value).toFixed(scales[row]).replace(".", mark);
  });
}
