// The commands for snapshots and libraries.
import { FirnError, printable, quote, suggest } from "@firn/core/base";
import type { LibraryOptions } from "@firn/firndb";
import { Option } from "commander";
import type { Context } from "../context.ts";
import { count } from "../flags.ts";
import { aligned, counted, report } from "../output/print.ts";
import type { Commands } from "./commands.ts";

type Flags<Own = object> = Own & { readonly json?: boolean };

export function addSnapshotCommands(commands: Commands): void {
  const description = "Pin the latest versions under a name, and list or delete such pins";
  const group = commands.group("snapshot", description, "firn snapshot create 2024-03");
  const example = "firn snapshot create 2024-03 wti brent";
  const deletes = "Delete a snapshot, so that a sweep may free what only it kept";
  for (const command of [
    group.add("create <name> [symbols...]", "Pin each symbol's latest version", example, createSnapshot),
    group.add("ls", "List the snapshots", "firn snapshot ls", listSnapshots).alias("list"),
    group.add("rm <name>", deletes, "firn snapshot rm 2024-03", deleteSnapshot).alias("delete"),
  ])
    command.option("--json", "print JSON");
}

async function createSnapshot(context: Context, [name, ...named]: string[], { json }: Flags): Promise<void> {
  const library = await context.library();
  const symbols = named.length > 0 ? named : undefined;
  const created = await library.createSnapshot(name!, { symbols, ...context.callOptions });
  const pinned = await library.listSymbols({ snapshot: name, ...context.callOptions });
  const line = `${printable(name!)}: pinned ${counted(pinned.length, "symbol")}`;
  report(json, { ...created, symbols: pinned }, () => [line]);
}

async function listSnapshots(context: Context, _: string[], { json }: Flags): Promise<void> {
  const snapshots = await (await context.library()).listSnapshots(context.callOptions);
  report(json, snapshots, () => aligned(snapshots.map(({ name, createdAt }) => [name, createdAt.toISOString()])));
}

async function deleteSnapshot(context: Context, [name]: string[], { json }: Flags): Promise<void> {
  await context.withSnapshot(name!, (library) => library.deleteSnapshot(name!, context.callOptions));
  report(json, { name, deleted: true }, () => [`${printable(name!)}: deleted`]);
}

export function addLibraryCommands(commands: Commands): void {
  const description = "Create, list or delete libraries";
  const group = commands.group("library", description, "firn library create sensors --dynamic-schema");
  const example = "firn library create sensors --compression zstd";
  const packs = "packed is smaller and quicker, but other engines cannot read its files (default: plain)";
  group
    .add("create <name>", "Create a library, whose options are then fixed", example, createLibrary)
    .option("--dynamic-schema", "let later data add, omit and widen columns")
    .option("--dedup", "let a write share the segments of the version before it")
    .option("--rows-per-segment <n>", "default: 100000, or 262144 if packed", count)
    .addOption(new Option("--compression <codec>", "default: lz4").choices(["lz4", "zstd", "none"]))
    .addOption(new Option("--encoding <encoding>", packs).choices(["plain", "packed"]))
    .option("--format <n>", "1 lets releases that know no later format open it (default: 2)", count)
    .option("--json", "print JSON");
  group
    .add("ls", "List the application's libraries", "firn library ls --app trading", listLibraries)
    .alias("list")
    .option("--json", "print JSON");
  group
    .add("rm <name>", "Delete a library and all its data, for good", "firn library rm scratch --yes", deleteLibrary)
    .option("-y, --yes", "do not ask")
    .alias("delete")
    .option("--json", "print JSON");
}

async function createLibrary(context: Context, [name]: string[], flags: Flags<LibraryOptions>): Promise<void> {
  const { json, ...options } = flags;
  const library = await (await context.store()).createLibrary(name!, { ...options, ...context.callOptions });
  report(json, { name, ...library.options }, () => [`${printable(name!)}: created`]);
}

async function listLibraries(context: Context, _: string[], { json }: Flags): Promise<void> {
  const libraries = await (await context.store()).listLibraries(context.callOptions);
  report(json, libraries, () => libraries.map(printable));
}

async function deleteLibrary(context: Context, [name]: string[], flags: Flags<{ yes?: boolean }>): Promise<void> {
  const store = await context.store();
  if (!(await store.hasLibrary(name!, context.callOptions))) {
    const hint = suggest(name!, await store.listLibraries(context.callOptions)) || " See `firn library ls`.";
    throw new FirnError("E_NO_SUCH_LIBRARY", `There is no library ${quote(name!)}.${hint}`);
  }
  await context.confirm(`Delete the library ${quote(name!)} and all its data`, flags.yes);
  await store.deleteLibrary(name!, context.callOptions);
  report(flags.json, { name, deleted: true }, () => [`${printable(name!)}: deleted`]);
}
