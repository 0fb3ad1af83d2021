// The mirror in a lake. Each line has a target of its own, which every export brings up to date.
import { deepStrictEqual } from "node:assert";
import { backend } from "firndb";
import { readDelta, readIceberg, sortedRows } from "../../lake/mirror-reader.ts";
import { exportTables } from "../functions.ts";
import { namesOf } from "../state/table.ts";
import { liveNames } from "../state/world.ts";
import { hourOf } from "../terms.ts";

export const EXPORT_CALLS = {
  exportTables: {
    weight: 1,
    isQuestion: true,
    model: (_, { line }) =>
      liveNames(line).map((name) => {
        const { number, table } = line.symbols[name].versions.at(-1);
        // A lake has its times in microseconds.
        const inLake = ([key, ...cells]) => [table.columns[0].type === "time" ? hourOf(key) * 1000 : key, ...cells];
        return [name, number, namesOf(table), sortedRows(table.rows.map(inLake))];
      }),
    async run({ line }, library, driver) {
      const target = driver.folderFor(`lake-${line}`);
      const [lake, answer] = [backend(target), []];
      const { tables, deleted } = await exportTables(library, target, { graceMs: 0 });
      for (const { symbol, version, url } of tables) {
        const folder = url.split("/").at(-1);
        const delta = await readDelta(lake, folder);
        deepStrictEqual(await readIceberg(lake, folder), delta, "The two formats differ");
        answer.push([symbol, version, delta.names, delta.rows]);
      }
      for (const symbol of deleted) deepStrictEqual(await readDelta(lake, symbol.replace("/", ".")), undefined);
      return answer;
    },
  },
};
