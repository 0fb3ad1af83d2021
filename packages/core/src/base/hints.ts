// A message names options, calls and rows as a user of the library knows them. The command and the importer know them
// as flags, commands and lines, so a message keeps these parts apart from the rest of its text.

/** What an error's message points to. */
export type Hint =
  { readonly kind: "option" | "call"; readonly name: string } | { readonly kind: "row"; readonly row: number };

export type Text = string | Phrase;

export class Phrase {
  readonly parts: readonly { readonly text: string; readonly hint?: Hint }[];

  constructor(parts: Phrase["parts"]) {
    this.parts = parts;
  }

  /** Replaces each hint for which `terms` has other words. A string keeps the hint, and a phrase brings its own. */
  reworded(terms: (hint: Hint) => Text | undefined): Phrase {
    return new Phrase(
      this.parts.flatMap((part) => {
        const words = part.hint && terms(part.hint);
        return typeof words === "string" ? { ...part, text: words } : (words?.parts ?? part);
      }),
    );
  }

  toString(): string {
    return this.parts.map(({ text }) => text).join("");
  }
}

/** A template that keeps the hints of the phrases in it. */
export function say(texts: TemplateStringsArray, ...values: readonly (Text | number)[]): Phrase {
  const pieces = texts.flatMap((text, at) => [text, values[at] ?? ""]);
  return new Phrase(pieces.flatMap((piece) => (piece instanceof Phrase ? piece.parts : { text: String(piece) })));
}

export function option(name: string, text = `\`${name}\``): Phrase {
  return new Phrase([{ text, hint: { kind: "option", name } }]);
}

/** The text is a whole sentence. */
export function see(name: string, text = `See ${name}.`): Phrase {
  return new Phrase([{ text, hint: { kind: "call", name } }]);
}

export function atRow(row: number, text = `at row ${row}`): Phrase {
  return new Phrase([{ text, hint: { kind: "row", row } }]);
}
