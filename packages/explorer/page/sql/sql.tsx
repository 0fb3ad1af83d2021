// A query and its result. The URL has the query that was run last.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ColumnInfo } from "../../src/wire.ts";
import { call, useAnswer } from "../base/api.ts";
import { Answered, Empty, Field, Problem, type Scene } from "../base/parts.tsx";
import { change, momentOf, NOW } from "../base/route.ts";
import { counted } from "../base/words.ts";
import { Grid } from "../grid/grid.tsx";
import { Take } from "../take/take.tsx";
import type { Catalog, Editor } from "./editor.ts";

export function SqlView(scene: Scene & { symbols: readonly string[] }): JSX.Element {
  const { route, place, symbols } = scene;
  const { query } = route;
  const asOf = momentOf(route);
  const [runs, setRuns] = useState(0);
  const [cancelled, setCancelled] = useState<string | undefined>(undefined);
  const id = JSON.stringify([query, asOf, runs]);
  const isCancelled = cancelled === id;
  const answer = useAnswer([id, isCancelled], async (signal) => {
    if (query === undefined || isCancelled) return null;
    const start = performance.now();
    return { ...(await call(place, "query", [{ query, asOf }], { signal })), ms: performance.now() - start };
  });

  const columns = useRef(new Map<string, Promise<readonly ColumnInfo[]>>()).current;
  function columnsOf(symbol: string): Promise<readonly ColumnInfo[]> {
    const key = JSON.stringify([symbol, asOf]);
    if (!columns.has(key))
      columns.set(
        key,
        call(place, "table", [{ symbol, asOf }]).then(
          (info) => info.columns,
          () => [],
        ),
      );
    return columns.get(key)!;
  }
  function run(): void {
    change({ query: editor.current?.text().trim() || undefined });
    setRuns((count) => count + 1);
  }
  const element = useRef<HTMLDivElement>(null);
  const { editor, failure } = useEditor(element, query ?? "", { symbols: () => symbols, columnsOf }, run);

  const isRunning = answer.isLoading && query !== undefined && !isCancelled;
  const result = answer.isLoading || answer.error ? undefined : answer.value;
  return (
    <>
      <div ref={element} class="editor">
        {failure && <Problem error={failure} />}
      </div>
      <div class="bar">
        <button type="button" class="primary" onClick={run}>
          Run
        </button>
        <button type="button" disabled={!isRunning} onClick={() => setCancelled(id)}>
          Cancel
        </button>
        <Field label="As of" hint="now" value={route.at} onSubmit={(at) => change({ ...NOW, at })} />
        <span class="note">Ctrl+Enter runs, and Ctrl+Space completes.</span>
        <span class="aside" role="status">
          {result &&
            `${result.isCut ? "The first " : ""}${counted(result.rows.length, "row")}, in ${(result.ms / 1000).toFixed(2)} s`}
        </span>
        {result && <Take scene={scene} what={{ query: query!, asOf }} hasIntegerIndex={false} rows={undefined} />}
      </div>
      <Answered answer={answer}>
        {(found) =>
          !found ? (
            <Empty title={isCancelled ? "The query was cancelled" : "Ask in SQL"}>
              {!isCancelled && "Each table has its own name here. Put double quotes around a name with signs in it."}
            </Empty>
          ) : found.rows.length === 0 ? (
            <Empty title="The query gives no rows" />
          ) : (
            <Grid
              key={id}
              label="Result"
              rows={found.rows.length}
              columns={found.columns}
              textAt={(row, column) => found.rows[row]![column]}
            />
          )
        }
      </Answered>
    </>
  );
}

/** The editor outlives a render, so it reaches the catalog and `run` through the latest one. */
function useEditor(
  element: { current: HTMLElement | null },
  text: string,
  catalog: Catalog,
  run: () => void,
): { editor: { current: Editor | undefined }; failure: Error | undefined } {
  const editor = useRef<Editor | undefined>(undefined);
  const latest = useRef({ text, catalog, run });
  latest.current = { text, catalog, run };
  const [failure, setFailure] = useState<Error | undefined>(undefined);
  useEffect(() => {
    const own: Catalog = {
      symbols: () => latest.current.catalog.symbols(),
      columnsOf: (symbol) => latest.current.catalog.columnsOf(symbol),
    };
    import("./editor.ts").then(({ mountEditor }) => {
      if (element.current)
        editor.current = mountEditor(element.current, latest.current.text, own, () => latest.current.run());
    }, setFailure);
    return () => editor.current?.destroy();
  }, []);
  useEffect(() => void (editor.current?.text().trim() !== text && editor.current?.setText(text)), [text]);
  return { editor, failure };
}
