// A module of its own: a set of cells, which numbers them as they come. Each set is one instance, whose memory grows.
//
// That memory is a heap of records, which never move. A record is a length, an id and that many bytes, padded to 4. The
// hash table is a record too, with an id of -1, and so is each that it has outgrown. A slot is a cell's hash and the
// address of its record. The hash's high bits say where the search starts.
import { maskOf, thoroughHash } from "./hashes";
import { copyOver } from "./memory";

const MAX_ROWS: usize = 8192;
/** Where each cell starts among the given bytes, and where the last one ends. */
export const OFFSETS: usize = 0x1000;
export const IDS: usize = OFFSETS + 4 * MAX_ROWS + 16;
export const VALIDITY: usize = IDS + 4 * MAX_ROWS;
const HEAP: usize = VALIDITY + MAX_ROWS / 8;

const ID: usize = 4;
const BYTES: usize = 8;
const SLOT_BYTES: usize = 8;
/** Steps may read and write this far past a cell's end. */
const SPARE: usize = 64;
/** The rows whose slots and records are fetched together. */
const AHEAD_ROWS: i32 = 64;
/** With fewer cells, the table stays in the processor's cache. */
const CACHED_CELLS: i32 = 0x2000;

export let size: i32 = 0;
export let nullId: i32 = -1;
/** Of all the cells, and of the longest. */
export let totalBytes: f64 = 0;
export let mostBytes: u32 = 0;
/** Nothing reads it. It keeps the compiler from dropping the reads ahead. */
export let fetched: u32 = 0;

let heapEnd: usize = HEAP;
let table: usize = 0;
let slotBits: u32 = 0;
let oldTable: usize = 0;
/** The next record to give out. */
let cursor: usize = HEAP;

/** Gives where to put the bytes of some cells, clear of what the heap may grow by if all are new. 0 if there is no room. */
export function roomFor(rows: u32, bytes: u32): usize {
  const start = u64(heapEnd) + bytes + (BYTES + 4) * rows + SPARE;
  return growTo(start + bytes + SPARE) ? usize(start) : 0;
}

/** Starts an empty table of 2^`bits` slots. `moveSlots` must then bring over all of the old one's. */
export function newTable(bits: u32): bool {
  const bytes = u64(SLOT_BYTES) << bits;
  const known = usize(memory.size()) << 16;
  if (!growTo(u64(heapEnd) + BYTES + bytes + SPARE)) return false;
  oldTable = table;
  table = addRecord(usize(bytes), -1) + BYTES;
  slotBits = bits;
  // Memory that has just been added is zero already.
  memory.fill(table, 0, min(known - min(table, known), usize(bytes)));
  return true;
}

/** The cells keep their order, so this runs through memory once. */
export function moveSlots(start: usize, end: usize): void {
  const last = (SLOT_BYTES << slotBits) - 1;
  for (let from = oldTable + start * SLOT_BYTES; from < oldTable + end * SLOT_BYTES; from += SLOT_BYTES) {
    if (load<usize>(from, 4) === 0) continue;
    let to = inline.always(placeOf(load<u32>(from)));
    while (load<usize>(table + to, 4) !== 0) to = (to + SLOT_BYTES) & last;
    store<u64>(table + to, load<u64>(from));
  }
}

/**
 * Fills `IDS` for the cells at `input`, which have `width` bytes each or, if that is negative, lie at `OFFSETS`. A cell that
 * is not in the set is added with `adds`, and otherwise gets -1. The table must have room.
 */
export function search(input: usize, rows: i32, width: i32, hasNulls: bool, adds: bool): void {
  for (let row = 0; width >= 0 && row <= rows; row++) store<i32>(row << 2, row * width, OFFSETS);
  const origin = input - load<usize>(OFFSETS);
  for (let at: usize = 0, end: usize = rows << 2; at < end; at += 4) {
    const start = load<usize>(at, OFFSETS);
    store<u32>(at, u32(inline.always(thoroughHash(origin + start, load<usize>(at, OFFSETS + 4) - start)) >> 32), IDS);
  }
  for (let first = 0; first < rows; first += AHEAD_ROWS) {
    const end = min(first + AHEAD_ROWS, rows);
    if (size >= CACHED_CELLS) fetchAhead(first, end);
    for (let row = first; row < end; row++) {
      const isNull = hasNulls && ((load<u8>(row >> 3, VALIDITY) >> u8(row & 7)) & 1) === 0;
      if (isNull && adds && nullId < 0) addNull(max(width, 0));
      store<i32>(row << 2, isNull ? nullId : inline.always(idOf(origin, row, adds)), IDS);
    }
  }
}

