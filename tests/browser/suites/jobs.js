import { createSorter, NO_INDEX } from 'wgsort';
import { columnReference } from '../../support/column-reference.js';
import { PATTERNS } from '../../support/patterns.js';
import { reference } from '../../support/reference.js';
import { assert, assertEqual, assertRejects, assertSame, assertThrows } from '../page/assert.js';
import {
  assertHolds,
  buffersOf,
  bytesOf,
  checkJob,
  download,
  FILLER,
  readArray,
  specOf,
  submit,
  upload,
} from '../page/buffers.js';
import {
  ALGORITHMS,
  blankLike,
  makeCall,
  mapArrays,
  ragged,
  SELECTIONS,
  SORTS,
} from '../page/calls.js';
import { guestSorter, ownSorter } from '../page/devices.js';
import { ON_HARDWARE } from '../page/settings.js';
import { watchDevice } from '../page/watched-device.js';

/** In software, compiling every kernel for a second device would take a minute. */
const jobSorter = ON_HARDWARE ? guestSorter : ownSorter;

const SHORT = 301;
const LONG = 40_001;

const flatCall = (random, op, length, fixed) =>
  makeCall(random, op, 'f32', { shape: [length] }, { pattern: 'hard', ...fixed });

/** What `out` must hold when only the first `count` keys take part. */
function expectedUnderCount(call, count) {
  const { shape, ...options } = call.options;
  const keys = call.keys.subarray(0, count);
  // As one ragged row, since a short one is padded or left alone, and is no error.
  const row = { ...options, offsets: [0, keys.length] };
  const head = reference({ ...call, keys, values: call.values?.subarray(0, count), options: row });
  return mapArrays(blankLike(reference(call)), (array, name) => {
    array.set(name ? head[name] : head);
    return array;
  });
}

/** A search in sorted keys, for needles that are partly among them. */
function searchCall(random, dtype, length, count, side) {
  const { keys: pool, options } = makeCall(
    random,
    'sort',
    dtype,
    { shape: [length + count] },
    { pattern: 'hard' },
  );
  const { shape, ...order } = options;
  const keys = reference({ op: 'sort', keys: pool.subarray(0, length), options: order });
  return { op: 'searchsorted', keys, needles: pool.slice(length), options: { ...order, side } };
}

const searchSpecOf = (call) => ({ ...specOf(call), needles: call.needles.length });

const searchBuffersOf = (device, { keys, needles }) => ({
  keys: upload(device, keys),
  needles: upload(device, needles),
  out: upload(device, blankLike(new Uint32Array(needles.length))),
});

