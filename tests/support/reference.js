// What every call must return, worked out with a comparator and the built-in stable sort.
// A call is `{ op, keys, values?, k?, kth?, qs?, options? }`; for `argsortBy`, `keys` is the columns.

import { bitsOf, dtypeOf } from './patterns.js';

export const NO_INDEX = 0xffffffff;

export const range = (length) => Array.from({ length }, (_, i) => i);
export const product = (numbers) => numbers.reduce((total, number) => total * number, 1);

/** The keys as an array whose elements compare rightly with `<`. */
export function numbersOf(keys, { dtype, keyBits }) {
  if (dtype === 'bf16')
    return new Float32Array(Uint32Array.from(keys, (bits) => bits << 16).buffer);
  if (dtype === 'f16') return new Float16Array(keys.buffer, keys.byteOffset, keys.length);
  if (keyBits === undefined) return keys;
  return Array.from(keys, (key) => BigInt.asUintN(keyBits, BigInt(key)));
}

/** Compares two positions of `keys` by where their keys belong in the output. */
export function comparator(keys, options = {}) {
  const { descending = false, nulls = 'last', nan = nulls, zeros = 'equal' } = options;
  const numbers = numbersOf(keys, options);
  const direction = descending ? -1 : 1;
  const nanSide = { largest: direction, first: -1, last: 1 }[nan];
  return (i, j) => {
    const a = numbers[i];
    const b = numbers[j];
    if (a < b) return -direction;
    if (a > b) return direction;
    if (a !== b) return nanSide * (Number.isNaN(a) - Number.isNaN(b));
    return zeros === 'signed' ? direction * (Object.is(b, -0) - Object.is(a, -0)) : 0;
  };
}

/** Each row's positions in the input, and where entry `i` of row `r` goes when rows become `width` long. */
export function layoutOf(length, { shape = [length], axis = -1, offsets }) {
  if (offsets) {
    const starts = Array.from(offsets, Number);
    const rows = starts.slice(1).map((end, r) => range(end - starts[r]).map((i) => starts[r] + i));
    return { rows, place: (r, i, width) => r * width + i };
  }
  const sizes = Array.from(shape, Number);
  const along = axis < 0 ? axis + sizes.length : axis;
  const outer = product(sizes.slice(0, along));
  const inner = product(sizes.slice(along + 1));
  const place = (r, i, width) => (Math.floor(r / inner) * width + i) * inner + (r % inner);
  const rowAt = (r) => range(sizes[along]).map((i) => place(r, i, sizes[along]));
  return { rows: range(outer * inner).map(rowAt), place };
}

/** `array[position]` for each position, bit for bit, and 0 for padding. */
export function gather(array, positions) {
  const result = new array.constructor(positions.length);
  const [from, to] = [bitsOf(array), bitsOf(result)];
  for (let i = 0; i < to.length; i++) if (positions[i] !== NO_INDEX) to[i] = from[positions[i]];
  return result;
}

/** How many places each row of a top-k has. One flat row gives no more than it holds. */
export function keptOf({ k, options: { shape, offsets } = {} }, length) {
  return offsets || shape?.length > 1 ? k : Math.min(k, length);
}

export function arrangeRow({ op, k, kth, options = {} }, length, compare) {
  const sorted = range(length).sort(compare);
  if (op === 'topk') {
    const winners = sorted.slice(0, k);
    return options.sorted === false ? winners.sort((i, j) => i - j) : winners;
  }
  if (!op.endsWith('partition')) return sorted;
  const pivot = sorted.at(kth);
  if (pivot === undefined) return range(length);
  return [-1, 0, 1].flatMap((side) =>
    range(length).filter((i) => Math.sign(compare(i, pivot)) === side),
  );
}

function quantile(sorted, q) {
  if (sorted.length === 0) return NaN;
  const h = (sorted.length - 1) * q;
  const t = h - Math.floor(h);
  const [a, b] = [sorted[Math.floor(h)], sorted[Math.ceil(h)]];
  if (a === b) return a;
  if (!Number.isFinite(a) || !Number.isFinite(b)) return a + b;
  return Number.isFinite(b - a) ? a + (b - a) * t : a * (1 - t) + b * t;
}

function quantiles({ keys, qs, options = {} }) {
  const numbers = numbersOf(keys, options);
  const { rows, place } = layoutOf(keys.length, options);
  const result = new Float64Array(rows.length * qs.length);
  rows.forEach((row, r) => {
    const sorted = row
      .map((position) => Number(numbers[position]))
      .filter((number) => !Number.isNaN(number))
      .sort((a, b) => (a > b) - (a < b) || Object.is(b, -0) - Object.is(a, -0));
    for (let i = 0; i < qs.length; i++)
      result[place(r, i, qs.length)] = quantile(sorted, Number(qs[i]));
  });
  return result;
}

function argsortBy({ keys: given, options = {} }) {
  const columns = given.map((column) => (ArrayBuffer.isView(column) ? { keys: column } : column));
  const comparators = columns.map(({ keys, validity, nulls, ...order }) => {
    const compare = comparator(keys, { ...order, nulls });
    return (i, j) => {
      const [nullI, nullJ] = [validity?.[i] === 0, validity?.[j] === 0];
      if (!nullI && !nullJ) return compare(i, j);
      return nulls === 'first' ? nullJ - nullI : nullI - nullJ;
    };
  });
  const rows = Array.from(options.rows ?? range(columns[0].keys.length));
  return Uint32Array.from(
    rows.sort((i, j) => comparators.reduce((order, next) => order || next(i, j), 0)),
  );
}

export function reference(call) {
  const { op, keys, options = {} } = call;
  if (op === 'quantiles') return quantiles(call);
  if (op === 'argsortBy') return argsortBy(call);

  const descending = op === 'topk' ? (options.largest ?? true) : options.descending;
  const compare = comparator(keys, { ...options, descending });
  const { rows, place } = layoutOf(keys.length, options);
  const k = keptOf(call, keys.length);
  const indices = new Uint32Array(op === 'topk' ? rows.length * k : keys.length).fill(NO_INDEX);
  const sources = indices.slice();
  rows.forEach((row, r) => {
    arrangeRow(call, row.length, (i, j) => compare(row[i], row[j])).forEach((index, i) => {
      const to = op === 'topk' ? place(r, i, k) : row[i];
      indices[to] = index;
      sources[to] = row[index];
    });
  });

  if (op.startsWith('arg')) return indices;
  const moved = gather(keys, sources);
  if (op === 'sortByKey') return { keys: moved, values: gather(call.values, sources) };
  return op === 'sortWithIndices' || op === 'topk' ? { values: moved, indices } : moved;
}

/** Makes the call on a sorter, or on the package's own exports. */
export function invoke(sorter, { op, keys, options, ...rest }) {
  const second = SECOND_ARGUMENT[op];
  return second ? sorter[op](keys, rest[second], options) : sorter[op](keys, options);
}

export const SECOND_ARGUMENT = {
  sortByKey: 'values',
  partition: 'kth',
  argpartition: 'kth',
  topk: 'k',
  quantiles: 'qs',
  searchsorted: 'needles',
};

/** One line that tells a failing call from the others. */
export function describeCall(call) {
  return JSON.stringify(call, (_, value) => {
    if (ArrayBuffer.isView(value)) return `${dtypeOf(value)} x ${value.length}`;
    if (Array.isArray(value) && value.length > 12) return `array of ${value.length}`;
    const plain = ['object', 'string', 'boolean', 'undefined'].includes(typeof value);
    return plain || Number.isFinite(value) ? value : String(value);
  });
}