/** Reads what the search will need. No branch here waits for memory, so the processor fetches for many rows at once. */
function fetchAhead(first: i32, end: i32): void {
  let bits: u32 = 0;
  for (let row = first; row < end; row++) bits ^= load<u32>(table + inline.always(placeOf(load<u32>(row << 2, IDS))));
  for (let row = first; row < end; row++) {
    const hash = load<u32>(row << 2, IDS);
    const slot = table + inline.always(placeOf(hash));
    const record = select<usize>(load<usize>(slot, 4), 0, load<u32>(slot) === hash);
    bits ^= load<u32>(record) ^ load<u32>(record, 32);
  }
  fetched ^= bits;
}

function idOf(origin: usize, row: i32, adds: bool): i32 {
  const hash = load<u32>(row << 2, IDS);
  const cell = origin + load<usize>(row << 2, OFFSETS);
  const length = load<usize>(row << 2, OFFSETS + 4) - load<usize>(row << 2, OFFSETS);
  let place = inline.always(placeOf(hash));
  let record = load<usize>(table + place, 4);
  while (record !== 0) {
    const mayBe = load<u32>(table + place) === hash && load<usize>(record) === length;
    if (mayBe && inline.always(areEqual(cell, record + BYTES, length))) break;
    place = (place + SLOT_BYTES) & ((SLOT_BYTES << slotBits) - 1);
    record = load<usize>(table + place, 4);
  }
  if (record === 0 && adds) {
    record = inline.always(addCell(length));
    inline.always(copyOver(record + BYTES, cell, length));
    store<u32>(table + place, hash);
    store<usize>(table + place, record, 4);
  }
  return record === 0 ? -1 : load<i32>(record, ID);
}

function placeOf(hash: u32): usize {
  return usize(hash >> (32 - slotBits)) * SLOT_BYTES;
}

function areEqual(a: usize, b: usize, length: usize): bool {
  let differing = i32x4.splat(0);
  let at: usize = 0;
  for (; at + 16 < length; at += 16) differing = v128.or(differing, v128.xor(v128.load(a + at), v128.load(b + at)));
  const last = v128.and(v128.xor(v128.load(a + at), v128.load(b + at)), inline.always(maskOf(length - at, 0)));
  return !v128.any_true(v128.or(differing, last));
}

/** It has no slot. */
function addNull(width: usize): void {
  nullId = size;
  memory.fill(addCell(width) + BYTES, 0, width);
}

function addCell(length: usize): usize {
  totalBytes += f64(length);
  mostBytes = max(mostBytes, u32(length));
  return inline.always(addRecord(length, size++));
}

function addRecord(length: usize, id: i32): usize {
  const record = heapEnd;
  store<usize>(record, length);
  store<i32>(record, id, ID);
  heapEnd = inline.always(after(record));
  return record;
}

function after(record: usize): usize {
  return record + BYTES + ((load<usize>(record) + 3) & ~3);
}

export function rewind(): void {
  cursor = HEAP;
}

/**
 * Copies the next cells to `output`, as many as fit `room`, and puts where each ends, counted from `start`, into `OFFSETS`.
 * It gives their number.
 */
export function nextCells(output: usize, room: usize, start: i32): i32 {
  let rows: usize = 0;
  for (let used: usize = 0; cursor < heapEnd && rows < MAX_ROWS; cursor = inline.always(after(cursor))) {
    if (load<i32>(cursor, ID) < 0) continue;
    const length = load<usize>(cursor);
    if (used + length > room) break;
    inline.always(copyOver(output + used, cursor + BYTES, length));
    used += length;
    store<i32>(rows++ << 2, start + i32(used), OFFSETS);
  }
  return i32(rows);
}

/** By half at least, since each growth has a cost of its own. */
function growTo(bytes: u64): bool {
  const lacking = i64((bytes + 0xffff) >> 16) - memory.size();
  if (lacking <= 0) return true;
  if (bytes >= 0xffff0000) return false;
  return memory.grow(max(i32(lacking), memory.size() >> 1)) >= 0 || memory.grow(i32(lacking)) >= 0;
}
