import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string) => fileURLToPath(new URL(`./packages/${path}`, import.meta.url));

export default defineConfig(({ mode }) => ({
  resolve: {
    // Tests in this process run the source. Worker threads and other processes run the build in dist/.
    alias: [
      {
        find: /^\.\/worker-file\.ts$/,
        replacement: fileURLToPath(new URL("test/support/worker-file.ts", import.meta.url)),
      },
      { find: /^firndb$/, replacement: source("firndb/src/index.ts") },
      { find: /^firndb\/(.+)$/, replacement: source("firndb/src/$1.ts") },
    ],
  },
  test: {
    include: ["test/**/*.test.ts"],
    exclude: mode === "services" ? [] : ["test/storage/other-services.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/poison.ts",
    reporters: ["dot"],
    testTimeout: 120_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
    isolate: false,
    // The seeded runs make much short-lived garbage.
    execArgv: ["--min-semi-space-size=64", "--max-semi-space-size=64"],
    // So that a time read in the process's zone is a wrong one.
    env: { TZ: "Asia/Kathmandu" },
  },
}));
