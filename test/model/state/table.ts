// A table is `{ columns, isIndexed, rows, metadata, rules }`, and never changes. A row is a list of cells, and the first is its
// index value if there is an index. A column is `{ name, type, id, firstName }`, and keeps its id through renames.
import { isDeepStrictEqual } from "node:util";
import { leaveOut } from "../left-out.ts";
import { need, sideBySide } from "../outcomes.ts";

export const namesOf = ({ columns }) => columns.map(({ name }) => name);
export const columnOf = (table, name) => table?.columns.find((column) => column.name === name);
export const indexOf = (table) => (table.isIndexed ? table.columns[0].name : null);
export const newColumn = (name, type, at) => ({ name, type, id: `${name} ${at}`, firstName: name });

/** A column that joins a table is told apart from any there that was first added under the same name. */
export function joining(table, column) {
  const isTaken = table?.columns.some(({ firstName }) => firstName === column.firstName);
  return isTaken ? joining(table, { ...column, id: `_${column.id}`, firstName: `_${column.firstName}` }) : column;
}

export function positionOf(table, name) {
  need(columnOf(table, name), "E_SCHEMA");
  return namesOf(table).indexOf(name);
}

export const inOrder = ({ isIndexed }, rows) => (isIndexed ? rows.toSorted((a, b) => a[0] - b[0]) : rows);
export const isInOrder = (table, rows) => inOrder(table, rows).every((row, at) => row === rows[at]);

const shapeOf = ({ isIndexed, columns }) => [isIndexed, columns.map(({ name, type }) => [name, type])];
export const sameShape = (a, b) => isDeepStrictEqual(shapeOf(a), shapeOf(b));
export const sameRows = (a, b) => sameShape(a, b) && isDeepStrictEqual(a.rows, b.rows);
export const sameContent = (a, b) => sameRows(a, b) && isDeepStrictEqual(a.metadata, b.metadata);

/** A table's rows under the columns of another, by name. */
export function rowsUnder({ columns }, table) {
  const names = namesOf(table);
  return table.rows.map((row) => columns.map(({ name }) => row[names.indexOf(name)] ?? null));
}

/** A column that has held only nulls has the type "null", and goes with any other. "small" is a narrower "float". */
export const holds = (type, other) => type === other || other === "null" || (type === "float" && other === "small");
export const typesFit = (a, b) => !a || !b || holds(a.type, b.type) || holds(b.type, a.type);
export const tablesFit = (a, b) => a.columns.every((column) => typesFit(column, columnOf(b, column.name)));

/** `table` with the columns that `other` adds. */
export function widened(table, other) {
  const typed = (column) => {
    const type = columnOf(other, column.name)?.type;
    return type && holds(type, column.type) ? { ...column, type } : column;
  };
  const added = other.columns.filter(({ name }) => !columnOf(table, name)).map((column) => joining(table, column));
  const columns = [...table.columns.map(typed), ...added];
  return { ...table, columns, rows: rowsUnder({ columns }, table) };
}

/** `table` made ready for the rows of `data`. */
export function readyFor(table, data, { isDynamic, partial }) {
  leaveOut(table.isIndexed !== data.isIndexed || namesOf(table)[0] !== namesOf(data)[0], "another index");
  const wider = widened(table, data);
  const { length } = wider.columns;
  need(isDynamic || (length === table.columns.length && (partial || length === data.columns.length)), "E_SCHEMA");
  need(tablesFit(table, data), "E_SCHEMA");
  need(
    isDynamic || table.columns.every(({ type }, at) => type !== "small" || wider.columns[at].type === type),
    "E_SCHEMA",
  );
  return wider;
}

/** `table` with the names that its columns have in `other`. One whose name has gone to another column gets a new one. */
export function namedLike(other, table) {
  const relatives = table.columns.map(({ id }) => other.columns.find((column) => column.id === id)?.name);
  const nameOf = ({ name }, at) => relatives[at] ?? (relatives.includes(name) ? `former ${name}` : name);
  return renamed(table, table.columns.map(nameOf));
}

export function renamed(table, names) {
  const ruleOf = (rule) => ({ ...rule, columns: rule.columns.map((name) => names[positionOf(table, name)]) });
  return {
    ...table,
    columns: table.columns.map((column, at) => ({ ...column, name: names[at] })),
    rules: table.rules.map(ruleOf),
  };
}

/** Those of `rows` that `others` lacks. A row counts as often as it occurs. */
export function lacking(rows, others) {
  const left = others.map(String);
  return rows.filter((row) => {
    const found = left.indexOf(String(row));
    return found < 0 || !left.splice(found, 1);
  });
}

/** The rows that `table` has and `other` has not, whatever their columns are called. */
export function gained(table, other) {
  if (!other) return table.rows;
  const like = namedLike(table, other);
  leaveOut(indexOf(like) !== indexOf(table) || namesOf(like)[0] !== namesOf(table)[0], "another index");
  leaveOut(!tablesFit(table, like), "another type");
  const both = widened(table, like);
  return lacking(both.rows, rowsUnder(both, like)).map((row) => row.slice(0, table.columns.length));
}

export function inRange(table, range) {
  if (!range) return () => true;
  const { from = -Infinity, to = Infinity, before = Infinity } = range;
  need(table.isIndexed && from <= Math.min(to, before), "E_INVALID_ARGUMENT");
  return ([key]) => key >= from && key <= to && key < before;
}

export function passing(table, where) {
  if (!where) return () => true;
  const { name, test, value } = where;
  const at = positionOf(table, name);
  leaveOut(!typesFit(table.columns[at], { type: typeof value === "string" ? "text" : "float" }), "another type");
  return ({ [at]: cell }) =>
    test === "isNull"
      ? cell === null
      : cell !== null && (test === "gt" ? cell > value : (cell === value) === (test === "eq"));
}

/** What a read with these options gives. */
export function selected(table, { columns, where, range, window }) {
  const names = columns ? [...new Set([indexOf(table) ?? [], columns].flat())] : namesOf(table);
  const shape = { ...table, columns: names.map((name) => table.columns[positionOf(table, name)]) };
  const tests = sideBySide([() => passing(table, where), () => inRange(table, range)], (make) => make());
  const rows = table.rows.filter((row) => tests.every((test) => test(row))).slice(window?.start, window?.end);
  return { ...shape, rows: rowsUnder(shape, { ...table, rows }) };
}