export default {
  async 'every operation, on every layout'(random) {
    const sorter = await jobSorter();
    const layouts = [
      { shape: [SHORT] },
      { shape: [LONG] },
      { shape: [2, 513, 3], axis: 1 },
      ragged([0, 40, 5000, 0, 700]),
    ];
    for (const op of [...SORTS, ...SELECTIONS]) {
      for (const layout of layouts) await checkJob(sorter, makeCall(random, op, 'f32', layout));
    }
  },

  async 'narrow and wide data keep the rest of their last word'(random) {
    const sorter = await jobSorter();
    for (const [dtype, valueDtype] of [
      ['u8', 'f64'],
      ['f64', 'i16'],
    ]) {
      for (const inPlace of [false, true]) {
        await checkJob(
          sorter,
          makeCall(random, 'sortByKey', dtype, { shape: [SHORT] }, { valueDtype }),
          { inPlace },
        );
      }
    }
    await checkJob(sorter, makeCall(random, 'topk', 'bf16', { shape: [3, SHORT] }, { k: 5 }));
  },

  async 'sorts in place, with every algorithm'(random) {
    const sorter = await jobSorter();
    for (const algorithm of ALGORITHMS) {
      for (const op of ['sort', 'sortWithIndices', 'sortByKey']) {
        for (const length of [SHORT, LONG])
          await checkJob(sorter, flatCall(random, op, length, { algorithm }), { inPlace: true });
      }
    }
    // An odd number of passes ends in the other buffer.
    for (const keyBits of [0, 8, 24]) {
      await checkJob(sorter, makeCall(random, 'sortByKey', 'u32', { shape: [LONG] }, { keyBits }), {
        inPlace: true,
      });
    }
  },

  async 'all ranges may share one buffer'(random) {
    const sorter = await jobSorter();
    const { device } = sorter;
    for (const length of [SHORT, LONG]) {
      const call = flatCall(random, 'sortByKey', length);
      const expected = reference(call);
      const stride = Math.ceil((4 * length) / 256) * 256;
      const image = new Uint8Array(4 * stride + 256).fill(FILLER);
      const place = (array, offset) => image.set(bytesOf(array), offset);
      place(call.keys, 0);
      place(call.values, stride);
      place(Uint32Array.of(length), 4 * stride + 12);

      const buffer = upload(device, image);
      const [keys, values, outKeys, outValues] = [0, 1, 2, 3].map((at) => ({
        buffer,
        offset: at * stride,
      }));
      const count = { buffer, offset: 4 * stride + 12 };
      const job = await sorter.prepare(specOf(call));
      submit(device, (encoder) =>
        job.encode(encoder, { keys, values, count, out: { keys: outKeys, values: outValues } }),
      );
      job.destroy();
      place(expected.keys, 2 * stride);
      place(expected.values, 3 * stride);
      assertSame(
        await readArray(device, buffer, image, 'the buffer'),
        image,
        `the buffer at ${length}`,
      );
    }
  },

  async 'one job takes several buffers and counts in one submit'(random) {
    const sorter = await jobSorter();
    const { device } = sorter;
    for (const op of [...SORTS, ...SELECTIONS]) {
      for (const length of [SHORT, LONG]) {
        const first = flatCall(random, op, length, { k: 20, kth: 5 });
        const job = await sorter.prepare(specOf(first));
        const recordings = [length + 1, 0, 1, 7, length >> 1, 0xffffffff].map((count) => {
          const call = { ...first, keys: PATTERNS.hard('f32', length, random) };
          const expected = expectedUnderCount(call, count);
          const drawArguments = upload(device, Uint32Array.of(6, count, 0, 0));
          const buffers = {
            ...buffersOf(device, call, expected),
            count: { buffer: drawArguments, offset: 4 },
          };
          return { call: { ...call, count }, expected, buffers };
        });
        submit(device, (encoder) => {
          for (const { buffers } of recordings) job.encode(encoder, buffers);
        });
        job.destroy();
        for (const { call, expected, buffers } of recordings)
          await assertHolds(device, buffers.out, expected, call);
      }
    }
  },

  async 'top-k under a small count is padded'() {
    const sorter = await jobSorter();
    const { device } = sorter;
    const call = { op: 'topk', keys: Float32Array.of(1, 2, 3, 4), k: 3 };
    const expected = { values: Float32Array.of(2, 1, 0), indices: Uint32Array.of(1, 0, NO_INDEX) };
    const buffers = {
      ...buffersOf(device, call, expected),
      count: upload(device, Uint32Array.of(2)),
    };
    const job = await sorter.prepare(specOf(call));
    submit(device, (encoder) => job.encode(encoder, buffers));
    job.destroy();
    await assertHolds(device, buffers.out, expected, call);
  },

  async 'wrong offsets on the GPU write nothing outside out'(random) {
    const sorter = await jobSorter();
    const { device } = sorter;
    for (const op of ['sortWithIndices', 'argpartition', 'topk']) {
      const call = makeCall(random, op, 'f32', ragged([0, 40, 5000, 0, 700]), { k: 9 });
      const expected = reference(call);
      const job = await sorter.prepare(specOf(call));
      for (const offsets of [
        PATTERNS.random('u32', 6, random),
        Uint32Array.of(0, 0xffffffff, 0, 0xffffffff, 0, 0xffffffff),
        Uint32Array.of(0, 5740, 0, 5740, 0, 5740),
        call.options.offsets.toReversed(),
      ]) {
        const buffers = { ...buffersOf(device, call, expected), offsets: upload(device, offsets) };
        submit(device, (encoder) => job.encode(encoder, buffers));
        const reads = [];
        mapArrays(expected, (like, name) =>
          reads.push(readArray(device, name ? buffers.out[name] : buffers.out, like, op)),
        );
        await Promise.all(reads);
        assertSame(await readArray(device, buffers.keys, call.keys, op), call.keys, 'keys');
      }
      job.destroy();
    }
  },

  async 'misuse throws, records nothing and leaves the encoder usable'(random) {
    const sorter = await jobSorter();
    const { device } = sorter;
    const call = flatCall(random, 'sortWithIndices', SHORT);
    const expected = reference(call);
    const buffers = buffersOf(device, call, expected);
    const { keys, out } = buffers;
    const job = await sorter.prepare(specOf(call));
    const roomy = upload(device, new Uint32Array(4 * SHORT));
    const small = device.createBuffer({ size: 4 * SHORT - 4, usage: GPUBufferUsage.STORAGE });
    const vertices = device.createBuffer({ size: 4 * SHORT, usage: GPUBufferUsage.VERTEX });
    const at = (offset) => ({ buffer: roomy, offset });

    submit(device, (encoder) => {
      for (const [wrong, kind, word] of [
        [{ keys: undefined }, TypeError, 'keys'],
        [{ keys: call.keys }, TypeError, 'keys'],
        [{ keys: vertices }, TypeError, 'STORAGE'],
        [{ values: roomy }, TypeError, 'values'],
        [{ offsets: roomy }, TypeError, 'offsets'],
        [{ key: roomy }, TypeError, 'key'],
        [{ out: { values: out.values } }, TypeError, 'indices'],
        [{ keys: small }, RangeError, 'keys'],
        [{ keys: at(4) }, RangeError, '256'],
        [{ keys: at(-256) }, RangeError, '-256'],
        [{ keys: at(4096) }, RangeError, 'keys'],
        [{ count: at(2) }, RangeError, 'count'],
        [{ count: at(roomy.size) }, RangeError, 'count'],
        [{ keys: at(0), out: { ...out, values: at(256) } }, RangeError, 'overlap'],
        [{ keys: at(0), count: at(4 * SHORT + 4) }, RangeError, 'overlap'],
        [{ out: { ...out, indices: keys } }, RangeError, 'overlap'],
        [{ out: { values: roomy, indices: roomy } }, RangeError, 'overlap'],
      ]) {
        assertThrows(() => job.encode(encoder, { ...buffers, ...wrong }), kind, word);
      }
      assertThrows(() => job.encode(undefined, buffers), TypeError, 'encoder');
    });
    await assertHolds(device, out, blankLike(expected), call);

    submit(device, (encoder) => {
      assertThrows(() => job.encode(encoder, { ...buffers, keys: small }), RangeError);
      job.encode(encoder, buffers);
    });
    await assertHolds(device, out, expected, call);
    job.destroy();
    submit(device, (encoder) => assertThrows(() => job.encode(encoder, buffers), 'destroyed'));
  },

  async 'a search, on each side and of narrow and wide keys'(random) {
    const sorter = await jobSorter();
    const { device } = sorter;
    for (const [dtype, length, count] of [
      ['f32', LONG, SHORT],
      ['f32', SHORT, LONG],
      ['f32', 0, 3],
      ['f32', 3, 0],
      ['f64', SHORT, SHORT],
      ['bf16', SHORT, SHORT],
      ['i8', SHORT, SHORT],
    ]) {
      for (const side of [undefined, 'right']) {
        const call = searchCall(random, dtype, length, count, side);
        const buffers = searchBuffersOf(device, call);
        const job = await sorter.prepare(searchSpecOf(call));
        submit(device, (encoder) => job.encode(encoder, buffers));
        job.destroy();
        await assertHolds(device, buffers.out, columnReference(call), call);
        for (const name of ['keys', 'needles'])
          await assertHolds(device, buffers[name], call[name], call);
      }
    }
  },

  async 'a count limits the keys of a search, not its needles'(random) {
    const sorter = await jobSorter();
    const { device } = sorter;
    const call = searchCall(random, 'f32', SHORT, SHORT, 'right');
    const job = await sorter.prepare(searchSpecOf(call));
    const recordings = [0, 1, 150, SHORT + 1, 0xffffffff].map((count) => ({
      expected: columnReference({ ...call, keys: call.keys.subarray(0, count) }),
      buffers: {
        ...searchBuffersOf(device, call),
        count: { buffer: upload(device, Uint32Array.of(6, count)), offset: 4 },
      },
    }));
    submit(device, (encoder) => {
      for (const { buffers } of recordings) job.encode(encoder, buffers);
    });
    job.destroy();
    for (const { buffers, expected } of recordings)
      await assertHolds(device, buffers.out, expected, call);
  },

  async "particles are sorted by cell, and each cell's start is found, in one submit"(random) {
    const sorter = await jobSorter();
    const { device } = sorter;
    const [cellCount, alive] = [1024, LONG - 5000];
    // Every third cell stays empty.
    const cells = Uint32Array.from({ length: LONG }, () => (3 * random.below(2 * 341)) >> 1);
    const starts = new Uint32Array(cellCount + 1);
    for (const cell of cells.subarray(0, alive)) starts[cell + 1] += 1;
    for (let cell = 1; cell <= cellCount; cell++) starts[cell] += starts[cell - 1];

    const spec = { dtype: 'u32', shape: [LONG] };
    const sort = await sorter.prepare({ ...spec, op: 'sortByKey' });
    const search = await sorter.prepare({ ...spec, op: 'searchsorted', needles: starts.length });
    const [keys, values, needles, out, count] = [
      cells,
      PATTERNS.rising('u32', LONG),
      PATTERNS.rising('u32', starts.length),
      blankLike(starts),
      Uint32Array.of(alive),
    ].map((array) => upload(device, array));
    submit(device, (encoder) => {
      sort.encode(encoder, { keys, values, count, out: { keys, values } });
      search.encode(encoder, { keys, needles, count, out });
    });
    for (const job of [sort, search]) job.destroy();
    assertSame(await readArray(device, out, starts, 'the starts'), starts, 'the starts');
  },

  async 'misuse of a search is refused'(random) {
    const sorter = await jobSorter();
    const { device } = sorter;
    const call = searchCall(random, 'f32', SHORT, SHORT);
    const [spec, buffers] = [searchSpecOf(call), searchBuffersOf(device, call)];
    for (const [wrong, kind, word] of [
      [{ needles: undefined }, TypeError, 'needles'],
      [{ needles: call.needles }, TypeError, 'needles'],
      [{ needles: 1.5 }, RangeError, 'needles'],
      [{ needles: 2 ** 27 + 1 }, RangeError, 'needles'],
      [{ side: 'middle' }, TypeError, 'middle'],
      [{ segments: 2 }, TypeError, 'segments'],
      [{ shape: [7, 43] }, RangeError, 'shape'],
      [{ op: 'sort' }, TypeError, 'needles'],
    ]) {
      await assertRejects(() => sorter.prepare({ ...spec, ...wrong }), kind, word);
    }
    assertEqual(sorter.explain(spec).dispatches, 1, 'dispatches');

    const job = await sorter.prepare(spec);
    const small = device.createBuffer({ size: 4 * SHORT - 4, usage: GPUBufferUsage.STORAGE });
    submit(device, (encoder) => {
      for (const [wrong, kind, word] of [
        [{ needles: undefined }, TypeError, 'needles'],
        [{ values: small }, TypeError, 'values'],
        [{ needles: small }, RangeError, 'needles'],
        [{ out: small }, RangeError, 'out'],
        [{ out: buffers.keys }, RangeError, 'overlap'],
      ]) {
        assertThrows(() => job.encode(encoder, { ...buffers, ...wrong }), kind, word);
      }
      job.encode(encoder, buffers);
    });
    job.destroy();
    await assertHolds(device, buffers.out, columnReference(call), call);
  },

  async "it is a good guest on the app's device"(random) {
    const real = (await guestSorter()).device;
    const used = [];
    const device = watchDevice(real, (method, proceed) => {
      used.push(method);
      return proceed();
    });
    const appErrors = [];
    const handler = (event) => {
      event.preventDefault();
      appErrors.push(event.error.message);
    };
    real.onuncapturederror = handler;
    const sorter = await createSorter({ device, backend: 'gpu' });
    assertEqual(sorter.device, device, 'sorter.device');

    // The app's own mistakes, made while the sorter is at work, must reach the app.
    const call = flatCall(random, 'sortByKey', LONG);
    let settled = false;
    const preparing = Promise.all([sorter.prepare(specOf(call)), sorter.sort(call.keys)]).finally(
      () => {
        settled = true;
      },
    );
    let mistakes = 0;
    for (; !settled && mistakes < 20; mistakes++) {
      real.createBuffer({ size: 4, usage: 0, label: 'a mistake' });
      await new Promise((resolve) => setTimeout(resolve));
    }
    const [job] = await preparing;

    const expected = reference(call);
    const buffers = buffersOf(real, call, expected);
    used.length = 0;
    submit(real, (encoder) => job.encode(encoder, buffers));
    const forbidden = used.filter((method) =>
      /submit|createBuffer|mapAsync|Pipeline|WorkDone/.test(method),
    );
    assertEqual(forbidden.join(), '', 'what encode called');
    await assertHolds(real, buffers.out, expected, call);

    sorter.destroy();
    assertEqual(sorter.stats().gpuBytes, 0, 'gpuBytes after destroy');
    submit(real, (encoder) => assertThrows(() => job.encode(encoder, buffers), 'destroyed'));
    assert(!used.includes('device.destroy'), "the app's device was destroyed");
    assert(await download(real, buffers.keys), "the app's buffers are gone");
    assertEqual(real.onuncapturederror, handler, "the app's handler");
    assertEqual(appErrors.length, mistakes, `errors that reached the app (${appErrors.at(-1)})`);
    real.onuncapturederror = null;
  },
};
