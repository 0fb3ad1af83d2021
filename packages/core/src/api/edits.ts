// The edit that the arguments of a public call become.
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

export type Deletion = Exclude<Step["kind"], "edit">;

export function deletionOf(kind: Deletion, { job, ids }: StagedChoice, versions: readonly number[]): Step {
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
