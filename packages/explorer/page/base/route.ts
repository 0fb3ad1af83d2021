// All that a view shows follows from the URL's query, so reloading and the back button need nothing more.
import { useEffect, useState } from "preact/hooks";
import type { Moment } from "../../src/wire.ts";

/** Those that say where in the store, and when. They stay as one moves between views. */
const LASTING = ["app", "library", "branch", "snapshot", "at", "known"] as const;
const KEYS = [
  ...LASTING,
  ...(["view", "search", "table", "tab", "version", "clock", "where", "top", "row"] as const),
  ...(["columns", "against", "from", "to", "after", "query", "prefix", "author", "until"] as const),
] as const;

export type Route = { readonly [Key in (typeof KEYS)[number]]?: string | undefined };

/** Clears every way of naming a moment. */
export const NOW: Route = { snapshot: undefined, at: undefined, known: undefined, version: undefined };

export function currentRoute(): Route {
  const query = new URLSearchParams(location.search);
  return Object.fromEntries(KEYS.flatMap((key) => (query.has(key) ? [[key, query.get(key)]] : [])));
}

/** The token lies in the fragment, which no request carries. */
export function hrefOf(route: Route): string {
  const query = new URLSearchParams(KEYS.flatMap((key) => (route[key] === undefined ? [] : [[key, route[key]]])));
  return `/${query.size > 0 ? `?${query}` : ""}${location.hash}`;
}

/** Another view of the same place and time. */
export function elsewhere(route: Route, changes: Route): Route {
  return { ...Object.fromEntries(LASTING.map((key) => [key, route[key]])), ...changes };
}

export function go(route: Route, how: "push" | "replace" = "push"): void {
  if (hrefOf(route) === hrefOf(currentRoute())) return;
  history[how === "push" ? "pushState" : "replaceState"](null, "", hrefOf(route));
  dispatchEvent(new Event("route"));
}

export function change(changes: Route, how?: "push" | "replace"): void {
  go({ ...currentRoute(), ...changes }, how);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = (): void => setRoute(currentRoute());
    for (const name of ["popstate", "route"]) addEventListener(name, update);
    update();
  }, []);
  return route;
}

export function momentOf({ snapshot, known, at }: Route): Moment | undefined {
  return snapshot !== undefined ? { snapshot } : known !== undefined ? { knownAt: known } : at;
}

export function numberIn(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}
