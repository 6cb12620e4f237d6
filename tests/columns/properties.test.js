// Random calls on typed and plain columns give what the built-in stable sort does.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CASES } from '../support/column-cases.js';
import { assertColumnResult, columnReference, invokeWith } from '../support/column-reference.js';
import {
  COLLATORS,
  columnCall,
  listOf,
  objectsCall,
  opsFor,
  PLAIN,
  plainColumn,
  plainSource,
  tableCall,
  typedSource,
} from '../support/columns.js';
import { check, ENTRIES, randomTest } from './harness.js';

const KINDS = Object.keys(PLAIN);
const shortLength = (random) => random.below(random.pick([4, 20, 70, 300, 300, 1500]));
const anySource = (random, length) => random.pick([typedSource, plainSource])(random, length);

async function checkEachOp(random, source) {
  for (const op of opsFor(source)) await check(columnCall(random, op, source));
}

test('the cases with known answers', async () => {
  for (const { call, expected } of Object.values(CASES).flat()) await check(call, expected);
});

randomTest('typed arrays with validity', async (random) => {
  for (let round = 0; round < 120; round++)
    await checkEachOp(random, typedSource(random, shortLength(random)));
});

for (const kind of KINDS) {
  randomTest(`plain arrays of ${kind}`, async (random) => {
    for (let round = 0; round < 16; round++)
      await checkEachOp(random, plainSource(random, shortLength(random), kind));
  });
}

randomTest('a column whose last row is of another kind', async (random) => {
  for (const first of KINDS) {
    for (const last of KINDS) {
      const keys = [...plainColumn(random, first, random.pick([30, 70])), PLAIN[last](random)];
      await check(columnCall(random, 'sortWithIndices', { keys }, { flat: true }));
    }
  }
});

for (const [name, collator] of Object.entries(COLLATORS)) {
  randomTest(`the collator ${name}`, async (random) => {
    for (const kind of ['words', 'numerals', 'ascii', 'lone surrogates', 'mixed']) {
      const keys = plainColumn(random, kind, 600, {
        distinct: random.pick([50, Infinity]),
        nulls: 5,
      });
      await check({
        op: 'argsort',
        keys,
        options: { collator, descending: random.below(2) === 1 },
      });
      // Only strings that truly tie leave it to the second column.
      await check({ op: 'argsortBy', keys: [{ keys, collator }, listOf(600, (row) => -row)] });
    }
  });
}

randomTest('argsortBy and groupBy of several columns', async (random) => {
  for (let round = 0; round < 400; round++) {
    const length = shortLength(random);
    await check(
      tableCall(
        random,
        listOf(1 + random.below(4), () => anySource(random, length)),
      ),
    );
  }
});

randomTest('sortBy of objects', async (random) => {
  for (let round = 0; round < 400; round++) {
    const length = shortLength(random);
    const column = () => plainColumn(random, random.pick(KINDS), length);
    await check(objectsCall(random, listOf(1 + random.below(3), column)));
  }
});

/** Arrays shaped like a result, or undefined if it holds a plain array. */
function outFor(result) {
  if (ArrayBuffer.isView(result)) return result.slice().reverse();
  const fields = Object.entries(result);
  if (Array.isArray(result) || fields.some(([, array]) => Array.isArray(array))) return undefined;
  return Object.fromEntries(fields.map(([name, array]) => [name, outFor(array)]));
}

randomTest('out receives any result that is typed', async (random) => {
  let checked = 0;
  while (checked < 300) {
    const source = anySource(random, shortLength(random));
    const op = random.pick([...opsFor(source), 'argsortBy']);
    const call =
      op === 'argsortBy' ? tableCall(random, [source], op) : columnCall(random, op, source);
    const expected = columnReference(call);
    if (op === 'unique' || !outFor(expected)) continue;
    for (const entry of Object.values(ENTRIES)) {
      const out = outFor(expected);
      assert.equal(await invokeWith(entry, call, { out }), out);
      assertColumnResult(call, out, expected);
    }
    checked += 1;
  }
});

randomTest('out may be the keys that have nulls, or the rows', async (random) => {
  for (const entry of Object.values(ENTRIES)) {
    const sort = columnCall(random, 'sort', typedSource(random, 500), { flat: true });
    const rows = Uint32Array.from({ length: 300 }, () => random.below(500));
    const keys = plainColumn(random, 'words', 500);
    for (const [call, out] of [
      [sort, sort.keys],
      [{ op: 'argsort', keys, options: { rows } }, rows],
      [{ op: 'argsortBy', keys: [{ keys, descending: true }], options: { rows } }, rows],
    ]) {
      const expected = columnReference(call);
      await invokeWith(entry, call, { out });
      assertColumnResult(call, out, expected);
    }
  }
});
