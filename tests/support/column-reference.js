// What every call must return for any column, worked out with a comparator and the built-in stable
// sort. Calls are as in reference.js. For `sortBy`, `keys` is the items and `by` its keys; for
// `groupBy`, it is the columns; and `searchsorted` has `needles`.

import { bitsOf } from './patterns.js';
import {
  arrangeRow,
  gather,
  invoke,
  keptOf,
  layoutOf,
  NO_INDEX,
  numbersOf,
  range,
  reference,
} from './reference.js';

const sources = new WeakMap();

/**
 * Records what an Arrow vector was built from, so that the reference never reads the vector.
 * `exact` orders its rows, `shown` is what results hold, and both have null for a null.
 */
export function builtFrom(vector, { name, exact, shown = exact }) {
  sources.set(vector, { name, exact, shown });
  return vector;
}

export function byCodePoint(a, b) {
  if (a === b) return 0;
  for (let at = 0; ; ) {
    const [x, y] = [a.codePointAt(at) ?? -1, b.codePointAt(at) ?? -1];
    if (x !== y) return x - y;
    at += x > 0xffff ? 2 : 1;
  }
}

function byByte(a, b) {
  for (let at = 0; at < a.length && at < b.length; at++) if (a[at] !== b[at]) return a[at] - b[at];
  return a.length - b.length;
}

const KINDS = { boolean: 0, number: 1, bigint: 1, object: 2, string: 3 };
export const kindOf = (value) => (value instanceof Uint8Array ? 4 : KINDS[typeof value]);

/** Compares two values that are neither null nor NaN. `<` is exact between numbers and bigints. */
function ascending(a, b, { collator, zeros }) {
  const kinds = kindOf(a) - kindOf(b);
  if (kinds) return kinds;
  if (typeof a === 'string') return collator ? collator.compare(a, b) : byCodePoint(a, b);
  if (a instanceof Uint8Array) return byByte(a, b);
  return (a > b) - (a < b) || (zeros === 'signed' ? Object.is(b, -0) - Object.is(a, -0) : 0);
}

export const isMissing = (value) =>
  value == null || Number.isNaN(value instanceof Date ? value.getTime() : value);

/** A column's values, with null for each null. */
export function valuesOf(column, options) {
  const { validity, nan } = options;
  const isNull = (value) => isMissing(value) && !(nan && Number.isNaN(value));
  const own = ArrayBuffer.isView(column)
    ? numbersOf(column, options)
    : (sources.get(column)?.exact ?? Array.from(column, (v) => (isNull(v) ? null : v)));
  return validity ? Array.from(own, (value, row) => (validity[row] ? value : null)) : own;
}

/** Compares two results of `valuesOf` by where they belong in the output. */
function valueComparator(options) {
  const { descending, nulls = 'last', nan = nulls } = options;
  const direction = descending ? -1 : 1;
  const nanSide = { largest: direction, first: -1, last: 1 }[nan];
  return (a, b) => {
    if (a === null || b === null)
      return (nulls === 'last' ? 1 : -1) * ((a === null) - (b === null));
    if (Number.isNaN(a) || Number.isNaN(b)) return nanSide * (Number.isNaN(a) - Number.isNaN(b));
    return direction * ascending(a, b, options);
  };
}

/** The same for two rows of a column. */
export function rowComparator(column, options = {}) {
  const [values, compare] = [valuesOf(column, options), valueComparator(options)];
  return (i, j) => compare(values[i], values[j]);
}

/** The column at those rows, as a result holds it. */
export function keysAt(column, rows) {
  if (ArrayBuffer.isView(column)) return gather(column, rows);
  const shown = sources.get(column)?.shown ?? column;
  return Array.from(rows, (row) => (row === NO_INDEX ? null : shown[row]));
}

const isList = (value) => ArrayBuffer.isView(value) || Array.isArray(value);
const isColumn = (value) => isList(value) || sources.has(value);

/** A column of a table, with its options beside its `keys`. */
export const withOptions = (column) => (isColumn(column) ? { keys: column } : column);

/** Compares two rows by a list of columns, each bare or with its options. */
export function tableComparator(columns) {
  const comparators = columns.map(withOptions).map((column) => rowComparator(column.keys, column));
  return (i, j) => {
    for (const compare of comparators) {
      const order = compare(i, j);
      if (order) return order;
    }
    return 0;
  };
}

