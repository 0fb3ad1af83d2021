// Turns cells into codes over a dictionary of the distinct ones, and codes back into cells.
import { headOf, MAX_MASKED, maskOf, placeCells, quickHash, quickHashOfHead, thoroughHash } from "./hashes";
import {
  CODES,
  copyOver,
  DICTIONARY_BYTES,
  DICTIONARY_OFFSETS,
  HASH_TABLE,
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

let slotBits: i32 = 0;
let entries: i32 = 0;

export function startDictionary(): void {
  entries = 0;
  store<i32>(DICTIONARY_OFFSETS, 0);
  rehash(MIN_SLOT_BITS);
}

/**
 * Fills `CODES` for the cells in `INPUT`, adding the new ones to the dictionary. They lie as `placeCells` says. A null
 * may get any code. It gives the number of entries, or -1 once there is no room.
 */
export function encodeCells(rows: i32, size: i32, hasNulls: bool): i32 {
  const origin = placeCells(rows, size);
  const reach = min(longestCell(rows), MAX_MASKED);
  for (let row = 0; row < rows; row++) {
    row = reach <= 8 ? encodeKnownShort(row, rows, origin) : encodeKnown(row, rows, origin, reach);
    if (row === rows) break;
    if (hasNulls && !inline.always(isValid(row))) continue;
    const cell = origin + load<usize>(row << 2, ROWS);
    const length = load<i32>(row << 2, ROWS + 4) - load<i32>(row << 2, ROWS);
    if (length > MAX_ENTRY_BYTES) return -1;
    const slot = inline.always(findSlot(cell, length, u64(64 - slotBits)));
    const known = load<i32>(slot, CODE) - 1;
    store<i32>(row << 2, known < 0 ? entries : known, CODES);
    if (known < 0 && !add(slot, cell, length)) return -1;
  }
  return entries;
}

// The usual cases have loops of their own, which call nothing and so keep all in registers. Each gives the first other row.

/** Where no cell has more than 8 bytes: those that lie in their first slot. */
function encodeKnownShort(first: i32, rows: i32, origin: usize): i32 {
  const shift = u64(64 - slotBits);
  let at: usize = first << 2;
  for (const end: usize = rows << 2; at < end; at += 4) {
    const start = load<usize>(at, ROWS);
    const length = load<usize>(at, ROWS + 4) - start;
    const head = inline.always(headOf(origin + start, length));
    const slot = usize(inline.always(quickHashOfHead(head)) >> shift) << 4;
    if (load<u64>(slot, HASH_TABLE) !== head) break;
    const code = load<i32>(slot, HASH_TABLE + CODE) - 1;
    if (load<usize>(slot, HASH_TABLE + LENGTH) !== length || code < 0) break;
    store<i32>(at, code, CODES);
  }
  return i32(at >> 2);
}

/** Cells of up to `reach` bytes. */
function encodeKnown(first: i32, rows: i32, origin: usize, reach: usize): i32 {
  const shift = u64(64 - slotBits);
  const last = (usize(16) << slotBits) - 1;
  let at: usize = first << 2;
  for (const end: usize = rows << 2; at < end; at += 4) {
    const cell = origin + load<usize>(at, ROWS);
    const length = load<usize>(at, ROWS + 4) - load<usize>(at, ROWS);
    if (length > reach) break;
    let slot = usize(inline.always(quickHash(cell, length, reach)) >> shift) << 4;
    let code = load<i32>(slot, HASH_TABLE + CODE) - 1;
    while (code >= 0) {
      const entry = inline.always(entryAt(code));
      let differing = i32x4.splat(i32(load<usize>(slot, HASH_TABLE + LENGTH) ^ length));
      for (let done: usize = 0; done < reach; done += 16) {
        const bits = v128.xor(v128.load(cell + done), v128.load(entry + done));
        differing = v128.or(differing, v128.and(bits, inline.always(maskOf(length, done))));
      }
      if (!v128.any_true(differing)) break;
      slot = (slot + 16) & last;
      code = load<i32>(slot, HASH_TABLE + CODE) - 1;
    }
    if (code < 0) break;
    store<i32>(at, code, CODES);
  }
  return i32(at >> 2);
}

function longestCell(rows: i32): usize {
  // The last four may reach past the end, where the cells then have no bytes.
  v128.store((rows + 1) << 2, v128.load32_splat(rows << 2, ROWS), ROWS);
  let most = i32x4.splat(0);
  for (let at: usize = 0, end: usize = rows << 2; at < end; at += 16)
    most = i32x4.max_s(most, i32x4.sub(v128.load(at, ROWS + 4), v128.load(at, ROWS)));
  most = i32x4.max_s(most, v128.shuffle<i32>(most, most, 2, 3, 0, 1));
  return max(i32x4.extract_lane(most, 0), i32x4.extract_lane(most, 1));
}

/** The slot that has the cell, or else the empty one where it belongs. */
function findSlot(cell: usize, length: usize, shift: u64): usize {
  const head = inline.always(headOf(cell, min<usize>(length, 8)));
  const hash = length <= MAX_MASKED ? inline.always(quickHash(cell, length, length)) : thoroughHash(cell, length);
  const last = usize(u64.MAX_VALUE >> shift);
  let slot: usize = 0;
  for (let position = usize(hash >> shift); ; position = (position + 1) & last) {
    slot = HASH_TABLE + (position << 4);
    const code = load<i32>(slot, CODE);
    if (code === 0) break;
    if (load<u64>(slot) !== head || load<usize>(slot, LENGTH) !== length) continue;
    if (length <= 8 || inline.always(haveSameRest(cell, inline.always(entryAt(code - 1)), length))) break;
  }
  return slot;
}

/** For cells of more than 8 bytes. */
function haveSameRest(a: usize, b: usize, length: usize): bool {
  let differing = load<u64>(a + length - 8) ^ load<u64>(b + length - 8);
  for (let at: usize = 8; at < length - 8; at += 8) differing |= load<u64>(a + at) ^ load<u64>(b + at);
  return differing === 0;
}

function entryAt(code: i32): usize {
  return DICTIONARY_BYTES + load<i32>(code << 2, DICTIONARY_OFFSETS);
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
  store<u64>(slot, headOf(cell, min(length, 8)));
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
