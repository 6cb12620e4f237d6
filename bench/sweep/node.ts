// The wide sweep in Node, for quick runs and profiles. `bench/sweep.js` starts it.

import { type ChildProcess, fork } from 'node:child_process';
import fs from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { stop } from '../../scripts/shell.js';
import { targetLines } from '../host/print.js';
import { PATIENCE_MS, runSweep, SWEEP_OPTIONS, SWEEP_USAGE, sweepLines } from '../host/sweep.js';
import { judgeSweep, SWEEP_TARGETS } from '../targets/sweep.js';
import type { Case, Outcome } from './case.js';
import { allCases, runCase } from './run.js';

const USAGE = `usage: node bench/sweep.js [TARGET...] [options]
${SWEEP_USAGE}
  --top N         how many rows of each target to print; 10 by default
  --list          print the names of the inputs and the calls
  --dist FOLDER   the built package; dist/ by default
  --out FILE      write every outcome as JSON`;

function readArguments() {
  const text = { type: 'string' } as const;
  const own = { top: text, dist: text, out: text, list: { type: 'boolean' } } as const;
  try {
    return parseArgs({ allowPositionals: true, options: { ...SWEEP_OPTIONS, ...own } });
  } catch (error) {
    return stop(`${error}\n${USAGE}`);
  }
}

const { values: options, positionals } = readArguments();
const dist = pathToFileURL(
  resolve(options.dist ?? fileURLToPath(import.meta.resolve('../../dist'))),
);
const runHere = (one: Case, seed: number) =>
  runCase(one, seed, (file) => import(`${dist}/${file}`));

let child: ChildProcess | undefined;

/** In another process, which a hang or a crash costs no more than a restart. */
function runApart(one: Case, seed: number): Promise<Outcome> {
  child ??= fork(fileURLToPath(import.meta.url), process.argv.slice(2), {
    execArgv: ['--max-old-space-size=4096'],
  });
  const runner = child;
  return new Promise((done) => {
    const timer = setTimeout(() => runner.kill('SIGKILL'), PATIENCE_MS);
    const finish = (outcome: Outcome) => {
      clearTimeout(timer);
      runner.off('message', finish).off('exit', fail);
      done(outcome);
    };
    const fail = () => {
      child = undefined;
      finish({
        ...one,
        error: runner.killed ? `no answer within ${PATIENCE_MS / 1000} s` : 'crashed',
      });
    };
    runner.on('message', finish).on('exit', fail).send([one, seed]);
  });
}

if (process.send) {
  process.on('message', async ([one, seed]: [Case, number]) => {
    process.send?.(await runHere(one, seed));
  });
  process.on('disconnect', () => process.exit());
} else if (options.list) {
  for (const part of ['input', 'call'] as const) {
    console.log(`${part}s: ${[...new Set(allCases().map((one) => one[part]))].join('; ')}`);
  }
} else {
  const named = SWEEP_TARGETS.filter(({ id }) => positionals.includes(id));
  if (named.length < positionals.length) stop(`the targets are W1 to W7\n${USAGE}`);
  const targets = named.length > 0 ? named : SWEEP_TARGETS;
  // A profile must see the work.
  const run = process.execArgv.length > 0 ? runHere : runApart;
  const sweep = await runSweep(allCases(), targets, options, run);
  child?.disconnect();
  if (options.out) fs.writeFileSync(options.out, JSON.stringify(sweep, null, 1));
  const judged = judgeSweep(targets, sweep, Number(options.top ?? 10));
  const lines = judged.flatMap((target) => targetLines(target, false));
  console.log([...lines, ...sweepLines(sweep)].join('\n'));
  if (sweep.outcomes.some(({ error }) => error)) process.exitCode = 1;
}
