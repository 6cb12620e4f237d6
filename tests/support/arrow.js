// Arrow data of every type that sorts. It is laid out here byte by byte and sent through the IPC
// format, so that each library reads the same bytes. Loads in Node and in a page.

import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { builtFrom } from './column-reference.js';
import { drawn, listOf, nullPercent, randomBits, randomOffsets, TEXT } from './columns.js';

const DAY = 86_400_000;

function bitmap(flags) {
  const bytes = new Uint8Array(8 + (flags.length >> 3));
  flags.forEach((flag, at) => {
    bytes[at >> 3] |= flag << (at & 7);
  });
  return bytes;
}

function concatenated(pieces) {
  const offsets = [0];
  for (const piece of pieces) offsets.push(offsets.at(-1) + piece.length);
  const data = new Uint8Array(offsets.at(-1));
  for (const [at, piece] of pieces.entries()) data.set(piece, offsets[at]);
  return { data, offsets };
}

// A type has `draw(random)` for one exact value, `buffers(values)` to lay such values out, and
// `show(value)` for what a result holds in its place.

/** Exact values are bigints from `least` to `most`, with many neighbours at the ends. */
function integers(type, bits, [least, most], show = (value) => value, step = 1n) {
  const draw = (random) => {
    const anywhere = least + (randomBits(random, bits) % (most - least + 1n));
    const near = BigInt(random.below(3));
    const around = [anywhere, anywhere, anywhere >> BigInt(random.below(bits)), most / 3n + near];
    return step * random.pick([...around, least + near, most - near, near]);
  };
  const buffers = (values) => {
    const width = bits / 8;
    const bytes = new Uint8Array(values.length * width);
    for (let at = 0; at < bytes.length; at++)
      bytes[at] = Number(
        BigInt.asUintN(8, values[Math.floor(at / width)] >> BigInt(8 * (at % width))),
      );
    return { data: new type.ArrayType(bytes.buffer) };
  };
  return { type, draw, buffers, show, quantities: true };
}

const within = (most) => [-most, most];
/** Parsing rounds once, to the nearest number. */
const scaled = (digits) => (value) => Number(`${value}e${-digits}`);

function int(signed, bits) {
  const size = 1n << BigInt(bits);
  const bounds = signed ? [-size / 2n, size / 2n - 1n] : [0n, size - 1n];
  return integers(new arrow.Int(signed, bits), bits, bounds, bits < 64 ? Number : undefined);
}

const decimal = (bits, digits, scale) =>
  integers(
    new arrow.Decimal(scale, digits, bits),
    bits,
    within(10n ** BigInt(digits) - 1n),
    scaled(scale),
  );

const perSecond = (unit) => 1000n ** BigInt(unit);

function time(unit) {
  const bits = unit < 2 ? 32 : 64;
  return integers(
    new arrow.Time(unit, bits),
    bits,
    [0n, 86_400n * perSecond(unit) - 1n],
    bits === 64 ? BigInt : Number,
  );
}

/** About 285 years either way, which is most of what 64 bits of nanoseconds hold. */
const centuries = (unit) => within(9_000_000_000n * perSecond(unit));
const timestamp = (unit, zone) =>
  integers(new arrow.Timestamp(unit, zone), 64, centuries(unit), scaled(3 * unit - 3));
const duration = (unit) => integers(new arrow.Duration(unit), 64, centuries(unit));

function floats(type, round, encode = (value) => value) {
  const edges = [0, -0, NaN, Infinity, -Infinity, 2 ** -24, -(2 ** -14), 65_504];
  return {
    type,
    draw: (random) =>
      random.below(4) ? round((random.word() - 2 ** 31) / 999_983) : random.pick(edges),
    buffers: (values) => ({ data: type.ArrayType.from(values, encode) }),
    quantities: true,
  };
}

function halfBits(value) {
  const size = Math.abs(value);
  const exponent = Math.max(Math.floor(Math.log2(size)), -14);
  const finite = (exponent + 14) * 1024 + size * 2 ** (10 - exponent);
  const bits = Number.isNaN(size) ? 0x7e00 : size === Infinity ? 0x7c00 : finite;
  return bits | (value < 0 || Object.is(value, -0) ? 0x8000 : 0);
}

const encoder = new TextEncoder();
const bytesOf = (value) => (typeof value === 'string' ? encoder.encode(value) : value);
const TEXTS = Object.values(TEXT);
const drawText = (random) => random.pick(TEXTS)(random);
const drawBytes = (random, length = random.below(20)) =>
  Uint8Array.from({ length }, () => random.pick([0, 0, 0, 0, 0, 1, 0x7f, 0x80, 0xff]));

