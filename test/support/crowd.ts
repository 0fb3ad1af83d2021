// Several processes of test/workers/role.mjs on one library, and what must hold when they have stopped.
import { deepStrictEqual, ok } from "node:assert";
import { open, toRows, verify } from "firndb";
import { startRole } from "./processes.ts";

export class Crowd {
  events = [];
  #started = 0;

  static async on(url) {
    const crowd = Object.assign(new Crowd(), { url, store: await open(url) });
    crowd.library = await crowd.store.createLibrary("lib", { rowsPerSegment: 20 });
    await crowd.library.write("s", [{ v: -1 }]);
    return crowd;
  }

  join(role, url = this.url) {
    return startRole("role", { url, role, id: ++this.#started }, this.events);
  }

  of(field) {
    return this.events.filter((event) => field in event).map((event) => event[field]);
  }

  /** `allowed` lists the error codes that the trouble of this run may cause. */
  async check(allowed) {
    const { library } = this;
    const valuesOf = async (options) => toRows((await library.read("s", options)).table).map(({ v }) => v);
    deepStrictEqual(
      this.events.filter((event) => event.error && !allowed.includes(event.error)),
      [],
    );
    deepStrictEqual(
      this.of("problems")
        .flat()
        .filter(({ key }) => key !== null || !allowed.includes("E_STORAGE")),
      [],
    );
    if ((await library.stagedSymbols()).length > 0) await library.finalize("s");

    const rows = await valuesOf();
    const [present, tried] = [new Set(rows), new Set([-1, ...this.of("tried")])];
    deepStrictEqual(present.size, rows.length, "no row is there twice");
    deepStrictEqual(
      [...this.of("acknowledged"), ...this.of("staged")].filter((v) => !present.has(v)),
      [],
      "no acknowledged row is lost",
    );
    deepStrictEqual(
      rows.filter((v) => !tried.has(v)),
      [],
      "no row is invented",
    );
    // The symbol only grows, so whatever anyone read is a beginning of it.
    const seen = [...this.of("read")];
    for (const { version } of await library.listVersions("s")) seen.push(await valuesOf({ asOf: version }));
    for (const { name } of await library.listSnapshots()) {
      const pinned = await valuesOf({ asOf: { snapshot: name } });
      deepStrictEqual(pinned, this.events.find(({ snapshot }) => snapshot === name)?.read ?? pinned);
      seen.push(pinned);
    }
    for (const values of seen)
      ok(values.length > 0 && values.every((v, at) => rows[at] === v), "each read gave a whole version");
    deepStrictEqual((await verify(library)).problems, []);
    await this.store.close();
  }
}
