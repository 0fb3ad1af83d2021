// The table of calls. Each takes a request's arguments, and then its options.
import { invalid, quote } from "@firn/core/base";
import { handleOf, lookUpParts } from "@firn/core/calls";
import * as firn from "@firn/firndb";
import type { Address } from "./messages.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Those of stores, libraries, typed symbols, transactions, writers and streams. Nothing else of theirs can be reached. */
const METHODS = new Set(
  words(`
    setLibraryOptions deleteLibrary hasLibrary listLibraries listApplications close
    read head tail scan aggregate readMany scanMany aggregateMany diff revisions blame readMetadata describe plan
    hasSymbol exists listVersions listSymbols readBatch log compare watch watchMany
    write append update upsert deleteRange deleteWhere alter setRules writeMetadata restore
    writeBatch appendBatch updateBatch upsertBatch transaction writer ready flush
    deleteSymbol deleteVersions prunePrevious prune undelete restoreAll revert erase renameSymbol copySymbol
    stage finalize deleteStaged stagedSymbols
    createSnapshot deleteSnapshot listSnapshots listBranches deleteBranch merge
    next
  `),
);

/** These give a library or a branch, which travels as its part of an address. */
const OPENING = new Set(words("library createLibrary branch createBranch"));

/** The first argument is the request's target. */
const FUNCTIONS: Record<string, (...args: never[]) => unknown> = {
  open: () => null,
  options: (library: firn.Library) => library.options,
  format: (library: firn.Library) => library.format,
  parts: lookUpParts,
  sql: async (...args: Parameters<typeof import("@firn/sql").sql>) => (await import("@firn/sql")).sql(...args),
  exportTables: async (...args: Parameters<typeof import("@firn/firndb/lake").exportTables>) =>
    (await import("@firn/firndb/lake")).exportTables(...args),
  audit: firn.audit,
  compact: firn.compact,
  copyLibrary: firn.copyLibrary,
  repair: firn.repair,
  seal: firn.seal,
  sweep: firn.sweep,
  upgrade: firn.upgrade,
  usage: firn.usage,
  verify: firn.verify,
  maintain: (_: undefined, ...args: Parameters<typeof firn.maintain>) => firn.maintain(...args),
  clearCache: (_: undefined, ...args: Parameters<typeof firn.clearCache>) => firn.clearCache(...args),
};

export function identityOf(library: firn.Library): Pick<Address, "library" | "branch"> {
  const { name, config, branch } = handleOf(library);
  return { library: { name, id: config.id }, ...(branch && { branch: { name: branch.name, id: branch.id } }) };
}

export function opensLibrary(call: string): boolean {
  return OPENING.has(call);
}

export function invoke(call: string, target: object | undefined, args: readonly unknown[]): unknown {
  if (Object.hasOwn(FUNCTIONS, call)) return Reflect.apply(FUNCTIONS[call]!, undefined, [target, ...args]);
  const method = (METHODS.has(call) || OPENING.has(call)) && target && Reflect.get(target, call);
  if (typeof method !== "function") throw invalid(`The service has no call ${quote(call)} on this target.`);
  return method.apply(target, args);
}
