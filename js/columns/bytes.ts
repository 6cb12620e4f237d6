// Ranks strings of bytes: a radix sort on seven bytes at a time, deeper only among those that tie.

import { FEW, helper, inSteps, type Task } from '../task.js';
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

/** A key holds this many bytes, and then how many the string has left, up to one more. */
const KEY_BYTES = 7;
/** The bytes that one round compares in search of shared prefixes: in all, and at least for each. */
const SKIPPED_BYTES = 1 << 18;
const LEAST_SKIPPED = 32;

export function checkTextBytes(name: string, bytes: number): void {
  if (bytes > MOST_BYTES) {
    throw new RangeError(
      `${name} has ${bytes} bytes of text or more, but the limit is ${MOST_BYTES}`,
    );
  }
}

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

/** Moves each run's depth past more bytes that all its strings share. */
function* skipShared({ bytes, starts }: Bytes, ties: Ties): Task {
  const { strings, offsets, depths, count } = ties;
  const most = Math.max(LEAST_SKIPPED, Math.floor(SKIPPED_BYTES / count));
  let [run, shared] = [0, most];
  const step = (from: number, to: number) => {
    for (let at = from; at < to; at++) {
      if (shared > 0) {
        const [string, depth] = [strings[at] as number, depths[run] as number];
        const own = (starts[string] as number) + depth;
        const first = (starts[strings[offsets[run] as number] as number] as number) + depth;
        const end = Math.min(shared, (starts[string + 1] as number) - own);
        let same = 0;
        while (same < end && bytes[own + same] === bytes[first + same]) same++;
        shared = same;
      }
      if (at + 1 === offsets[run + 1]) {
        (depths[run++] as number) += shared;
        shared = most;
      }
    }
  };
  yield* inSteps(count, step, 16 * FEW);
}

function* keysOf({ bytes, starts }: Bytes, { strings, offsets, depths, count }: Ties) {
  const keys = allocate(BigUint64Array, count);
  const halves = viewAs(Int32Array, keys);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const lastWhole = bytes.length - 8;
  let run = 0;
  const step = (from: number, to: number) => {
    for (let at = from; at < to; at++) {
      if (at === offsets[run + 1]) run++;
      const string = strings[at] as number;
      const start = (starts[string] as number) + (depths[run] as number);
      const left = Math.min((starts[string + 1] as number) - start, KEY_BYTES + 1);
      let high = 0;
      let low = 0;
      if (start <= lastWhole) {
        high = view.getInt32(start);
        low = view.getInt32(start + 4);
      } else {
        for (let byte = 0; byte < left; byte++) {
          const bits = (bytes[start + byte] as number) << (24 - 8 * (byte & 3));
          if (byte < 4) high |= bits;
          else low |= bits;
        }
      }
      if (left < 4) high &= ~(-1 >>> (8 * left));
      low &= left <= 4 ? 0 : ~(-1 >>> (8 * Math.min(left - 4, 3)));
      halves[2 * at] = low | left;
      halves[2 * at + 1] = high;
    }
  };
  yield* inSteps(count, step, 16 * FEW);
  return keys;
}

/** Sorts each run by its next bytes, and lists in `next` those that still tie. */
function* deepen(text: Bytes, ties: Ties, next: Ties, { order, rises }: Sorted): Task {
  const { strings, offsets, places, depths, count, runs } = ties;
  yield* skipShared(text, ties);
  const { values, indices } = yield* helper<{ values: BigUint64Array; indices: Uint32Array }>(
    'sortWithIndices',
    yield* keysOf(text, ties),
    { offsets: offsets.subarray(0, runs + 1) },
  );
  const halves = viewAs(Int32Array, values);
  let [run, tied] = [0, 0];
  next.count = next.runs = 0;
  yield* inSteps(count, (from, to) => {
    for (let at = from; at < to; at++) {
      if (at === offsets[run + 1]) run++;
      const first = offsets[run] as number;
      const place = (places[run] as number) + at - first;
      const low = halves[2 * at] as number;
      const string = strings[first + (indices[at] as number)] as number;
      order[place] = string;
      if (at === first || low !== halves[2 * at - 2] || halves[2 * at + 1] !== halves[2 * at - 1]) {
        rises[place] = 1;
        tied = 0;
      } else if ((low & 0xff) > KEY_BYTES) {
        if (tied++ === 0) {
          next.places[next.runs] = place - 1;
          next.depths[next.runs++] = (depths[run] as number) + KEY_BYTES;
          next.strings[next.count++] = order[place - 1] as number;
        }
        next.strings[next.count++] = string;
        next.offsets[next.runs] = next.count;
      }
    }
  });
}

export function* sortBytes(text: Bytes): Task<Sorted> {
  const count = text.starts.length - 1;
  const sorted = { order: words(count), rises: allocate(Uint8Array, count) };
  let [ties, next] = [{ ...room(count), count, runs: 1 }, room(count)];
  const { strings, offsets } = ties;
  offsets[1] = count;
  yield* inSteps(count, (from, to) => {
    for (let at = from; at < to; at++) strings[at] = at;
  });
  for (; ties.count > 0; [ties, next] = [next, ties]) yield* deepen(text, ties, next, sorted);
  return sorted;
}

/** Each position's rank among those that differ, from 1. */
export function* ranksOf({ order, rises }: Sorted): Task<Values> {
  let [ranks, rank] = [0, 0];
  yield* inSteps(rises.length, (from, to) => {
    for (let at = from; at < to; at++) ranks += rises[at] as number;
  });
  const keys = unsigned(order.length, ranks + 1);
  yield* inSteps(order.length, (from, to) => {
    for (let at = from; at < to; at++) {
      rank += rises[at] as number;
      keys[order[at] as number] = rank;
    }
  });
  return { keys, ranks, nulls: NONE };
}
