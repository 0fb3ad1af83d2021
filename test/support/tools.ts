// Finds the programs that tests and benchmarks need, or installs them from conda-forge into the ignored .tools folder.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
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
  console.error(`Installing ${packages.join(" and ")} from conda-forge into .tools/${name} ...`);
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  spawnSync(installer, [...args, ...packages], { stdio: ["ignore", 2, 2] });
  return existsSync(installed) ? installed : undefined;
}

export const findMinio = () => findOrInstall("minio", ["--version"], "minio", ["minio-server"]);
export const findPyarrow = () =>
  findOrInstall("python3", ["-c", "import pyarrow, pandas"], "python", ["pyarrow", "pandas"]);
export const findArcticdb = () =>
  findOrInstall("python3", ["-c", "import arcticdb, pyarrow"], "arcticdb", ["arcticdb", "pyarrow"]);
export const findSeaweed = () => findOrInstall("weed", ["version"], "seaweedfs", ["seaweedfs"]);
export const findGarage = () => findOrInstall("garage", ["--version"], "garage", ["garage"]);
