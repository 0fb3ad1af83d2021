// A version's types, rules and metadata.
import type { JSX } from "preact";
import { useCall } from "../base/api.ts";
import { Answered, Pairs } from "../base/parts.tsx";
import { counted, sizeText, timeText } from "../base/words.ts";
import { Grid } from "../grid/grid.tsx";
import type { Shown } from "./shown.ts";

const COLUMNS = [{ name: "Column" }, { name: "Type" }, { name: "Rules" }];

export function SchemaTab({ place, symbol, asOf, info }: Shown): JSX.Element {
  const { columns, index, key, notNull, checks, range } = info;
  const rolesOf = (name: string): string =>
    [name === index && "index", key?.includes(name) && "key", notNull.includes(name) && "not null"]
      .filter(Boolean)
      .join(", ");
  const textAt = (row: number, column: number): string =>
    [columns[row]!.name, columns[row]!.type, rolesOf(columns[row]!.name) || " "][column]!;
  const rules = [
    ...(key ? [["key", key.join(", ")] as const] : []),
    ...(notNull.length > 0 ? [["not null", notNull.join(", ")] as const] : []),
    ...checks.map(([name, condition]) => [`check ${name}`, condition] as const),
  ];
  const facts = [
    ...(range
      ? ([
          ["from", range.from],
          ["to", range.to],
        ] as const)
      : []),
    ["stored", `${sizeText(info.bytes)} in ${counted(info.segments, "segment")}`],
    ["committed", timeText(info.committedAt)],
    ["known", timeText(info.knownAt)],
  ] as const;
  return (
    <div class="split">
      <Grid label="Columns" rows={columns.length} columns={COLUMNS} textAt={textAt} />
      <aside class="panel wide">
        <div class="sheet">
          <h3>Rules</h3>
          {rules.length > 0 ? <Pairs pairs={rules} /> : <p class="note">This version has no rules.</p>}
          <h3>This version</h3>
          <Pairs pairs={facts} />
          <h3>Metadata</h3>
          <Answered answer={useCall(place, "metadata", [{ symbol, asOf }])}>
            {(text) => (text === "null" ? <p class="note">This version has no metadata.</p> : <pre>{text}</pre>)}
          </Answered>
        </div>
      </aside>
    </div>
  );
}
