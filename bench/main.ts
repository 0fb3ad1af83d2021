// `npm run bench` runs every benchmark against the build in dist/; `npm run bench -- NAME` runs one.
const BENCHMARKS = [
  "peer",
  "budgets",
  "cache",
  "explorer",
  "feed",
  "groups",
  "growth",
  "import",
  "lake",
  "python",
  "rules",
  "seal",
  "sweep",
  "transactions",
  "ways-in",
];

const [name, ...args] = process.argv.slice(2);
if (name !== undefined && !BENCHMARKS.includes(name)) throw new Error(`The benchmarks are ${BENCHMARKS.join(", ")}.`);
for (const each of name ? [name] : BENCHMARKS) await (await import(`./${each}.ts`)).default(args);
