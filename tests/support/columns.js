// Seeded typed and plain columns, and valid calls on any column. Loads in Node and in a page.

import {
  columnReference,
  isMissing,
  keysAt,
  kindOf,
  valuesOf,
  withOptions,
} from './column-reference.js';
import { ARRAY_TYPES, DTYPES, PATTERNS } from './patterns.js';

export const listOf = (length, valueAt) => Array.from({ length }, (_, at) => valueAt(at));

/** A random unsigned bigint. */
export function randomBits(random, bits) {
  let value = 0n;
  for (let got = 0; got < bits; got += 32) value = (value << 32n) | BigInt(random.word());
  return BigInt.asUintN(bits, value);
}

const joined = (pieces, longest) => (random) =>
  listOf(random.below(longest + 1), () => random.pick(pieces)).join('');

/** The ends of each length in UTF-8, and the range above the surrogates that UTF-16 misplaces. */
const CODE_POINTS = [...'\0\x01az\x7f\x80\xff\u07ff\u0800\ud7ff\ue000\ufeff\ufffd\uffff'].concat(
  ...['\u{10000}', '\u{1f680}', '\u{10ffff}'],
);
/** Halves meet at random, so some form pairs. */
const HALVES = ['\ud800', '\ud83d', '\udbff', '\udc00', '\ude80', '\udfff'];
/** Letters that locales order or equate differently. 'é' is here both composed and not. */
const LETTERS = [...'aAäÄåbcChiIıİoöøsßzZé -_0129', 'e\u0301', 'ch', 'ss', '10', '\u00ad', '中'];
/** These end on either side of where a machine word does. */
const PREFIXES = [3, 4, 7, 8, 9, 12, 16, 17, 70].map((length) => 'p/'.repeat(35).slice(0, length));

/** Each draws one string. These are well formed, so Arrow can hold them. */
export const TEXT = {
  ascii: joined([...'abcdefghijklmnopqrstuvwxyzABC 019'], 14),
  words: joined(LETTERS, 6),
  unicode: joined(CODE_POINTS, 6),
  'trailing NULs': (random) => random.pick(['', 'a', 'abcdefg']) + '\0'.repeat(random.below(11)),
  'shared prefixes': (random) => random.pick(PREFIXES) + TEXT.unicode(random),
  'one prefix': (random) => `https://example.org/é/items/${random.below(1e6)}`,
  numerals: (random) => random.pick(['', '', '-', '0', 'v1.']) + random.below(2000),
};

const EDGES = [0, -0, 0.5, Number.MIN_VALUE, 2 ** 31, 2 ** 32, 2 ** 53, 2 ** 63, 2 ** 64, 1e308];
const signed = (random, value) => (random.below(2) ? -value : value);
/** Where doubles, and then 64 bits, stop holding every integer. */
const nearPower = (random, powers) =>
  signed(random, 2n ** BigInt(random.pick(powers)) + BigInt(random.below(5) - 2));

/** Each draws one value of a kind that `quantiles` takes. */
export const QUANTITIES = {
  booleans: (random) => random.below(2) === 1,
  'small integers': (random) => random.below(300) - 100,
  'wide integers': (random) => signed(random, random.word()),
  numbers: (random) =>
    signed(random, random.below(4) ? random.word() / 997 : random.pick([...EDGES, Infinity])),
  '64-bit bigints': (random) =>
    random.below(2) ? BigInt.asIntN(64, randomBits(random, 64)) : nearPower(random, [0, 53, 62]),
  'any bigints': (random) => nearPower(random, [0, 53, 63, 64, 128, 1023, 1024, 1100]),
  'numbers and bigints': (random) => {
    const value = nearPower(random, [0, 1, 52, 53, 54, 63, 64, 100, 1024]);
    return random.pick([value, value, Number(value), Number(value) + 0.5, -0]);
  },
  dates: (random) =>
    new Date(signed(random, random.below(9) ? random.word() * 999 : random.pick([0, 1, 8.64e15]))),
};

