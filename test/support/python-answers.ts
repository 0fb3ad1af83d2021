// Holds the Python package's answers against this one's.
import { tableFromIPC } from "apache-arrow";
import { open, toRows } from "firndb";
import { expect } from "vitest";
import { python } from "./places.ts";

const SCRIPT = `import firndb, functools
opened = functools.cache(lambda url, name: firndb.open(url).library(name))
def answer(url, name, branch, call, arguments, options):
    try:
        library = opened(url, name)
        found = getattr(library.branch(branch) if branch else library, call)(*arguments, **options)
    except firndb.FirnError as error:
        return {"error": error.code}
    if call == "list_versions":
        ms = lambda time: round(time.timestamp() * 1000)
        return [[v.version, v.rows, ms(v.committed_at), ms(v.known_at), v.operation, v.message, v.author] for v in found]
    if call != "read": return found
    found.validate()
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, found.schema) as writer: writer.write_table(found)
    return {"table": sink.getvalue().to_pybytes().hex()}
print(json.dumps([answer(*question) for question in input]))`;

/** A question is `[url, library, branch, method, arguments, options]`. A failure comes back as `{ error }`. */
const askPython = (questions) =>
  python(SCRIPT, questions).map((answer) => (answer?.table ? tableFromIPC(Buffer.from(answer.table, "hex")) : answer));

const shown = (table) => ({ fields: table.schema.fields.join(), rows: toRows(table, { json: true }) });

async function* questionsOn(library) {
  const read = (symbol, options, own) => [
    "read",
    [symbol],
    options,
    library.read(symbol, own).then((r) => shown(r.table)),
  ];
  yield ["list_symbols", [], {}, library.listSymbols().then((names) => names.toSorted())];
  for (const { name: snapshot } of await library.listSnapshots())
    for (const symbol of await library.listSymbols({ snapshot }))
      yield read(symbol, { snapshot }, { asOf: { snapshot } });
  for (const symbol of [...(await library.listSymbols({ deleted: true })), "never written"]) {
    const versions = await library.listVersions(symbol);
    const fields = ["version", "rows", "committedAt", "knownAt", "operation", "message", "author"];
    yield ["list_versions", [symbol], {}, versions.map((each) => fields.map((name) => each[name]?.valueOf() ?? null))];
    yield read(symbol, {}, {});
    for (let asOf = -2; asOf <= (versions[0]?.version ?? 0) + 1; asOf++) yield read(symbol, { as_of: asOf }, { asOf });
    for (const { version: asOf, committedAt, knownAt } of versions) {
      yield [
        "read_metadata",
        [symbol],
        { as_of: asOf },
        library.readMetadata(symbol, { asOf }).then((r) => r.metadata),
      ];
      for (const step of [-1, 0]) {
        const [at, known] = [committedAt, knownAt].map((time) => new Date(time.getTime() + step).toISOString());
        yield read(symbol, { as_of: at }, { asOf: at });
        yield read(symbol, { known_at: known }, { asOf: { knownAt: known } });
      }
      const { index, schema } = await library.describe(symbol, { asOf });
      const rows = toRows((await library.read(symbol, { asOf })).table, { json: true });
      if (index === null || rows.length === 0) continue;
      const [from, to] = [1, 2].map((third) => rows[Math.floor((third * rows.length) / 3)][index]);
      const [start, end] = [from, to].map((bound) => (/^-?\d+$/.test(bound) ? Number(bound) : bound));
      const columns = schema.names.slice(-1);
      yield read(symbol, { as_of: asOf, start, end, columns }, { asOf, range: { from: start, to: end }, columns });
    }
  }
}

/** Asks about every version, time and snapshot of every symbol in some stores. It gives how many tables agreed. */
export async function expectPythonAgrees(...urls) {
  const [questions, expected] = [[], []];
  for (const url of urls) {
    const store = await open(url);
    for (const name of await store.listLibraries()) {
      const main = await store.library(name);
      for (const branch of [null, ...(await main.listBranches()).map((each) => each.name)]) {
        for await (const [call, args, options, own] of questionsOn(branch ? await main.branch(branch) : main)) {
          questions.push([url, name, branch, call, args, options]);
          expected.push(await Promise.resolve(own).catch(({ code }) => ({ error: code })));
        }
      }
    }
    await store.close();
  }
  for (const [at, answer] of askPython(questions).entries())
    expect(answer?.batches ? shown(answer) : answer, JSON.stringify(questions[at])).toEqual(expected[at]);
  return expected.filter((answer) => answer?.fields !== undefined).length;
}
