// Compiles the WebAssembly kernels. The result is committed, so that installing needs no compiler.
// With --check, it fails if the committed result is not what the source gives.
import { readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

const [SOURCE, TARGET] = ["packages/core/assembly/lz4.ts", "packages/core/src/codec/lz4/compiled.ts"];
const FLAGS = "-O3 --runtime stub --enable simd,threads --importMemory --sharedMemory --maximumMemory 65536";

let binary;
const { error } = await asc.main([SOURCE, "--outFile", "lz4.wasm", ...FLAGS.split(" ")], {
  stderr: process.stderr,
  writeFile(_, content) {
    binary = Buffer.from(content);
  },
});
if (error) throw error;

const text = `// Made from ${SOURCE} by \`npm run kernels\`.
export const COMPILED: string =
  "${binary.toString("base64")}";
`;
if (!process.argv.includes("--check")) writeFileSync(TARGET, text);
else if (readFileSync(TARGET, "utf8") !== text) throw new Error(`${TARGET} is out of date. Run \`npm run kernels\`.`);
