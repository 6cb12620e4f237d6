// Puts naga's HLSL through Microsoft's two compilers, under Wine.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { describe, test } from 'node:test';
import { attempt, run } from '../../scripts/shell.js';
import { direct3dTools } from '../../scripts/toolchain.js';
import { fixture, kernels, listed } from './kernels.js';
import { buildTranslator, compile, TARGET, translate } from './translate.js';

const LIBRARIES = { fxc: 'd3dcompiler_47.dll', dxc: 'dxcompiler.dll' };
const SUBGROUP_OPERATION = /\bsubgroup[A-Z]\w*\(|@builtin\((subgroup_|num_subgroups)/;

const { mingw, wine, server, env, libraries } = await direct3dTools();
const caller = join(TARGET, 'direct3d.exe');
await buildTranslator();
await run([mingw, '-Wall', '-Werror', 'tests/compilers/direct3d.c', '-o', caller]);
const paths = kernels('direct3d.txt');
// By default Wine's server ends with its last program, and drops one that is just starting.
// This fails, harmlessly, while the server of an earlier run is still up.
await attempt([server, '--persistent=30'], { env, isQuiet: true });

/**
 * Compiles a kernel, and returns the seconds that took.
 * @param {'fxc' | 'dxc'} compiler
 * @param {string} kernel
 */
async function check(compiler, kernel) {
  const hlsl = await translate(kernel, `${compiler}.hlsl`);
  const library = join(libraries, LIBRARIES[compiler]);
  const printed = await compile([wine, caller, compiler, library, hlsl], hlsl, env);
  // Wine may have printed notices before it.
  return Number(printed.split('\n').at(-1));
}

test('FXC rejects a barrier that depends on a function with an early return', () =>
  assert.rejects(check('fxc', fixture('early_return')), /error X3663/));

test('DXC rejects arrays of a type and of its alias that are declared in a loop', () =>
  assert.rejects(check('dxc', fixture('arrays_in_loop')), /error: redefinition of 'ZeroValue/));

for (const compiler of /** @type {const} */ (['dxc', 'fxc'])) {
  describe(compiler.toUpperCase(), { concurrency: availableParallelism() }, () => {
    for (const kernel of paths) {
      // With FXC, wgpu offers no subgroups.
      if (compiler === 'fxc' && SUBGROUP_OPERATION.test(readFileSync(kernel, 'utf8'))) continue;
      test(`${compiler} compiles ${basename(kernel)}`, async (t) => {
        t.diagnostic(`${await check(compiler, kernel)} s in the compiler`);
      });
    }
  });
}

// The lines above time FXC beside other work, and on kernels that a device with FXC may not get.
for (const small of listed('small-merge.txt')) {
  test('FXC compiles the heaviest kernels of a device without subgroups', async (t) => {
    const unit = await check('fxc', small);
    t.diagnostic(`${unit} s for a merge tile of five keys a thread`);
    for (const kernel of kernels('fxc.txt')) {
      const ratio = (await check('fxc', kernel)) / unit;
      t.diagnostic(`${ratio.toFixed(1)} times that for ${basename(kernel)}`);
    }
  });
}
