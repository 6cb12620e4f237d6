// Counts the registers that Mesa's compiler spills in the kernels that a Mali GPU gets.

import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { describe, test } from 'node:test';
import { maliTools } from '../../scripts/mali.js';
import { run } from '../../scripts/shell.js';
import { kernels, listed } from './kernels.js';
import { buildTranslator, compile, TARGET, translate } from './translate.js';

/** As many as a merge tile of five keys a thread has had. */
const MOST_SPILLS = 4;

const { build, emulate } = await maliTools();
const caller = join(TARGET, 'statistics');
await buildTranslator();
await run([...build, '-Wall', '-Werror', 'tests/compilers/statistics.c', '-o', caller]);
const paths = kernels('mali.txt');

/** @param {string} kernel */
async function spillsOf(kernel) {
  const spirv = await translate(kernel, 'spv');
  const printed = await compile([...emulate, caller, spirv], spirv);
  assert.match(printed, /Device: Mali/);
  return Number(printed.match(/^Spills: (\d+)/m)?.[1]);
}

describe('Mali-G610', { concurrency: availableParallelism() }, () => {
  for (const kernel of listed('large-merge.txt')) {
    test('the large merge tile of other GPUs would spill', async () =>
      assert.ok((await spillsOf(kernel)) > MOST_SPILLS));
  }
  for (const kernel of paths) {
    test(`${basename(kernel)} hardly spills`, async (t) => {
      const spills = await spillsOf(kernel);
      t.diagnostic(`${spills} spills`);
      assert.ok(spills <= MOST_SPILLS, `${spills} spills`);
    });
  }
});
