// Ranks strings of bytes: a radix sort on a few bytes at a time, deeper only among those that tie.

import { FEW, helper, inStints, type Task } from '../task.js';
import { allocate, NONE, unsigned, viewAs, words } from './arrays.js';
import type { Values } from './source.js';

/** String `at` is `bytes[starts[at]..starts[at + 1]]`. */
export interface Bytes {
  bytes: Uint8Array;
  starts: Uint32Array;
}

/** Positions in order. `rises[at]` is 0 where `order[at]` ties with the one before it. */
export interface Sorted {
  order: Uint32Array;
  rises: Uint8Array;
}

export const MOST_BYTES = 2e9;

/** The bytes that one round compares in search of shared prefixes: in all, and at least for each. */
const SKIPPED_BYTES = 1 << 18;
const LEAST_SKIPPED = 32;
/** Among many strings, a shorter run is not searched for one. */
const SHORTEST_SKIPPING = 64;

/** For each count of bytes up to 8: that many bytes of ones, as a high and a low word. */
const MASKS = /* @__PURE__ */ Int32Array.from({ length: 18 }, (_, at) => {
  const bytes = (at >> 1) - 4 * (at & 1);
  return bytes > 3 ? -1 : bytes > 0 ? -1 << (32 - 8 * bytes) : 0;
});

export function checkTextBytes(name: string, bytes: number): void {
  if (bytes > MOST_BYTES) {
    throw new RangeError(
      `${name} has ${bytes} bytes of text or more, but the limit is ${MOST_BYTES}`,
    );
  }
}

/** Room for text. Whole words are read at its end too. */
export const roomForBytes = (length: number): Uint8Array => allocate(Uint8Array, length + 8);

/** The strings that still tie, run after run. */
interface Ties {
  count: number;
  runs: number;
  strings: Uint32Array;
  /** Each run's bounds in `strings`, its start in the whole order, and the bytes that it shares. */
  offsets: Uint32Array;
  places: Uint32Array;
  depths: Uint32Array;
}

function room(count: number): Ties {
  const [offsets, places, depths] = [0, 0, 0].map(() => words(count / 2 + 2));
  return { count: 0, runs: 0, strings: words(count), offsets, places, depths } as Ties;
}

/**
 * A key has a string's next bytes, then in 4 bits how many it has left, up to one more, and last its
 * position in its run. So the longer a run, the fewer bytes.
 */
const positionBitsOf = (length: number): number => 32 - Math.clz32(length - 1);
const keyBytesOf = (positionBits: number): number => (60 - positionBits) >> 3;

/** Gives `work` every run, a long one in several parts. */
function* inRuns(
  { offsets, count }: Ties,
  work: (run: number, from: number, to: number) => void,
): Task {
  let run = 0;
  const stint = (from: number, to: number) => {
    for (let at = from; at < to; ) {
      const end = offsets[run + 1] as number;
      work(run, at, Math.min(end, to));
      at = end;
      if (end <= to) run++;
    }
  };
  yield* inStints(count, stint, 16 * FEW);
}

/** Puts each string's start and end where its key will be. A short loop overlaps its cache misses. */
function findSpans(starts: Uint32Array, { strings, count }: Ties, halves: Int32Array): Task {
  return inStints(count, (from, to) => {
    for (let at = from; at < to; at++) {
      const string = strings[at] as number;
      halves[2 * at] = starts[string] as number;
      halves[2 * at + 1] = starts[string + 1] as number;
    }
  });
}

/** Moves each run's depth past more bytes that all its strings share. */
function* skipShared(view: DataView, spans: Int32Array, ties: Ties): Task {
  const { offsets, depths, count } = ties;
  const most = Math.max(LEAST_SKIPPED, Math.floor(SKIPPED_BYTES / count));
  let sharedSoFar = 0;
  yield* inRuns(ties, (run, from, to) => {
    const first = offsets[run] as number;
    const end = offsets[run + 1] as number;
    if (end - first < SHORTEST_SKIPPING && most === LEAST_SKIPPED) return;
    const depth = depths[run] as number;
    const model = (spans[2 * first] as number) + depth;
    let shared = from === first ? most : sharedSoFar;
    // A few bytes are not worth reading every string for.
    for (let at = from; at < to && shared > 3; at++) {
      const own = (spans[2 * at] as number) + depth;
      shared = Math.min(shared, (spans[2 * at + 1] as number) - own);
      for (let same = 0; same < shared; same += 4) {
        const odd = view.getInt32(own + same) ^ view.getInt32(model + same);
        if (odd !== 0) shared = Math.min(shared, same + (Math.clz32(odd) >> 3));
      }
    }
    sharedSoFar = shared;
    if (to === end && shared > 3) depths[run] = depth + shared;
  });
}

