// Chooses the application, the library, the branch and the moment, and leads to each view.
import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Place } from "../../src/wire.ts";
import { call, useAnswer } from "../base/api.ts";
import { Choice, IconButton, Link, type Scene } from "../base/parts.tsx";
import { change, elsewhere, go, NOW, type Route } from "../base/route.ts";

/** No name is empty, and none can be told from this. */
const A_TIME = "\0";

async function namesAround(place: Place, signal: AbortSignal): Promise<string[][]> {
  const { application, library } = place;
  const named = async (list: Promise<{ name: string }[]> | undefined): Promise<string[]> =>
    ((await list) ?? []).map(({ name }) => name);
  return Promise.all([
    call({ application }, "listApplications", [], { signal }),
    call({ application }, "listLibraries", [], { signal }),
    named(library && call({ application, library }, "listBranches", [], { signal })),
    named(library && call(place, "listSnapshots", [], { signal })),
  ]);
}

export function TopBar({ route, start, place }: Omit<Scene, "place"> & { place: Place | undefined }): JSX.Element {
  const application = place?.application ?? route.app ?? start.application;
  const around = useAnswer([place, application, route.view], (signal) => namesAround(place ?? { application }, signal));
  const [applications = [], libraries = [], branches = [], snapshots = []] = around.value ?? [];
  const own = (names: string[]): [string, string][] => names.map((name) => [name, name]);
  const library = place?.library?.name ?? route.library;
  const time = route.at !== undefined ? `as of ${route.at}` : route.known && `as known at ${route.known}`;
  const onBranch = (branch: string): Route => ({
    app: application,
    library,
    branch: branch || undefined,
    search: route.search,
    table: route.table,
    tab: route.tab,
    view: branch || route.view !== "branch" ? route.view : undefined,
    query: route.query,
  });
  const views = [
    [undefined, "Tables"],
    ["log", "Log"],
    ["sql", "SQL"],
    ...(place?.branch ? [["branch", "Compare with main"]] : []),
  ];
  return (
    <header class="top">
      <Link to={elsewhere(route, {})} class="brand" title={start.store}>
        <img src="/icon.svg" alt="" />
        Firn
      </Link>
      <nav aria-label="Views">
        {views.map(([view, text]) => (
          <Link key={text} to={elsewhere(route, { view })} aria-current={route.view === view ? "page" : undefined}>
            {text}
          </Link>
        ))}
      </nav>
      <Choice label="Application" value={application} choices={own(applications)} onChoose={(app) => go({ app })} />
      {library !== undefined && (
        <>
          <Choice
            label="Library"
            value={library}
            choices={own(libraries)}
            onChoose={(name) => go({ app: application, library: name })}
          />
          <Choice
            label="Branch"
            value={place?.branch?.name ?? route.branch ?? ""}
            choices={[["", "main line"], ...own(branches)]}
            onChoose={(name) => go(onBranch(name))}
          />
          <Choice
            label="Snapshot"
            value={time ? A_TIME : (route.snapshot ?? "")}
            choices={[
              ["", time ? "back to now" : "none"],
              ...(time ? [[A_TIME, time] as const] : []),
              ...own(snapshots),
            ]}
            onChoose={(name) => change({ ...NOW, snapshot: name || undefined, row: undefined, after: undefined })}
          />
        </>
      )}
      <Theme />
    </header>
  );
}

/** It follows the system until the user chooses. */
function Theme(): JSX.Element {
  const [chosen, setChosen] = useState(() => localStorage.getItem("theme"));
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen ?? "";
  }, [chosen]);
  const other = (chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches) ? "light" : "dark";
  function toggle(): void {
    localStorage.setItem("theme", other);
    setChosen(other);
  }
  return (
    <IconButton label={`Use ${other} colours`} title={`Use ${other} colours`} onClick={toggle}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6" fill="none" stroke="currentColor" stroke-width="1.4" />
        <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
      </svg>
    </IconButton>
  );
}
