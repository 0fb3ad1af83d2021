// `tsx scripts/python.mjs lint | format | typecheck` runs Python's tools, which it installs if need be.
import { spawnSync } from "node:child_process";
import { findPython, ROOT } from "../test/support/tools.ts";

const FOLDERS = ". ../examples ../test/python ../bench/python";
const STEPS = {
  lint: [`ruff check ${FOLDERS}`, `ruff format --check ${FOLDERS}`],
  format: [`ruff check --fix-only ${FOLDERS}`, `ruff format ${FOLDERS}`],
  typecheck: ["mypy"],
};

const python = findPython();
if (!python) throw new Error("Python was not found. Run `pip install -e 'python[test]'`, or install micromamba.");
for (const step of STEPS[process.argv[2]]) {
  const { status } = spawnSync(python, ["-m", ...step.split(" ")], { cwd: `${ROOT}python`, stdio: "inherit" });
  if (status !== 0) process.exit(1);
}
