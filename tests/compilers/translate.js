// Builds the translator in src/, and runs it and the compilers that follow it.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ROOT, run } from '../../scripts/shell.js';

/** A folder of its own, since naga's features and profile here differ from the crate's. */
export const TARGET = join(ROOT, 'target', 'compilers');
/** The first errors say what is wrong, and an unrolled kernel repeats them for pages. */
const LINES_SHOWN = 30;

export async function buildTranslator() {
  await run(['cargo', 'build', '--package', 'translate'], { env: { CARGO_TARGET_DIR: TARGET } });
}

/**
 * Runs a compiler and returns what it printed, or throws that if it fails.
 * @param {string[]} command
 * @param {string} file the file that it reads or writes, beside which the log is kept
 * @param {NodeJS.ProcessEnv} [env]
 */
export async function compile([program = '', ...args], file, env) {
  // Not a pipe: Wine's server would inherit it, and hold it open until the last kernel is done.
  const logPath = `${file}.log`;
  const log = openSync(logPath, 'w');
  const child = spawn(program, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  const [code, signal] = await once(child, 'exit');
  const printed = readFileSync(logPath, 'utf8').trim();
  if (code === 0) return printed;
  // FXC's warnings come first, and could crowd out its errors.
  const lines = printed.split('\n').filter((line) => !line.includes(': warning X'));
  const start = lines.slice(0, LINES_SHOWN).join('\n');
  throw new Error(`${basename(program)} ended with ${signal ?? code} on ${file}\n${start}`);
}

/**
 * Translates a kernel, and returns the path of the result.
 * @param {string} kernel
 * @param {'spv' | 'metal' | 'fxc.hlsl' | 'dxc.hlsl'} extension
 */
export async function translate(kernel, extension) {
  const folder = join(TARGET, 'translated', basename(dirname(kernel)));
  mkdirSync(folder, { recursive: true });
  const output = join(folder, `${basename(kernel, '.wgsl')}.${extension}`);
  await compile([join(TARGET, 'debug', 'translate'), kernel, output], output);
  return output;
}
