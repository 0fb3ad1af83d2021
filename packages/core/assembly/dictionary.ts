// Turns cells into codes over a dictionary of the distinct ones, and codes back into cells.
import {
  CODES,
  copyOver,
  DICTIONARY_BYTES,
  DICTIONARY_OFFSETS,
  HASH_TABLE,
  INPUT,
  isValid,
  MAX_DICTIONARY_BYTES,
  MAX_ENTRIES,
  MAX_ENTRY_BYTES,
  OUTPUT,
  ROWS,
} from "./memory";

// A slot of the hash table has a cell's first 8 bytes and its length, which settle most lookups, and its code plus one.
const LENGTH: usize = 8;
const CODE: usize = 12;
const MIN_SLOT_BITS: i32 = 14;
const MAX_SLOT_BITS: i32 = 18;
const MIX: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;
/** For each length up to 8, the bits of a word that it covers. */
const MASKS = memory.data<i64>([
  0,
  0xff,
  0xffff,
  0xffffff,
  0xffffffff,
  0xffffffffff,
  0xffffffffffff,
  i64.MAX_VALUE >> 7,
  -1,
]);

let slotBits: i32 = 0;
let entries: i32 = 0;

export function startDictionary(): void {
  entries = 0;
  store<i32>(DICTIONARY_OFFSETS, 0);
  rehash(MIN_SLOT_BITS);
}

/**
 * Fills `CODES` for the cells in `INPUT`, adding the new ones to the dictionary. They have `size` bytes each or, if that
 * is negative, their offsets in `ROWS`. A null gets -1. It gives the number of entries, or -1 once there is no room.
 */
export function encodeCells(rows: i32, size: i32, hasNulls: bool): i32 {
  const origin = INPUT - usize(load<i32>(ROWS));
  for (let row = 0; row < rows; row++) {
    if (size < 0 && !hasNulls) row = encodeKnown(row, rows, origin);
    if (row === rows) break;
    const cell = size < 0 ? origin + load<usize>(row << 2, ROWS) : INPUT + row * size;
    const length = size < 0 ? load<i32>(row << 2, ROWS + 4) - load<i32>(row << 2, ROWS) : size;
    let code = -1;
    if (!hasNulls || inline.always(isValid(row))) {
      if (length > MAX_ENTRY_BYTES) return -1;
      const slot = inline.always(findSlot(cell, length, u64(64 - slotBits)));
      code = load<i32>(slot, CODE) - 1;
      if (code < 0) {
        code = entries;
        if (!add(slot, cell, length)) return -1;
      }
    }
    store<i32>(row << 2, code, CODES);
  }
  return entries;
}

/** The usual case in a loop of its own: cells of 1 to 8 bytes that lie in their first slot. It gives the first other row. */
function encodeKnown(first: i32, rows: i32, origin: usize): i32 {
  const shift = u64(64 - slotBits);
  let at: usize = first << 2;
  for (const end: usize = rows << 2; at < end; at += 4) {
    const start = load<usize>(at, ROWS);
    const length = load<usize>(at, ROWS + 4) - start;
    if (length - 1 > 7) break;
    const head = load<u64>(origin + start) & load<u64>(length << 3, MASKS);
    const slot = usize(inline.always(hashOf(head)) >> shift) << 4;
    if (load<u64>(slot, HASH_TABLE) !== head) break;
    if (load<usize>(slot, HASH_TABLE + LENGTH) !== length) break;
    store<i32>(at, load<i32>(slot, HASH_TABLE + CODE) - 1, CODES);
  }
  return i32(at >> 2);
}

function hashOf(head: u64): u64 {
  return (head ^ (head >> 29)) * MIX;
}

