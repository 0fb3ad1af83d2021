// The Python package beside ArcticDB, both with default options. Arguments narrow it: `python Folder append`.
import { join } from "node:path";
import { start } from "../test/support/processes.ts";
import { findPython, ROOT } from "../test/support/tools.ts";
import { chosen, markdown, needs, rounded } from "./measure.ts";
import { PLACES } from "./peer/places.ts";

export default async function run(filters) {
  for (const place of chosen(["Folder", "MinIO"], filters)) {
    const { code, stdout, stderr } = await PLACES[place](({ uriOf }) => {
      const args = [join(ROOT, "bench/python/beside_arcticdb.py"), uriOf("ArcticDB"), uriOf("Firn"), ...filters];
      return start(needs(findPython(), "Python"), args, {
        env: { ...process.env, PYTHONPATH: join(ROOT, "python/src") },
      }).done;
    });
    if (code !== 0) throw new Error(stderr);
    const rows = JSON.parse(stdout.trim().split("\n").at(-1));
    const shown = rows.map(([name, theirs, ours]) => [name, ...[theirs, ours, theirs / ours].map(rounded)]);
    console.log(markdown([place, "ArcticDB, ms", "Firn, ms", "Ratio"], shown));
  }
}