function withOffsets(type, draw, Offsets, convert) {
  const buffers = (values) => {
    const { data, offsets } = concatenated(values.map(bytesOf));
    return { data, valueOffsets: Offsets.from(offsets, convert) };
  };
  return { type, draw, buffers };
}

/** Up to 12 bytes lie in the view itself. Longer values go to each of two buffers in turn. */
function withViews(type, draw) {
  const buffers = (values) => {
    const views = new Uint8Array(16 * values.length);
    const words = new Int32Array(views.buffer);
    const [pieces, ends] = [
      [[], []],
      [0, 0],
    ];
    values.map(bytesOf).forEach((bytes, row) => {
      words[4 * row] = bytes.length;
      views.set(bytes.subarray(0, 12), 16 * row + 4);
      if (bytes.length <= 12) return;
      words.set([row % 2, ends[row % 2]], 4 * row + 2);
      pieces[row % 2].push(bytes);
      ends[row % 2] += bytes.length;
    });
    return { views, variadicBuffers: pieces.map((list) => concatenated(list).data) };
  };
  return { type, draw, buffers };
}

const fixedBinary = (width) => ({
  type: new arrow.FixedSizeBinary(width),
  draw: (random) => drawBytes(random, width),
  buffers: (values) => ({ data: concatenated(values).data }),
});

const forEachUnit = (name, make) =>
  Object.fromEntries(['s', 'ms', 'us', 'ns'].map((unit, at) => [`${name} ${unit}`, make(at)]));

export const ARROW_TYPES = {
  Null: { type: new arrow.Null(), draw: () => null, buffers: () => ({}), quantities: true },
  Bool: {
    type: new arrow.Bool(),
    draw: (random) => random.below(2) === 1,
    buffers: (values) => ({ data: bitmap(values) }),
    quantities: true,
  },
  ...Object.fromEntries(
    [8, 16, 32, 64].flatMap((bits) => [
      [`Int${bits}`, int(true, bits)],
      [`Uint${bits}`, int(false, bits)],
    ]),
  ),
  Float16: floats(new arrow.Float16(), (value) => Math.round(value / 2) / 8, halfBits),
  Float32: floats(new arrow.Float32(), Math.fround),
  Float64: floats(new arrow.Float64(), Number),
  Decimal32: decimal(32, 9, 3),
  Decimal64: decimal(64, 18, 4),
  Decimal128: decimal(128, 38, 10),
  'Decimal128 of cents': decimal(128, 12, 2),
  'Decimal128 of hundreds': decimal(128, 20, -2),
  Decimal256: decimal(256, 76, 30),
  Date32: integers(new arrow.DateDay(), 32, within(3_000_000n), (days) => Number(days) * DAY),
  Date64: integers(new arrow.DateMillisecond(), 64, within(3_000_000n), Number, BigInt(DAY)),
  ...forEachUnit('Time', time),
  ...forEachUnit('Timestamp', timestamp),
  'Timestamp with a zone': timestamp(2, 'Asia/Tokyo'),
  ...forEachUnit('Duration', duration),
  Utf8: withOffsets(new arrow.Utf8(), drawText, Int32Array, Number),
  LargeUtf8: withOffsets(new arrow.LargeUtf8(), drawText, BigInt64Array, BigInt),
  Utf8View: withViews(new arrow.Utf8View(), drawText),
  Binary: withOffsets(new arrow.Binary(), drawBytes, Int32Array, Number),
  LargeBinary: withOffsets(new arrow.LargeBinary(), drawBytes, BigInt64Array, BigInt),
  BinaryView: withViews(new arrow.BinaryView(), drawBytes),
  'FixedSizeBinary of 3': fixedBinary(3),
  'FixedSizeBinary of 16': fixedBinary(16),
};

/** One chunk of exact values and nulls. Under a null lies another row's value, as Arrow allows. */
export function chunkOf(name, values, spare = values.find((value) => value !== null)) {
  const { type, buffers } = ARROW_TYPES[name];
  const nullCount = values.filter((value) => value === null).length;
  return arrow.makeData({
    type,
    length: values.length,
    ...(nullCount && { nullCount, nullBitmap: bitmap(values.map((value) => value !== null)) }),
    ...buffers(values.map((value) => value ?? spare)),
  });
}

