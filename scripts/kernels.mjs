// Compiles the WebAssembly modules. The result is committed, so that installing needs no compiler.
// With --check, it fails if the committed result is not what the source gives.
import { readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

const [FOLDER, TARGET] = ["packages/core/assembly", "packages/core/src/base/kernels/compiled.ts"];
const MODULES = {
  // 448 pages hold all the regions of memory.ts.
  KERNELS: "index.ts --initialMemory 448 --maximumMemory 448",
  INTERNER: "interner.ts --initialMemory 4",
  SPELLER: "speller.ts --initialMemory 64",
};

async function compiled(args) {
  let binary;
  const { error } = await asc.main(`${FOLDER}/${args} --outFile out.wasm -O3 --runtime stub --enable simd`.split(" "), {
    stderr: process.stderr,
    writeFile(_, content) {
      binary = Buffer.from(content);
    },
  });
  if (error) throw error;
  return binary.toString("base64");
}

let text = `// Made from ${FOLDER} by \`npm run kernels\`.\n`;
for (const [name, args] of Object.entries(MODULES))
  text += `export const ${name}: string =\n  "${await compiled(args)}";\n`;
if (!process.argv.includes("--check")) writeFileSync(TARGET, text);
else if (readFileSync(TARGET, "utf8") !== text) throw new Error(`${TARGET} is out of date. Run \`npm run kernels\`.`);
