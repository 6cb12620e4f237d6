import * as wgsort from 'wgsort';
import {
  assert,
  assertEqual,
  assertRejects,
  assertSame,
  assertThrows,
  check,
} from '../page/assert.js';
import { guestSorter, ownSorter } from '../page/devices.js';

const {
  argsort,
  argsortBy,
  argpartition,
  createSorter,
  partition,
  quantiles,
  sort,
  sortByKey,
  topk,
} = wgsort;

const keys = Float32Array.of(3, 1, 2, 6, 5, 4);
const words = Uint32Array.from(keys);

function detached() {
  const array = keys.slice();
  array.buffer.transfer();
  return array;
}

/** Each row is a call, and words that its message must have. */
async function allReject(kind, rows) {
  for (const [start, ...phrases] of rows) await assertRejects(start, kind, ...phrases);
  assertSame(keys, Float32Array.of(3, 1, 2, 6, 5, 4), 'the input');
  assertSame(await sort(keys), Float32Array.of(1, 2, 3, 4, 5, 6), 'the next call');
}

export default {
  'the package exports what it promises, and no more'() {
    const calls =
      'argpartition argsort argsortBy columnOf createSorter groupBy keep partition quantiles rank searchsorted sort sortBy sortByKey sortWithIndices topk unique updateOrder';
    assertEqual(Object.keys(wgsort).join(' '), `NO_INDEX SortError ${calls}`, 'exports');
    assertEqual(wgsort.NO_INDEX, 0xffffffff, 'NO_INDEX');
  },

  'what is not a column is a TypeError': () =>
    allReject(TypeError, [
      [() => sort(), 'keys', 'undefined'],
      [() => sort(null), 'keys', 'null'],
      [() => sort([3, {}, 2]), 'keys', '1'],
      [() => sort(keys.buffer), 'keys'],
      [() => sort(new DataView(keys.buffer)), 'keys'],
      [() => sort(detached()), 'keys', 'detached'],
      [() => sortByKey(keys, 'abcdef'), 'values'],
      [() => sortByKey(keys, detached()), 'values', 'detached'],
      [() => quantiles(keys, 0.5), 'qs', '0.5'],
      [() => argsortBy(keys), 'columns'],
      [() => argsortBy([keys, 'abcdef']), 'columns[1]', 'abcdef'],
      [() => argsortBy([{ keys, validity: words }]), 'validity', 'Uint8Array'],
      [() => argsortBy([keys], { rows: Int32Array.of(0) }), 'rows', 'Uint32Array'],
    ]),

  'a wrong option is a TypeError': () =>
    allReject(TypeError, [
      [() => sort(keys, (a, b) => b - a), 'options'],
      [() => sort(keys, 1), 'options', '1'],
      [() => sort(keys, undefined, { descending: true }), 'extra argument'],
      [() => topk(keys, 1, undefined, { largest: false }), 'extra argument'],
      [() => sort(keys, { shape: [6n] }), 'shape[0]', '6n'],
      [() => sort(keys, { offsets: [0, 6n] }), 'offsets[1]', '6n'],
      [() => quantiles(keys, [1n]), 'qs[0]', '1n'],
      [() => argsortBy([keys], { offsets: [0.5] }), 'offsets', 'argsortBy'],
      [() => argsortBy([keys], { descending: true }), 'descending', 'on a column'],
      [() => sort(keys, { reverse: true }), 'reverse'],
      [() => sort(keys, { descending: 'yes' }), 'descending', 'yes'],
      [() => sort(keys, { nan: 'middle' }), 'nan', 'middle', 'last'],
      [() => sort(keys, { zeros: 'apart' }), 'zeros', 'apart', 'signed'],
      [() => sort(keys, { backend: 'tpu' }), 'backend', 'tpu', 'cpu'],
      [() => sort(keys, { algorithm: 'quick' }), 'algorithm', 'quick', 'radix'],
      [() => sort(keys, { dtype: 'bf16' }), 'dtype', 'bf16'],
      [() => sort(keys, { keyBits: 8 }), 'keyBits', 'unsigned'],
      [() => sort(keys, { largest: true }), 'largest'],
      [() => topk(keys, 1, { descending: true }), 'descending'],
      [() => partition(keys, 1, { algorithm: 'radix' }), 'algorithm'],
      [() => quantiles(keys, [0.5], { nan: 'last' }), 'nan'],
      [() => argsortBy([keys], { shape: [6] }), 'shape'],
      [() => argsortBy([{ keys, nulls: 'middle' }]), 'nulls', 'middle'],
      [() => argsortBy([{ keys, reverse: true }]), 'reverse'],
      [() => sort(keys, { shape: [6], offsets: [0, 6] }), 'offsets', 'shape'],
      [() => sort(keys, { out: words }), 'out', 'Float32Array'],
      [() => topk(keys, 6, { out: { values: keys.slice() } }), 'indices'],
    ]),

  'a number that does not fit is a RangeError': () =>
    allReject(RangeError, [
      [() => sort(keys, { shape: [4, 2] }), 'shape', '4, 2', '6'],
      [() => sort(keys, { shape: [1.5, 4] }), 'shape', '1.5'],
      [() => sort(keys, { shape: [-2, -3] }), 'shape', '-2'],
      [() => sort(keys, { shape: [] }), 'shape'],
      [() => sort(keys, { shape: [6, ...Array(32).fill(1)] }), 'shape', '32'],
      // The product is 6 modulo 2^32.
      [() => sort(keys, { shape: [2 ** 31 + 3, 2] }), 'shape'],
      [() => sort(keys, { shape: [2, 3], axis: 2 }), 'axis', '2'],
      [() => sort(keys, { shape: [2, 3], axis: -3 }), 'axis', '-3'],
      [() => sort(keys, { axis: NaN }), 'axis', 'NaN'],
      [() => sort(keys, { offsets: [] }), 'offsets'],
      [() => sort(keys, { offsets: [1, 6] }), 'offsets', '1'],
      [() => sort(keys, { offsets: [0, 4, 3, 6] }), 'offsets', '3'],
      [() => sort(keys, { offsets: Uint32Array.of(0, 5) }), 'offsets', '5', '6'],
      [() => sort(keys, { offsets: [0, 2.5, 6] }), 'offsets', '2.5'],
      [() => sort(keys, { offsets: [0, 2 ** 32 + 6] }), 'offsets'],
      [() => sort(words, { keyBits: 33 }), 'keyBits', '33', '32'],
      [() => topk(keys, 4, { shape: [2, 3] }), 'k', '4', '3'],
      [() => topk(keys, -1), 'k', '-1'],
      [() => partition(keys, 6), 'kth', '6'],
      [() => argpartition(keys, -7), 'kth', '-7'],
      [() => quantiles(keys, [0.5, 1.01]), 'qs', '1.01'],
      [() => quantiles(keys, [NaN]), 'qs', 'NaN'],
      [() => sortByKey(keys, words.subarray(1)), 'values', '5', '6'],
      [() => argsort(keys, { out: new Uint32Array(7) }), 'out', '7', '6'],
      [() => argsortBy([keys, words.subarray(1)]), 'columns[1]', '5'],
      [() => argsortBy([{ keys, validity: new Uint8Array(1) }]), 'columns[0]', 'validity'],
      [() => argsortBy([keys], { rows: Uint32Array.of(0, 6) }), 'rows', '6'],
    ]),

  'empty input is still checked': () =>
    allReject(RangeError, [
      [() => sort(new Float32Array(0), { shape: [0, 4], axis: 2 }), 'axis'],
      [() => topk(new Float32Array(0), 5, { shape: [0, 4] }), 'k', '5'],
    ]),

  'an input or a result past 2^27 elements is refused': () =>
    allReject(RangeError, [
      [() => sort(new Uint8Array(2 ** 27 + 1)), 'keys', '134217729'],
      [() => topk(keys, 2 ** 26 + 1, { offsets: [0, 3, 6] }), 'k'],
    ]),

  async 'an option set to undefined is absent'() {
    const options = { shape: undefined, offsets: undefined, largest: undefined, out: undefined };
    assertSame(await argsort(keys, options), Uint32Array.of(1, 2, 0, 5, 4, 3), 'argsort');
  },

  async 'createSorter checks its options'() {
    const { device } = await guestSorter();
    await allReject(TypeError, [
      [() => createSorter({ device, gpu: navigator.gpu }), 'device', 'gpu'],
      [() => createSorter({ device: {} }), 'device'],
      [() => createSorter({ gpu: 1 }), 'gpu', '1'],
      [() => createSorter({ backend: 'tpu' }), 'backend', 'tpu'],
      [() => createSorter({ subgroup: false }), 'subgroup'],
      [() => createSorter('gpu'), 'options'],
    ]);
  },

  async 'data past one binding is too large for a job, and is refused before any allocation'() {
    const sorter = await guestSorter();
    const { gpuBytes } = sorter.stats();
    const shape = [sorter.device.limits.maxStorageBufferBindingSize / 4 + 1];
    await assertRejects(() => sorter.prepare({ op: 'sort', dtype: 'u32', shape }), 'too-large');
    await assertRejects(() => sorter.sort(new Uint32Array(shape[0])), 'too-large');
    assertEqual(sorter.info.fallbackReason, null, 'info.fallbackReason');
    assert(sorter.stats().gpuBytes <= gpuBytes, 'a refused call took GPU memory');
    await check(sorter, { op: 'sort', keys });
  },

  async 'a message offers only what would be right'() {
    const sorter = await ownSorter();
    const ragged = { op: 'sort', shape: [6], offsets: [0, 6], segments: 1 };
    for (const [call, ending] of [
      [() => sorter.prepare({ op: 'x' }), "'topk', 'searchsorted'"],
      [() => argsortBy([keys], { x: 1 }), 'names are backend, rows, skip, limit, signal, out'],
      [() => partition(keys, 1.5, { offsets: [0, 6] }), 'must be a whole number'],
      [() => Array.fromAsync(sorter.trace(keys, ragged)), 'a trace takes offsets alone'],
    ]) {
      const { message } = await call().catch((error) => error);
      assert(message?.endsWith(ending), `${call} gave ${message}`);
    }
  },

  async 'a spec is checked like a call'() {
    const sorter = await ownSorter();
    const spec = { op: 'sort', dtype: 'f32', shape: [8] };
    for (const [wrong, kind, word] of [
      [{ op: 'quantiles' }, TypeError, 'op'],
      [{ dtype: undefined }, TypeError, 'dtype'],
      [{ k: 3 }, TypeError, 'k'],
      [{ offsets: [0, 8] }, TypeError, 'offsets'],
      [{ op: 'topk', shape: [2, 4], k: 5 }, RangeError, 'k'],
      [{ shape: [2 ** 27 + 1] }, RangeError, 'shape'],
      [{ segments: 2, shape: [2, 4] }, RangeError, '[2, 4]'],
      [{ segments: 1.5 }, RangeError, 'segments'],
    ]) {
      await assertRejects(() => sorter.prepare({ ...spec, ...wrong }), kind, word);
      assertThrows(() => sorter.explain({ ...spec, ...wrong }), kind, word);
    }
    await assertRejects(() => sorter.prepare(spec, 0), TypeError, 'options');
  },
};
