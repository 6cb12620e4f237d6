// Figures as text, for the terminal and the docs.

/** @import { Figure, JudgedRow } from './host/verdicts.js' */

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
