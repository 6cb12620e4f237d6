import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after } from 'node:test';
import { promisify, stripVTControlCharacters } from 'node:util';

const ENV = { ...process.env, NEXT_TELEMETRY_DISABLED: '1', DENO_NO_UPDATE_CHECK: '1' };

/** An empty folder outside the checkout, where nothing resolves to the checkout's own files. */
export function scratchFolder(context = { after }) {
  const folder = mkdtempSync(join(tmpdir(), 'wgsort-'));
  context.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function copyApp(folder) {
  cpSync(new URL('app', import.meta.url), folder, { recursive: true });
  return folder;
}

/** Runs a command, which must exit by itself with code 0, and returns what it printed. */
export async function output(cwd, [program, ...args], { env, timeout = 300_000 } = {}) {
  try {
    const { stdout } = await promisify(execFile)(program, args, {
      cwd,
      env: { ...ENV, ...env },
      timeout,
    });
    return stdout.trim();
  } catch (error) {
    throw new Error(`${error.killed ? 'Timed out. ' : ''}${error.message}${error.stdout}`);
  }
}

/** Starts a program that runs until the test ends, along with any process that it starts. */
export function start(context, cwd, [program, ...args], env) {
  const child = spawn(program, args, {
    cwd,
    env: { ...ENV, ...env },
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  context.after(async () => {
    if (child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
    await exited;
  });
  return child;
}

/** Starts a server on loopback, and returns the address that it prints. */
export async function startServer(context, cwd, command) {
  for await (const line of createInterface(start(context, cwd, command).stdout)) {
    const [url] = stripVTControlCharacters(line).match(/http:\/\/127\.0\.0\.1:\d+/) ?? [];
    if (url) return url;
  }
  throw new Error(`${command.join(' ')} ended without serving`);
}
