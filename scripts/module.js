// Compiles the crate to a WebAssembly module and its glue.

import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { run } from './shell.js';
import { wasmEnvironment } from './toolchain.js';

const TARGET = 'wasm32-unknown-unknown';

/**
 * Writes `wgsort_bg.wasm` and `wgsort.js` to the folder.
 * @param {{ folder: string, feature: string }} module
 * @param {boolean} isQuick Skips optimisation.
 */
export async function compileModule({ folder, feature }, isQuick) {
  const env = await wasmEnvironment();
  // A panic names its source file, which would otherwise publish the builder's home folder.
  const flags = JSON.stringify([`--remap-path-prefix=${homedir()}=~`]);
  const library = ['--package=wgsort-wasm', `--target=${TARGET}`, `--features=wgsort/${feature}`];
  const profile = [
    `--profile=${isQuick ? 'dev' : 'web'}`,
    `--config=target.${TARGET}.rustflags=${flags}`,
  ];
  await run(['cargo', 'build', ...library, ...profile], { env });

  fs.mkdirSync(folder, { recursive: true });
  const built = join(env.CARGO_TARGET_DIR, TARGET, isQuick ? 'debug' : 'web', 'wgsort_wasm.wasm');
  const output = [
    '--target=web',
    '--omit-default-module-path',
    '--out-name=wgsort',
    `--out-dir=${folder}`,
  ];
  await run(['wasm-bindgen', ...output, built], { env });
  if (isQuick) return;
  const wasm = join(folder, 'wgsort_bg.wasm');
  await run(['wasm-opt', '-Oz', '--strip-debug', '--strip-producers', wasm, '-o', wasm], { env });
}
