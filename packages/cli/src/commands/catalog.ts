// The commands for snapshots and libraries.
import { FirnError } from "@firn/core/errors";
import { printable, quote, suggest } from "@firn/core/wording";
import type { LibraryOptions } from "@firn/firndb";
import { Option } from "commander";
import { count } from "../flags.ts";
import { aligned, counted, report } from "../output/print.ts";
import type { Commands } from "./commands.ts";

type Flags<Own = object> = Own & { readonly json?: boolean };

export function addSnapshotCommands(commands: Commands): void {
  const group = commands.group(
    "snapshot",
    "Pin the latest versions under a name, and list or delete such pins",
    "firn snapshot create 2024-03",
  );
  group
    .add<Flags>(
      "create <name> [symbols...]",
      "Pin each symbol's latest version",
      "firn snapshot create 2024-03 wti brent",
      async (context, [name, ...symbols], { json }) => {
        const library = await context.library();
        const created = await library.createSnapshot(name!, {
          symbols: symbols.length > 0 ? symbols : undefined,
          ...context.callOptions,
        });
        const pinned = await library.listSymbols({ snapshot: name, ...context.callOptions });
        report(json, { ...created, symbols: pinned }, () => [
          `${printable(name!)}: pinned ${counted(pinned.length, "symbol")}`,
        ]);
      },
    )
    .option("--json", "print JSON");
  group
    .add<Flags>("ls", "List the snapshots", "firn snapshot ls", async (context, _, { json }) => {
      const snapshots = await (await context.library()).listSnapshots(context.callOptions);
      report(json, snapshots, () =>
        aligned(
          snapshots.map(({ name, createdAt }) => [name, createdAt.toISOString()]),
          [false, false],
        ),
      );
    })
    .alias("list")
    .option("--json", "print JSON");
  group
    .add<Flags>(
      "rm <name>",
      "Delete a snapshot, so that a sweep may free what only it kept",
      "firn snapshot rm 2024-03",
      async (context, [name], { json }) => {
        await context.withSnapshot(name!, (library) => library.deleteSnapshot(name!, context.callOptions));
        report(json, { name, deleted: true }, () => [`${printable(name!)}: deleted`]);
      },
    )
    .alias("delete")
    .option("--json", "print JSON");
}

export function addLibraryCommands(commands: Commands): void {
  const group = commands.group(
    "library",
    "Create, list or delete libraries",
    "firn library create sensors --dynamic-schema",
  );
  group
    .add<Flags<LibraryOptions>>(
      "create <name>",
      "Create a library, whose options are then fixed",
      "firn library create sensors --compression zstd",
      async (context, [name], { json, ...options }) => {
        const library = await (await context.store()).createLibrary(name!, { ...options, ...context.callOptions });
        report(json, { name, ...library.options }, () => [`${printable(name!)}: created`]);
      },
    )
    .option("--dynamic-schema", "let later data add, omit and widen columns")
    .option("--dedup", "let a write share the segments of the version before it")
    .option("--rows-per-segment <n>", "default: 100000, or 262144 if packed", count)
    .addOption(new Option("--compression <codec>", "default: lz4").choices(["lz4", "zstd", "none"]))
    .addOption(
      new Option(
        "--encoding <encoding>",
        "packed is smaller and quicker, but other engines cannot read its files (default: plain)",
      ).choices(["plain", "packed"]),
    )
    .option("--format <n>", "1 lets releases that know no later format open it (default: 2)", count)
    .option("--json", "print JSON");
  group
    .add<Flags>(
      "ls",
      "List the application's libraries",
      "firn library ls --app trading",
      async (context, _, { json }) => {
        const libraries = await (await context.store()).listLibraries(context.callOptions);
        report(json, libraries, () => libraries.map(printable));
      },
    )
    .alias("list")
    .option("--json", "print JSON");
  group
    .add<Flags<{ yes?: boolean }>>(
      "rm <name>",
      "Delete a library and all its data, for good",
      "firn library rm scratch --yes",
      async (context, [name], { json, yes }) => {
        const store = await context.store();
        if (!(await store.hasLibrary(name!, context.callOptions))) {
          const hint = suggest(name!, await store.listLibraries(context.callOptions)) || " See `firn library ls`.";
          throw new FirnError("E_NO_SUCH_LIBRARY", `There is no library ${quote(name!)}.${hint}`);
        }
        await context.confirm(`Delete the library ${quote(name!)} and all its data`, yes);
        await store.deleteLibrary(name!, context.callOptions);
        report(json, { name, deleted: true }, () => [`${printable(name!)}: deleted`]);
      },
    )
    .option("-y, --yes", "do not ask")
    .alias("delete")
    .option("--json", "print JSON");
}
