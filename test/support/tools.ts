// Finds the programs that tests and benchmarks need, or installs them from conda-forge into the ignored .tools folder.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

const succeeds = (command, args) => spawnSync(command, args, { stdio: "ignore" }).status === 0;

function findOrInstall(program, probe, name, packages) {
  const prefix = `${ROOT}.tools/${name}`;
  const installed = `${prefix}/bin/${program}`;
  const found = [program, installed].find((candidate) => succeeds(candidate, probe));
  if (found) return found;
  const installer = ["micromamba", "mamba", "conda"].find((candidate) => succeeds(candidate, ["--version"]));
  if (!installer) return undefined;
  console.error(`Installing ${packages.join(", ")} from conda-forge into .tools/${name} ...`);
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  spawnSync(installer, [...args, ...packages], { stdio: ["ignore", 2, 2] });
  return existsSync(installed) ? installed : undefined;
}

export const findMinio = () => findOrInstall("minio", ["--version"], "minio", ["minio-server"]);
const PYTHON_PACKAGES = {
  pyarrow: "pyarrow",
  pandas: "pandas",
  "dask-core": "dask",
  distributed: "distributed",
  arcticdb: "arcticdb",
  hatchling: "hatchling",
  "python-build": "build",
  pip: "pip",
  pytest: "pytest",
  mypy: "mypy",
  ruff: "ruff",
};
const HAS_PACKAGES = `import importlib.util as u; assert all(map(u.find_spec, ${JSON.stringify(Object.values(PYTHON_PACKAGES))}))`;
export const findPython = () => findOrInstall("python3", ["-c", HAS_PACKAGES], "python", Object.keys(PYTHON_PACKAGES));
export const findSeaweed = () => findOrInstall("weed", ["version"], "seaweedfs", ["seaweedfs"]);
export const findGarage = () => findOrInstall("garage", ["--version"], "garage", ["garage"]);

const RELEASE = "23ad52e";

/** The folder of the last release, built from this repository's history. A copy without that history has none. */
export function findRelease() {
  const folder = `${ROOT}.tools/release-${RELEASE}`;
  if (existsSync(`${folder}/dist/firn.js`)) return folder;
  const archive = spawnSync("git", ["archive", RELEASE], { cwd: ROOT, maxBuffer: 2 ** 28 });
  if (archive.status !== 0) return undefined;
  mkdirSync(folder, { recursive: true });
  execFileSync("tar", ["-x", "-C", folder], { input: archive.stdout });
  const run = (program, line) => execFileSync(program, line.split(" "), { cwd: folder, stdio: "pipe" });
  run("npx", "--yes pnpm@10 install --frozen-lockfile --ignore-scripts --prod=false");
  // Its own build script, without the types, which take most of the time.
  const script = readFileSync(`${folder}/scripts/build.mjs`, "utf8");
  writeFileSync(`${folder}/scripts/bundle.mjs`, script.slice(0, script.indexOf("chmodSync(")));
  run(process.execPath, "scripts/bundle.mjs");
  return folder;
}

/** Azure's emulator is large, so it is no dependency of the project. */
export function findAzurite() {
  const prefix = `${ROOT}.tools/azurite`;
  const script = `${prefix}/node_modules/azurite/dist/src/blob/main.js`;
  const install = ["install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", "azurite@3.35.0"];
  if (!existsSync(script)) execFileSync("npm", install, { stdio: "pipe" });
  return script;
}
