// Appends through several stores beside readers, on a file system that has Windows' rule: nothing renames over an open file.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import "fs-native-extensions";
import "@node-rs/crc32";

const { url } = JSON.parse(process.argv[2]);
const real = { ...fs };
const opened = new Map();
let refusals = 0;
fs.openSync = (path, ...rest) => {
  const fd = real.openSync(path, ...rest);
  opened.set(fd, String(path));
  return fd;
};
fs.closeSync = (fd) => {
  opened.delete(fd);
  real.closeSync(fd);
};
fs.renameSync = (from, to) => {
  if (![...opened.values()].includes(to)) return real.renameSync(from, to);
  if (++refusals === 3) fs.closeSync(reader);
  throw Object.assign(new Error(`EPERM: operation not permitted, rename '${from}' -> '${to}'`), { code: "EPERM" });
};
syncBuiltinESMExports();
const { open } = await import("firndb");
Object.defineProperty(process, "platform", { value: "win32" });

const libraryOf = async () => (await open(url)).library("lib", { create: true });
const first = await libraryOf();
await first.write("s", [{ v: 0 }]);
const ref = fs.readdirSync(url, { recursive: true }).find((path) => path.endsWith("ref/s"));

// Another program reads the ref until it has been in the way three times.
const reader = fs.openSync(`${url}/${ref}`, "r");
const writers = await Promise.all([1, 2, 3, 4].map(libraryOf));
await Promise.all(
  writers.map(async (library) => {
    for (let n = 0; n < 10; n++) await library.append("s", [{ v: n }]).then(() => first.read("s"));
  }),
);
console.log(JSON.stringify({ rows: (await first.describe("s")).rows, hasWaited: refusals > 0 }));
