import fs from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { say, stop } from '../../scripts/shell.js';
import {
  type Contender,
  describe,
  isIn,
  isPeer,
  keyOf,
  lengthOf,
  type Measure,
  type Result,
  STAGES,
  type Stage,
  shrink,
  type Work,
} from '../measure.js';
import { TARGETS } from '../targets/index.js';
import { measuresOf, type Target } from '../targets/rows.js';
import { judgeSweep, SWEEP_TARGETS } from '../targets/sweep.js';
import { openBench } from './browser.js';
import { logClock, nvidiaCard } from './clocks.js';
import { programOf, runPeer } from './native.js';
import { reportLines } from './print.js';
import { runSweep, SWEEP_OPTIONS, SWEEP_USAGE } from './sweep.js';
import { judge, type Report } from './verdicts.js';

const USAGE = `usage: npm run bench -- [TARGET...] [options]
  TARGET          an id such as S2, or a letter for its whole group; all by default
  --match REGEX   only the rows whose label matches, and none of the sweep's
  --no-peers      leave out the other libraries
  --without A,B   leave out some of them, such as jax-js,lampshade
  --peers FILE    take the other libraries' times from an earlier run on the same kind of GPU
  --out FILE      where the JSON goes; results.json beside the staged benchmark by default
  --brief         print only each target's worst row, and the rows that miss
  --firefox       run in the Firefox on PATH, instead of Chromium
  --software      run on a software adapter
  --smoke         tiny inputs, to see that every part works
  --jobs N        run the sweep in N browsers at once, which needs a core for each
${SWEEP_USAGE}`;

const NEED_REAL_GPU: Contender[] = ['tasks on gpu', 'click on gpu', 'readback'];

const folder = fileURLToPath(new URL('.', import.meta.url));

function readArguments() {
  const flag = { type: 'boolean' } as const;
  const text = { type: 'string' } as const;
  const texts = { match: text, without: text, peers: text, out: text, jobs: text };
  const flags = { 'no-peers': flag, brief: flag, firefox: flag, software: flag, smoke: flag };
  try {
    return parseArgs({
      allowPositionals: true,
      tokens: true,
      options: { ...texts, ...flags, ...SWEEP_OPTIONS },
    });
  } catch (error) {
    return stop(`${error}\n${USAGE}`);
  }
}

function chooseTargets(names: string[], match = '') {
  const isNamed = (name: string) => (id: string) => [id, id[0]].includes(name.toUpperCase());
  const ids = [...TARGETS, ...SWEEP_TARGETS].map(({ id }) => id);
  const unknown = names.find((name) => !ids.some(isNamed(name)));
  if (unknown) stop(`there is no target ${unknown}: ${ids.join(' ')}`);
  const isChosen = ({ id }: { id: string }) => !names[0] || names.some((n) => isNamed(n)(id));
  const swept = match ? [] : SWEEP_TARGETS.filter(isChosen);
  const targets: Target[] = TARGETS.filter(isChosen)
    .map((target) => {
      const rows = target.rows.filter(({ label }) => new RegExp(match).test(label));
      // A mean over some of the rows is not the target's.
      const meanLimit = rows.length === target.rows.length ? target.meanLimit : undefined;
      return { ...target, rows, meanLimit };
    })
    .filter(({ rows }) => rows.length > 0);
  if (targets.length + swept.length === 0) stop(`no row's label matches ${match}`);
  return { targets, swept };
}

/** The command that repeats this run, without the paths of this machine. */
function commandLine(): string {
  const choices = tokens.flatMap((token) => {
    if (token.kind !== 'option') return token.kind === 'positional' ? token.value : [];
    if (['out', 'peers', 'brief'].includes(token.name)) return [];
    return token.value === undefined ? token.rawName : `${token.rawName} '${token.value}'`;
  });
  return choices.length > 0 ? `npm run bench -- ${choices.join(' ')}` : 'npm run bench';
}

function gzippedSize(entry: string): Result {
  const code = fs.readFileSync(join(folder, 'wgsort', entry));
  return { value: gzipSync(code, { level: 9 }).length / 1000 };
}