/** The slot that has the cell, or else the empty one where it belongs. */
function findSlot(cell: usize, length: i32, shift: u64): usize {
  const head = inline.always(headOf(cell, length));
  let hash = inline.always(hashOf(head));
  if (length > 8) {
    for (let at = 8; at < length - 8; at += 8) hash = (rotl<u64>(hash, 27) ^ load<u64>(cell + at)) * MIX;
    hash = (rotl<u64>(hash, 27) ^ load<u64>(cell + length - 8)) * MIX;
    hash = (hash ^ (hash >> 32) ^ u64(length)) * MIX;
  }
  let slot: usize = 0;
  for (let position = usize(hash >> shift); ; position = (position + 1) & usize(u64.MAX_VALUE >> shift)) {
    slot = HASH_TABLE + (position << 4);
    const code = load<i32>(slot, CODE);
    if (code === 0) break;
    if (load<u64>(slot) !== head || load<i32>(slot, LENGTH) !== length) continue;
    if (length <= 8 || inline.always(sameRest(cell, inline.always(entryAt(code - 1)), length))) break;
  }
  return slot;
}

function headOf(cell: usize, length: i32): u64 {
  return load<u64>(cell) & load<u64>(min(length, 8) << 3, MASKS);
}

function entryAt(code: i32): usize {
  return DICTIONARY_BYTES + load<i32>(code << 2, DICTIONARY_OFFSETS);
}

/** For cells of more than 8 bytes. */
function sameRest(a: usize, b: usize, length: i32): bool {
  let differing = load<u64>(a + length - 8) ^ load<u64>(b + length - 8);
  for (let at = 8; at < length - 8; at += 8) differing |= load<u64>(a + at) ^ load<u64>(b + at);
  return differing === 0;
}

function add(slot: usize, cell: usize, length: i32): bool {
  const end = load<i32>(entries << 2, DICTIONARY_OFFSETS) + length;
  if (entries === MAX_ENTRIES || end > MAX_DICTIONARY_BYTES) return false;
  copyOver(entryAt(entries), cell, length);
  fillSlot(slot, cell, length, entries++);
  store<i32>(entries << 2, end, DICTIONARY_OFFSETS);
  if (entries << 2 > 1 << slotBits && slotBits < MAX_SLOT_BITS) rehash(slotBits + 2);
  return true;
}

function fillSlot(slot: usize, cell: usize, length: i32, code: i32): void {
  store<u64>(slot, headOf(cell, length));
  store<i32>(slot, length, LENGTH);
  store<i32>(slot, code + 1, CODE);
}

function rehash(bits: i32): void {
  slotBits = bits;
  memory.fill(HASH_TABLE, 0, 16 << bits);
  for (let code = 0; code < entries; code++) {
    const length = i32(entryAt(code + 1) - entryAt(code));
    fillSlot(findSlot(entryAt(code), length, u64(64 - bits)), entryAt(code), length, code);
  }
}

/** Whether each of the `count` 32-bit codes in `OUTPUT` is below `limit`. */
export function checkCodes(count: i32, limit: u32): bool {
  v128.store(count << 2, i32x4.splat(0), OUTPUT);
  let most = i32x4.splat(0);
  for (let at: usize = 0, end: usize = count << 2; at < end; at += 16) most = i32x4.max_u(most, v128.load(at, OUTPUT));
  return i32x4.all_true(i32x4.lt_u(most, i32x4.splat(limit)));
}

/**
 * Copies the entries that `CODES` name to `OUTPUT`, and puts where each ends, counted from `start`, in `ROWS`.
 * It gives the number of bytes. The caller has checked the codes, and that their entries fit.
 */
export function expandCodes(rows: i32, start: i32): i32 {
  let out: usize = 0;
  for (let at: usize = 0, end: usize = rows << 2; at < end; at += 4) {
    const entry = load<usize>(at, CODES) << 2;
    const from = load<usize>(entry, DICTIONARY_OFFSETS);
    const length = load<usize>(entry, DICTIONARY_OFFSETS + 4) - from;
    v128.store(out, v128.load(from, DICTIONARY_BYTES), OUTPUT);
    if (length > 16) inline.always(copyOver(OUTPUT + out + 16, DICTIONARY_BYTES + from + 16, length - 16));
    out += length;
    store<i32>(at, start + i32(out), ROWS);
  }
  return i32(out);
}
