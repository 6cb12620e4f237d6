// Rewrites the figures in docs/performance.md, and its plots, from the benchmark's JSON.
//
//   npm run bench:docs -- RUN.json...
//
// A run on a real GPU replaces the main figures and the plots. Runs on software adapters, which
// another machine may make, replace a part of their own.

import fs from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT, stop } from '../scripts/shell.js';
import { figureText, ratioText, scoreText } from './format.js';
import { crossoverPlot, ratioPlot } from './plots.js';

/** @import { Figure, JudgedRow, JudgedTarget, Report, Verdict } from './host/verdicts.js' */

/** @type {Record<Verdict, string>} */
const VERDICTS = {
  met: 'met',
  missed: '**missed**',
  failed: '**failed**',
  open: 'not judged',
  shown: '',
};

/**
 * A table without its empty columns.
 * @param {string[]} head
 * @param {string[][]} body
 */
function table(head, body) {
  const used = head.map((_, column) => body.some((cells) => cells[column]));
  return [head, head.map(() => '---'), ...body]
    .map((cells) => `| ${cells.filter((_, column) => used[column]).join(' | ')} |`)
    .join('\n');
}

/** @param {Report} report */
function provenance({ adapter, card, browser, processor, date, results, command }) {
  const all = Object.values(results);
  const versions = all.flatMap(({ measure, version }) =>
    measure && version ? `${measure.by.split(' ')[0]} ${version}` : [],
  );
  const clocks = all.flatMap(({ clockMHz }) => clockMHz ?? []);
  const clockRange = [...new Set([Math.min(...clocks), Math.max(...clocks)])].join(' to ');
  const earlier = all.find(({ savedOn }) => savedOn)?.savedOn;
  return [
    `Measured on ${date.slice(0, 10)} with \`${command}\`:`,
    `${adapter.name}${card ? ` (driver ${card.driver})` : ''}, ${processor},`,
    `${[browser, ...new Set(versions)].join(', ')}.`,
    clocks.length > 0 && `The GPU ran at ${clockRange} MHz.`,
    earlier && `The other libraries were timed in an earlier run, on ${earlier.slice(0, 10)}.`,
    adapter.software &&
      "This is a software adapter: it only shows the CPU path, and what `'auto'` chooses.",
  ]
    .filter(Boolean)
    .join(' ');
}

/** @param {JudgedRow} row */
const othersOf = ({ against, beside }) => [...against, ...beside];

/** @param {JudgedTarget} target */
function targetSection({ id, title, rows, mean }) {
  /** @type {(row: JudgedRow, other: Figure) => string} */
  const nameOf = ({ ours }, { by }) => (by === ours.by ? 'compared with' : by);
  const names = [...new Set(rows.flatMap((row) => othersOf(row).map((o) => nameOf(row, o))))];
  const body = rows.map((row) => {
    const unit = row.unit === 'ms' ? '' : ` ${row.unit}`;
    /** @param {Figure} [figure] */
    const cell = (figure) => (figure ? figureText(figure) + (figure.state ? '' : unit) : '');
    const compared = row.against.length > 0;
    return [
      row.label,
      compared ? cell(row.ours) : scoreText(row, row.score),
      ...names.map((name) => cell(othersOf(row).find((other) => nameOf(row, other) === name))),
      compared ? ratioText(row.score) : '',
      scoreText(row, row.limit),
      VERDICTS[row.verdict],
    ];
  });
  if (mean) {
    const judged = [ratioText(mean.score), ratioText(mean.limit), VERDICTS[mean.verdict]];
    body.push(['geometric mean', '', ...names.map(() => ''), ...judged]);
  }
  const head = ['Case', 'wgsort', ...names, 'Ratio', 'Limit', 'Target'];
  return `### ${id}: ${title}\n\n${table(head, body)}`;
}

/**
 * Every row in which another library or the built-in sort beats us, within its limit or not.
 * @param {Report} report
 */
