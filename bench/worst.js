// The wide sweep's worst cases, as the Markdown of docs/performance.md.

import { digits, table } from './format.js';

/** @import { Outcome, Sweep } from './sweep/case.js' */

const SHOWN_OF_EACH_SIZE = 3;

/** @param {number} count */
const counted = (count) => count.toLocaleString('en');

/**
 * By the slower of the two entries, but for the fewest rows, where only `wgsort/sync` has a target.
 * @param {Outcome} outcome
 */
function race({ input, call, rows, times }) {
  const { sync, cpu, 'plain JS': plain } = times ?? {};
  if (!sync || !cpu || !plain) return [];
  const ours = rows < 1000 ? sync : Math.max(sync, cpu);
  return { input, call, rows, ours, plain, ratio: ours / plain };
}

/** @param {Sweep} sweep */
export function worstCases({ seed, cases, outcomes }) {
  const races = outcomes.flatMap(race).sort((a, b) => a.rows - b.rows || b.ratio - a.ratio);
  const sizes = [...new Set(races.map(({ rows }) => rows))].map((size) => {
    const all = races.filter(({ rows }) => rows === size);
    return { size, all, lost: all.filter(({ ratio }) => ratio > 1) };
  });
  const summary = sizes.map(({ size, all, lost }) => {
    const mean = Math.exp(all.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / all.length);
    return [counted(size), `${lost.length} of ${all.length}`, `${digits(mean)}x`];
  });
  // An input is shown once for each size, so that one cause does not fill the table.
  const worst = sizes
    .flatMap(({ lost }) =>
      lost
        .filter((one, at) => lost.findIndex(({ input }) => input === one.input) === at)
        .slice(0, SHOWN_OF_EACH_SIZE),
    )
    .map(({ input, call, rows, ours, plain, ratio }) => [
      `${call}: ${input}`,
      counted(rows),
      `${digits(ours)} ms`,
      `${digits(plain)} ms`,
      `${ratio.toFixed(1)}x slower`,
    ]);
  const failed = outcomes.filter(({ error }) => error).length;
  const part = outcomes.length < cases ? `${counted(outcomes.length)} of its` : 'all';
  return [
    `[The wide sweep](../bench/README.md#the-wide-sweep) ran ${part} ${counted(cases)} cases with seed ${seed}` +
      `${failed > 0 ? `, and ${failed} failed` : ''}.`,
    table(['Rows', 'Cases that plain JS wins', 'Our time against its, in geometric mean'], summary),
    ...(worst.length > 0
      ? [table(['Worst cases', 'Rows', 'wgsort', 'Plain JS', 'wgsort is'], worst)]
      : []),
  ];
}
