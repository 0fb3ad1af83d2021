// Each script is steps, then `----`, then what is eligible. A step may end in `-> failed` or `-> skipped`.
import { expect, test } from "vitest";
import { KeyManager } from "./key-manager.ts";

const SCRIPTS = `
# Versions are never reused.
write a
append a rows=[[7],[9]]
deleteSymbol a
write a
----
a: restore [2] append 9 finalize []

# A step that fails or is skipped changes nothing.
write a
stage a
append a rows=[[9]] prune=true -> failed
upsert a -> skipped
finalize a -> failed
deleteVersions a versions=[0,5] -> failed
createSnapshot name="s" -> failed
----
a: restore [0] append 0 finalize [1]

# Pruning and deleting.
write a
write a
update a prune=true
append a
append a
deleteVersions a versions=[4]
prunePrevious a
----
a: restore [3] append 0 finalize []

# A snapshot keeps a deleted symbol restorable, until it goes itself.
write a
createSnapshot name="one"
write b
createSnapshot name="two" symbols=["b"]
createSnapshot name="three"
deleteSymbol a
deleteSnapshot name="three"
----
a: restore [{"snapshot":"one"}] append 0 finalize []
b: restore [0,{"snapshot":"two"}] append 0 finalize []

# Chunks outlive a write and a delete, and go by id.
stage a
stage a
stage b
write a
deleteSymbol a
finalize a ids=[1]
deleteStaged b
----
a: restore [1] append 0 finalize [0]
`;

const OUTCOMES = { failed: { error: "E_SCHEMA" }, skipped: { applied: false } };

test.for(
  SCRIPTS.trim()
    .split("\n\n")
    .map((script) => script.split("\n")),
)("%s", ([, ...lines]) => {
  const keys = new KeyManager(["a", "b"]);
  const divider = lines.indexOf("----");
  for (const [at, line] of lines.slice(0, divider).entries()) {
    const [call, outcome] = line.split(" -> ");
    const [op, ...words] = call.split(" ");
    const options = words
      .filter((word) => word.includes("="))
      .map((word) => word.split("="))
      .map(([name, json]) => [name, JSON.parse(json)]);
    keys.record(
      { op, at, symbol: words.find((word) => !word.includes("=")), ...Object.fromEntries(options) },
      OUTCOMES[outcome] ?? {},
    );
  }
  const eligible = keys
    .writable()
    .filter((name) => keys.restorable(name).length + keys.chunks(name).length > 0)
    .map(
      (name) =>
        `${name}: restore ${JSON.stringify(keys.restorable(name))} append ${keys.appendableFrom(name)} finalize ${JSON.stringify(keys.chunks(name))}`,
    );
  expect(eligible).toEqual(lines.slice(divider + 1));
});
