// Makes valid calls of every kind.

import { DTYPES, PATTERNS } from '../../support/patterns.js';
import { product } from '../../support/reference.js';

export const SORTS = ['sort', 'argsort', 'sortWithIndices', 'sortByKey'];
export const SELECTIONS = ['partition', 'argpartition', 'topk'];
export const OPS = [...SORTS, ...SELECTIONS, 'quantiles', 'argsortBy'];
export const ALGORITHMS = ['bitonic', 'merge', 'radix'];

export function ragged(lengths) {
  const offsets = new Uint32Array(lengths.length + 1);
  lengths.forEach((length, row) => {
    offsets[row + 1] = offsets[row] + length;
  });
  return { offsets };
}

function randomOrder(random) {
  return {
    nan: random.pick(['largest', 'first', 'last']),
    zeros: random.pick(['equal', 'signed']),
    descending: random.pick([false, true]),
  };
}

function makeColumn(random, dtype, length, pattern = random.pick(Object.keys(PATTERNS))) {
  return { keys: PATTERNS[pattern](dtype, length, random), ...(dtype === 'bf16' && { dtype }) };
}

export function makeTable(random, dtypes, length) {
  const flags = () => Uint8Array.from({ length }, () => random.pick([0, 1, 1, 255]));
  const keys = dtypes.map((dtype, at) => ({
    // Ties in the earlier columns let the later ones decide.
    ...makeColumn(random, dtype, length, at + 1 < dtypes.length ? 'extremes' : 'hard'),
    ...randomOrder(random),
    ...(random.below(2) && { validity: flags(), nulls: random.pick(['first', 'last']) }),
  }));
  const rows = Uint32Array.from({ length: (length >> 1) + (length & 1) }, () =>
    random.below(length),
  );
  return { op: 'argsortBy', keys, options: random.below(2) ? { rows } : {} };
}

/**
 * A call of `op` over `layout`, which is `{ shape, axis? }` or `{ offsets }`. What `fixed` leaves
 * open is drawn at random.
 */
export function makeCall(random, op, dtype, layout, fixed = {}) {
  const { shape, axis = -1, offsets } = layout;
  const length = offsets ? offsets.at(-1) : product(shape);
  if (op === 'argsortBy') return makeTable(random, [dtype, dtype], length);

  const rowLength = offsets ? Math.ceil(length / Math.max(offsets.length - 1, 1)) : shape.at(axis);
  const {
    pattern,
    valueDtype = 'u32',
    k = random.below(rowLength + 1),
    kth = rowLength && random.below(2 * rowLength) - rowLength,
    qs = [0.5, 0, 1, random.below(1000) / 999],
    ...chosen
  } = fixed;
  const { keys, ...dtypeOption } = makeColumn(random, dtype, length, pattern);
  const options = { ...layout, ...dtypeOption };
  if (op === 'quantiles') return { op, keys, qs, options };

  const { descending, ...order } = randomOrder(random);
  const direction =
    op === 'topk' ? { largest: descending, sorted: random.pick([true, false]) } : { descending };
  const call = { op, keys, options: { ...options, ...order, ...direction, ...chosen } };
  if (op === 'topk') call.k = k;
  if (op.endsWith('partition')) call.kth = kth;
  if (op === 'sortByKey') call.values = PATTERNS.random(valueDtype, length, random);
  return call;
}

function randomLayout(random, longest) {
  // Short lengths are as likely as long ones, and each has its own kernels.
  const upTo = (limit) => random.below(1 + Math.ceil(limit ** (random.below(101) / 100)));
  const rows = 1 + random.below(6);
  return random.pick([
    () => ({ shape: [upTo(longest)] }),
    () => ({ shape: [rows, upTo(longest / rows)] }),
    () => ({ shape: [2, upTo(longest / rows / 2), rows], axis: 1 }),
    () => ragged(Array.from({ length: rows }, () => upTo(longest / 2))),
  ])();
}

export function randomCall(random, longest, dtypes = DTYPES) {
  return makeCall(random, random.pick(OPS), random.pick(dtypes), randomLayout(random, longest));
}

/** Arrays shaped like `result`, with every byte set to a value that no test expects. */
export function blankLike(result) {
  return mapArrays(result, (array) => {
    const blank = new array.constructor(array.length);
    new Uint8Array(blank.buffer).fill(0xa5);
    return blank;
  });
}

/** Applies `change` to a result's one array, or to each of its fields. */
export function mapArrays(result, change) {
  if (ArrayBuffer.isView(result)) return change(result);
  return Object.fromEntries(
    Object.entries(result).map(([name, array]) => [name, change(array, name)]),
  );
}