function argsortBy(columns, { rows, skip = 0, limit = Infinity } = {}) {
  const { length } = withOptions(columns[0]).keys;
  const whole = Array.from(rows ?? range(length)).sort(tableComparator(columns));
  return Uint32Array.from(whole.slice(skip, skip + limit));
}

function sortBy({ keys: items, by, options }) {
  const columns = [by].flat().map((given) => {
    const { key, ...order } = typeof given === 'object' ? given : { key: given };
    const read = typeof key === 'function' ? key : (item) => item?.[key];
    return { keys: Array.from(items, (item) => read(item)), ...order };
  });
  return keysAt(items, argsortBy(columns, options));
}

function quantiles({ keys, qs, options = {} }) {
  const { rows = range(keys.length), shape, axis, offsets } = options;
  const values = valuesOf(keys, options);
  const shown = sources.get(keys)?.shown ?? values;
  const numbers = Float64Array.from(rows, (row) =>
    values[row] === null ? NaN : Number(shown[row]),
  );
  return reference({ op: 'quantiles', keys: numbers, qs, options: { shape, axis, offsets } });
}

/** Where each run of ties starts in a sorted list, and where the last ends. */
function runBounds(sorted, compare) {
  const startsRun = (at) => at === 0 || compare(sorted[at - 1], sorted[at]) !== 0;
  return Uint32Array.from([...range(sorted.length).filter(startsRun), sorted.length]);
}

function groupBy({ keys: columns, options }) {
  const rows = argsortBy(columns, options);
  const offsets = runBounds(rows, tableComparator(columns));
  const firsts = offsets.slice(0, -1).map((at) => rows[at]);
  return { rows, offsets, keys: columns.map((column) => keysAt(withOptions(column).keys, firsts)) };
}

function unique({ keys, options = {} }) {
  const groups = groupBy({ keys: [{ ...options, keys }], options });
  const starts = groups.offsets.slice(0, -1);
  return {
    values: groups.keys[0],
    counts: starts.map((start, run) => groups.offsets[run + 1] - start),
    indices: starts.map((start) => groups.rows[start]),
  };
}

/** Writes to `ranks` the rank of each position in `sorted`, given the bounds of its runs. */
export function ranksOf(sorted, bounds, ties, ranks) {
  for (let dense = 0; dense + 1 < bounds.length; dense++) {
    const [min, max] = [bounds[dense], bounds[dense + 1] - 1];
    const shared = { min, max, average: (min + max) / 2, dense }[ties];
    for (let ordinal = min; ordinal <= max; ordinal++) ranks[sorted[ordinal]] = shared ?? ordinal;
  }
  return ranks;
}

function rank({ keys, options = {} }) {
  const { rows = range(keys.length), ties = 'min' } = options;
  const [values, byValue] = [valuesOf(keys, options), valueComparator(options)];
  const compare = (i, j) => byValue(values[rows[i]], values[rows[j]]);
  const ranks = new Float64Array(rows.length).fill(NaN);
  for (const lane of layoutOf(rows.length, options).rows) {
    const sorted = lane.filter((position) => !isMissing(values[rows[position]])).sort(compare);
    ranksOf(sorted, runBounds(sorted, compare), ties, ranks);
  }
  return ranks;
}

/** Sorts the needles in among the keys. Arrow needles must have the type of the keys. */
function searchsorted({ keys, needles, options = {} }) {
  if (!isColumn(needles)) return searchsorted({ keys, needles: [needles], options })[0];
  const { rows = range(keys.length), side = 'left' } = options;
  const exact = valuesOf(keys, options);
  const shown = sources.has(needles) ? exact : (sources.get(keys)?.shown ?? exact);
  const held = Array.from(rows, (row) => (exact[row] === null ? null : shown[row]));
  const dtype = needles instanceof Uint16Array ? options.dtype : undefined;
  const hasNaN = !Array.isArray(keys) || options.nan;
  const sought = valuesOf(needles, { dtype, nan: 'last' });
  const values = [
    ...held,
    ...Array.from(sought, (it) => (Number.isNaN(it) && !hasNaN ? null : it)),
  ];
  const [compare, tie] = [valueComparator(options), side === 'left' ? -1 : 1];
  const places = new Uint32Array(needles.length);
  let before = 0;
  for (const at of range(values.length).sort(
    (i, j) => compare(values[i], values[j]) || tie * (i - j),
  )) {
    if (at < held.length) before += 1;
    else places[at - held.length] = before;
  }
  return places;
}

