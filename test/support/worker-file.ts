// Stands in for the engine's own file of this name: a worker thread cannot load TypeScript, so it runs the build.
export const workerFile = () => new URL("../../dist/firn-worker.js", import.meta.url);
