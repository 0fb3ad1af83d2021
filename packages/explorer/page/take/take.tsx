// Takes what a view shows along: as a file, or as the call that reads it.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Download, FORMATS, type Query, type Selection } from "../../src/wire.ts";
import { call } from "../base/api.ts";
import { IconButton, type Scene, Switch } from "../base/parts.tsx";
import { counted } from "../base/words.ts";
import { LANGUAGES, snippetOf } from "./snippets.ts";

const FORMAT_NAMES = { csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" };

interface Props {
  readonly scene: Scene;
  readonly what: Selection | Query;
  readonly hasIntegerIndex: boolean;
  /** How many there are, if that is known. */
  readonly rows: number | undefined;
}

export function Take(props: Props): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        Export…
      </button>
      {isOpen && <Dialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function Dialog({
  scene: { place, start },
  what,
  hasIntegerIndex,
  rows,
  onClose,
}: Props & { onClose(): void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const stop = useRef(new AbortController()).current;
  const [language, setLanguage] = useState<(typeof LANGUAGES)[number]>("TypeScript");
  const [news, setNews] = useState<{ text: string; isBad?: boolean }>({ text: "" });
  const code = snippetOf(language, { store: start.store, place, what, hasIntegerIndex });
  useLayoutEffect(() => dialog.current!.showModal(), []);
  useEffect(() => () => stop.abort(), []);

  const tell = (work: Promise<unknown>, text: string): Promise<void> =>
    work.then(
      () => setNews({ text }),
      (error: Error) => setNews({ text: error.message, isBad: true }),
    );

  async function download(format: Download["format"]): Promise<void> {
    setNews({ text: "Preparing the file…" });
    const href = await call(place, "download", [{ ...what, format }], { signal: stop.signal });
    Object.assign(document.createElement("a"), { href, download: "" }).click();
  }

  const subject =
    "query" in what
      ? "the query's result"
      : rows === undefined
        ? "the rows of the chart"
        : `${counted(rows, "row")}${what.rows ? " that you selected" : ""}`;
  return (
    <dialog ref={dialog} aria-label="Export" onClose={onClose}>
      <header>
        <h2>Export {subject}</h2>
        <IconButton label="Close" onClick={() => dialog.current!.close()}>
          ×
        </IconButton>
      </header>
      <h3>Download</h3>
      <div class="row">
        {FORMATS.map((format) => (
          <button key={format} type="button" onClick={() => tell(download(format), "The download has started.")}>
            {FORMAT_NAMES[format]}
          </button>
        ))}
      </div>
      <h3>Or read it yourself</h3>
      <div class="row">
        <Switch label="Language" value={language} names={LANGUAGES} onChoose={setLanguage} />
        <span class="aside" />
        <button type="button" onClick={() => tell(navigator.clipboard.writeText(code), "Copied.")}>
          Copy
        </button>
      </div>
      <pre>{code}</pre>
      <p class={news.isBad ? "news bad" : "news"} role="status">
        {news.text}
      </p>
    </dialog>
  );
}
