// Bundles the private packages into dist/, as JavaScript and as types. Third-party packages stay outside the
// library.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { build } from "esbuild";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const external = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
const libraries = {
  index: "packages/firndb/src/index.ts",
  s3: "packages/firndb/src/s3.ts",
  azure: "packages/firndb/src/azure.ts",
  remote: "packages/firndb/src/remote.ts",
  sql: "packages/firndb/src/sql.ts",
  files: "packages/firndb/src/files.ts",
};

// A cached partial aggregate is good only for the code that made it, so its key has this hash.
const core = createHash("sha256");
const coreFiles = readdirSync("packages/core/src", { recursive: true }).filter((file) => file.endsWith(".ts"));
for (const file of coreFiles.sort()) core.update(readFileSync(join("packages/core/src", file)));

rmSync("dist", { recursive: true, force: true });

const options = {
  outdir: "dist",
  bundle: true,
  // The entries must share one FirnError, and the S3 backend must load only when it is used.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  define: { FIRN_VERSION: JSON.stringify(manifest.version), FIRN_CORE_HASH: JSON.stringify(core.digest("hex")) },
  logLevel: "warning",
};
await build({ ...options, entryPoints: libraries, external });

// The command and the workers start often, and share no object with a user's program. So they hold the packages that
// every start needs, which as some 150 files would take as long to load as all the rest.
const BUNDLED = ["apache-arrow", "flatbuffers", "p-limit", "tinyqueue"];
const { metafile } = await build({
  ...options,
  entryPoints: { firn: "packages/cli/src/main.ts", "firn-worker": "packages/core/src/rows/scan/worker.ts" },
  chunkNames: "firn-[name]-[hash]",
  external: external.filter((name) => !BUNDLED.includes(name)),
  mainFields: ["module", "main"],
  metafile: true,
});
for (const folder of new Set(Object.keys(metafile.inputs).map((path) => /.*node_modules\/[^/]+/.exec(path)?.[0]))) {
  for (const file of folder ? readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name)) : [])
    cpSync(join(folder, file), join("dist/licenses", basename(folder), file));
}
chmodSync("dist/firn.js", 0o755);

// Given the source, the plugin would compile each package many times over, so one run of the compiler goes first.
const DECLARATIONS = "dist/.declarations";
const emit = "--noEmit false --declaration --emitDeclarationOnly --noCheck --stripInternal --rootDir . --outDir";
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...emit.split(" "), DECLARATIONS], {
  stdio: "inherit",
});
const declarationOf = (source) => resolve(DECLARATIONS, source.replace(/\.ts$/, ".d.ts"));

/** Leads a private package's name to its declarations. */
function resolveId(id) {
  const [, name, entry = ""] = /^@firn\/([^/]+)(\/.*)?$/.exec(id) ?? [];
  if (!name) return undefined;
  const { exports } = JSON.parse(readFileSync(`packages/${name}/package.json`, "utf8"));
  return declarationOf(`packages/${name}/${exports[`.${entry}`]}`);
}

const types = await rollup({
  input: Object.fromEntries(Object.entries(libraries).map(([name, source]) => [name, declarationOf(source)])),
  external: (id) => id.startsWith("node:") || external.some((name) => id === name || id.startsWith(`${name}/`)),
  plugins: [{ name: "private packages", resolveId }, dts({ respectExternal: true })],
  treeshake: { moduleSideEffects: false },
});
await types.write({ dir: "dist", entryFileNames: "[name].d.ts", chunkFileNames: "types-[hash].d.ts" });
rmSync(DECLARATIONS, { recursive: true });
