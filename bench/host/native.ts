// The peers that run outside the browser. Each takes its cases as arguments, and prints a line of JSON for each.

import { execFile, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { findOnPath } from '../../scripts/shell.js';
import { raggedOffsets } from '../inputs.js';
import { type Contender, callsPerSample, METHOD, type Result, type Work } from '../measure.js';

const PATIENCE_MS = 120_000;

/** The command that runs a peer, or why there is none. */
export type Program = string[] | Result;

async function compileCub(peers: string, card: string): Promise<Program> {
  if (!findOnPath('nvcc')) return { absent: 'nvcc is not on PATH' };
  const source = join(peers, 'cub.cu');
  const run = promisify(execFile);
  const compiler = (await run('nvcc', ['--version'])).stdout;
  // Staged headers come before the toolkit's own.
  const cccl = join(peers, 'cccl');
  const hasCccl = fs.existsSync(cccl);
  const digest = createHash('sha256').update(card + compiler);
  for (const file of ['cub.cu', 'keys.cuh', ...(hasCccl ? ['cccl/cub/version.cuh'] : [])]) {
    digest.update(fs.readFileSync(join(peers, file)));
  }
  const cache = join(homedir(), '.cache', 'wgsort');
  const binary = join(cache, `cub-${digest.digest('hex').slice(0, 16)}`);
  if (!fs.existsSync(binary)) {
    fs.mkdirSync(cache, { recursive: true });
    const include = hasCccl ? ['-I', cccl] : [];
    await run('nvcc', ['-O3', '-std=c++17', '-arch=native', ...include, source, '-o', binary]);
  }
  return [binary];
}

/** `card` is the NVIDIA GPU's name, if there is one. */
export async function programOf(
  peer: Contender<'nativePeer'>,
  folder: string,
  card?: string,
): Promise<Program> {
  const peers = join(folder, 'peers');
  if (peer === 'lampshade') {
    const binary = join(peers, 'lampshade-peer');
    if (!fs.existsSync(binary)) return { absent: 'it was not built: that needs cargo' };
    // A copy to another machine may have lost the mode.
    fs.chmodSync(binary, 0o755);
    return [binary];
  }
  if (!card) return { absent: 'there is no NVIDIA GPU' };
  if (peer === 'CUB') return compileCub(peers, card).catch((error) => ({ error: `${error}` }));
  if (!findOnPath('python3')) return { absent: 'python3 is not on PATH' };
  return ['python3', join(peers, 'torch_peer.py')];
}

function argumentOf(peer: Contender<'nativePeer'>, work: Work, temporary: string): string {
  const { op, dtype, shape, axis = 1, k = 0, pattern = 'random', ragged } = work;
  const calls = callsPerSample(work);
  if (peer === 'torch') {
    const matrix = shape.length === 1 ? [1, ...shape] : shape;
    return [op, matrix, axis, k, calls].join();
  }
  if (peer === 'lampshade') return [op, shape, calls].join();
  if (!ragged) return [op, dtype, pattern, shape, k, calls].join();
  const file = join(temporary, ragged);
  fs.writeFileSync(file, raggedOffsets(work));
  return [op, dtype, pattern, shape, k, calls, file].join();
}

/** One result for each of `works`, in order. */
export async function runPeer(
  peer: Contender<'nativePeer'>,
  program: Program,
  works: Work[],
  smoke: boolean,
): Promise<Result[]> {
  if (!Array.isArray(program)) return works.map(() => program);
  const temporary = fs.mkdtempSync(join(tmpdir(), 'wgsort-bench-'));
  const [command = '', ...first] = program;
  const method = smoke ? [0, 1] : [METHOD.warmMs, METHOD.samples];
  const cases = works.map((work) => argumentOf(peer, work, temporary));
  const child = spawn(command, [...first, ...method.map(String), ...cases], {
    timeout: PATIENCE_MS,
  });
  let complaint = '';
  const ended = new Promise((resolve) =>
    child.on('close', (code, signal) => resolve(signal ?? code)),
  );
  child.on('error', (error) => (complaint += error));
  child.stderr.on('data', (text) => (complaint += text));

  const results: Result[] = [];
  for await (const line of createInterface({ input: child.stdout })) {
    if (line.startsWith('{')) results.push({ timedAt: Date.now(), ...JSON.parse(line) });
  }
  const status = await ended;
  fs.rmSync(temporary, { recursive: true });
  const rest = complaint.includes("No module named 'torch'")
    ? { absent: 'python3 has no torch' }
    : { error: `it ended with ${status}: ${complaint.trim().slice(-300)}` };
  return works.map((_, at) => results[at] ?? rest);
}