const UNMIXED = {
  ...QUANTITIES,
  ...TEXT,
  'lone surrogates': joined([...HALVES, 'a', '\ud7ff', '\ue000', '\ufffd', '\uffff'], 5),
};
const DRAWS = Object.values(UNMIXED);

/** Each draws one element of a plain array. */
export const PLAIN = {
  ...UNMIXED,
  mixed: (random) => random.pick(DRAWS)(random),
  // Equal once coerced, so only their kinds tell them apart.
  lookalikes: (random) =>
    random.pick([Boolean, Number, BigInt, String, (time) => new Date(time)])(random.below(3)),
};

export const COLLATORS = {
  en: new Intl.Collator('en'),
  sv: new Intl.Collator('sv'),
  cs: new Intl.Collator('cs'),
  'de phone book': new Intl.Collator('de-u-co-phonebk'),
  'tr without case': new Intl.Collator('tr', { sensitivity: 'accent' }),
  'base letters': new Intl.Collator('en', { sensitivity: 'base' }),
  numeric: new Intl.Collator('en', { numeric: true }),
  'upper first': new Intl.Collator('da', { caseFirst: 'upper' }),
  'no punctuation': new Intl.Collator('en', { ignorePunctuation: true }),
  // It needs its `this`, and answers in fractions, which a cast to an integer would make ties.
  'longest first': {
    step: -0.001,
    compare(a, b) {
      return this.step * (a.length - b.length);
    },
  },
  'code units': { compare: (a, b) => (a < b ? -Infinity : a > b ? 2 ** 32 : 0) },
};

/** `length` results of `draw`, with at most `distinct` different ones. */
export function drawn(
  random,
  draw,
  length,
  distinct = random.pick([1, 3, 40, Infinity, Infinity]),
) {
  if (distinct === Infinity) return listOf(length, () => draw(random));
  const choices = listOf(distinct, () => draw(random));
  return listOf(length, () => random.pick(choices));
}

/** How many rows in a hundred are null. */
export const nullPercent = (random) => random.pick([0, 0, 0, 2, 20, 20, 20, 90, 100]);

export function validityOf(random, length, percent = nullPercent(random)) {
  return Uint8Array.from({ length }, () =>
    random.below(100) < percent ? 0 : random.pick([1, 1, 2, 255]),
  );
}

/** A plain array of a kind in `PLAIN`, with every form of null. */
export function plainColumn(random, kind, length, { distinct, nulls = nullPercent(random) } = {}) {
  const keys = drawn(random, PLAIN[kind], length, distinct);
  for (let row = 0; row < length; row++) {
    if (random.below(100) >= nulls) continue;
    if (random.below(5)) keys[row] = random.pick([null, undefined, NaN, new Date(NaN)]);
    else delete keys[row];
  }
  return keys;
}

// The generators below give a *source*: `{ keys, quantities?, validity?, dtype? }`, where
// `quantities` says that `quantiles` takes the keys.

export function plainSource(random, length, kind = random.pick(Object.keys(PLAIN)), spread = {}) {
  return {
    keys: plainColumn(random, kind, length, spread),
    quantities: kind in QUANTITIES,
    ...(random.below(6) === 0 && { validity: validityOf(random, length, 20) }),
  };
}

const HOST_DTYPES = DTYPES.filter((dtype) => ARRAY_TYPES[dtype]);

export function typedSource(random, length, dtype = random.pick(HOST_DTYPES)) {
  return {
    keys: PATTERNS[random.pick(['hard', ...Object.keys(PATTERNS)])](dtype, length, random),
    quantities: true,
    ...(dtype === 'bf16' && { dtype }),
    ...(random.below(4) && { validity: validityOf(random, length) }),
  };
}

/** Leaves out about half of the fields, so that the defaults are tested too. */
const someOf = (random, fields) =>
  Object.fromEntries(Object.entries(fields).filter(() => random.below(2)));

const keyOrder = (random) =>
  someOf(random, {
    descending: random.pick([true, true, false]),
    nulls: random.pick(['first', 'first', 'last']),
    collator: random.pick(Object.values(COLLATORS)),
  });

const floatOrder = (random) =>
  someOf(random, {
    nan: random.pick(['largest', 'first', 'last']),
    zeros: random.pick(['equal', 'signed']),
  });

