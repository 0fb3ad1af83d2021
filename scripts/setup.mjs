// Installs and builds whatever is missing or out of date. It needs only Node and npm, and imports no package.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

function run(command, args) {
  // `npm pack --json` and a git install pass their own settings down, and read our standard output.
  const inherited = /^npm_config_(global|prefix|dry_run|json|omit|include|production|package_lock)/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  const shell = process.platform === "win32" && command === "npx";
  const { status } = spawnSync(command, args, { stdio: ["ignore", 2, 2], env, shell });
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs `step` unless `stamp` says that it has run on these very files. */
function unlessCurrent(stamp, files, step) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(file).update(readFileSync(file));
  const digest = hash.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  step();
  writeFileSync(stamp, digest);
}

const packages = readdirSync("packages").map((name) => join("packages", name));
const manifests = ["package.json", "pnpm-lock.yaml", ...packages.map((folder) => join(folder, "package.json"))];
const sources = [...packages.map((folder) => join(folder, "src")), "packages/explorer/page"]
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)))
  .filter((file) => /\.(tsx?|css|html|svg)$/.test(file))
  .sort();

unlessCurrent("node_modules/.installed", manifests, () =>
  run("npx", ["--yes", "pnpm@10", "install", "--frozen-lockfile", "--ignore-scripts", "--prod=false"]),
);
unlessCurrent("dist/.built", [...manifests, "scripts/build.mjs", "scripts/native-packages.mjs", ...sources], () =>
  run(process.execPath, ["scripts/build.mjs"]),
);
