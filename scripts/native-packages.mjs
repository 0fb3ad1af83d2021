// The packages that cannot be bundled. As a program, it prints where each lies, with those that it needs on this platform.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const NATIVE_PACKAGES = [
  "@duckdb/node-api",
  "@node-rs/crc32",
  "@toondepauw/node-zstd",
  "fs-native-extensions",
  "lz4-napi",
];

function foldersOf(names, from, found = {}) {
  for (const name of names) {
    const places = createRequire(join(from, "package.json")).resolve.paths(name);
    const link = places.map((place) => join(place, name)).find(existsSync);
    // An optional package for another platform is not installed.
    if (!link || found[name]) continue;
    found[name] = realpathSync(link);
    const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(link, "package.json"), "utf8"));
    foldersOf(Object.keys({ ...dependencies, ...optionalDependencies }), found[name], found);
  }
  return found;
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  console.log(JSON.stringify(foldersOf(NATIVE_PACKAGES, fileURLToPath(new URL("..", import.meta.url)))));
