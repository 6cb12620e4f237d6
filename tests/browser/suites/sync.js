// The entry `wgsort/sync`.

import * as sync from 'wgsort/sync';
import { DTYPES } from '../../support/patterns.js';
import { invoke, reference } from '../../support/reference.js';
import { assert, assertEqual, assertResult, assertSame, assertThrows } from '../page/assert.js';
import { blankLike, makeCall, OPS, randomCall } from '../page/calls.js';

export default {
  'random calls give the reference, also through out'(random) {
    for (let round = 0; round < 400; round++) {
      const call = randomCall(random, 3000);
      const expected = reference(call);
      const out = blankLike(expected);
      assertResult(call, invoke(sync, call), expected);
      assertEqual(invoke(sync, { ...call, options: { ...call.options, out } }), out, 'the result');
      assertResult(call, out, expected);
    }
  },

  'long rows of every key type'(random) {
    const first = random.below(OPS.length);
    DTYPES.forEach((dtype, at) => {
      const call = makeCall(random, OPS[(first + at) % OPS.length], dtype, { shape: [140_001] });
      assertResult(call, invoke(sync, call));
    });
  },

  'a few winners of a long row, in every order'(random) {
    for (let round = 0; round < 24; round++) {
      const [dtype, k] = [random.pick(['f32', 'f32', 'f64', 'i16']), 1 + random.below(32)];
      const call = makeCall(random, 'topk', dtype, { shape: [33_001] }, { k });
      assertResult(call, invoke(sync, call));
    }
  },

  'it throws where the others reject, and goes on working'() {
    const keys = Int8Array.of(3, 1, 2);
    assertThrows(() => sync.sort(3), TypeError, 'keys is 3');
    assertThrows(() => sync.sort(keys, {}, 1), TypeError, 'extra argument');
    assertThrows(
      () => sync.sort(keys, { offsets: [0, 2, 1, 3], out: keys }),
      RangeError,
      'offsets[2]',
    );
    assertThrows(() => sync.argsortBy([keys], { rows: Uint32Array.of(3) }), RangeError, 'rows[0]');
    for (const [name, value] of [
      ['backend', 'cpu'],
      ['algorithm', 'radix'],
      ['signal', AbortSignal.abort()],
    ]) {
      assertThrows(() => sync.sort(keys, { [name]: value }), TypeError, name, 'wgsort/sync');
    }
    const huge = new Float64Array(2 ** 27);
    let error;
    try {
      sync.sortByKey(huge, huge);
    } catch (thrown) {
      error = thrown;
    }
    assert(error instanceof sync.SortError && error.code === 'out-of-memory', `it threw ${error}`);
    assertSame(keys, Int8Array.of(3, 1, 2), 'the keys');
    assertSame(sync.sort(keys), Int8Array.of(1, 2, 3), 'a later call');
  },

  'a getter among the options may itself sort'() {
    const options = {
      get descending() {
        return sync.sort(Int8Array.of(2, 1))[0] === 1;
      },
    };
    assertSame(sync.sort(Int8Array.of(4, 6, 5), options), Int8Array.of(6, 5, 4), 'the result');
  },
};
