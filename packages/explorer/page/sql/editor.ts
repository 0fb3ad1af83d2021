// The editor of queries. It is most of the page's code, so it loads only when it is needed.
import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { keywordCompletionSource, PostgreSQL } from "@codemirror/lang-sql";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { ColumnInfo } from "../../src/wire.ts";

/** The columns of at most this many of a query's tables are offered. */
const MAX_TABLES = 8;
const NAME = /"((?:[^"]|"")+)"|[\p{L}_][\p{L}\p{N}_]*/gu;
const RESERVED = new Set(PostgreSQL.spec.keywords!.split(" "));

export interface Catalog {
  symbols(): readonly string[];
  columnsOf(symbol: string): Promise<readonly ColumnInfo[]>;
}

export interface Editor {
  text(): string;
  setText(text: string): void;
  destroy(): void;
}

function identifier(name: string): string {
  const isPlain = /^[a-z_][a-z0-9_]*$/i.test(name) && !RESERVED.has(name.toLowerCase());
  return isPlain ? name : `"${name.replaceAll('"', '""')}"`;
}

/** The part of a name that lies before the cursor, unless there is nothing to complete. */
function wordAt(context: CompletionContext): { word: string; isTable: boolean } | undefined {
  const before = context.state.sliceDoc(0, context.pos);
  const unquoted = before.replace(/'[^']*'|"[^"]*"/g, (quoted) => "\0".repeat(quoted.length));
  const [typed] = /"[^"]*$|[\p{L}\p{N}_/]*$/u.exec(unquoted)!;
  const isTable = /\b(from|join)\s+$/i.test(unquoted.slice(0, unquoted.length - typed.length));
  const word = isTable || typed.startsWith('"') ? typed : typed.split("/").at(-1)!;
  const isWanted = word !== "" || context.explicit || isTable || before.endsWith(".");
  return isWanted && !unquoted.includes("'") ? { word, isTable } : undefined;
}

/** After `from` or `join` it offers tables, and elsewhere the columns of the tables that the query names. */
async function complete(context: CompletionContext, catalog: Catalog): Promise<CompletionResult | null> {
  const found = wordAt(context);
  if (!found) return null;
  const { word, isTable } = found;
  const from = context.pos - word.length;
  const option = (label: string, type: string, detail?: string): Completion => ({
    label: word.startsWith('"') ? `"${label}` : label,
    displayLabel: label,
    apply: identifier(label),
    type,
    boost: 10,
    ...(detail && { detail }),
  });
  if (isTable) return { from, options: catalog.symbols().map((symbol) => option(symbol, "class")) };
  const names = new Set(
    [...context.state.doc.toString().matchAll(NAME)].map(([plain, quoted]) => quoted?.replaceAll('""', '"') ?? plain),
  );
  const tables = catalog
    .symbols()
    .filter((symbol) => names.has(symbol))
    .slice(0, MAX_TABLES);
  const columns = new Map(
    (await Promise.all(tables.map(catalog.columnsOf))).flat().map(({ name, type }) => [name, type]),
  );
  return { from, options: [...columns].map(([name, type]) => option(name, "property", type)) };
}

/** Left to itself, Chromium gives the new text the old one's style in an attribute, which the page's policy refuses. */
function typeOverSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  // The editor may not have heard of the selection yet.
  const range = getSelection()?.getRangeAt(0);
  if (inputType !== "insertText" || data === null || !range || range.collapsed) return false;
  const [from, to] = [
    view.posAtDOM(range.startContainer, range.startOffset),
    view.posAtDOM(range.endContainer, range.endOffset),
  ];
  view.dispatch({
    changes: { from, to, insert: data },
    selection: { anchor: from + view.state.toText(data).length },
    userEvent: "input.type",
  });
  return true;
}

export function mountEditor(parent: HTMLElement, doc: string, catalog: Catalog, run: () => void): Editor {
  const styles = HighlightStyle.define([
    { tag: tags.keyword, class: "keyword" },
    { tag: tags.string, class: "text" },
    { tag: tags.number, class: "figure" },
    { tag: tags.comment, class: "note" },
  ]);
  const keywords = keywordCompletionSource(PostgreSQL);
  const runNow = (): boolean => {
    run();
    return true;
  };
  const view = new EditorView({
    parent,
    doc,
    extensions: [
      EditorView.cspNonce.of(document.querySelector<HTMLElement>("meta[name=nonce]")!.nonce!),
      EditorView.contentAttributes.of({ "aria-label": "Query" }),
      EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      EditorView.lineWrapping,
      PostgreSQL.language,
      syntaxHighlighting(styles),
      history(),
      placeholder(`select * from ${identifier(catalog.symbols()[0] ?? "prices")} limit 100`),
      autocompletion({
        icons: false,
        override: [
          (context) => complete(context, catalog),
          (context) => (wordAt(context)?.isTable ? null : keywords(context)),
        ],
      }),
      keymap.of([
        { key: "Mod-Enter", run: runNow },
        { key: "Tab", run: acceptCompletion },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
    ],
  });
  view.focus();
  return {
    text: () => view.state.doc.toString(),
    setText: (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } }),
    destroy: () => view.destroy(),
  };
}
