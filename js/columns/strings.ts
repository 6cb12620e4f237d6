// Turns JavaScript's strings and binary values into Arrow's bytes and offsets.

import { inBatches, inTimedBatches, type Task } from '../task.js';
import { allocate, words } from './arrays.js';
import type { Buffers } from './reader.js';

const MOST_BYTES = 2e9;
/** The UTF-16 units that are written between two pauses. */
const BATCH_UNITS = 1 << 16;
/** A `Map` of more strings costs more than the engine's search for repeats, and stalls when it grows. */
const MOST_DISTINCT = 1 << 17;
/** Engines hash a string of 16,384 units by its length alone, which makes a `Map` quadratic. */
const LONGEST_HASHED = 16_000;

export function checkTextBytes(name: string, bytes: number): void {
  if (bytes > MOST_BYTES) {
    throw new RangeError(
      `${name} has ${bytes} bytes of text or more, but the limit is ${MOST_BYTES}`,
    );
  }
}

/** Lists a column's strings, each once for as long as repeats are worth looking for. */
export class StringList {
  readonly strings: string[] = [];
  units = 0;
  private known: Map<string, number> | undefined = new Map();
  private repeats = 0;

  constructor(private readonly rows: number) {}

  /** Returns the string's place in the list. */
  add(string: string): number {
    const { known, strings } = this;
    if (known !== undefined) {
      const { length } = string;
      const key =
        length > LONGEST_HASHED ? `${string.slice(0, 999)}${length}${string.slice(-999)}` : string;
      const place = known.get(key);
      if (place !== undefined && (key === string || strings[place] === string)) {
        this.repeats++;
        return place;
      }
      const { size } = known.set(key, strings.length);
      const areRare = size > 256 + this.rows / 64 && this.repeats < size / 32;
      if (areRare || size > MOST_DISTINCT) this.known = undefined;
    }
    this.units += string.length;
    return strings.push(string) - 1;
  }
}

/** Writes some of a string's units as UTF-8, lone surrogates too, and returns the new end. */
function writeUnits(string: string, from: number, to: number, bytes: Uint8Array, start: number) {
  let end = start;
  for (let index = from; index < to; index++) {
    const unit = string.charCodeAt(index);
    if (unit < 0x800) {
      if (unit > 0x7f) bytes[end++] = 0xc0 | (unit >> 6);
      bytes[end++] = unit > 0x7f ? 0x80 | (unit & 63) : unit;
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

/** As bytes whose order is that of code points. `TextEncoder` would replace a lone surrogate. */
export function* encode(name: string, { strings, units }: StringList): Task<Buffers> {
  checkTextBytes(name, units);
  // Memory that is never written costs nothing.
  const [bytes, offsets] = [
    allocate(Uint8Array, Math.min(3 * units, MOST_BYTES)),
    words(strings.length + 1),
  ];
  // Until a batch is not all ASCII, each is left to it, which is quicker. Some realms have only part of one.
  let encoder =
    'encodeInto' in (globalThis.TextEncoder?.prototype ?? {}) ? new TextEncoder() : undefined;

  /** Writes the short strings from `first` on that make one batch, and returns the next. */
  const writeShort = (first: number): number => {
    let [last, end] = [first, offsets[first] as number];
    for (let budget = BATCH_UNITS; last < strings.length; offsets[++last] = end) {
      const { length } = strings[last] as string;
      budget -= length + 1;
      if (budget < 0) break;
      end += length;
    }
    const room = bytes.subarray(offsets[first], end);
    // Only ASCII fits in a byte for each unit.
    if (encoder?.encodeInto(strings.slice(first, last).join(''), room).read === room.length)
      return last;
    encoder = undefined;
    for (let at = first; at < last; at++) {
      const string = strings[at] as string;
      offsets[at + 1] = writeUnits(string, 0, string.length, bytes, offsets[at] as number);
    }
    return last;
  };

  for (let at = 0; at < strings.length; yield) {
    const first = at;
    at = writeShort(first);
    if (at === first) {
      const long = strings[at++] as string;
      let end = offsets[first] as number;
      for (let from = 0, to = 0; to < long.length && end <= MOST_BYTES; from = to, yield) {
        to = Math.min(long.length, from + BATCH_UNITS);
        // A pair must not be cut.
        if ((long.codePointAt(to - 1) as number) > 0xffff) to++;
        end = writeUnits(long, from, to, bytes, end);
      }
      offsets[at] = end;
    }
    checkTextBytes(name, offsets[at] as number);
  }
  return { values: bytes.subarray(0, offsets.at(-1)), offsets };
}

/** Puts binary values end to end. `bytesAt` is asked twice for each. */
export function* joinBytes(
  name: string,
  length: number,
  bytesAt: (at: number) => Uint8Array | null,
): Task<Buffers> {
  const offsets = words(length + 1);
  let total = 0;
  const measure = (from: number, to: number) => {
    for (let at = from; at < to; offsets[++at] = total) total += bytesAt(at)?.length ?? 0;
  };
  yield* inBatches(length, measure, 4096);
  checkTextBytes(name, total);
  const values = allocate(Uint8Array, total);
  yield* inTimedBatches(length, (from, to) => {
    for (let at = from; at < to; at++) values.set(bytesAt(at) ?? [], offsets[at]);
  });
  return { values, offsets };
}
