// Validates naga's SPIR-V, and checks the types in its MSL with a C++ compiler.

import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { describe, test } from 'node:test';
import { ROOT } from '../../scripts/shell.js';
import { ensureSpirvValAndGxx } from '../../scripts/toolchain.js';
import { fixture, kernels } from './kernels.js';
import { buildTranslator, compile, translate } from './translate.js';

const STAND_IN = join(ROOT, 'tests', 'compilers', 'metal');

await ensureSpirvValAndGxx();
await buildTranslator();
const paths = kernels('all.txt');

/** @param {string} kernel */
async function checkSpirv(kernel) {
  const spirv = await translate(kernel, 'spv');
  await compile(['spirv-val', '--target-env', 'vulkan1.1', spirv], spirv);
}

/** @param {string} kernel */
async function checkMetal(kernel) {
  const metal = await translate(kernel, 'metal');
  // No warnings, since each of Metal's attributes would draw one.
  const flags = ['-fsyntax-only', '-std=c++20', '-w', '-I', STAND_IN, '-x', 'c++'];
  await compile(['g++', ...flags, metal], metal, { LC_ALL: 'C' });
}

test('spirv-val rejects an array that is passed as its alias', () =>
  assert.rejects(checkSpirv(fixture('array_alias')), /OpFunctionCall Argument .* does not match/));

test('g++ rejects an array that is passed as its alias', () =>
  assert.rejects(checkMetal(fixture('array_alias')), /error: .*convert.*'Pair'/));

for (const [language, check] of Object.entries({ 'SPIR-V': checkSpirv, MSL: checkMetal })) {
  describe(language, { concurrency: availableParallelism() }, () => {
    for (const kernel of paths) test(`${basename(kernel)} as ${language}`, () => check(kernel));
  });
}