const { values: options, positionals, tokens } = readArguments();
const { smoke = false, firefox = false, software = false, brief = false } = options;
const { targets, swept } = chooseTargets(positionals, options.match);
const saved: Report | undefined = options.peers
  ? JSON.parse(fs.readFileSync(options.peers, 'utf8'))
  : undefined;
const startedAt = performance.now();
// Playwright would only close its browser, which the run takes for a crash and replaces.
process.on('SIGTERM', () => process.exit(143));

const bench = await openBench({ folder, firefox, software, smoke }).catch((error) =>
  stop(`could not start the browser with WebGPU: ${error}`),
);
const { adapter, browser } = bench;
say(`${adapter.name}, ${browser}`);
if (adapter.software && !software && !smoke) {
  await bench.close();
  stop('this is a software adapter, whose times mean nothing: pass --smoke or --software');
}
if (saved && (saved.adapter.name !== adapter.name || saved.smoke !== smoke)) {
  await bench.close();
  stop(`${options.peers} is from another kind of run, on ${saved.adapter.name}`);
}
const card = adapter.software ? undefined : nvidiaCard();
const clock = card && logClock();

const results: Report['results'] = {};
const pending: Measure[] = [];
const leftOut = options.without?.toLowerCase().split(',') ?? [];
const named = targets.flatMap(({ rows }) => rows.flatMap(measuresOf));
const needed = new Map(named.map((measure) => [keyOf(measure), measure]));
for (const [key, measure] of needed) {
  const earlier = saved?.results[key];
  const isLeftOut = leftOut.some((name) => measure.by.toLowerCase().startsWith(name));
  if (isPeer(measure) && saved && earlier?.value !== undefined) {
    results[key] = { savedOn: saved.date, ...earlier, timedAt: undefined };
  } else if (isPeer(measure) && (options['no-peers'] || isLeftOut)) {
    results[key] = { absent: 'left out' };
  } else if (NEED_REAL_GPU.includes(measure.by) && adapter.software && !smoke) {
    results[key] = { absent: 'a software adapter would compete with the page for the processor' };
  } else if (measure.by === 'DuckDB-Wasm' && !bench.hasDuckDb) {
    results[key] = { absent: "it needs the checkout's node_modules" };
  } else {
    pending.push(measure);
  }
}

const sized = <M extends Measure>(measure: M) => (smoke ? shrink(measure) : measure);
const pendingIn = <S extends Stage>(stage: S) =>
  pending.filter((one): one is Measure<S> => !one.first && isIn(stage, one));
const seconds: Report['seconds'] = { start: (performance.now() - startedAt) / 1000 };

let sweep: Report['sweep'];

function save(): Report {
  for (const [key, result] of Object.entries(results)) {
    const clockMHz = result.timedAt ? clock?.at(result.timedAt) : result.clockMHz;
    results[key] = { ...result, measure: needed.get(key), clockMHz };
  }
  const report: Report = {
    date: new Date().toISOString(),
    command: commandLine(),
    smoke,
    browser,
    adapter,
    card,
    processor: cpus()[0]?.model ?? 'unknown',
    seconds,
    results,
    targets: [
      ...targets.map((target) => judge(target, results)),
      ...(sweep ? judgeSweep(swept, sweep) : []),
    ],
    sweep,
  };
  fs.writeFileSync(options.out ?? join(folder, 'results.json'), JSON.stringify(report, null, 1));
  return report;
}

/** Saves after each stage, so that a run that is cut short still leaves its figures. */
async function stage(name: string, measures: Measure[], run: () => Promise<void>): Promise<void> {
  if (measures.length === 0) return;
  const start = performance.now();
  await run();
  seconds[name] = (performance.now() - start) / 1000;
  say(`${name}: ${measures.length} in ${seconds[name].toFixed(1)} s`);
  save();
}

/** Work on the same data comes together, to share its input and run in the same conditions. */
function inOrder<S extends Stage>(name: S): Measure<S>[] {
  const contenders: readonly string[] = STAGES[name];
  return pendingIn(name).sort(
    (a, b) =>
      lengthOf(a) - lengthOf(b) ||
      (a.data ?? '').localeCompare(b.data ?? '') ||
      describe(a).localeCompare(describe(b)) ||
      contenders.indexOf(a.by) - contenders.indexOf(b.by),
  );
}

