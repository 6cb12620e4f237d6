// Seeded Arrow vectors, each with its values in the forms that baselines and checks need.

import * as arrow from 'apache-arrow';
import { randomCodes, randomDoubles, randomTimes } from '../../inputs.js';
import { words } from './text.js';

const CHUNKS = 16;

/** What `makeData` needs to know of a chunk, apart from its type and values. */
interface Chunk {
  length: number;
  nullCount: number;
  nullBitmap?: Uint8Array;
}

function chunkOf(length: number, validity?: Uint8Array): Chunk {
  if (!validity) return { length, nullCount: 0 };
  const nullBitmap = new Uint8Array(8 * Math.ceil(length / 64));
  let nullCount = 0;
  for (let at = 0; at < length; at++) {
    if (validity[at]) nullBitmap[at >> 3] = (nullBitmap[at >> 3] as number) | (1 << (at & 7));
    else nullCount++;
  }
  return { length, nullCount, nullBitmap };
}

function chunked<Type extends arrow.DataType>(
  length: number,
  validity: Uint8Array | undefined,
  make: (chunk: Chunk, start: number, end: number) => arrow.Data<Type>,
): arrow.Vector<Type> {
  const bound = (chunk: number) => Math.floor((chunk * length) / CHUNKS);
  const chunks = Array.from({ length: CHUNKS }, (_, chunk) => {
    const [start, end] = [bound(chunk), bound(chunk + 1)];
    return make(chunkOf(end - start, validity?.subarray(start, end)), start, end);
  });
  return new arrow.Vector(chunks);
}

/** `keys` are numbers in the order of the values, and `bare` is the column as one typed array. */
export const VECTORS = {
  numbers(length: number, validity?: Uint8Array) {
    const keys = randomDoubles(length);
    const type = new arrow.Float64();
    const vector = chunked(length, validity, (chunk, start, end) =>
      arrow.makeData({ type, ...chunk, data: keys.slice(start, end) }),
    );
    return { vector, keys, bare: keys };
  },

  timestamps(length: number, validity?: Uint8Array) {
    const keys = randomTimes(length);
    const bare = new BigInt64Array(length);
    // By halves, since making bigints is slow.
    const halves = new Uint32Array(bare.buffer);
    for (let at = 0; at < length; at++) {
      halves[2 * at] = keys[at] as number;
      halves[2 * at + 1] = (keys[at] as number) / 2 ** 32;
    }
    const type = new arrow.TimestampMillisecond();
    const vector = chunked(length, validity, (chunk, start, end) =>
      arrow.makeData({ type, ...chunk, data: bare.slice(start, end) }),
    );
    return { vector, keys, bare };
  },

  dictionary(length: number, validity?: Uint8Array) {
    const texts = words(10_000);
    const rankOf = new Map(texts.toSorted().map((text, rank) => [text, rank]));
    const ranks = Int32Array.from(texts, (text) => rankOf.get(text) as number);
    const codes = randomCodes(length, texts.length);
    const keys = codes.map((code) => ranks[code] as number);
    const type = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32());
    const dictionary = arrow.vectorFromArray(texts, type.dictionary);
    const vector = chunked(length, validity, (chunk, start, end) =>
      arrow.makeData({ type, ...chunk, dictionary, data: codes.slice(start, end) }),
    );
    return { vector, keys, bare: keys };
  },
};