/** A chunk of `codes`, which are numbers and nulls, into the chunks `entries`. */
export function dictionaryChunk(entries, codes, { index = 'Int32', ordered = false } = {}) {
  const exact = codes.map((code) => (code === null ? null : BigInt(code)));
  // What lies under a null need not be a valid code.
  const { type, values, nullBitmap, nullCount, length } = chunkOf(index, exact, 127n);
  return arrow.makeData({
    type: new arrow.Dictionary(entries[0].type, type, 0, ordered),
    ...{ data: values, nullBitmap, nullCount, length },
    dictionary: new arrow.Vector(entries),
  });
}

/** An IPC stream with a batch for each chunk, in the column `key`. */
export function streamOf(chunks) {
  const schema = new arrow.Schema([new arrow.Field('key', chunks[0].type, true)]);
  const type = new arrow.Struct(schema.fields);
  const batches = chunks.map(
    (chunk) =>
      new arrow.RecordBatch(
        schema,
        arrow.makeData({ type, length: chunk.length, children: [chunk] }),
      ),
  );
  return arrow.tableToIPC(new arrow.Table(schema, batches), 'stream');
}

/** Each turns a stream into that library's vector. */
export const READERS = {
  'Arrow JS': (stream) => arrow.tableFromIPC(stream).getChild('key'),
  flechette: (stream) => flechette.tableFromIPC(stream).getChild('key'),
};

const inChunks = (random, values) =>
  randomOffsets(random, values.length)
    .map((end, at, ends) => values.slice(ends[at - 1] ?? 0, end))
    .filter((chunk, at) => chunk.length > 0 || (at === 0 && values.length === 0));

const withNulls = (random, values, percent) =>
  values.map((value) => (random.below(100) < percent ? null : value));

function shownOf(name, exact) {
  const { show = (value) => value } = ARROW_TYPES[name];
  return exact.map((value) => (value === null ? null : show(value)));
}

/** Random data of a type in `ARROW_TYPES`: its `stream`, and what that was built from. */
export function arrowData(random, name, length, { distinct, nulls = nullPercent(random) } = {}) {
  const values = drawn(random, ARROW_TYPES[name].draw, length, distinct);
  return arrowDataOf(random, name, withNulls(random, values, nulls));
}

/** The same for given exact values, in random chunks. */
export function arrowDataOf(random, name, exact) {
  const { draw, quantities } = ARROW_TYPES[name];
  const chunks = inChunks(random, exact).map((values) => chunkOf(name, values, draw(random)));
  return { name, stream: streamOf(chunks), exact, shown: shownOf(name, exact), quantities };
}

const INDEX_TYPES = ['Int8', 'Uint8', 'Int16', 'Uint16', 'Int32', 'Uint32', 'Int64', 'Uint64'];

/**
 * The same for a dictionary of that type. It has unused entries and a null, comes in two parts, and
 * unless it is ordered may hold a value twice.
 */
export function dictionaryData(random, name, length, { ordered = false, index } = {}) {
  const { draw, quantities } = ARROW_TYPES[name];
  const values = listOf(1 + random.below(60), () => draw(random));
  // An ordered dictionary would not say which of two equal entries is first.
  const entries = ordered ? [...new Map(values.map((v) => [String(v), v])).values()] : values;
  entries.splice(random.below(entries.length + 1), 0, null);
  const cut = 1 + random.below(entries.length - 1);
  const parts = [entries.slice(0, cut), entries.slice(cut)].map((part) =>
    chunkOf(name, part, draw(random)),
  );
  const codes = withNulls(
    random,
    listOf(length, () => random.below(entries.length)),
    random.pick([0, 20]),
  );
  const form = { ordered, index: index ?? random.pick(INDEX_TYPES) };
  const first = dictionaryChunk(parts, [], form);
  const chunks = inChunks(random, codes).map((some) =>
    Object.assign(dictionaryChunk(parts, some, form), { dictionary: first.dictionary }),
  );
  const exact = codes.map((code) => entries[code] ?? null);
  return {
    name: `${ordered ? 'ordered ' : ''}dictionary of ${name} by ${form.index}`,
    stream: streamOf(chunks),
    exact: ordered ? codes.map((code, row) => (exact[row] === null ? null : code)) : exact,
    shown: shownOf(name, exact),
    quantities: quantities && !ordered,
  };
}

/** The data as `read` gives it, as a source for the calls of columns.js. `slice` is `[from, to]`. */
export function arrowSource({ name, stream, exact, shown, quantities }, read, slice) {
  const cut = (whole) => (slice ? whole.slice(...slice) : whole);
  const source = {
    name: slice ? `${name} [${slice}]` : name,
    exact: cut(exact),
    shown: cut(shown),
  };
  return { keys: builtFrom(cut(read(stream)), source), quantities };
}
