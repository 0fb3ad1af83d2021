// One table at one moment. While that is now, it follows new versions.
import type { JSX } from "preact";
import { call, useAnswer } from "../base/api.ts";
import { Link, Loading, Problem, type Scene } from "../base/parts.tsx";
import { momentOf, NOW, numberIn } from "../base/route.ts";
import { counted, sizeText, visible } from "../base/words.ts";
import { ChangesTab } from "./changes.tsx";
import { ChartTab } from "./chart.tsx";
import { RowsTab } from "./rows.tsx";
import { SchemaTab } from "./schema.tsx";
import type { Shown } from "./shown.ts";
import { Timeline } from "./timeline.tsx";

const TABS = { rows: RowsTab, chart: ChartTab, changes: ChangesTab, schema: SchemaTab };

export function TableView(scene: Scene & { symbol: string }): JSX.Element {
  const { route, place, symbol } = scene;
  const moment = numberIn(route.version) ?? momentOf(route);
  const found = useAnswer(
    moment,
    async (signal) => {
      const info = await call(place, "table", [{ symbol, asOf: moment }], { signal });
      // A snapshot may hold a version that has been deleted, so its number would not find it.
      return {
        info,
        asOf: typeof moment === "object" && "snapshot" in moment ? moment : info.version,
        isLatest: moment === undefined,
      };
    },
    // A row is known by its position, so the table stands still while one is open.
    { follows: moment === undefined, isPaused: route.row !== undefined },
  );
  const info = found.error ? undefined : found.value?.info;
  const newest = found.value?.isLatest ? found.value.info : undefined;
  const versions = useAnswer([newest?.version, newest?.rows], async (signal) =>
    (await call(place, "listVersions", [symbol], { signal })).reverse(),
  );
  const tab = Object.hasOwn(TABS, route.tab ?? "") ? (route.tab as keyof typeof TABS) : "rows";
  const Tab = TABS[tab];
  const shown: Shown | undefined = info && {
    ...scene,
    ...found.value!,
    versions: versions.error ? [] : versions.value,
  };
  return (
    <>
      <div class="title">
        <h1>
          <bdi>{visible(symbol)}</bdi>
        </h1>
        {info && (
          <span class="facts">
            {[counted(info.rows, "row"), counted(info.columns.length, "column"), sizeText(info.bytes)].join(" · ")}
          </span>
        )}
        <nav aria-label="Parts of the table">
          {Object.keys(TABS).map((name) => (
            <Link
              key={name}
              to={{ ...route, tab: name === "rows" ? undefined : name, row: undefined, after: undefined }}
              aria-current={name === tab ? "page" : undefined}
            >
              {name[0]!.toUpperCase() + name.slice(1)}
            </Link>
          ))}
        </nav>
      </div>
      <Timeline route={route} versions={versions.value ?? []} info={info} />
      {found.error ? (
        <Problem error={found.error} retry={found.retry}>
          {moment !== undefined && (
            <Link class="button" to={{ ...route, ...NOW }}>
              Go to now
            </Link>
          )}
        </Problem>
      ) : shown ? (
        <Tab {...shown} />
      ) : (
        <Loading />
      )}
    </>
  );
}
