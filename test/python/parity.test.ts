// Python has each call of the library, with each of its options, and each field of its result.
import { join } from "node:path";
import ts from "typescript";
import { beforeAll, describe, expect, test } from "vitest";
import { PYTHON, python } from "../support/places.ts";
import { ROOT } from "../support/tools.ts";

const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

const SCRIPT = `import dataclasses, inspect, typing, firndb
from firndb import reports, results
def words(function):
    if not callable(function) or typing.is_typeddict(function): return []
    found = []
    for each in inspect.signature(function).parameters.values():
        found += typing.get_args(each.annotation)[0].__annotations__ if each.kind == each.VAR_KEYWORD else [each.name]
    return found
store = firndb.open("memory:")
lib = store.library(create=True)
owners = {"Store": store, "Library": lib, "Transaction": firndb.Transaction, "Writer": firndb.Writer, "firndb": firndb}
classes = {name: each for name, each in (vars(results) | vars(reports)).items() if dataclasses.is_dataclass(each)}
print(json.dumps({
    "calls": {name: {call: words(getattr(owner, call)) for call in dir(owner) if call[0] != "_" and call != "FirnError"} for name, owner in owners.items()},
    "symbol": dir(lib.symbol("s", {"v": pa.int8()})),
    "fields": {name: [field.name.rstrip("_") for field in dataclasses.fields(each)] for name, each in classes.items()},
}))`;

/** Python's word for an option, or null if it has no use there. */
const OPTIONS = {
  // Ctrl-C cancels.
  signal: null,
  // Python's tables have memory of their own.
  reuse: null,
  // Warnings are Python's own, and the others are for tests.
  logger: null,
  clock: null,
  range: "start",
};
/** Python waits within `append` and closes with `with`. The others make objects that only TypeScript takes. */
const NOT_IN_PYTHON = ["ready", "backend", "toRows"];
/** Their options are those of a read, but they have no rows to report. */
const WITHOUT_PROGRESS = ["readMetadata", "describe", "plan"];

describe.skipIf(!PYTHON)("Python has", () => {
  let [checker, exported, has] = [];
  beforeAll(() => {
    const files = ["index", "sql", "lake"].map((name) => join(ROOT, `dist/${name}.d.ts`));
    const program = ts.createProgram(files, { module: ts.ModuleKind.NodeNext, skipLibCheck: true, strict: true });
    checker = program.getTypeChecker();
    const symbols = files.flatMap((file) =>
      checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))),
    );
    const resolved = (each) => (each.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each);
    exported = Object.fromEntries(symbols.map((each) => [each.name, resolved(each)]));
    has = python(SCRIPT);
  });

  const isPublic = ({ name, valueDeclaration: node }) =>
    !/^(#|__)/.test(name) &&
    !(node && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier);
  const propertiesOf = (type) =>
    (type.isUnion() ? type.types : [type]).flatMap((each) => checker.getPropertiesOfType(each)).filter(isPublic);
  const membersOf = (name) => propertiesOf(checker.getDeclaredTypeOfSymbol(exported[name]));

  /** What a call lacks, among the words of its Python form. */
  function missing(call, words) {
    if (!words) return [call.name];
    const options = checker
      .getTypeOfSymbol(call)
      .getCallSignatures()[0]
      ?.parameters.find(({ name }) => name === "options");
    const names = options ? propertiesOf(checker.getTypeOfSymbol(options).getNonNullableType()) : [];
    return names
      .map(({ name }) => (name in OPTIONS ? OPTIONS[name] : snake(name)))
      .filter((word) => word !== null && !words.includes(word))
      .filter((word) => word !== "on_progress" || !WITHOUT_PROGRESS.includes(call.name))
      .map((word) => `${call.name}(${word})`);
  }

  test.for(["Store", "Library", "Transaction", "Writer"])("every call of %s, with its options", (owner) => {
    const calls = membersOf(owner).filter(({ name }) => !NOT_IN_PYTHON.includes(name));
    expect(calls.length).toBeGreaterThan(2);
    expect(calls.flatMap((call) => missing(call, has.calls[owner][snake(call.name)]))).toEqual([]);
  });

  test("every function, with its options, as a function or a call of the library", () => {
    const functions = Object.values(exported).filter(
      ({ flags, name }) => flags & ts.SymbolFlags.Function && !NOT_IN_PYTHON.includes(name),
    );
    const forms = { ...has.calls.firndb, ...has.calls.Library };
    expect(functions.length).toBeGreaterThan(10);
    expect(functions.flatMap((call) => missing(call, forms[snake(call.name)]))).toEqual([]);
  });

  test("every call of a typed symbol", () => {
    // Those that give rows as typed objects have no use beside a frame.
    const calls = membersOf("TypedSymbol").filter(({ name }) => !/[rR]ows$/.test(name));
    expect(calls.length).toBeGreaterThan(20);
    expect(calls.map(({ name }) => snake(name)).filter((name) => !has.symbol.includes(name))).toEqual([]);
  });

  test("every field of the results", () => {
    const shared = Object.keys(has.fields).filter((name) => name in exported);
    const lacking = (name) => membersOf(name).filter((field) => !has.fields[name].includes(snake(field.name)));
    expect(shared.length).toBeGreaterThan(20);
    expect(shared.flatMap((name) => lacking(name).map((field) => `${name}.${field.name}`))).toEqual([]);
  });
});
