// Each side runs in a process of its own, and times itself.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { findPython, ROOT } from "../../test/support/tools.ts";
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

/** Gives ArcticDB, then Firn in each encoding, and then the built checkout that `FIRN_BASELINE` names, if any. */
export async function withSides(certificate, use) {
  // These two variables hold OpenBLAS back on some machines.
  const { OPENBLAS_CORETYPE: _, OPENBLAS_L2_SIZE: __, FIRN_BASELINE, ...env } = process.env;
  const firn = (name, entry = "firndb") =>
    new Side(name, process.execPath, ["--import", "tsx", join(ROOT, "bench/peer/firn-side.ts"), name, entry], {
      ...env,
      NODE_EXTRA_CA_CERTS: certificate,
    });
  const sides = [
    new Side("ArcticDB", needs(findPython(), "ArcticDB"), [join(ROOT, "bench/peer/arcticdb_side.py")], {
      ...env,
      ARCTICDB_all_loglevel: "ERROR",
    }),
    firn("plain"),
    firn("packed"),
    ...(FIRN_BASELINE ? [firn("baseline", pathToFileURL(join(FIRN_BASELINE, "dist/index.js")).href)] : []),
  ];
  try {
    return await use(sides);
  } finally {
    for (const side of sides) side.stop();
  }
}

/** `request` may depend on the side's name. */
export const askAll = (sides, request) =>
  Promise.all(sides.map((side) => side.ask(typeof request === "function" ? request(side.name) : request)));
