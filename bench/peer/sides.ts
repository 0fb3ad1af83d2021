// Each of the two runs in a process of its own, and times itself.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { findArcticdb, ROOT } from "../../test/support/tools.ts";
import { needs, peakMb } from "../measure.ts";

class Side {
  constructor(name, program, args, env) {
    this.name = name;
    this.child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"], env, cwd: ROOT });
    this.lines = createInterface({ input: this.child.stdout })[Symbol.asyncIterator]();
  }

  async ask(request) {
    this.child.stdin.write(`${JSON.stringify(request)}\n`);
    for (let line = await this.lines.next(); !line.done; line = await this.lines.next()) {
      if (line.value.startsWith("answer ")) return JSON.parse(line.value.slice(7));
    }
    throw new Error(`${this.name} failed`);
  }

  /** ArcticDB reads in each of its output formats. */
  formats({ peer }) {
    return this.name === "ArcticDB" && peer.includes("fmt") ? ["pyarrow", "pandas"] : [null];
  }

  run({ name, peer, prepare, column }, names, checked = false) {
    return this.ask({ do: "run", name, code: peer, prepare, column, names, checked });
  }

  peakMb() {
    return peakMb(this.child.pid);
  }

  stop() {
    this.child.stdin.end();
  }
}

/** Gives ArcticDB and Firn, in that order, with the named tables loaded from their files. */
export async function withSides(files, use) {
  // These two variables hold OpenBLAS back on some machines.
  const { OPENBLAS_CORETYPE: _, OPENBLAS_L2_SIZE: __, ...env } = process.env;
  const sides = [
    new Side("ArcticDB", needs(findArcticdb(), "ArcticDB"), [join(ROOT, "bench/peer/arcticdb_side.py")], {
      ...env,
      ARCTICDB_all_loglevel: "ERROR",
    }),
    new Side("Firn", process.execPath, ["--import", "tsx", join(ROOT, "bench/peer/firn-side.ts")], env),
  ];
  try {
    for (const [name, path] of Object.entries(files))
      await Promise.all(sides.map((side) => side.ask({ do: "load", name, path })));
    return await use(sides);
  } finally {
    for (const side of sides) side.stop();
  }
}

export const connect = (sides, uris) =>
  Promise.all(sides.map((side, at) => side.ask({ do: "connect", uri: uris[at] })));