/** Row numbers in no order, with repeats: a few, or more than the column has. */
export function randomRows(random, length) {
  const count = length && random.below(random.pick([8, length, length + (length >> 1)]) + 1);
  return Uint32Array.from({ length: count }, () => random.below(length));
}

export function randomOffsets(random, length) {
  const cuts = listOf(random.below(7), () => random.below(length + 1));
  return [0, ...cuts.sort((a, b) => a - b), length];
}

const someRows = (random, length) => random.below(3) === 0 && { rows: randomRows(random, length) };

const STYLES = ['flat', 'flat', 'shape', 'offsets', 'rows', 'rows and offsets', 'groups'];

/** Options that say which keys form rows, and the length of those rows. */
function randomLayout(random, length, styles) {
  const style = random.pick(styles);
  if (style === 'groups') {
    const keys = [Int8Array.from({ length }, () => Math.clz32(random.word()))];
    const groups = columnReference({
      op: 'groupBy',
      keys,
      options: { ...someRows(random, length) },
    });
    return { layout: { groups }, width: 2 + (length >> 3) };
  }
  if (style === 'shape') {
    const side = random.pick([2, 3, 4, 5, 7].filter((side) => length % side === 0)) ?? 1;
    const [shape, axis] = [[side, length / side], random.pick([0, 1, -1])];
    return { layout: { shape, axis }, width: shape.at(axis) };
  }
  const layout = style.startsWith('rows') ? { rows: randomRows(random, length) } : {};
  const count = layout.rows?.length ?? length;
  if (!style.endsWith('offsets')) return { layout, width: count };
  // Longer than some of the rows, so that top-k pads and `kth` misses.
  return { layout: { ...layout, offsets: randomOffsets(random, count) }, width: 2 + (count >> 2) };
}

export const COLUMN_OPS = [
  ...['sort', 'argsort', 'sortWithIndices', 'sortByKey'],
  ...['partition', 'argpartition', 'topk', 'quantiles'],
  ...['unique', 'rank', 'searchsorted'],
];

export const TIES = ['min', 'max', 'average', 'dense', 'ordinal'];

/** The calls that take a source. */
export const opsFor = ({ quantities }) =>
  COLUMN_OPS.filter((op) => quantities || op !== 'quantiles');

/** Some of the keys, which may be among those at `rows` or not. An Arrow vector comes whole. */
function ownNeedles(random, keys, rows, own) {
  if (!ArrayBuffer.isView(keys) && !Array.isArray(keys)) return keys;
  const count = keys.length && random.pick([0, 1, 2, 7, keys.length, 2 * keys.length]);
  const needles = keysAt(
    keys,
    Uint32Array.from({ length: count }, () => random.below(keys.length)),
  );
  if (!Array.isArray(keys)) return needles;
  // Keys of one kind refuse needles of another.
  const values = valuesOf(keys, own);
  const kinds = new Set(
    Array.from(rows, (row) => values[row])
      .filter((value) => !isMissing(value))
      .map(kindOf),
  );
  return needles.filter(
    (needle) => kinds.size !== 1 || isMissing(needle) || kinds.has(kindOf(needle)),
  );
}

/** A search in some rows of a source. These are put in order by `rows`, or copied in order. */
export function searchCall(random, { keys, quantities: _, ...own }, { needles, flat } = {}) {
  const order = { ...own, ...keyOrder(random), ...floatOrder(random) };
  const chosen = flat || random.below(3) === 0 ? undefined : randomRows(random, keys.length);
  const rows = columnReference({ op: 'argsort', keys, options: { ...order, rows: chosen } });
  const call = { op: 'searchsorted', needles: needles ?? ownNeedles(random, keys, rows, own) };
  const options = { ...order, side: random.pick([undefined, 'left', 'right', 'right']) };
  if (random.below(2) || !(ArrayBuffer.isView(keys) || Array.isArray(keys)))
    return { ...call, keys, options: { ...options, rows } };
  const validity = own.validity && keysAt(own.validity, rows);
  return { ...call, keys: keysAt(keys, rows), options: { ...options, validity } };
}