function losses({ targets }) {
  const body = targets.flatMap(({ id, rows }) =>
    rows.flatMap((row) =>
      othersOf(row).flatMap(({ by, isRival, value = Infinity }) => {
        const ratio = (row.ours.value ?? 0) / value;
        return isRival && ratio > 1 ? [[id, row.label, by, ratioText(ratio)]] : [];
      }),
    ),
  );
  const head = ['Target', 'Case', 'Faster', 'Our time against theirs'];
  return body.length > 0 ? table(head, body) : 'In this run, nothing else was faster in any case.';
}

/** @param {Report} report */
function failures({ results }) {
  const failed = Object.entries(results).filter(([, { error }]) => error);
  const lines = failed.map(([key, { error = '' }]) => `- ${key}: \`${error.split('\n')[0]}\``);
  return lines.length > 0 ? ['## Runs that failed', lines.join('\n')] : [];
}

/** @param {Report} report */
function verdictLine({ targets }) {
  const groups = Object.entries(VERDICTS).flatMap(([verdict, text]) => {
    const ids = targets.filter((target) => target.verdict === verdict).map(({ id }) => id);
    return text && ids.length > 0 ? `Targets ${text}: ${ids.join(', ')}.` : [];
  });
  return groups.join(' ');
}

/** @param {Report} report */
const gpuFigures = (report) => [
  '## At a glance',
  provenance(report),
  verdictLine(report),
  '![The ratio of each case to its baseline, and its limit](performance-ratios.svg)',
  '![Time of a sort by size: built-in, on the CPU and on the GPU](performance-crossover.svg)',
  '## Where wgsort loses',
  losses(report),
  '## All figures',
  'Times are in ms. A ratio is our figure over the best of those that the target names. ' +
    'A CUDA library counts with the better of a replayed graph and plain launches; ' +
    'where the launches are slower, their time is in brackets. ' +
    'DuckDB-Wasm is absent unless the run was made in the checkout.',
  ...report.targets.map(targetSection),
  ...failures(report),
];

/** @param {Report} report */
const softwareFigures = (report) => [
  `## ${report.browser} on ${report.adapter.name}`,
  provenance(report),
  ...report.targets.map(targetSection),
];

/**
 * Replaces what stands between the two comments that carry `name`.
 * @param {string} path
 * @param {string} name
 * @param {string[]} blocks
 */
function rewrite(path, name, blocks) {
  const page = fs.readFileSync(path, 'utf8');
  const start = `<!-- ${name}: written by npm run bench:docs -->`;
  const end = `<!-- ${name}: end -->`;
  if (!page.includes(start) || !page.includes(end)) {
    stop(`${path} needs the lines ${start} and ${end}`);
  }
  const before = page.slice(0, page.indexOf(start) + start.length);
  fs.writeFileSync(path, [before, ...blocks, page.slice(page.indexOf(end))].join('\n\n'));
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { into: { type: 'string', default: join(ROOT, 'docs') } },
});
/** @type {Report[]} */
const reports = positionals.map((file) => JSON.parse(fs.readFileSync(file, 'utf8')));
if (reports.length === 0) stop('usage: npm run bench:docs -- RUN.json...');
const onSoftware = reports.filter(({ adapter }) => adapter.software);
const [onGpu, another] = reports.filter(({ adapter }) => !adapter.software);
if (another || reports.some(({ smoke }) => smoke)) {
  stop('only one run may be on a real GPU, and none may be a smoke run');
}

const path = join(values.into, 'performance.md');
if (onGpu) {
  rewrite(path, 'GPU figures', gpuFigures(onGpu));
  fs.writeFileSync(join(values.into, 'performance-ratios.svg'), ratioPlot(onGpu));
  fs.writeFileSync(join(values.into, 'performance-crossover.svg'), crossoverPlot(onGpu));
}
if (onSoftware.length > 0) rewrite(path, 'Software figures', onSoftware.flatMap(softwareFigures));