async function take(measure: Measure): Promise<Result> {
  if (measure.by === 'gzipped') return gzippedSize('index.js');
  if (measure.by === 'gzipped sync') return gzippedSize('sync.js');
  return bench.measure(measure);
}

async function oneByOne(name: string, measures: Measure[]): Promise<void> {
  // In a smoke run, many measures shrink to the same one.
  const done = new Map<string, Result>();
  await stage(name, measures, async () => {
    for (const measure of measures) {
      const key = keyOf(sized(measure));
      const result = done.get(key) ?? (await take(sized(measure)));
      done.set(key, result);
      results[keyOf(measure)] = result;
    }
  });
}

const inBrowser = (name: Stage) => oneByOne(name, inOrder(name));

/** Measures with the same `roundOf` go to the page together. */
async function inRounds(name: Stage, roundOf: (work: Work) => string): Promise<void> {
  const measures = inOrder(name);
  await stage(name, measures, async () => {
    for (const round of new Set(measures.map(roundOf))) {
      const calls = measures.filter((measure) => roundOf(measure) === round);
      const answers = await bench.measureRound(calls.map(sized));
      for (const [at, call] of calls.entries()) results[keyOf(call)] = answers[at] ?? {};
    }
  });
}

async function timeCalls(): Promise<void> {
  const joined = new Map(
    targets
      .flatMap(({ rows }) => rows.filter(({ inTurns }) => inTurns))
      .flatMap(({ ours, against }) => against.map((other) => [describe(other), describe(ours)])),
  );
  const roundOf = (work: Work) => joined.get(describe(work)) ?? describe(work);
  await inRounds('call', roundOf);
  await inRounds('table', roundOf);
}

/** In browsers of its own, on a software adapter, where no heater takes a core. */
async function sweepOnCpu(): Promise<void> {
  const start = performance.now();
  const open = () => openBench({ folder, firefox, software: true, smoke });
  const first = await open();
  const others = await Promise.all(Array.from({ length: Number(options.jobs ?? 1) - 1 }, open));
  const runs = others.map(({ sweepCase }) => sweepCase);
  sweep = await runSweep(await first.sweepCases(), swept, options, first.sweepCase, ...runs);
  await Promise.all([first, ...others].map((one) => one.close()));
  seconds.sweep = (performance.now() - start) / 1000;
}

// CUB compiles while only the GPU is being timed.
const natives = STAGES.nativePeer.flatMap((peer) => {
  const measures = pending.filter(({ by }) => by === peer);
  return measures.length > 0
    ? { peer, measures, program: programOf(peer, folder, card?.name) }
    : [];
});
const jobs = pendingIn('job');
if (!smoke) await stage('compile', jobs, () => bench.compileJobs(jobs));
await inBrowser('job');
await Promise.all(natives.map(({ program }) => program));
await inBrowser('resource');
await timeCalls();
// One round, so that the heater stays off throughout.
await inRounds('click', () => 'all');
await inBrowser('task');
await inBrowser('package');
const firstCalls = pending.filter(({ first }) => first);
await oneByOne('first call', firstCalls);
await inBrowser('browserPeer');
await inBrowser('newBrowser');
await bench.close();

for (const { peer, measures, program } of natives) {
  await stage(peer, measures, async () => {
    const answers = await runPeer(peer, await program, measures.map(sized), smoke);
    for (const [at, measure] of measures.entries()) results[keyOf(measure)] = answers[at] ?? {};
  });
}
clock?.stop();
// Last, because it is the longest, and a run that is cut short then loses the least.
if (swept.length > 0) await sweepOnCpu();
console.log(reportLines(save(), brief).join('\n'));
// A missed target is a finding. A wrong or failed call of ours is a fault.
const ours = pending.filter((measure) => !isPeer(measure)).map((one) => results[keyOf(one)]);
if ([...ours, ...(sweep?.outcomes ?? [])].some((result) => result?.error)) process.exitCode = 1;
