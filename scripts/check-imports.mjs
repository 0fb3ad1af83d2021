// Fails unless imports point down these lists, with no cycle. Imports of types count too.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import ts from "typescript";

/** Those in one row may not import each other. */
const PACKAGES = [
  ["cli"],
  ["explorer"],
  ["service"],
  ["firndb"],
  ["lake"],
  ["output"],
  ["files", "sql", "audit", "maintenance", "cache"],
  ["storage-s3", "storage-azure", "storage-gcs", "storage-fs", "storage-memory"],
  ["storage-remote"],
  ["core"],
];
/** The rooms of core, and those of their folders that are layers too. Those in one row may not import each other. */
const LAYERS = {
  "": [["exports"], ["api"], ["calls"], ["versions"], ["rows"], ["storage"], ["base"]],
  versions: [["commit", "pins"], ["version-map"]],
  rows: [["rules", "erase"], ["splice"], ["scan"], ["compute"], ["table"], ["codec"], ["columns"]],
};
/** The code for versions knows no rows. Of their room it may import only how records are stored, and what uploads must offer. */
const KNOWN_TO_VERSIONS = /^rows\/(codec\/(record\/|checksum)|table\/context)/;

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

/** Both paths are relative to core's source. */
function pointsDown(file, target) {
  const [[room, folder], [otherRoom, otherFolder]] = [file, target].map((path) => path.split("/"));
  if (room === "versions" && otherRoom === "rows") return KNOWN_TO_VERSIONS.test(target);
  if (room !== otherRoom) return depthIn(LAYERS[""], otherRoom) > depthIn(LAYERS[""], room);
  return !LAYERS[room] || folder === otherFolder || depthIn(LAYERS[room], otherFolder) > depthIn(LAYERS[room], folder);
}

const problems = [];
const inSource = (file) => file.split("/").slice(3).join("/");
for (const file of files) {
  const [, own, , room, folder] = file.split("/");
  const hasRoom = depthIn(LAYERS[""], room) >= 0 && (!LAYERS[room] || depthIn(LAYERS[room], folder) >= 0);
  if (depthIn(PACKAGES, own) < 0 || (own === "core" && !hasRoom)) problems.push(`${file} has no place in the lists.`);
  for (const path of specifiersIn(file).filter((each) => each.startsWith("@firn/"))) {
    const isBelow = depthIn(PACKAGES, path.split("/")[1]) > depthIn(PACKAGES, own);
    if (!isBelow || (own.startsWith("storage-") && !path.includes("storage")))
      problems.push(`${file} imports ${path}.`);
  }
  for (const target of importsOf(file)) {
    const isAllowed = target.split("/")[1] === own && (own !== "core" || pointsDown(inSource(file), inSource(target)));
    if (!isAllowed) problems.push(`${file} imports ${target}.`);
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
