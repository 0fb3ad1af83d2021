// A version's index is a tree whose right edge lies in the root page itself. So most appends write one page,
// and a correction rewrites the pages above the segments that it touches.
import { all } from "../../base/async/fan-out.ts";
import { groupsOf, sum } from "../../base/lists.ts";
import type { TableContext, TableUploads } from "./context.ts";
import { isSegment, type Node, type PageLink, type Root, type Segment, segmentCount, smallTail } from "./nodes.ts";
import { changedMeanwhile } from "./own-copy.ts";
import { encodePage, readPage } from "./page.ts";

/** A page of segments holds statistics for about this many columns in all. */
const PAGE_COLUMNS = 8192;
const MAX_TAIL = 64;

/** `firstRow` counts the rows before the node. */
export type NodeTest = (node: Node, firstRow: number) => boolean;

/** Replaces each page that passes the test by its children, and so on down. Each level is fetched side by side. */
export async function expand(
  call: TableContext,
  nodes: readonly Node[],
  test: NodeTest,
  firstRow = 0,
): Promise<readonly Node[]> {
  if (nodes.every(isSegment)) return nodes;
  let next = firstRow;
  const parts = nodes.map(async (node) => {
    const start = next;
    next += node.rows;
    return isSegment(node) || !test(node, start) ? [node] : expand(call, await readPage(call, node), test, start);
  });
  return (await all(parts)).flat();
}

export interface PlacedSegment {
  readonly segment: Segment;
  /** Counts the table's rows before it. */
  readonly firstRow: number;
}

/** The segments that pass the test. So must every page above them. */
export async function findSegments(
  call: TableContext,
  nodes: readonly Node[],
  test: NodeTest,
): Promise<PlacedSegment[]> {
  const found: PlacedSegment[] = [];
  let firstRow = 0;
  for (const node of await expand(call, nodes, test)) {
    if (isSegment(node) && test(node, firstRow)) found.push({ segment: node, firstRow });
    firstRow += node.rows;
  }
  return found;
}

export async function allSegments(call: TableContext, nodes: readonly Node[]): Promise<readonly Segment[]> {
  return (await expand(call, nodes, () => true)) as readonly Segment[];
}

export function countRows(nodes: readonly { rows: number }[]): number {
  return sum(nodes, ({ rows }) => rows);
}

type WrittenRoot = { readonly rootPage: string; readonly rootBytes: Uint8Array };

/** Starts the upload of a root page, and of pages for the nodes that it has no room for. */
export function writeTree(call: TableContext, uploads: TableUploads, root: Root): WrittenRoot {
  const link = (children: readonly Node[], height: number): PageLink => writePage(call, uploads, children, height);
  // Small segments at the end stay in the root, where the next appends will merge them.
  const tailStart = root.children.length - Math.min(smallTail(root.children, call).length, MAX_TAIL);
  let nodes = root.children.slice(0, tailStart);
  const { pageFanOut } = call.tuning;
  const segmentsEach = Math.min(pageFanOut, Math.max(8, Math.floor(PAGE_COLUMNS / root.schema.fields.length)));
  for (let height = 0; nodes.some((node) => node.height >= height); height++)
    nodes = foldLevel(nodes, height, height === 0 ? segmentsEach : pageFanOut, link);
  const rootPage = uploads.newName();
  const rootBytes = encodePage(call, rootPage, [...nodes, ...root.children.slice(tailStart)], root);
  uploads.put(call.files.keyOf("index", rootPage), rootBytes);
  return { rootPage, rootBytes };
}

/** Starts the upload of a page below the root. */
export function writePage(
  call: TableContext,
  uploads: TableUploads,
  children: readonly Node[],
  height: number,
): PageLink {
  const name = uploads.newName();
  uploads.put(call.files.keyOf("index", name), encodePage(call, name, children));
  return {
    name,
    height,
    segments: sum(children, segmentCount),
    rows: countRows(children),
    bytes: sum(children, ({ bytes }) => bytes),
    first: children[0]!.first,
    last: children.at(-1)!.last,
  };
}

/** Each segment ascends, and the rows were in order when they were taken. Only a borrowed array can have undone that. */
export function checkOrder(nodes: readonly Node[]): void {
  if (!isInOrder(nodes)) throw changedMeanwhile();
}

export function isInOrder(nodes: readonly Node[]): boolean {
  return nodes.every((node, at) => at === 0 || node.first >= nodes[at - 1]!.last);
}

/** Puts the nodes of one height into pages: all that a higher node follows, and at the right edge only full pages. */
function foldLevel(
  nodes: readonly Node[],
  height: number,
  fanOut: number,
  link: (children: readonly Node[], height: number) => PageLink,
): Node[] {
  const folded: Node[] = [];
  let run: Node[] = [];
  for (const node of nodes) {
    if (node.height <= height) {
      run.push(node);
      continue;
    }
    const evenly = Math.ceil(run.length / Math.ceil(run.length / fanOut));
    folded.push(...groupsOf(run, evenly).map((group) => link(group, height + 1)), node);
    run = [];
  }
  const full = Math.floor(run.filter((node) => node.height === height).length / fanOut) * fanOut;
  return [
    ...folded,
    ...groupsOf(run.slice(0, full), fanOut).map((group) => link(group, height + 1)),
    ...run.slice(full),
  ];
}

/** A table, with the place where its files lie. */
export interface StoredTable<Call extends TableContext = TableContext> {
  readonly call: Call;
  readonly root: Root;
}
