// Opens the library that the URL names, and shows one of its views.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Place, Start } from "../../src/wire.ts";
import { call, useAnswer, useCall } from "../base/api.ts";
import { Answered, Empty, type Scene } from "../base/parts.tsx";
import { momentOf, type Route, useRoute } from "../base/route.ts";
import { BranchView } from "../library/branch.tsx";
import { LogView } from "../library/log.tsx";
import { matching, Sidebar, TablesView } from "../library/tables.tsx";
import { SqlView } from "../sql/sql.tsx";
import { TableView } from "../table/table.tsx";
import { TopBar } from "./top-bar.tsx";

export function App(): JSX.Element {
  const route = useRoute();
  return <Answered answer={useCall(null, "start", [{}])}>{(start) => <Store route={route} start={start} />}</Answered>;
}

/** Where the URL is silent, it is what the command was given, or else the first that there is. */
async function placeOf(route: Route, start: Start, signal: AbortSignal): Promise<Place> {
  const usual = (wanted: string, names: readonly string[]): string | undefined =>
    names.includes(wanted) ? wanted : names[0];
  const applications = route.app
    ? []
    : await call({ application: start.application }, "listApplications", [], { signal });
  const store = { application: route.app ?? usual(start.application, applications) ?? start.application };
  const name = route.library ?? usual(start.library, await call(store, "listLibraries", [], { signal }));
  if (name === undefined) return store;
  const main = { ...store, ...(await call(store, "library", [name], { signal })) };
  const branch = route.branch ?? (route.app || route.library ? null : start.branch);
  return branch ? { ...main, ...(await call(main, "branch", [branch], { signal })) } : main;
}

function Store({ route, start }: Omit<Scene, "place">): JSX.Element {
  const answer = useAnswer([route.app, route.library, route.branch], (signal) => placeOf(route, start, signal));
  const place = answer.isLoading || answer.error ? undefined : answer.value;
  useEffect(() => {
    document.title = [route.table ?? route.view, place?.library?.name, "Firn"].filter(Boolean).join(" · ");
  }, [route, place]);
  return (
    <>
      <TopBar route={route} start={start} place={place} />
      <Ended />
      <Answered answer={answer}>
        {(found) =>
          found.library ? (
            <Library key={JSON.stringify(found)} route={route} start={start} place={found} />
          ) : (
            <Empty title="There is no library here yet">
              Load a file with <code>firn write prices prices.csv</code>, and reload this page. The store is{" "}
              <code>{start.store}</code>.
            </Empty>
          )
        }
      </Answered>
    </>
  );
}

function Ended(): JSX.Element | null {
  const [reason, setReason] = useState<string | undefined>(undefined);
  useEffect(() => addEventListener("ended", (event) => setReason((event as CustomEvent<string>).detail)), []);
  return reason === undefined ? null : (
    <p class="notes bad ended" role="alert">
      This page is no longer live. {reason}
    </p>
  );
}

function Library(scene: Scene): JSX.Element {
  const { route, place } = scene;
  const asOf = momentOf(route);
  const symbols = useCall(place, "listSymbols", [], { asOf, follows: asOf === undefined });
  const view =
    (route.view === "log" && <LogView {...scene} />) ||
    (route.view === "sql" && <SqlView {...scene} symbols={symbols.value ?? []} />) ||
    (route.view === "branch" && place.branch && <BranchView {...scene} />);
  if (view || route.table === undefined) return <main>{view || <TablesView {...scene} symbols={symbols} />}</main>;
  return (
    <div class="split">
      <Sidebar route={route} symbols={matching(symbols.value ?? [], route.search)} />
      <main>
        <TableView key={route.table} {...scene} symbol={route.table} />
      </main>
    </div>
  );
}