/** Replaces each span with its string's key. */
function* writeKeys(view: DataView, halves: Int32Array, ties: Ties): Task {
  const { offsets, depths } = ties;
  const masks = allocate(Uint8Array, ties.count);
  yield* inRuns(ties, (run, from, to) => {
    const first = offsets[run] as number;
    const depth = depths[run] as number;
    const bits = positionBitsOf((offsets[run + 1] as number) - first);
    const most = keyBytesOf(bits);
    for (let at = from; at < to; at++) {
      const start = (halves[2 * at] as number) + depth;
      const over = (halves[2 * at + 1] as number) - start - most;
      const taken = most + (over & (over >> 31));
      const left = taken + (-over >>> 31);
      halves[2 * at] = (left << bits) | (at - first);
      halves[2 * at + 1] = start;
      masks[at] = 2 * taken;
    }
  });
  // No branch depends on the text or the runs, so the cache misses of many strings overlap.
  yield* inStints(ties.count, (from, to) => {
    for (let at = from; at < to; at++) {
      const start = halves[2 * at + 1] as number;
      const mask = masks[at] as number;
      (halves[2 * at] as number) |= view.getInt32(start + 4) & (MASKS[mask + 1] as number);
      halves[2 * at + 1] = view.getInt32(start) & (MASKS[mask] as number);
    }
  });
}

/** Sorts each run by its next bytes, and lists in `next` those that still tie. */
function* deepen(
  { bytes, starts }: Bytes,
  ties: Ties,
  next: Ties,
  { order, rises }: Sorted,
  spare: BigUint64Array,
): Task {
  const { strings, offsets, places, depths } = ties;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const keys = spare.subarray(0, ties.count);
  const halves = viewAs(Int32Array, keys);
  yield* findSpans(starts, ties, halves);
  yield* skipShared(view, halves, ties);
  yield* writeKeys(view, halves, ties);
  yield* helper('sort', keys, { offsets: offsets.subarray(0, ties.runs + 1), out: keys });
  // Until a run has split, its strings are in their first order.
  const isFirst = ties.count === starts.length - 1 && ties.runs === 1;
  next.count = next.runs = 0;
  yield* inRuns(ties, (run, from, to) => {
    const first = offsets[run] as number;
    const shift = (places[run] as number) - first;
    const bits = positionBitsOf((offsets[run + 1] as number) - first);
    const most = keyBytesOf(bits);
    let { count, runs } = next;
    for (let at = from; at < to; at++) {
      const low = halves[2 * at] as number;
      const position = low & ((1 << bits) - 1);
      const string = isFirst ? position : (strings[first + position] as number);
      const place = at + shift;
      order[place] = string;
      const differs =
        at === first ||
        halves[2 * at + 1] !== halves[2 * at - 1] ||
        (low ^ (halves[2 * at - 2] as number)) >>> bits !== 0;
      if (differs) {
        rises[place] = 1;
      } else if (((low >>> bits) & 15) > most) {
        if (rises[place - 1] === 1) {
          next.places[runs] = place - 1;
          next.depths[runs++] = (depths[run] as number) + most;
          next.strings[count++] = order[place - 1] as number;
        }
        next.strings[count++] = string;
        next.offsets[runs] = count;
      }
    }
    next.count = count;
    next.runs = runs;
  });
}

/** Sorts all the strings, or only those at the rising positions `chosen`. */
export function* sortBytes(text: Bytes, chosen?: number[]): Task<Sorted> {
  const count = chosen?.length ?? text.starts.length - 1;
  const sorted = { order: words(count), rises: allocate(Uint8Array, count) };
  let [ties, next] = [{ ...room(count), count, runs: 1 }, room(count)];
  const { strings, offsets } = ties;
  offsets[1] = count;
  yield* inStints(count, (from, to) => {
    for (let at = from; at < to; at++) strings[at] = chosen ? (chosen[at] as number) : at;
  });
  const keys = allocate(BigUint64Array, count);
  for (; ties.count > 0; [ties, next] = [next, ties]) yield* deepen(text, ties, next, sorted, keys);
  return sorted;
}

/** Each position's rank among those that differ, from 1. */
export function* ranksOf({ order, rises }: Sorted, length = order.length): Task<Values> {
  let [ranks, lastRank] = [0, 0];
  yield* inStints(rises.length, (from, to) => {
    let sum = 0;
    for (let at = from; at < to; at++) sum += rises[at] as number;
    ranks += sum;
  });
  const keys = unsigned(length, ranks + 1);
  yield* inStints(order.length, (from, to) => {
    let rank = lastRank;
    for (let at = from; at < to; at++) {
      rank += rises[at] as number;
      keys[order[at] as number] = rank;
    }
    lastRank = rank;
  });
  return { keys, ranks, nulls: NONE };
}
