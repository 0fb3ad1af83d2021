const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 };

export type Colour = keyof typeof CODES;

export function hasColour(): boolean {
  return Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

/** For standard output. */
export function paint(colour: Colour, text: string): string {
  return hasColour() && text !== "" ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text;
}
