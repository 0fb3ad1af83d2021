// Runs the examples of the manual, and those in examples/. In a page, `expression; // → text` must give that text,
// and a `console` block must print what it shows, where … stands for anything.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Float64 } from "apache-arrow";
import { open } from "firndb";
import { expect, test } from "vitest";
import { counting } from "../support/helpers.ts";
import { newFolder, PYTHON } from "../support/places.ts";
import { firn, start } from "../support/processes.ts";
import { shell } from "../support/shell.ts";
import { ROOT } from "../support/tools.ts";

const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const codeOf = (page) => [...read(page).matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code).join("\n");

async function run(script, cwd = newFolder()) {
  const { code, stdout, stderr } = await start(process.execPath, [script], { cwd }).done;
  expect([code, stderr]).toEqual([0, ""]);
  return stdout;
}

test.for(PAGES.filter(codeOf))("the examples of %s give what they show", async (page) => {
  const folder = newFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/firndb"));
  symlinkSync(join(ROOT, "node_modules/apache-arrow"), join(folder, "node_modules/apache-arrow"));
  const expected = [];
  const code = codeOf(page).replace(/^(.*); \/\/ → (.*)$/gm, (_, expression, text) => {
    expected.push(text);
    return `console.log(inspect(${expression}, { depth: 9, breakLength: Infinity, compact: true }));`;
  });
  writeFileSync(join(folder, "page.mjs"), `import { inspect } from "node:util";\n${code}`);
  expect((await run("page.mjs", folder)).trimEnd().split("\n")).toEqual(expected);
});

const commandsOf = (page) => [...read(page).matchAll(/^```console\n(.*?)^```/gms)].map(([, text]) => text).join("");

/** Where `firn` is all that a line runs, bash only works out its words and its input, which saves starting Node. */
async function typed({ cwd, run }, line) {
  const bash = (firn) => start("bash", ["-c", `set -eo pipefail; firn() { ${firn}; }; ${line}`], { cwd }).done;
  if (!/^(printf '' \| )?firn [^|&;<>$]*$/.test(line.replace(/'[^']*'|"[^"$]*"/g, "''")))
    return bash(`"${process.execPath}" "${join(ROOT, "dist/firn.js")}" "$@"`);
  const words = (await bash(`printf '%s\\0' "$@"; cat`)).stdout.split("\0");
  return run(words.slice(0, -1), words.at(-1));
}

test.for(PAGES.filter(commandsOf))("the commands of %s print what they show", async (page) => {
  const terminal = shell();
  for (const [, command, shown] of commandsOf(page).matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
    const pattern = new RegExp(`^${shown.replace(/[^\w\s…]/g, "\\$&").replaceAll("…", ".*")}$`, "s");
    expect(await typed(terminal, command)).toMatchObject({
      code: 0,
      stderr: "",
      stdout: expect.stringMatching(pattern),
    });
  }
});

const pythonOf = (page) => [...read(page).matchAll(/^```python\n(.*?)^```/gms)].map(([, code]) => code).join("\n");

test.skipIf(!PYTHON).for(PAGES.filter(pythonOf))("the Python of %s gives what it shows", async (page) => {
  const [cwd, expected] = [newFolder(), []];
  const code = pythonOf(page).replace(/^( *)(.*?) +# → (.*)$/gm, (_, indent, expression, text) => {
    expected.push(`${text}\n`);
    return `${indent}print(repr(${expression}))`;
  });
  writeFileSync(join(cwd, "page.py"), code);
  expect(await start(PYTHON, ["page.py"], { cwd }).done).toMatchObject({ code: 0, stdout: expected.join("") });
});

test("every link in the manual leads somewhere", () => {
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\(([^)#:]*)(?:#([^)]*))?\)/g)].map(([, target, anchor]) => ({
      path: target ? join(dirname(page), target) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(10);
  expect(
    links.filter(({ path, anchor }) => !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor))),
  ).toEqual([]);
});

test("the README's table of contents has every page", () => {
  const contents = read("README.md").split("\n## Manual\n")[1];
  expect(PAGES.filter((page) => page.startsWith("docs/") && !contents.includes(`](${page})`))).toEqual([]);
});

/** The rows of the reference's list of calls: a name such as `lib.write` or `open`, and the row's last cell. */
function listedCalls() {
  const [list] = /^## All calls$.*?^## /ms.exec(read("docs/api.md"));
  return [...list.matchAll(/^\| \[`([\w.]+).*\|(.*)\|$/gm)].map(([, name, last]) => ({ name, last }));
}

function methodsOf(object) {
  const parent = Object.getPrototypeOf(object);
  if (parent === Object.prototype) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(parent))
    .filter(([name, { value }]) => name !== "constructor" && typeof value === "function")
    .map(([name]) => name);
  return [...new Set([...own, ...methodsOf(parent)])];
}

test("the reference lists exactly the public methods", async () => {
  const store = await open("memory:");
  const lib = await store.createLibrary("lib");
  const { value: tx } = await lib.transaction((tx) => tx);
  const objects = { store, lib, tx, writer: lib.writer(), typed: lib.symbol("s", { v: new Float64() }) };
  const methods = Object.entries(objects).flatMap(([owner, object]) =>
    methodsOf(object).map((method) => `${owner}.${method}`),
  );
  const listed = listedCalls()
    .filter(({ name }) => name.includes("."))
    .flatMap(({ name, last }) => [
      name,
      ...["tx", "typed"].filter((owner) => last.includes(`\`${owner}\``)).map((owner) => name.replace("lib", owner)),
    ]);
  expect(listed.sort()).toEqual(methods.sort());
});

const ENTRY_POINTS = Object.keys(JSON.parse(read("package.json")).exports)
  .filter((path) => path !== "./package.json")
  .map((path) => path.replace(".", "firndb"));

test.for(ENTRY_POINTS)("the reference lists exactly the exports of %s", async (entry) => {
  const listed = listedCalls().filter(({ last }) => last.trim() === `\`${entry}\``);
  expect(listed.map(({ name }) => name).sort()).toEqual(Object.keys(await import(entry)).sort());
});

test.for([
  ["quickstart.mjs", /as of version 0:.*2019-12-31/s],
  ["stage-in-parallel.mjs", /has 4000000 rows/],
])("examples/%s runs", async ([name, output]) => {
  expect(await run(join(ROOT, "examples", name))).toMatch(output);
});

test.skipIf(!PYTHON)("examples/read_plan.py reads what `firn plan` lists", async () => {
  const folder = newFolder();
  await (await (await open(folder)).createLibrary("default", { encoding: "plain" })).write("S/1", counting(0, 250_000));
  const plan = await firn(["plan", "S/1", "--json", "--mapped", "--store", folder]);
  expect(await start(PYTHON, [join(ROOT, "examples/read_plan.py"), "ts"], { input: plan.stdout }).done).toMatchObject({
    stdout: "250000 31249875000\n",
  });
});
