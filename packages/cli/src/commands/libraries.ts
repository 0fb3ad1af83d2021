// The commands for libraries and applications.

import { FirnError, printable, quote, suggest } from "@firn/core/base";
import { copyLibrary, type LibraryOptions } from "@firn/firndb";
import { type Command, Option } from "commander";
import type { Context } from "../context.ts";
import { count } from "../flags.ts";
import { aligned, counted, size } from "../output/print.ts";
import { flagFor } from "../terms.ts";
import { addChoiceFlags, type ChoiceFlags } from "./choice-flags.ts";
import type { Commands } from "./commands.ts";

type CopyFlags = ChoiceFlags & { toStore?: string; toApp?: string; history: boolean };
type OptionFlags = LibraryOptions & { json?: boolean };

export function addLibraryCommands(commands: Commands): void {
  const description = "Create, change, list, copy or delete libraries";
  const group = commands.group("library", description, "firn library create sensors --dynamic-schema");
  const example = "firn library create sensors --compression zstd";
  addLibraryOptions(group.add("create <name>", "Create a library", example, createLibrary));
  const sets = "Change a library's options, for what is written from now on; with no flag, print them";
  addLibraryOptions(group.add("set <name>", sets, "firn library set sensors --dynamic-schema", setOptions))
    .option("--no-dynamic-schema", "refuse data with other columns")
    .option("--no-dedup", "let every write store its own segments");
  group.add("ls", "List the application's libraries", "firn library ls --app trading", listLibraries).alias("list");
  group
    .add("rm <name>", "Delete a library and all its data, for good", "firn library rm scratch --yes", deleteLibrary)
    .alias("delete")
    .option("-y, --yes", "do not ask");
  const copies = "Copy a library, or bring a copy up to date; it creates the target if that is missing";
  const copying = group
    .add("cp <from> [to]", copies, "firn library cp prices --to-store s3://backups/firn", copy)
    .option("--to-store <url>", "the store of the copy (default: the same)")
    .option("--to-app <name>", "the application of the copy (default: the same)")
    .option("--no-history", "only the latest versions, and no snapshots");
  addChoiceFlags(copying);

  commands
    .group("app", "List the applications", "firn app ls")
    .add("ls", "List the applications that have a library in the store", "firn app ls", listApplications)
    .alias("list");
}

function addLibraryOptions(command: Command): Command {
  const packs = "plain is larger and slower, but other engines can read its files (at first: packed)";
  return command
    .option("--dynamic-schema", "let later data add, omit and widen columns")
    .option("--dedup", "let a write share the segments of the version before it")
    .option("--rows-per-segment <n>", "at first: 262144, or 100000 if plain", count)
    .addOption(new Option("--compression <codec>", "at first: lz4").choices(["lz4", "zstd", "none"]))
    .addOption(new Option("--encoding <encoding>", packs).choices(["plain", "packed"]));
}

async function setOptions(context: Context, [name]: string[], { json: _, ...options }: OptionFlags): Promise<void> {
  const library = await context.libraryNamed(name!);
  if (Object.keys(options).length > 0)
    await (await context.store()).setLibraryOptions(name!, { ...options, ...context.callOptions });
  context.report({ name, ...library.options }, () =>
    aligned(Object.entries(library.options).map(([option, value]) => [flagFor(option).slice(2), String(value)])),
  );
}

async function createLibrary(context: Context, [name]: string[], { json: _, ...options }: OptionFlags): Promise<void> {
  const library = await (await context.store()).createLibrary(name!, { ...options, ...context.callOptions });
  context.report({ name, ...library.options }, () => [`${printable(name!)}: created`]);
}

async function listLibraries(context: Context): Promise<void> {
  const libraries = await (await context.store()).listLibraries(context.callOptions);
  context.report(libraries, () => libraries.map(printable));
}

async function deleteLibrary(context: Context, [name]: string[], flags: { yes?: boolean }): Promise<void> {
  const store = await context.store();
  if (!(await store.hasLibrary(name!, context.callOptions))) {
    const hint = suggest(name!, await store.listLibraries(context.callOptions)) || " See `firn library ls`.";
    throw new FirnError("E_NO_SUCH_LIBRARY", `There is no library ${quote(name!)}.${hint}`);
  }
  await context.confirm(`Delete the library ${quote(name!)} and all its data`, flags.yes);
  await store.deleteLibrary(name!, context.callOptions);
  context.report({ name, deleted: true }, () => [`${printable(name!)}: deleted`]);
}

async function copy(context: Context, [from, to = from]: string[], flags: CopyFlags): Promise<void> {
  const { toStore, toApp, symbols, prefix, history } = flags;
  if (to === from && (toStore ?? toApp) === undefined) context.refuse("name the copy, or give --to-store or --to-app");
  const main = await context.libraryNamed(from!);
  const source = context.branchName === undefined ? main : await main.branch(context.branchName);
  const store = await context.openStore(toStore ?? context.url, toApp);
  try {
    const target = await store.library(to!, { ...source.options, create: true, signal: context.signal });
    const result = await copyLibrary(source, target, { symbols, prefix, history, ...context.callOptions });
    const { length: changed } = result.symbols;
    const sent = `${counted(result.versions, "version")}, ${size(result.bytes)}`;
    const summary = `changed ${counted(changed, "symbol")} and ${counted(result.snapshots.length, "snapshot")}, and sent ${sent}`;
    context.report(result, () => [
      ...result.deleted.map(
        (symbol) => `${printable(symbol)}: deleted, as in the source; \`firn undelete\` brings it back until a sweep`,
      ),
      `${printable(to!)}: ${changed + result.snapshots.length > 0 ? summary : "up to date"}`,
    ]);
  } finally {
    await store.close();
  }
}

async function listApplications(context: Context): Promise<void> {
  const applications = await (await context.store()).listApplications(context.callOptions);
  context.report(applications, () => applications.map(printable));
}
