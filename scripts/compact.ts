// The compaction script, for cron: `firn compact` run from a checkout, with the same flags, report and exit codes.
//
//   npx tsx scripts/compact.ts --store s3://bucket/prices --app trading --library equities
process.argv.splice(2, 0, "compact");
await import("../packages/cli/src/main.ts");

export {};
