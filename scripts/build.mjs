// Bundles the private packages into dist/, as JavaScript and as types. Third-party packages stay outside the
// library. It also builds the engine of the Python package.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";
import { NATIVE_PACKAGES } from "./native-packages.mjs";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const external = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
const libraries = {
  index: "packages/firndb/src/index.ts",
  s3: "packages/firndb/src/s3.ts",
  azure: "packages/firndb/src/azure.ts",
  gcs: "packages/firndb/src/gcs.ts",
  lake: "packages/firndb/src/lake.ts",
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

/** Builds a program that holds all its packages but the `external` ones, with their licences. */
async function buildProgram(outdir, entries, more) {
  const { metafile } = await build({
    ...options,
    outdir,
    entryPoints: { ...entries, "firn-worker": "packages/core/src/rows/scan/worker.ts" },
    chunkNames: "firn-[name]-[hash]",
    mainFields: ["module", "main"],
    metafile: true,
    ...more,
  });
  copyLicences(metafile, outdir);
}

function copyLicences(metafile, outdir) {
  const folderOf = (path) => /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(path)?.slice(0, 2) ?? [];
  for (const [folder, name] of new Map(Object.keys(metafile.inputs).map(folderOf))) {
    for (const file of folder ? readdirSync(folder).filter((each) => /^(licen[cs]e|notice)/i.test(each)) : [])
      cpSync(join(folder, file), join(outdir, "licenses", name, file));
  }
}

// The command and the workers start often, and share no object with a user's program. So they hold the packages that
// every start needs, which as some 150 files would take as long to load as all the rest.
const BUNDLED = ["@opentelemetry/api", "apache-arrow", "flatbuffers", "p-limit", "tinyqueue"];
await buildProgram(
  "dist",
  { firn: "packages/cli/src/main.ts" },
  { external: external.filter((name) => !BUNDLED.includes(name)) },
);
chmodSync("dist/firn.js", 0o755);

// The explorer's page holds all that it needs, so it loads nothing from the network.
const PAGE = "packages/explorer/page";
const page = await build({
  entryPoints: { page: `${PAGE}/main.tsx`, style: `${PAGE}/styles/index.css` },
  outdir: "dist/ui",
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  minify: true,
  metafile: true,
  logLevel: "warning",
});
copyLicences(page.metafile, "dist");
for (const file of ["index.html", "icon.svg"]) cpSync(join(PAGE, file), join("dist/ui", file));

// Python's engine holds every package but those with native code, which the wheel carries beside it.
const ENGINE = "python/src/firndb/engine";
rmSync(ENGINE, { recursive: true, force: true });
await buildProgram(
  ENGINE,
  { service: "packages/service/src/child.ts" },
  {
    external: NATIVE_PACKAGES,
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  },
);
writeFileSync(join(ENGINE, "package.json"), '{ "type": "module" }\n');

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
