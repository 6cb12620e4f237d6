// Every row of a run, by target, as the Markdown of results.md.

import { figureText, provenance, ratioText, scoreText, table } from './format.js';

/** @import { Figure, JudgedRow, JudgedTarget, Report, Verdict } from './host/verdicts.js' */

/** @type {Record<Verdict, string>} */
const VERDICTS = {
  met: 'met',
  missed: '**missed**',
  failed: '**failed**',
  open: 'not judged',
  shown: '',
};

/** @param {JudgedRow} row */
const othersOf = ({ against, beside }) => [...against, ...beside];

/** @param {Figure[]} figures */
const fastest = (figures) =>
  figures.toSorted((a, b) => (a.value ?? Infinity) - (b.value ?? Infinity))[0];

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
      ...names.map((name) => cell(fastest(othersOf(row).filter((o) => nameOf(row, o) === name)))),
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
  return lines.length > 0 ? ['### Runs that failed', lines.join('\n')] : [];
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
export const runSection = (report) => [
  `## ${report.browser} on ${report.adapter.name}`,
  provenance(report),
  verdictLine(report),
  ...report.targets.map(targetSection),
  '### Every case in which another was faster',
  losses(report),
  ...failures(report),
];
