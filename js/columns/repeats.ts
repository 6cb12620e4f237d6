// Ranks strings of bytes that may repeat, by sorting each of them once.

import { FEW, inStints, type Task } from '../task.js';
import { gather, type Unsigned, words } from './arrays.js';
import { type Bytes, ranksOf, sortBytes } from './bytes.js';
import type { Values } from './source.js';

const SLOT_BITS = 18;
const MOST_DISTINCT = 1 << 16;
/** Past any of these the search for repeats ends, so no text can make it slow. */
const MOST_PROBES = 24;
const LONGEST = 1024;

export function* rankBytes(text: Bytes): Task<Values> {
  const { bytes, starts } = text;
  const [view, length] = [new DataView(bytes.buffer, bytes.byteOffset), starts.length - 1];
  const bits = Math.min(SLOT_BITS, 33 - Math.clz32(length));
  // A slot has the first position of a string, plus 1.
  const [slots, firsts] = [words(1 << bits), words(length)];
  const distinct: number[] = [];
  let isWorthIt = true;
  const wordAt = (at: number, left: number) => view.getInt32(at) >>> (left < 4 ? 32 - 8 * left : 0);
  const areSame = (a: number, b: number, size: number) => {
    let done = 0;
    while (done < size && wordAt(a + done, size - done) === wordAt(b + done, size - done))
      done += 4;
    return done >= size;
  };
  const stint = (from: number, to: number) => {
    for (let at = from; at < to && isWorthIt; at++) {
      const start = starts[at] as number;
      const size = (starts[at + 1] as number) - start;
      let hash = size;
      for (let done = 0; done < size && size <= LONGEST; done += 4) {
        hash = Math.imul(hash ^ (hash >>> 15) ^ wordAt(start + done, size - done), 0x9e3779b1);
      }
      isWorthIt = false;
      for (let probe = 0; probe < MOST_PROBES && size <= LONGEST && !isWorthIt; probe++) {
        const slot = ((hash >>> (32 - bits)) + probe) & (slots.length - 1);
        if (slots[slot] === 0) {
          if (distinct.push(at) > Math.min(MOST_DISTINCT, length / 2)) return;
          slots[slot] = at + 1;
        }
        const first = (slots[slot] as number) - 1;
        const other = starts[first] as number;
        isWorthIt = (starts[first + 1] as number) - other === size && areSame(start, other, size);
        firsts[at] = first;
      }
    }
  };
  yield* inStints(length, stint, 4 * FEW);
  const ranked = yield* ranksOf(yield* sortBytes(text, isWorthIt ? distinct : undefined), length);
  return {
    ...ranked,
    keys: yield* gather(ranked.keys as Unsigned, isWorthIt ? firsts : undefined),
  };
}
