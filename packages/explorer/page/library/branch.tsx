// The tables in which a branch differs from the main line, and what a merge would meet.
import type { JSX } from "preact";
import { call, useAnswer } from "../base/api.ts";
import { Answered, Empty, type Scene } from "../base/parts.tsx";
import { elsewhere, go, NOW } from "../base/route.ts";
import { counted, visible } from "../base/words.ts";
import { Grid } from "../grid/grid.tsx";

const COLUMNS = [{ name: "Table" }, { name: "Difference" }, { name: "A merge" }];
const DIFFERENCES = { added: "only on the branch", removed: "only on the main line", changed: "changed" };
const OBSTACLES_SHOWN = 20;

export function BranchView({ route, place }: Scene): JSX.Element {
  const { branch, ...main } = place;
  const answer = useAnswer(place, async (signal) => {
    const [differences, preview] = await Promise.all([
      call(main, "compare", ["latest", { branch: branch!.name }], { signal }),
      call(place, "preview", [{}], { signal }),
    ]);
    const obstacles = new Map(preview.map(({ symbol, obstacle }) => [symbol, obstacle]));
    const outcomeOf = (symbol: string, change: string): string => {
      if (!obstacles.has(symbol)) return "keeps the main line's table";
      return obstacles.get(symbol)
        ? "conflict"
        : change === "removed"
          ? "deletes the table"
          : "brings the branch's changes";
    };
    const rows = differences.map(({ symbol, change }) => [symbol, DIFFERENCES[change], outcomeOf(symbol, change)]);
    return { rows, obstacles: preview.flatMap(({ obstacle }) => obstacle ?? []) };
  });
  return (
    <Answered answer={answer}>
      {({ rows, obstacles }) => (
        <>
          <div class="bar">
            <h1>
              <bdi>{visible(branch!.name)}</bdi> and the main line
            </h1>
            <span class={obstacles.length > 0 ? "badge bad" : "badge good"}>
              {obstacles.length > 0
                ? `A merge would fail in ${counted(obstacles.length, "table")}`
                : "A merge would meet no conflict"}
            </span>
            <span class="aside">
              {counted(rows.length, "table")} {rows.length === 1 ? "differs" : "differ"}
            </span>
          </div>
          {obstacles.length > 0 && (
            <ul class="notes bad">
              {obstacles.slice(0, OBSTACLES_SHOWN).map((text) => (
                <li key={text}>{text}</li>
              ))}
            </ul>
          )}
          {rows.length === 0 ? (
            <Empty title="The two have the same tables" />
          ) : (
            <Grid
              label="Tables that differ"
              rows={rows.length}
              columns={COLUMNS}
              textAt={(row, column) => rows[row]![column]}
              classAt={(row) => (rows[row]![2] === "conflict" ? "conflict" : "")}
              onPick={(row) => {
                const [table, difference] = rows[row]!;
                const onMain = difference === DIFFERENCES.removed && {
                  app: place.application,
                  library: place.library!.name,
                  branch: undefined,
                };
                go(elsewhere(route, { ...NOW, table, ...(onMain || { tab: "changes", against: "main" }) }));
              }}
            />
          )}
        </>
      )}
    </Answered>
  );
}
