// A version's columns and range, as reports show them.

import type { ColumnDifference, Description } from "@firn/core";
import { printable, quote } from "@firn/core/base";
import { typeName } from "@firn/core/columns";
import { formatIso, isInstant, NS_PER_MS, nsPerTick } from "@firn/core/time";
import type { DataType, Schema } from "apache-arrow";

export function columnsOf({ fields }: Schema): { name: string; type: string }[] {
  return fields.map(({ name, type }) => ({ name, type: typeName(type) }));
}

export function indexTypeOf({ schema, index }: Pick<Description, "schema" | "index">): DataType | undefined {
  return schema.fields.find(({ name }) => name === index)?.type;
}

export function rangeOf(description: Description): { from: string; to: string } | null {
  const type = indexTypeOf(description)!;
  const text = (value: Date | bigint | number): string => {
    if (!isInstant(type)) return String(value);
    const ticks = value instanceof Date ? (BigInt(value.getTime()) * NS_PER_MS) / nsPerTick(type) : BigInt(value);
    return formatIso(ticks, type);
  };
  return description.range && { from: text(description.range.from), to: text(description.range.to) };
}

export function columnNote({ from, to }: ColumnDifference): string {
  if (!from) return `column ${quote(to!.name)}: added, as ${printable(to!.type)}`;
  const changes = to
    ? [
        from.name !== to.name && `renamed to ${quote(to.name)}`,
        from.type !== to.type && printable(`${from.type} → ${to.type}`),
      ]
    : ["removed"];
  return `column ${quote(from.name)}: ${changes.filter(Boolean).join(", ")}`;
}
