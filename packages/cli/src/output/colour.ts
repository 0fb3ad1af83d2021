import { styleText } from "node:util";

export type Colour = Parameters<typeof styleText>[0];

export function hasColour(): boolean {
  return Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

/** For standard output. */
export function paint(colour: Colour, text: string): string {
  return hasColour() && text !== "" ? styleText(colour, text, { validateStream: false }) : text;
}
