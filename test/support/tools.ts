// Finds the programs that tests and benchmarks need, or installs them from conda-forge into the ignored .tools folder.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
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
/** ArcticDB holds the first Python to pandas 2, so pandas 3 has one of its own. */
export const findNextPython = () =>
  findOrInstall(
    "python3",
    ["-c", "import dask, pandas, polars, pyarrow, pytest; assert pandas.__version__ >= '3'"],
    "python-next",
    ["pandas>=3", "pyarrow", "polars", "dask-core", "pytest"],
  );
/** No one Python can have both of these. */
export const findLakeReader = (reader) =>
  findOrInstall("python3", ["-c", `import ${reader}, polars, pyarrow`], reader, [
    { deltalake: "deltalake>=1.5", pyiceberg: "pyiceberg>=0.11" }[reader],
    "polars",
    "pyarrow",
  ]);
export const findSpark = () =>
  findOrInstall("python3", ["-c", "import pyspark, pytest"], "spark", [
    "pyspark>=4.1",
    "openjdk=17",
    "pyarrow",
    "pandas<3",
    "grpcio",
    "pytest",
  ]);
export const findSeaweed = () => findOrInstall("weed", ["version"], "seaweedfs", ["seaweedfs"]);
export const findGarage = () => findOrInstall("garage", ["--version"], "garage", ["garage"]);

/** Azure's emulator is large, so it is no dependency of the project. */
export function findAzurite() {
  const prefix = `${ROOT}.tools/azurite`;
  const script = `${prefix}/node_modules/azurite/dist/src/blob/main.js`;
  const install = ["install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", "azurite@3.35.0"];
  if (!existsSync(script)) execFileSync("npm", install, { stdio: "pipe" });
  return script;
}

/** conda-forge has none, so this only looks. */
export function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return process.env.FIRN_TEST_CHROMIUM || onPath.find(existsSync);
}
