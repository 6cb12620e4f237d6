// Guesses a collator's order from how it compares single characters. A wrong guess costs only time.

import type { Collator } from '../options.js';
import { FEW, inStints, type Task } from '../task.js';
import { positionsWhere, words } from './arrays.js';
import { type Bytes, roomForBytes } from './bytes.js';
import { refine } from './merge.js';

/** Characters past these are left to the collator. */
const MOST_WEIGHED = 256;
const [ZERO, NINE] = [48, 57];

interface Weights {
  /** For each UTF-16 unit, shared by those that differ only in case or accent. 0 is ignored. */
  ofUnit: Uint16Array;
  isWide: boolean;
}

function* weigh(strings: string[], collator: Collator): Task<Weights> {
  const ofUnit = new Uint16Array(1 << 16).fill(1, ZERO, NINE + 1);
  const note = (from: number, to: number) => {
    for (let at = from; at < to; at++) {
      const string = strings[at] as string;
      const end = Math.min(string.length, MOST_WEIGHED);
      for (let unit = 0; unit < end; unit++) ofUnit[string.charCodeAt(unit)] = 1;
    }
  };
  yield* inStints(strings.length, note, 4 * FEW);
  const units = yield* positionsWhere(ofUnit.length, (unit) => ofUnit[unit] === 1);
  const texts = Array.from(units, (unit) => String.fromCharCode(unit));
  const { order } = yield* refine(
    units.map((_, at) => at),
    (a, b) => collator.compare(texts[a] as string, texts[b] as string),
  );
  // Two texts weigh the same if what follows them decides.
  const areAlike = (a: string, b: string) =>
    collator.compare(`${a}a`, `${b}z`) * collator.compare(`${a}z`, `${b}a`) < 0;
  let [weight, last] = [0, ''];
  const give = (from: number, to: number) => {
    for (const at of order.subarray(from, to)) {
      const text = texts[at] as string;
      const isIgnored = areAlike('z', `${text}z`);
      if (!isIgnored && !areAlike(last, text)) weight++;
      ofUnit[units[at] as number] = isIgnored ? 0 : weight;
      if (!isIgnored) last = text;
    }
  };
  yield* inStints(order.length, give, FEW / 4);
  return { ofUnit, isWide: weight > 255 };
}

/** Strings of bytes that sort nearly as the collator sorts `strings`. */
export function* guessKeys(strings: string[], given: Collator, units: number): Task<Bytes> {
  const collator = {
    compare(a: string, b: string) {
      try {
        return given.compare(a, b);
      } catch {
        // These strings are made up, and a caller's own collator may refuse them.
        return 0;
      }
    },
  };
  const { ofUnit, isWide } = yield* weigh(strings, collator);
  const isNumeric = collator.compare('10', '9') > 0;
  const most = Math.min(units, MOST_WEIGHED * strings.length);
  // A number is the weight of a digit, its length, and its digits with no zeros in front.
  const bytes = roomForBytes(most * ((isWide ? 2 : 1) + (isNumeric ? 2 : 0)));
  const starts = words(strings.length + 1);
  const stint = (from: number, to: number) => {
    let end = starts[from] as number;
    for (let at = from; at < to; at++) {
      const string = strings[at] as string;
      const length = Math.min(string.length, MOST_WEIGHED);
      for (let index = 0, number = -1; index < length; index++) {
        const unit = string.charCodeAt(index);
        const isDigit = isNumeric && unit >= ZERO && unit <= NINE;
        const weight = ofUnit[isDigit ? ZERO : unit] as number;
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
      starts[at + 1] = end;
    }
  };
  yield* inStints(strings.length, stint, 4 * FEW);
  return { bytes, starts };
}
