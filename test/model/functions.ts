// The calls that are functions of a library. A library that stands for one in Python has them as methods.
import * as firn from "firndb";
import { exportTables as ownExport } from "firndb/lake";
import { sql as ownSql } from "firndb/sql";

const either =
  (name, own = Reflect.get(firn, name)) =>
  (library, ...args) =>
    library.isInPython ? library[name](...args) : own(library, ...args);

export const [audit, compact, copyLibrary, repair, seal, sweep, upgrade, usage, verify] =
  "audit compact copyLibrary repair seal sweep upgrade usage verify".split(" ").map((name) => either(name));
export const sql = either("sql", ownSql);
export const exportTables = either("exportTables", ownExport);
