// Ranks strings by a collator. The engine sorts them by weights that are guessed from how the collator
// compares single characters, and the collator then has the last word. A wrong guess costs only time.

import type { Collator } from '../options.js';
import { inBatches, inTimedBatches, type Task } from '../task.js';
import { allocate, positions, words } from './arrays.js';
import { mergeSort, ranksFrom } from './merge.js';
import { type Buffers, orderOf } from './reader.js';
import type { StringList } from './strings.js';
import { textComparer } from './value.js';

/** Characters past these are left to the collator. */
const MOST_WEIGHED = 256;
const [ZERO, NINE] = [48, 57];

type CompareText = (a: string, b: string) => number;

/**
 * A weight for each UTF-16 unit, shared by those that differ only in case or accent. 0 is ignored. There
 * is none if the characters are so many that weighing them costs more than it saves.
 */
function* weigh(
  strings: string[],
  compare: CompareText,
): Task<[Uint16Array, most: number] | undefined> {
  const [weights, texts] = [new Uint16Array(1 << 16).fill(1, ZERO, NINE + 1), [...'0123456789']];
  const note = (from: number, to: number) => {
    for (let at = from; at < to; at++) {
      const string = strings[at] as string;
      for (let index = Math.min(string.length, MOST_WEIGHED) - 1; index >= 0; index--) {
        const unit = string.charCodeAt(index);
        if (weights[unit] === 0) texts.push(string[index] as string);
        weights[unit] = 1;
      }
    }
  };
  yield* inBatches(strings.length, note, 2048);
  if (strings.length < 3 * texts.length) return undefined;
  const byText = (a: number, b: number) => compare(texts[a] as string, texts[b] as string);
  const order = yield* mergeSort(yield* positions(texts.length), byText);
  // Two texts weigh the same if what follows them decides.
  const areAlike = (a: string, b: string) =>
    compare(`${a}a`, `${b}z`) * compare(`${a}z`, `${b}a`) < 0;
  let [weight, last] = [0, ''];
  yield* inTimedBatches(order.length, (from, to) => {
    for (const at of order.subarray(from, to)) {
      const text = texts[at] as string;
      const isIgnored = areAlike('z', `${text}z`);
      if (!isIgnored && !areAlike(last, text)) weight++;
      weights[text.charCodeAt(0)] = isIgnored ? 0 : weight;
      if (!isIgnored) last = text;
    }
  });
  return [weights, weight];
}

/** Strings of bytes that sort nearly as the collator sorts the list. */
function* guessKeys({ strings, units }: StringList, given: CompareText): Task<Buffers | undefined> {
  const compare = (a: string, b: string) => {
    try {
      return given(a, b);
    } catch {
      // These strings are made up, and a caller's own collator may refuse them.
      return 0;
    }
  };
  const [weights, most] = (yield* weigh(strings, compare)) ?? [undefined, 0];
  if (!weights) return undefined;
  const [isWide, isNumeric] = [most > 255, compare('10', '9') > 0];
  const weighed = Math.min(units, MOST_WEIGHED * strings.length);
  // A number is the weight of a digit, its length, and its digits with no zeros in front.
  const bytes = allocate(Uint8Array, weighed * ((isWide ? 2 : 1) + (isNumeric ? 2 : 0)));
  const offsets = words(strings.length + 1);
  const batch = (from: number, to: number) => {
    let end = offsets[from] as number;
    for (let at = from; at < to; at++) {
      const string = strings[at] as string;
      const length = Math.min(string.length, MOST_WEIGHED);
      for (let index = 0, number = -1; index < length; index++) {
        const unit = string.charCodeAt(index);
        const isDigit = isNumeric && unit >= ZERO && unit <= NINE;
        const weight = weights[isDigit ? ZERO : unit] as number;
        if (!isDigit) number = -1;
        if (weight > 0 && number < 0) {
          if (isWide) bytes[end++] = weight >> 8;
          bytes[end++] = weight;
        }
        if (!isDigit) continue;
        if (number < 0) number = end++;
        if (unit === ZERO && end === number + 1) continue;
        bytes[end++] = unit;
        (bytes[number] as number)++;
      }
      offsets[at + 1] = end;
    }
  };
  yield* inBatches(strings.length, batch, 2048);
  return { values: bytes.subarray(0, offsets.at(-1)), offsets };
}

export function* collate(list: StringList, collator: Collator): Task<Buffers> {
  const [{ strings }, compare] = [list, textComparer(collator)];
  const keys = strings.length > 64 ? yield* guessKeys(list, compare) : undefined;
  const guess = yield* keys ? orderOf(strings.length, keys) : positions(strings.length);
  return {
    values: yield* ranksFrom(guess, (a, b) => compare(strings[a] as string, strings[b] as string)),
  };
}
