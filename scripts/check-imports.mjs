// Fails unless imports point down these lists, with no cycle. Imports of types count too.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import ts from "typescript";

/** Those in one row may not import each other. */
const PACKAGES = [
  ["cli"],
  ["firndb"],
  ["files", "sql", "audit", "maintenance"],
  ["storage-s3", "storage-azure", "storage-fs", "storage-memory"],
  ["core"],
];
/** The folders of core, and the files at its top. Those in one row may not import each other. */
const LAYERS = [
  ["exports"],
  ["api"],
  ["history"],
  ["catalog", "write"],
  ["read"],
  ["staging"],
  ["input"],
  ["library-call.ts"],
  ["commit", "records"],
  ["version-map", "edit"],
  ["engine"],
  ["query"],
  ["table"],
  ["codec"],
  ["columns", "storage"],
  ["time", "kernels", "async"],
  ["base"],
];
/** The version map knows nothing of rows. */
const KNOW_ROWS = ["engine", "query", "table"];

const files = readdirSync("packages")
  .flatMap((name) =>
    readdirSync(`packages/${name}/src`, { recursive: true }).map((file) => `packages/${name}/src/${file}`),
  )
  .filter((file) => /(?<!\.d)\.ts$/.test(file));
const specifiersIn = (file) => ts.preProcessFile(readFileSync(file, "utf8")).importedFiles.map((each) => each.fileName);
const importsOf = (file) =>
  specifiersIn(file)
    .filter((path) => path.startsWith("."))
    .map((path) => posix.join(posix.dirname(file), path));
const depthIn = (rows, name) => rows.findIndex((row) => row.includes(name));

const problems = [];
for (const file of files) {
  const [, own, , folder] = file.split("/");
  if (depthIn(PACKAGES, own) < 0 || (own === "core" && depthIn(LAYERS, folder) < 0))
    problems.push(`${file} has no place in the lists.`);
  for (const path of specifiersIn(file).filter((each) => each.startsWith("@firn/"))) {
    const isAllowed = own.startsWith("storage-")
      ? path === "@firn/core/storage"
      : depthIn(PACKAGES, path.split("/")[1]) > depthIn(PACKAGES, own);
    if (!isAllowed) problems.push(`${file} imports ${path}.`);
  }
  for (const target of importsOf(file)) {
    const [, theirs, , other] = target.split("/");
    const areStrangers = folder === "version-map" && KNOW_ROWS.includes(other);
    const pointsDown = own !== "core" || other === folder || depthIn(LAYERS, other) > depthIn(LAYERS, folder);
    if (theirs !== own || !pointsDown || areStrangers) problems.push(`${file} imports ${target}.`);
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
