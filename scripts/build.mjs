// Bundles the private packages into dist/, as JavaScript and as types. Third-party packages stay outside.
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const external = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
const libraries = {
  index: "packages/firndb/src/index.ts",
  s3: "packages/firndb/src/s3.ts",
  sql: "packages/firndb/src/sql.ts",
  files: "packages/firndb/src/files.ts",
};

rmSync("dist", { recursive: true, force: true });

await build({
  entryPoints: { ...libraries, firn: "packages/cli/src/main.ts", "firn-worker": "packages/core/src/engine/worker.ts" },
  outdir: "dist",
  bundle: true,
  // The entries must share one FirnError, and the S3 backend must load only when it is used.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external,
  define: { FIRN_VERSION: JSON.stringify(manifest.version) },
  logLevel: "warning",
});
chmodSync("dist/firn.js", 0o755);

const types = await rollup({
  input: libraries,
  external: (id) => id.startsWith("node:") || external.some((name) => id === name || id.startsWith(`${name}/`)),
  plugins: [
    dts({
      respectExternal: true,
      tsconfig: "tsconfig.json",
      compilerOptions: { stripInternal: true, preserveSymlinks: false },
    }),
  ],
  treeshake: { moduleSideEffects: false },
});
await types.write({ dir: "dist", entryFileNames: "[name].d.ts", chunkFileNames: "types-[hash].d.ts" });
