// The public calls that change a symbol: how each is checked, and the edit that its arguments become.
import type { DataType } from "apache-arrow";
import { Field } from "apache-arrow";
import { invalid } from "../base/errors.ts";
import { say, see } from "../base/hints.ts";
import { checkZones, type Intake } from "../calls/input/intake.ts";
import type { Moment } from "../calls/read/types.ts";
import type { Step } from "../calls/write/draft.ts";
import type { EditOptions, TableEdit } from "../calls/write/new-table.ts";
import type { ColumnChanges, StagedChoice } from "../calls/write/types.ts";
import { TableSchema } from "../rows/codec/table-schema.ts";
import { nodeOf } from "../rows/compute/filter.ts";
import type { Rules } from "../rows/rules/rules.ts";
import type { Alteration } from "../rows/splice/alter.ts";
import { isBounded, type Range } from "../rows/table/range.ts";
import type { Metadata } from "../storage/call.ts";
import * as check from "./options.ts";

const { index, schema } = check.INPUT_OPTIONS as Record<"index" | "schema", check.Check>;
/** With the options that only Python's client uses. */
const JOINING = {
  ...check.DATA_OPTIONS,
  mayDropIndex: check.aBoolean,
  skipsEmpty: check.aBoolean,
  ifShape: check.anObject({ index, schema }),
};

export const EDIT_CALLS = {
  write: { verb: "write", options: check.DATA_OPTIONS },
  append: {
    verb: "append to",
    options: { ...JOINING },
  },
  update: {
    verb: "update",
    options: { ...JOINING, range: check.aRange, create: check.aBoolean },
  },
  upsert: {
    verb: "upsert into",
    options: {
      ...JOINING,
      on: check.strings,
      partial: check.aBoolean,
      deleteMissing: check.aBoolean,
      create: check.aBoolean,
    },
  },
  alter: { verb: "alter", options: check.COMMIT_OPTIONS },
  setRules: { verb: "set the rules of", options: check.COMMIT_OPTIONS },
  deleteWhere: { verb: "delete rows of", options: check.COMMIT_OPTIONS },
  deleteRange: { verb: "delete rows of", options: check.COMMIT_OPTIONS },
  writeMetadata: { verb: "write the metadata of", options: check.COMMIT_OPTIONS },
  restore: { verb: "restore", options: check.COMMIT_OPTIONS },
  finalize: { verb: "finalize", options: check.FINALIZE_OPTIONS },
};

export const DELETE_CALLS = {
  deleteSymbol: { verb: "delete", writes: true, options: check.DELETE_OPTIONS },
  deleteVersions: { verb: "delete versions of", writes: true, options: check.DELETE_OPTIONS },
  prunePrevious: { verb: "prune", writes: true, options: check.DELETE_OPTIONS },
  deleteStaged: { verb: "delete the chunks of", writes: true, options: { job: check.aString, ids: check.strings } },
};

export function deletionOf(
  kind: keyof typeof DELETE_CALLS,
  { job, ids }: StagedChoice,
  versions: readonly number[],
): Step {
  if (kind === "deleteVersions") return { kind, versions: check.versionNumbers(versions, "versions") };
  return kind === "deleteStaged" ? { kind, job, ids } : { kind };
}

/** `argument` is the one that follows the symbol in the public call. It is checked and copied here. */
export function editOf(
  kind: TableEdit["kind"],
  argument: unknown,
  options: EditOptions,
  intakeOf: (data: unknown) => Intake,
): TableEdit {
  switch (kind) {
    case "write":
    case "append":
    case "update":
    case "upsert":
      return { kind, options, intake: intakeOf(argument) };
    case "alter":
      return { kind, options, alteration: alterationOf(argument as ColumnChanges) };
    case "setRules":
      return { kind, options, rules: check.someRules(argument as Rules | null, "rules") };
    case "deleteWhere":
      return { kind, options, where: nodeOf(argument) };
    case "deleteRange": {
      const range = check.aRange(argument as Range, "range");
      if (isBounded(range)) return { kind, options, range };
      const advice = see("deleteSymbol", "To delete everything, use deleteSymbol.");
      throw invalid(say`The range needs at least one bound. ${advice}`);
    }
    case "writeMetadata":
      if (argument === undefined) throw invalid("The metadata is undefined. Pass null to clear it.");
      if (options.metadata !== undefined)
        throw invalid("The metadata is given twice: as the argument, and as an option.");
      return { kind, options: { ...options, metadata: argument as Metadata } };
    case "restore":
      return { kind, options, asOf: check.anAsOf(argument as Moment | number, "asOf") };
    case "finalize":
      return { kind, options };
  }
}

function alterationOf(given: ColumnChanges): Alteration {
  const { add = {}, rename = {}, drop = [], widen = {} } = check.columnChanges(given, "changes");
  const renamed = new Map(Object.entries(rename));
  const alteration = { add: schemaOf(add), rename: renamed, drop, widen: schemaOf(widen) };
  if (alteration.add.fields.length + renamed.size + drop.length + alteration.widen.fields.length === 0)
    throw invalid("Name a column to add, rename, drop or widen.");
  return alteration;
}

function schemaOf(types: Readonly<Record<string, DataType>>): TableSchema {
  const schema = new TableSchema({ fields: Object.entries(types).map(([name, type]) => new Field(name, type, true)) });
  checkZones(schema, undefined);
  return schema;
}
