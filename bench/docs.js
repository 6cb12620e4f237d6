// Rewrites the figures in README.md, docs/performance.md and results.md, and their plots, from the
// JSON of one whole run on a real GPU.
//
//   npm run bench:docs -- RUN.json

import fs from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT, stop } from '../scripts/shell.js';
import { CASES, Headlines } from './headlines.js';
import { crossoverPlot, ratioPlot } from './plots.js';
import { runSection } from './results.js';
import { worstCases } from './worst.js';

/** @import { Report } from './host/verdicts.js' */

const USAGE = 'usage: npm run bench:docs -- RUN.json [--into CHECKOUT]';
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

/** @param {Report} run */
function rewriteHeadlines(run) {
  const { adapter, browser, command, date, processor } = run;
  const headlines = new Headlines(run);
  const machine = `In ${browser.split('.')[0]}, on ${adapter.name} and ${processor}:`;
  rewrite(README, 'Speed', machine, headlines.firstAndWarm(), headlines.table(CASES.brief));
  const source = `Measured on ${date.slice(0, 10)} with \`${command}\`. ${machine}`;
  rewrite(PERFORMANCE, 'First calls', source, headlines.firstAndWarm());
  rewrite(PERFORMANCE, 'Warm calls', headlines.table(CASES.warm));
  rewrite(PERFORMANCE, 'GPU buffers', headlines.table(CASES.resident));
  rewrite(PERFORMANCE, 'Hard cases', headlines.table(CASES.hard));
  if (headlines.missing.size === 0) return;
  const list = [...headlines.missing].map((place) => `\n  ${place}`).join('');
  stop(`nothing was written, because the run lacks figures that the docs show:${list}`);
}

const file = positionals.length === 1 ? positionals[0] : undefined;
/** @type {Report} */
const run = JSON.parse(fs.readFileSync(file ?? stop(USAGE), 'utf8'));
if (run.smoke) stop('the figures of a smoke run mean nothing');
if (run.adapter.software) stop(`the docs need a real GPU, and not ${run.adapter.name}`);

rewriteHeadlines(run);
const sweep = run.sweep ?? stop('nothing was written, because the run lacks the wide sweep');
rewrite(PERFORMANCE, 'Sweep', ...worstCases(sweep));
rewrite(RESULTS, 'Figures', ...runSection(run));
files.set('docs/performance-ratios.svg', ratioPlot(run));
files.set('docs/performance-crossover.svg', crossoverPlot(run));
for (const [path, text] of files) fs.writeFileSync(join(values.into, path), text);
