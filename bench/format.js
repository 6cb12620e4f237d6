// Figures as text, for the terminal and the docs.

/** @import { Figure, JudgedRow, Report } from './host/verdicts.js' */

/** @param {number} value */
export function digits(value) {
  return value >= 1000 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
}

/**
 * A ratio under a tenth reads better as its inverse.
 * @param {number} [ratio]
 */
export function ratioText(ratio) {
  if (ratio === undefined) return '';
  return ratio > 0 && ratio < 0.1 ? `1/${digits(1 / ratio)}` : `${digits(ratio)}x`;
}

/**
 * A row's score or limit: a ratio if the row has something to compare with.
 * @param {JudgedRow} row
 * @param {number} [value]
 */
export function scoreText({ against, unit }, value) {
  if (value === undefined || against.length > 0 || unit === 'x') return ratioText(value);
  return `${digits(value)} ${unit}`;
}

/** @param {Figure} figure */
export function figureText({ value, launched, state }) {
  if (value === undefined) return state ?? '';
  const differs = launched !== undefined && launched > 1.05 * value;
  return differs ? `${digits(value)} (launched ${digits(launched)})` : digits(value);
}

/**
 * A table without its empty columns.
 * @param {string[]} head
 * @param {string[][]} body
 */
export function table(head, body) {
  const used = head.map((_, column) => body.some((cells) => cells[column]));
  return [head, head.map(() => '---'), ...body]
    .map((cells) => `| ${cells.filter((_, column) => used[column]).join(' | ')} |`)
    .join('\n');
}

/**
 * The browser and the other libraries, each with its version.
 * @param {Report} report
 */
export function softwareText({ browser, results }) {
  const versions = Object.values(results).flatMap(({ measure, version }) =>
    measure && version ? `${measure.by.replace(/ (portable|OneSweep)$/, '')} ${version}` : [],
  );
  return [browser, ...new Set(versions)].join(', ');
}

/** @param {Report} report */
export function provenance(report) {
  const { adapter, card, processor, date, results, command } = report;
  const all = Object.values(results);
  const clocks = all.flatMap(({ clockMHz }) => clockMHz ?? []);
  const clockRange = [...new Set([Math.min(...clocks), Math.max(...clocks)])].join(' to ');
  const earlier = all.find(({ savedOn }) => savedOn)?.savedOn;
  return [
    `Measured on ${date.slice(0, 10)} with \`${command}\`:`,
    `${adapter.name}${card ? ` (driver ${card.driver})` : ''}, ${processor},`,
    `${softwareText(report)}.`,
    clocks.length > 0 && `The GPU ran at ${clockRange} MHz.`,
    earlier && `The other libraries were timed in an earlier run, on ${earlier.slice(0, 10)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
