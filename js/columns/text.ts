// Ranks strings, in code point order or by a collator.

import type { Collator } from '../options.js';
import { FEW, inStints, MANY, type Task } from '../task.js';
import { allocate, gather, sampleOf, type Unsigned, words } from './arrays.js';
import {
  type Bytes,
  checkTextBytes,
  MOST_BYTES,
  ranksOf,
  roomForBytes,
  type Sorted,
  sortBytes,
} from './bytes.js';
import { refine } from './merge.js';
import type { Values } from './source.js';
import { guessKeys } from './weights.js';

/** Up to this many strings are just compared. */
const MOST_COMPARED = 64;
const SAMPLED = 4096;
/** A `Map` of more strings costs more than sorting them all, and holds the thread when it grows. */
const MOST_DISTINCT = 1 << 17;
/** Engines hash a longer string by its length alone, which makes a `Map` quadratic. */
const LONGEST_HASHED = 1024;
/** As many as the first bytes from 0x88 to 0xd7. */
const LETTERS = 80;

/** In code point order. `<` goes by UTF-16 units, which puts U+10000 before U+E000. */
export function compareText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  // They may first differ in the second half of a pair.
  const pairs = at > 0 ? (a.codePointAt(at - 1) as number) - (b.codePointAt(at - 1) as number) : 0;
  return pairs || (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** Text that is being written. */
interface Written extends Bytes {
  /** The first of the `LETTERS` units that take one byte, or 0 until one has come. */
  alphabet: number;
  /** Until a piece is not all ASCII, each is left to `TextEncoder`, which is quicker. */
  isAscii: boolean;
}

/**
 * Writes some of a string's units, and returns the new end. A pair must not be cut. This is UTF-8
 * but for the units of two bytes, whose first byte is 0x80 to 0x87 below the alphabet, a letter of
 * it by itself, or 0xd8 to 0xdf above it. So Cyrillic or Greek needs half as many rounds to sort.
 */
function writeUnits(string: string, from: number, to: number, text: Written, start: number) {
  const { bytes } = text;
  let end = start;
  for (let index = from; index < to; index++) {
    let unit = string.charCodeAt(index);
    if (unit < 0x800) {
      if (unit > 0x7f) {
        text.alphabet ||= unit & ~0x7f;
        const letter = unit - text.alphabet;
        if (letter >>> 0 < LETTERS) unit = 0x88 + letter;
        else bytes[end++] = (letter < 0 ? 0x80 : 0xd8) + (unit >> 8);
      }
      bytes[end++] = unit;
      continue;
    }
    const point = unit >> 10 === 0x36 ? (string.codePointAt(index) as number) : unit;
    const more = point < 0x10000 ? 2 : 3;
    bytes[end++] = (0xff80 >> more) | (point >> (6 * more));
    if (more > 2) bytes[end++] = 0x80 | ((point >> 12) & 63);
    bytes[end++] = 0x80 | ((point >> 6) & 63);
    bytes[end++] = 0x80 | (point & 63);
    if (more > 2) index++;
  }
  return end;
}

/** Writes the short strings from `first` on that make one stint, and returns the next. */
function writeShort(strings: string[], first: number, text: Written): number {
  const { bytes, starts } = text;
  let [last, end] = [first, starts[first] as number];
  for (let budget = 2 * MANY; last < strings.length; starts[++last] = end) {
    const { length } = strings[last] as string;
    budget -= length + 1;
    if (budget < 0) break;
    end += length;
  }
  const room = bytes.subarray(starts[first], end);
  // Only ASCII fits in a byte for each unit.
  text.isAscii &&=
    new TextEncoder().encodeInto(strings.slice(first, last).join(''), room).read ===
    end - (starts[first] as number);
  for (let at = first; at < last && !text.isAscii; at++) {
    const string = strings[at] as string;
    starts[at + 1] = writeUnits(string, 0, string.length, text, starts[at] as number);
  }
  return last;
}

/** Whether even three bytes a unit would be within the limit, which goes by UTF-8. */
const surelyFits = (units: number): boolean => 3 * units <= MOST_BYTES;

/** As bytes whose order is that of code points. `TextEncoder` would replace a lone surrogate. */
function* encode(name: string, strings: string[], units: number): Task<Bytes> {
  // Memory that is never written costs nothing.
  const [bytes, starts] = [
    roomForBytes(Math.min(3 * units, MOST_BYTES)),
    words(strings.length + 1),
  ];
  // No unit of two bytes is as high as 0x800. Some realms have no `TextEncoder`, or only part of one.
  const alphabet = surelyFits(units) ? 0 : 0x800;
  const text = { bytes, starts, alphabet, isAscii: !!globalThis.TextEncoder?.prototype.encodeInto };
  for (let at = 0; at < strings.length; yield) {
    const first = at;
    at = writeShort(strings, first, text);
    if (at === first) {
      const [long, start] = [strings[at++] as string, starts[first] as number];
      let end = start;
      for (let from = 0, to = 0; to < long.length && end <= MOST_BYTES; from = to, yield) {
        to = Math.min(long.length, from + MANY);
        if ((long.codePointAt(to - 1) as number) > 0xffff) to++;
        end = writeUnits(long, from, to, text, end);
      }
      starts[at] = end;
    }
    checkTextBytes(name, starts[at] as number);
  }
  return text;
}

/** The distinct strings and which each is, if a sample has repeats and they turn out to be few. */
function* distinctOf(
  strings: string[],
): Task<{ distinct: string[]; ids: Uint32Array } | undefined> {
  const sample = Array.from(sampleOf(strings.length, SAMPLED), (at) => strings[at] as string);
  const isLong = (string: string) => string.length > LONGEST_HASHED;
  // A long one counts as new each time.
  const sampled = new Set(sample.map((string, at) => (isLong(string) ? at : string)));
  if (sampled.size > sample.length * 0.97) return undefined;
  const [known, ids] = [new Map<string, number>(), words(strings.length)];
  const distinct: string[] = [];
  let isWorthIt = true;
  const stint = (from: number, to: number) => {
    for (let at = from; at < to && isWorthIt; at++) {
      const string = strings[at] as string;
      let id = isLong(string) ? undefined : known.get(string);
      if (id === undefined) {
        id = distinct.push(string) - 1;
        if (!isLong(string)) known.set(string, id);
        isWorthIt = id < MOST_DISTINCT;
      }
      ids[at] = id;
    }
  };
  yield* inStints(strings.length, stint, 4 * FEW);
  return isWorthIt ? { distinct, ids } : undefined;
}

function* countUnits(name: string, strings: string[]): Task<number> {
  let units = 0;
  yield* inStints(strings.length, (from, to) => {
    let sum = 0;
    for (let at = from; at < to; at++) sum += (strings[at] as string).length;
    units += sum;
  });
  checkTextBytes(name, units);
  return units;
}

/** The order of strings that are sorted already. It starts at the end, where new rows would be. */
function* asGiven(strings: string[]): Task<Sorted | undefined> {
  const { length } = strings;
  const [order, rises] = [words(length), allocate(Uint8Array, length)];
  let isSorted = true;
  const stint = (from: number, to: number) => {
    for (let at = length - 1 - from; at >= length - to && isSorted; at--) {
      const string = strings[at] as string;
      const before = strings[at && at - 1] as string;
      const isRise = at === 0 || before < string;
      // Long strings would make a stint long.
      isSorted = (isRise || before === string) && string.length <= LONGEST_HASHED;
      order[at] = at;
      rises[at] = +isRise;
    }
    // `<` goes by code points only where there is no surrogate pair.
    isSorted &&= !/[\ud800-\udbff]/.test(strings.slice(length - to, length - from).join(''));
  };
  yield* inStints(length, stint, 4 * FEW);
  return isSorted ? { order, rises } : undefined;
}

function* rankEach(name: string, strings: string[], collator?: Collator): Task<Values> {
  const units = yield* countUnits(name, strings);
  if (!collator) {
    const sorted = surelyFits(units) ? yield* asGiven(strings) : undefined;
    return yield* ranksOf(sorted ?? (yield* sortBytes(yield* encode(name, strings, units))));
  }
  const order =
    strings.length <= MOST_COMPARED
      ? Uint32Array.from(strings.keys())
      : (yield* sortBytes(yield* guessKeys(strings, collator, units))).order;
  const compare = (a: number, b: number) =>
    collator.compare(strings[a] as string, strings[b] as string);
  return yield* ranksOf(yield* refine(order, compare));
}

/** A column's text, with `''` where it has none. */
export interface Texts {
  strings: string[];
  /** Whether `''` is also one of its values. */
  holdsEmpty: boolean;
}

export function* rankText(name: string, texts: Texts, given?: Collator): Task<Values> {
  const { strings, holdsEmpty } = texts;
  // A caller's own collator may know only the column's values.
  const collator = given && {
    compare: (a: string, b: string) =>
      holdsEmpty || (a && b) ? given.compare(a, b) : a.length - b.length,
  };
  const repeats = yield* distinctOf(strings);
  const ranked = yield* rankEach(name, repeats?.distinct ?? strings, collator);
  return { ...ranked, keys: yield* gather(ranked.keys as Unsigned, repeats?.ids) };
}
