import { unlessDamaged } from "../../base/errors.ts";
import { confirmRules } from "../../rows/rules/confirm.ts";
import { rulesKeptBy } from "../../rows/rules/rules.ts";
import { allowNullsOf } from "../../rows/splice/reconcile.ts";
import { SegmentSink } from "../../rows/splice/segment-sink.ts";
import { checkDeclared } from "../../rows/table/declared-shape.ts";
import { lineageAfter } from "../../rows/table/lineage.ts";
import type { Root } from "../../rows/table/nodes.ts";
import { checkOrder } from "../../rows/table/tree.ts";
import type { Version } from "../../versions/version-map/log.ts";
import type { Base } from "../../versions/version-map/ref.ts";
import { metadataText } from "../input/metadata.ts";
import type { SymbolCall } from "../library-call.ts";
import { rootOf } from "../read/find-version.ts";
import { newTable, type TableEdit, toleratesDamagedBase } from "./new-table.ts";
import type { NewTable, StartingPoint } from "./starting-point.ts";

/** Applies one edit to a table. It outlives an attempt, so that the next one can keep what has been uploaded. */
export class Editor {
  readonly edit: TableEdit;
  readonly #call: SymbolCall;
  readonly #metadata: string | undefined;
  #sink: SegmentSink | undefined;

  constructor(call: SymbolCall, edit: TableEdit) {
    this.edit = edit;
    this.#call = call;
    this.#metadata = edit.options.metadata === undefined ? undefined : metadataText(edit.options.metadata);
  }

  /** The table that the edit builds on. */
  async tableOf(base: Base, version: Version | null): Promise<Root | undefined> {
    if (!version) return undefined;
    const reading = rootOf(this.#call, base, version);
    return toleratesDamagedBase(this.edit) ? unlessDamaged(reading) : reading;
  }

  /** It uploads new segments, and no page. `undefined` means that nothing would change. */
  async apply(start: Omit<StartingPoint, "sink" | "metadata">): Promise<(NewTable & { root: Root }) | undefined> {
    const { declared } = this.#call;
    if (start.stored && this.edit.kind !== "write") checkDeclared(declared, start.stored);
    this.#sink ??= new SegmentSink(this.#call, start.uploads);
    const table = await newTable(this.#call, { ...start, sink: this.#sink, metadata: this.#metadata }, this.edit);
    if (!table) return undefined;
    checkDeclared(declared, table);
    const { children, index } = table;
    // The caller may have changed its arrays since their order was checked.
    if (this.#sink.isBorrowing && index !== null) checkOrder(children);
    const metadata = this.#metadata ?? table.defaultMetadata ?? "null";
    const lineage = table.lineage ?? lineageAfter(start.stored, table.schema);
    const rules = table.rules ?? start.stored?.rules ?? [];
    const root = { schema: allowNullsOf(table.schema, children), index, children, metadata, lineage, rules };
    await this.#confirmRules(root, table, start.stored);
    return { ...table, root };
  }

  /** INVARIANT: every edit passes here, so no version breaks its own rules. */
  async #confirmRules(root: Root, { upheld = [], vouchers }: NewTable, stored: Root | undefined): Promise<void> {
    if (root.rules.length === 0) return;
    const call = this.#call;
    const earlier = vouchers ?? (stored ? [stored] : []);
    const keepsRows = this.edit.kind !== "write" && this.edit.options.mode !== "write" && earlier[0]?.children.length;
    const sure = new Set(keepsRows ? rulesKeptBy(earlier[0]!, root) : root.rules);
    const isUpheld = new Set(upheld);
    const rules = root.rules.filter((rule) => !sure.has(rule) || !isUpheld.has(rule));
    if (rules.length === 0) return;
    await this.#sink!.durable();
    await confirmRules(
      call,
      { ...root, rules },
      earlier.map((each) => ({ call, root: each })),
    );
  }
}
