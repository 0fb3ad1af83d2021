// The last release, built from this repository's history, on the same folders as this code.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { newFolder, sized } from "../support/places.ts";
import { start } from "../support/processes.ts";
import { shell } from "../support/shell.ts";
import { findRelease } from "../support/tools.ts";

let release;
beforeAll(() => {
  release = findRelease();
});

function programs(context) {
  context.skip(!release, "needs a clone that has the commit of the last release");
  const store = newFolder();
  const current = shell({ FIRN_STORE: store });
  const run = (line, input) =>
    start(process.execPath, [join(release, "dist/firn.js"), ...line.split(" "), "--store", store], { input }).done;
  async function ok(line, input) {
    const { code, stdout, stderr } = await run(line, input);
    expect([code, stderr]).toEqual([0, ""]);
    return stdout;
  }
  return { store, current, old: { run, ok } };
}

const csv = (...days) => `day,v\n${days.map((day) => `2024-01-0${day},${day}.5\n`).join("")}`;

test.for(sized(["old"], ["old", "current"]))(
  "both read and write a library of format 1 that the %s one has made",
  async (maker, context) => {
    const both = programs(context);
    const [one, other] = maker === "old" ? [both.old, both.current] : [both.current, both.old];
    await one.ok(`library create default --rows-per-segment 2${maker === "old" ? "" : " --format 1"}`);
    await one.ok("write s - --index day", csv(1, 2, 3));
    await other.ok("append s -", csv(5));
    await other.ok("snapshot create four");
    await one.ok("stage s -", csv(6));
    await other.ok("finalize s");
    await one.ok("upsert s - --prune", csv(4));
    await other.ok("maintain --app default --grace 0");
    await one.ok("sweep --grace 0 --full");
    for (const { ok } of [one, other]) {
      expect([await ok("read s"), await ok("read s --snapshot four")]).toEqual([
        csv(1, 2, 3, 4, 5, 6),
        csv(1, 2, 3, 5),
      ]);
      await ok("verify");
    }
  },
);

test.for(sized(["upgraded"], ["new", "upgraded"]))(
  "the release refuses a %s library of format 2, and leaves it untouched",
  async (kind, context) => {
    const { store, current, old } = programs(context);
    await (kind === "new" ? current : old).ok("write s - --index day", csv(1));
    if (kind === "upgraded") await current.ok("upgrade");
    await current.ok("write s - --prune", csv(2));
    const contents = () =>
      readdirSync(store, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => [parentPath, name, readFileSync(join(parentPath, name), "hex")]);
    const before = contents();
    const lines = [
      "read s",
      "append s -",
      "rm s --yes",
      "sweep --grace 0 --full",
      "maintain --app default --grace 0",
      "library rm default --yes",
    ];
    for (const [at, { code, stdout, stderr }] of (
      await Promise.all(lines.map((line) => old.run(line, csv(3))))
    ).entries())
      expect([code, stdout + stderr], lines[at]).toEqual([1, expect.stringMatching(/format 2/i)]);
    expect(contents()).toEqual(before);
  },
);
