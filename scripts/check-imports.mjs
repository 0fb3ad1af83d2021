// Fails unless imports point down these lists, with no cycle. Between packages, imports of types count too.
import { readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";

const PACKAGES = ["cli", "firndb", "sql", "audit", "maintenance", "storage-s3", "storage-fs", "storage-memory", "core"];
/** The folders of core. Those in one row may import each other. A file outside them is below them all. */
const LAYERS = [
  ["index.ts", "library", "history", "snapshots", "staging"],
  ["commit", "input"],
  ["version-map", "query", "table", "engine"],
  ["codec"],
  ["columns", "storage", "time", "async"],
  ["kernels"],
];
const STRANGERS = [
  ["version-map", "table"],
  ["version-map", "query"],
  ["version-map", "engine"],
];

const files = readdirSync("packages")
  .flatMap((name) =>
    readdirSync(`packages/${name}/src`, { recursive: true }).map((file) => `packages/${name}/src/${file}`),
  )
  .filter((file) => /(?<!\.test|\.d)\.ts$/.test(file));
const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const external = Object.keys({ ...dependencies, ...peerDependencies });
const { metafile } = await build({
  entryPoints: files,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  external,
  outdir: "none",
  write: false,
  metafile: true,
});
const importsOf = (file) => metafile.inputs[file].imports.filter((each) => !each.external).map(({ path }) => path);

const problems = [];
for (const file of files) {
  const [, own, , folder] = file.split("/");
  if (!PACKAGES.includes(own)) problems.push(`The package ${own} is not in the list.`);
  for (const [path, name] of readFileSync(file, "utf8").matchAll(/(?<=(?:from |import\()")@firn\/([\w-]+)[^"]*/g)) {
    const isAllowed = own.startsWith("storage-")
      ? path === "@firn/core/storage"
      : PACKAGES.indexOf(name) > PACKAGES.indexOf(own);
    if (!isAllowed) problems.push(`${file} imports ${path}.`);
  }
  for (const target of importsOf(file)) {
    const [, theirs, , other] = target.split("/");
    const depth = (name) => (LAYERS.findIndex((row) => row.includes(name)) + LAYERS.length + 1) % (LAYERS.length + 1);
    const areStrangers = folder !== other && STRANGERS.some((pair) => pair.includes(folder) && pair.includes(other));
    const pointsUp =
      own === "core" && theirs === "core"
        ? depth(other) < depth(folder) || areStrangers
        : PACKAGES.indexOf(theirs) < PACKAGES.indexOf(own);
    if (pointsUp) problems.push(`${file} imports ${target}.`);
  }
}

const done = new Set();
function visit(file, trail) {
  if (trail.includes(file)) problems.push(`A cycle: ${[...trail.slice(trail.indexOf(file)), file].join(" → ")}`);
  else if (!done.has(file)) {
    for (const target of importsOf(file)) visit(target, [...trail, file]);
    done.add(file);
  }
}
for (const file of files) visit(file, []);

if (problems.length > 0) console.error(problems.join("\n"));
process.exitCode = problems.length > 0 ? 1 : 0;
