// Inputs as people hold them, and `out`.

import { PATTERNS } from '../../support/patterns.js';
import { invoke, reference } from '../../support/reference.js';
import {
  assert,
  assertEqual,
  assertRejects,
  assertResult,
  assertSame,
  check,
  checkBothBackends,
} from '../page/assert.js';
import { bytesOf } from '../page/buffers.js';
import { blankLike, makeCall, mapArrays, OPS, ragged } from '../page/calls.js';
import { ownSorter } from '../page/devices.js';

const BACKENDS = ['gpu', 'cpu'];
const LENGTH = 301;

/** A copy of the array in the middle of `buffer`, at an offset that is not a whole word if it can be. */
function viewIn(buffer, array, Type = array.constructor) {
  const view = new Type(buffer, 3 * array.BYTES_PER_ELEMENT, array.length);
  bytesOf(view).set(bytesOf(array));
  return view;
}

const room = (array) => array.byteLength + 64;
const frame = document.body.appendChild(document.createElement('iframe')).contentWindow;

const HOLDERS = {
  'a view at an offset': (array) => viewIn(new ArrayBuffer(room(array)), array),
  'shared memory': (array) => viewIn(new SharedArrayBuffer(room(array)), array),
  'resizable memory': (array) =>
    viewIn(new ArrayBuffer(room(array), { maxByteLength: 2 * room(array) }), array),
  'growable shared memory': (array) =>
    viewIn(new SharedArrayBuffer(room(array), { maxByteLength: 2 * room(array) }), array),
  "another module's WASM memory": (array) =>
    viewIn(new WebAssembly.Memory({ initial: 1 }).buffer, array),
  'another realm': (array) =>
    viewIn(new frame.ArrayBuffer(room(array)), array, frame[array.constructor.name]),
};

/** The call with every typed array in it replaced. */
function rehoused(value, hold) {
  if (ArrayBuffer.isView(value)) return hold(value);
  if (Array.isArray(value)) return value.map((item) => rehoused(item, hold));
  return typeof value === 'object' ? mapArrays(value, (item) => rehoused(item, hold)) : value;
}

function withOptions(call, options) {
  return { ...call, options: { ...call.options, ...options } };
}

function* everyCall(random) {
  for (const op of OPS) yield makeCall(random, op, 'f32', { shape: [LENGTH] });
  yield makeCall(random, 'sortByKey', 'i16', { shape: [LENGTH] }, { valueDtype: 'u8' });
  yield makeCall(random, 'argsort', 'f32', ragged([100, 0, 201]));
}

async function checkHolder(hold, random) {
  const sorter = await ownSorter();
  for (const call of everyCall(random)) {
    const expected = reference(call);
    for (const backend of BACKENDS) {
      const held = withOptions(rehoused(call, hold), { backend });
      const result = await invoke(sorter, held);
      assertResult(call, result, expected);
      mapArrays(result, (array) => {
        const { buffer, byteLength } = array;
        assert(array instanceof Object, 'the result is from another realm');
        assert(
          buffer.byteLength === byteLength && !buffer.resizable,
          'the result does not own plain memory',
        );
        structuredClone(buffer, { transfer: [buffer] });
      });
      if (call.op !== 'argsortBy') assertSame(held.keys, call.keys, 'the input');

      const out = rehoused(blankLike(expected), hold);
      assertEqual(
        await invoke(sorter, withOptions(held, { out })),
        out,
        'what the call resolves to',
      );
      assertResult(call, out, expected);
      mapArrays(out, ({ buffer, byteOffset, byteLength }) => {
        const around = [
          new Uint8Array(buffer, 0, byteOffset),
          new Uint8Array(buffer, byteOffset + byteLength),
        ];
        assert(!around.some((bytes) => bytes.some(Boolean)), 'bytes around out were written');
      });
    }
  }
}

export default {
  ...Object.fromEntries(
    Object.entries(HOLDERS).map(([name, hold]) => [
      `inputs and out in ${name}`,
      (random) => checkHolder(hold, random),
    ]),
  ),

  async 'Uint8ClampedArray keeps its type'() {
    await checkBothBackends(await ownSorter(), {
      op: 'sort',
      keys: Uint8ClampedArray.of(255, 0, 7),
    });
  },

  async 'shape, offsets and qs may be plain or typed arrays'(random) {
    const sorter = await ownSorter();
    const keys = PATTERNS.hard('f32', 12, random);
    for (const options of [
      { shape: Int32Array.of(3, 4) },
      { offsets: [0, 5, 12] },
      { offsets: Int32Array.of(0, 5, 12) },
      { offsets: Float64Array.of(0, 5, 12) },
      { offsets: BigInt64Array.of(0n, 5n, 12n) },
    ]) {
      await checkBothBackends(sorter, {
        op: 'quantiles',
        keys,
        qs: Float32Array.of(0.1, 0.5),
        options,
      });
    }
  },

  async 'out may be the input that it replaces'(random) {
    const sorter = await ownSorter();
    for (const backend of BACKENDS) {
      for (const op of ['sort', 'partition', 'sortByKey']) {
        const call = makeCall(random, op, 'f32', { shape: [LENGTH] });
        const { keys, values } = call;
        await check(sorter, withOptions(call, { out: values ? { keys, values } : keys }), {
          backend,
        });
      }
    }
  },

  async "with zeros: 'signed' it is the built-in sort"(random) {
    const sorter = await ownSorter();
    const keys = PATTERNS.hard('f32', LENGTH, random).map((key) => (Number.isNaN(key) ? NaN : key));
    await checkBothBackends(
      sorter,
      { op: 'sort', keys, options: { zeros: 'signed' } },
      keys.toSorted(),
    );
  },

  async 'an out that is detached or shrunk during the call is a TypeError'(random) {
    const sorter = await ownSorter();
    const keys = PATTERNS.random('u32', LENGTH, random);
    for (const spoil of [(buffer) => buffer.transfer(), (buffer) => buffer.resize(8)]) {
      const buffer = new ArrayBuffer(keys.byteLength, { maxByteLength: keys.byteLength });
      const out = { values: blankLike(keys), indices: new Uint32Array(buffer) };
      const pending = sorter.sortWithIndices(keys, { out });
      spoil(buffer);
      await assertRejects(() => pending, TypeError, 'out');
      assertSame(out.values, blankLike(keys), 'the other array of out');
    }
  },

  async 'an input that is detached during the call harms no other call'(random) {
    const sorter = await ownSorter();
    const call = makeCall(random, 'sort', 'f32', { shape: [LENGTH] });
    const doomed = call.keys.slice();
    const outcome = sorter.sort(doomed).catch((error) => error);
    const other = invoke(sorter, call);
    doomed.buffer.transfer();
    const settled = await outcome;
    assert(settled instanceof TypeError || settled.length === LENGTH, `the call gave ${settled}`);
    assertResult(call, await other);
  },
};