const OWN_REFERENCES = { sortBy, quantiles, groupBy, unique, rank, searchsorted };

export function columnReference(call) {
  const { op, keys, options = {} } = call;
  if (options.groups) {
    const { rows, offsets } = options.groups;
    const inOrder = columnReference({
      ...call,
      options: { ...options, groups: undefined, rows, offsets },
    });
    if (op !== 'rank') return inOrder;
    const byRow = new Float64Array(keys.length).fill(NaN);
    rows.forEach((row, at) => {
      byRow[row] = inOrder[at];
    });
    return byRow;
  }
  if (op === 'argsortBy') return argsortBy(keys, options);
  if (op in OWN_REFERENCES) return OWN_REFERENCES[op](call);

  const descending = op === 'topk' ? (options.largest ?? true) : options.descending;
  const compare = rowComparator(keys, { ...options, descending });
  const chosen = options.rows ?? range(keys.length);
  const { rows: lanes, place } = layoutOf(chosen.length, options);
  const k = keptOf(call, chosen.length);
  const indices = new Uint32Array(op === 'topk' ? lanes.length * k : chosen.length).fill(NO_INDEX);
  const origins = indices.slice();
  lanes.forEach((lane, r) => {
    const rows = lane.map((position) => chosen[position]);
    arrangeRow(call, rows.length, (i, j) => compare(rows[i], rows[j])).forEach((index, i) => {
      const to = op === 'topk' ? place(r, i, k) : lane[i];
      indices[to] = options.rows ? rows[index] : index;
      origins[to] = rows[index];
    });
  });

  if (op.startsWith('arg')) return indices;
  const moved = keysAt(keys, origins);
  if (op === 'sortByKey') return { keys: moved, values: keysAt(call.values, origins) };
  return op === 'sortWithIndices' || op === 'topk' ? { values: moved, indices } : moved;
}

/** Makes the call on a sorter or an entry, with some more options. */
export function invokeWith(sorter, call, more) {
  const options = { ...call.options, ...more };
  if (call.op === 'sortBy') return sorter.sortBy(call.keys, call.by, options);
  return invoke(sorter, { ...call, options });
}

/** A value in short, for the message of a failing test. */
export function brief(value) {
  if (sources.has(value)) return `${sources.get(value).name} x ${value.length}`;
  if (value?.type && value.data) return `Arrow type ${value.type.typeId} x ${value.length}`;
  if (value instanceof Intl.Collator) return JSON.stringify(value.resolvedOptions());
  if (value instanceof Date) return `Date(${value.getTime()})`;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const start = Array.from(value.slice(0, 8), brief).join(', ');
    return `${value.constructor.name}(${value.length}) [${start}]`;
  }
  if (typeof value === 'string')
    return JSON.stringify(value.length > 40 ? `...${value.slice(-40)}` : value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : `${value}`;
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${brief(field)}`);
  return `{ ${fields.join(', ')} }`;
}

/** Where a result first differs from what is expected, if it does. */
function difference(actual, expected, anyNaN) {
  if (actual?.constructor !== expected.constructor || actual.length !== expected.length)
    return `got ${brief(actual)}, expected ${brief(expected)}`;
  if (typeof expected === 'number')
    return actual === expected ? undefined : `got ${actual}, expected ${expected}`;
  if (expected.length === undefined) {
    return Object.keys({ ...actual, ...expected })
      .map((name) => [name, difference(actual[name], expected[name] ?? {}, anyNaN)])
      .find(([, found]) => found)
      ?.join(': ');
  }
  const byBits = ArrayBuffer.isView(expected) && !anyNaN;
  const [got, wanted] = byBits ? [bitsOf(actual), bitsOf(expected)] : [actual, expected];
  const at = wanted.findIndex(
    (value, i) => !Object.is(got[i], value) && (!isList(value) || difference(got[i], value)),
  );
  if (at < 0) return undefined;
  if (isList(wanted[at])) return `[${at}]: ${difference(got[at], wanted[at])}`;
  return `from ${at} got ${brief(actual.slice(at, at + 4))}, expected ${brief(expected.slice(at, at + 4))}`;
}

/** Typed arrays must match bit for bit, and plain ones hold the very same elements. */
export function assertColumnResult(call, actual, expected = columnReference(call)) {
  // A NaN that arithmetic made has no promised bits.
  const found = difference(actual, expected, ['quantiles', 'rank'].includes(call.op));
  if (found) throw new Error(`${brief(call)}\n${found}`);
}