/** A call of `op` on a source, with random options. `flat` keeps to one row of all the keys. */
export function columnCall(random, op, source, { flat = false } = {}) {
  if (op === 'searchsorted') return searchCall(random, source, { flat });
  const { keys, quantities: _, ...own } = source;
  const { length } = keys;
  const styles = flat ? ['flat'] : op === 'unique' ? ['flat', 'rows'] : STYLES;
  const { layout, width } = randomLayout(random, length, styles);
  const options = { ...own, ...layout };
  if (op === 'quantiles') return { op, keys, qs: [0.5, 0, 1, random.below(1000) / 999], options };

  const { descending, nulls, collator } = keyOrder(random);
  Object.assign(options, floatOrder(random), { collator });
  if (op === 'rank') {
    const ties = random.pick([undefined, ...TIES]);
    return { op, keys, options: { ...options, nan: undefined, descending, ties } };
  }
  if (op === 'topk') {
    Object.assign(options, someOf(random, { largest: false, sorted: false }));
    return { op, keys, k: random.below(random.pick([width, Math.min(width, 20)]) + 1), options };
  }
  const call = { op, keys, options: { ...options, descending, nulls } };
  if (op.endsWith('partition')) call.kth = width && random.below(2 * width) - width;
  if (op === 'sortByKey') {
    call.values = random.below(2)
      ? PATTERNS.random(random.pick(['u8', 'f32', 'f64']), length, random)
      : listOf(length, (row) => (row % 7 ? { row } : undefined));
  }
  return call;
}

/** `rows`, `skip` and `limit`, or some of them. Pages may run past the end. */
function randomPage(random, length) {
  return {
    ...someRows(random, length),
    ...someOf(random, {
      skip: random.pick([0, 1, random.below(length + 3), random.below(length + 3)]),
      limit: random.pick([0, 1, 10, 100, random.below(length + 3), Infinity]),
    }),
  };
}

/** An `argsortBy` or a `groupBy` of sources of one length. */
export function tableCall(random, sources, op = random.pick(['argsortBy', 'groupBy'])) {
  const keys = sources.map(({ quantities: _, ...own }) => {
    const column = { ...own, ...keyOrder(random), ...floatOrder(random) };
    return Object.keys(own).length === 1 && random.below(4) === 0 ? own.keys : column;
  });
  const choose = op === 'groupBy' ? someRows : randomPage;
  return { op, keys, options: { ...choose(random, sources[0].keys.length) } };
}

/** The same call on columns that `sorter` keeps. Of several, `isKept` may leave some as they are. */
export async function keptCall(sorter, call, isKept = () => true) {
  const keep = async ({ keys, validity, collator, dtype, ...others }) => ({
    ...others,
    keys: await sorter.keep(keys, { validity, collator, dtype }),
  });
  if (call.op !== 'argsortBy' && call.op !== 'groupBy') {
    const { keys, ...options } = await keep({ ...call.options, keys: call.keys });
    return { ...call, keys, options };
  }
  const columns = call.keys.map(async (column) => {
    if (!isKept()) return column;
    const kept = await keep(withOptions(column));
    return column === withOptions(column) ? kept : kept.keys;
  });
  return { ...call, keys: await Promise.all(columns) };
}

/** A `sortBy` of objects that have a property for each plain column. Some items are null. */
export function objectsCall(random, columns) {
  const { length } = columns[0];
  const items = listOf(length, (row) => {
    if (random.below(30) === 0) return random.pick([null, undefined]);
    const item = { row };
    for (const [at, column] of columns.entries()) if (row in column) item[`c${at}`] = column[row];
    return item;
  });
  const by = columns.map((_, at) => {
    const key = random.pick([`c${at}`, `c${at}`, (item) => item?.[`c${at}`]]);
    return random.below(3) ? { key, ...keyOrder(random) } : key;
  });
  const options = randomPage(random, length);
  return {
    op: 'sortBy',
    keys: items,
    by: by.length === 1 && random.below(2) ? by[0] : by,
    options,
  };
}
