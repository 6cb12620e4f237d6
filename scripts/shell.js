// Running other programs. Only Node's own modules here: this loads before `npm install` has run.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** @typedef {{ env?: NodeJS.ProcessEnv, cwd?: string, isQuiet?: boolean }} Where */

/** @param {string} message */
export function say(message) {
  // On stderr, because `npm pack --json` runs the build and prints its own result on stdout.
  console.error(`wgsort: ${message}`);
}

/**
 * Ends the script with a message and no stack trace.
 * @param {string} message
 * @returns {never}
 */
export function stop(message) {
  say(message);
  process.exit(1);
}

/**
 * Runs a program with its output shown, and says whether it succeeded.
 * @param {string[]} command
 * @param {Where} [where]
 */
export async function attempt(command, { env, cwd = ROOT, isQuiet } = {}) {
  const [program = '', ...args] = command;
  say(command.join(' '));
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: isQuiet ? 'ignore' : 'inherit',
  });
  try {
    const [code] = await once(child, 'exit');
    return code === 0;
  } catch (error) {
    say(`could not start ${program}: ${error}`);
    return false;
  }
}

/**
 * Runs a program with its output shown, and ends the script if it fails.
 * @param {string[]} command
 * @param {Where} [where]
 */
export async function run(command, where) {
  if (!(await attempt(command, where))) stop(`${command.slice(0, 2).join(' ')} failed`);
}

/**
 * What a program prints, or '' if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 */
export function outputOf(program, ...args) {
  const { status, stdout } = spawnSync(program, args, { cwd: ROOT, encoding: 'utf8' });
  return status === 0 ? stdout.trim() : '';
}

/**
 * The full path of the first of these programs that is on PATH.
 * @param {string[]} programs
 */
export function findOnPath(...programs) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return programs.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** The browser that tests and benchmarks drive, if there is one. */
export function findChromium() {
  return process.env.CHROME_BIN ?? findOnPath('chromium', 'chromium-browser', 'google-chrome');
}

/**
 * Packs dist/ as it stands into a folder, and returns the tarball's path.
 * @param {string} folder
 */
export function pack(folder) {
  const printed = outputOf('npm', 'pack', '--ignore-scripts', '--pack-destination', folder);
  if (!printed) stop('npm pack failed');
  return join(folder, printed.split('\n').at(-1) ?? '');
}
