import { once } from "node:events";
import { messageOf, quote } from "@firn/core/base";
import { located } from "@firn/firndb/backend";
import { InvalidArgumentError } from "commander";
import type { Context } from "../context.ts";
import { print } from "../output/print.ts";
import type { Commands } from "./commands.ts";

/** Without `--cache`, this much is kept in memory, so that scrolling fetches a segment once. */
const CACHE_BYTES = 256 * 2 ** 20;

export function addUiCommand(commands: Commands): void {
  commands
    .add(
      "ui",
      "Explore the store in a browser, until you press Ctrl-C. It changes nothing",
      "firn ui --library prices",
      ui,
    )
    .option("--port <n>", "the port on 127.0.0.1 (default: any that is free)", portIn)
    .option("--no-open", "only print the address");
}

function portIn(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number up to 65535.");
  return Number(text);
}

async function ui(context: Context, _: string[], flags: { port?: number; open: boolean }): Promise<void> {
  const { signal, libraryName: library, branchName: branch = null } = context;
  // A wrong address or name is reported here, and not in the browser.
  const store = await context.store();
  const place = located(context.url, process.cwd());
  if (library !== "default" || branch !== null) await context.library();
  else if ((await store.listApplications({ signal })).length === 0)
    context.logger.warn(`There is no library at ${quote(place)} yet. Check --store.`);
  const explorer = await (await import("@firn/explorer")).startExplorer({
    port: flags.port ?? 0,
    start: { store: place, application: store.application, library, branch },
    open: (application) =>
      context.openStore(context.url, application, { readOnly: true, cache: { maxBytes: CACHE_BYTES } }),
  });
  print(context.flags.json ? JSON.stringify({ url: explorer.url }) : explorer.url);
  if (process.stderr.isTTY) process.stderr.write("The explorer is at that address. Press Ctrl-C to end it.\n");
  if (flags.open)
    void (await import("open"))
      .default(explorer.launchUrl)
      .catch((error) => context.logger.warn(`Open that address in a browser. ${messageOf(error)}`));
  if (!signal.aborted) await once(signal, "abort");
  await explorer.close();
}
