// Runs test/long-run.ts as one bundle. Loaders that wrap each function or import make it several times slower.
import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const { dependencies, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
// As deep as test/support, whose paths are relative to their own file.
const outfile = `.tools/long-run/${process.pid}.mjs`;
await build({
  entryPoints: ["test/long-run.ts"],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  sourcemap: "inline",
  external: Object.keys({ ...dependencies, ...devDependencies }),
});
process.setSourceMapsEnabled(process.argv.includes("--seed"));
await import(`../${outfile}`).finally(() => rmSync(outfile));
