// Rewrites the figures in README.md, docs/performance.md and results.md, and their plots, from the
// benchmark's JSON.
//
//   npm run bench:docs -- RUN.json...
//
// Runs on a real GPU replace the main figures and the plots. Runs on software adapters, which
// another machine may make, replace parts of their own: the comparison with DuckDB-Wasm.
// The wide sweep has parts of its own too, from the run on either kind that has most of its cases.

import fs from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT, stop } from '../scripts/shell.js';
import { provenance } from './format.js';
import { CASES, Headlines } from './headlines.js';
import { crossoverPlot, ratioPlot } from './plots.js';
import { runSection, targetSection } from './results.js';
import { worstCases } from './worst.js';

/** @import { Report } from './host/verdicts.js' */

const USAGE = 'usage: npm run bench:docs -- RUN.json... [--into CHECKOUT]';
const [README, PERFORMANCE, RESULTS] = ['README.md', 'docs/performance.md', 'bench/results.md'];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { into: { type: 'string', default: ROOT } },
});

/**
 * Each file's new text. Nothing is written until all of it is made.
 * @type {Map<string, string>}
 */
const files = new Map();

/**
 * Replaces what stands between the two comments that carry `name`.
 * @param {string} path
 * @param {string} name
 * @param {string[]} blocks
 */
function rewrite(path, name, ...blocks) {
  const page = files.get(path) ?? fs.readFileSync(join(values.into, path), 'utf8');
  const start = `<!-- ${name}: written by npm run bench:docs -->`;
  const end = `<!-- ${name}: end -->`;
  if (!page.includes(start) || !page.includes(end)) {
    stop(`${path} needs the lines ${start} and ${end}`);
  }
  const before = page.slice(0, page.indexOf(start) + start.length);
  files.set(path, [before, ...blocks, page.slice(page.indexOf(end))].join('\n\n'));
}

/**
 * @param {Headlines} headlines
 * @param {string} where
 */
function checkComplete({ missing }, where) {
  if (missing.size === 0) return;
  const list = [...missing].map((place) => `\n  ${place}`).join('');
  stop(`nothing was written, because the run ${where} lacks figures that the docs show:${list}`);
}

/** @param {[Report, ...Report[]]} runs */
function gpuFigures(runs) {
  const [{ adapter, browser, date, processor }] = runs;
  if (runs.some((run) => run.adapter.name !== adapter.name)) stop('the runs are on different GPUs');
  const headlines = new Headlines(runs);
  const machine = `In ${browser.split('.')[0]}, on ${adapter.name} and ${processor}:`;
  rewrite(README, 'Speed', machine, headlines.firstAndWarm(), headlines.table(CASES.brief));
  const source = `Measured on ${date.slice(0, 10)} with \`npm run bench\`. ${machine}`;
  rewrite(PERFORMANCE, 'First calls', source, headlines.firstAndWarm());
  rewrite(PERFORMANCE, 'Warm calls', headlines.table(CASES.warm));
  rewrite(PERFORMANCE, 'GPU buffers', headlines.table(CASES.resident));
  rewrite(PERFORMANCE, 'Hard cases', headlines.table(CASES.hard));
  checkComplete(headlines, 'on a real GPU');

  rewrite(RESULTS, 'GPU figures', ...runs.flatMap(runSection));
  const whole = {
    ...runs[0],
    results: Object.assign({}, ...runs.map(({ results }) => results)),
    targets: runs.flatMap(({ targets }) => targets),
  };
  files.set('docs/performance-ratios.svg', ratioPlot(whole));
  files.set('docs/performance-crossover.svg', crossoverPlot(whole));
}

/** @param {Report[]} runs */
function softwareFigures(runs) {
  const withDuckDb = runs.filter(({ targets }) => targets.some(({ id }) => id === 'T7')).slice(-1);
  const headlines = new Headlines(withDuckDb);
  rewrite(PERFORMANCE, 'DuckDB', ...withDuckDb.map(provenance), headlines.table(CASES.duckdb));
  checkComplete(headlines, 'on a software adapter');
  rewrite(RESULTS, 'Software figures', ...runs.flatMap(runSection));
}

/** @param {{ id: string }} target */
const isSwept = ({ id }) => id.startsWith('W');

/** @param {Report[]} runs */
function sweepFigures(runs) {
  /** @param {Report} run */
  const casesIn = ({ sweep }) => sweep?.outcomes.length ?? 0;
  const run = runs.reduce((most, next) => (casesIn(next) >= casesIn(most) ? next : most));
  if (!run.sweep) return;
  rewrite(PERFORMANCE, 'Sweep', ...worstCases(run, run.sweep));
  const sections = run.targets.filter(isSwept).map(targetSection);
  rewrite(
    RESULTS,
    'Sweep figures',
    '## The wide sweep: its worst rows',
    provenance(run),
    ...sections,
  );
}

/**
 * Takes out of each run the targets that a later one measured again.
 * @param {Report[]} runs
 */
function latestOnly(runs) {
  return runs.map((run, at) => {
    const later = runs.slice(at + 1).flatMap(({ targets }) => targets.map(({ id }) => id));
    return { ...run, targets: run.targets.filter(({ id }) => !later.includes(id)) };
  });
}

/** @type {Report[]} */
const reports = positionals.map((file) => JSON.parse(fs.readFileSync(file, 'utf8')));
if (reports.length === 0) stop(USAGE);
if (reports.some(({ smoke }) => smoke)) stop('the figures of a smoke run mean nothing');

sweepFigures(reports);
const others = reports
  .map((run) => ({ ...run, targets: run.targets.filter((target) => !isSwept(target)) }))
  .filter(({ targets }) => targets.length > 0);
const [onGpu, ...moreOnGpu] = latestOnly(others.filter(({ adapter }) => !adapter.software));
const onSoftware = others.filter(({ adapter }) => adapter.software);
if (onGpu) gpuFigures([onGpu, ...moreOnGpu]);
if (onSoftware.length > 0) softwareFigures(onSoftware);
for (const [path, text] of files) fs.writeFileSync(join(values.into, path), text);
