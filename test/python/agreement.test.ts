import { readFileSync } from "node:fs";
import { backend } from "firndb";
import { describe, expect, test } from "vitest";
import { libraryOn } from "../support/helpers.ts";
import { newFolder, PYTHON, python } from "../support/places.ts";
import { expectPythonAgrees } from "../support/python-answers.ts";

describe.skipIf(!PYTHON)("Python agrees", () => {
  test("on columns whose types have widened since their segments were written", async () => {
    const [folder, files] = [newFolder(), newFolder()];
    const script = `import decimal
text, coded = pa.string(), lambda kind, index=pa.int8(): pa.dictionary(index, kind)
PAIRS = [(pa.int8(), pa.int64(), 1), (pa.uint32(), pa.int64(), 1), (pa.int64(), pa.float64(), 2**52), (pa.float16(), pa.float32(), 0.5),
    (pa.decimal128(3, 1), pa.decimal256(50, 4), decimal.Decimal(1)), (pa.timestamp("s", "UTC"), pa.timestamp("ns", "Asia/Tokyo"), 10**9),
    (text, pa.large_string(), "a"), (text, pa.string_view(), "a"), (pa.string_view(), text, "a"), (text, coded(text), "a"), (coded(text), text, "a"),
    (coded(text), pa.string_view(), "a"), (coded(text), coded(text, pa.int32()), "a"), (coded(pa.int8()), coded(pa.int64()), 1), (coded(pa.int8()), pa.float64(), 1),
    (pa.list_(pa.int8()), pa.list_(pa.float64()), [1, None]), (pa.list_(pa.int8()), pa.large_list(pa.int8()), [1]), (pa.list_(pa.null()), pa.list_(pa.list_(text)), [None]),
    (pa.list_(pa.int8(), 2), pa.list_(pa.int16(), 2), [1, 2]), (pa.map_(text, pa.int8()), pa.map_(text, pa.int16()), [("a", 1)]),
    (pa.null(), pa.struct({"a": text}), None), (pa.null(), coded(text), None), (pa.struct({"a": pa.int8()}), pa.struct({"b": text, "a": pa.int16()}), {"a": 1}),
    (pa.list_(pa.struct({"a": pa.int8()})), pa.list_(pa.struct({"b": pa.list_(text), "a": pa.int16()})), [{"a": 1}, None]),
    (pa.list_(pa.struct({"a": pa.null()})), pa.list_(pa.struct({"a": pa.struct({"b": text})})), [{"a": None}])]
for at, (*kinds, value) in enumerate(PAIRS):
    for step, kind in enumerate(kinds):
        with pa.ipc.new_stream(f"{input}/{at}.{step}", pa.schema({"v": kind})) as writer:
            writer.write_batch(pa.record_batch({"v": pa.array([value, None], kind).cast(kind)}))
print(len(PAIRS))`;
    const count = python(script, files);
    const library = await libraryOn(backend(folder), { dynamicSchema: true });
    for (let at = 0; at < count; at++)
      for (const step of [0, 1]) await library.append(`s${at}`, readFileSync(`${files}/${at}.${step}`));
    expect(await expectPythonAgrees(folder)).toBeGreaterThan(2 * count);
  });
});
