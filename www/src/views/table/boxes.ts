import * as Plot from '@observablehq/plot';
import { formatCount, formatNumber } from '../../shared/format.ts';
import { cellText } from './data/table.ts';
import type { ColumnWithKeys } from './kept-table.ts';
import type { Query } from './query.ts';

export interface Box {
  label: string;
  count: number;
  /** At each of `BOX_QUANTILES`. */
  values: number[];
}

export const BOX_QUANTILES = [0.05, 0.25, 0.5, 0.75, 0.95];
const MOST_BOXES = 12;
const BOX_PITCH = 19;
const LONGEST_LABEL = 16;

/** Finds the quantiles of every group, and returns those of the largest groups, by median. */
export async function findBoxes(query: Query, measure: ColumnWithKeys, category: ColumnWithKeys) {
  const { sorter, options } = query;
  const { backend, signal } = options;
  const groups = await sorter.groupBy(category.kept, options);
  const values = await sorter.quantiles(measure.kept[0], BOX_QUANTILES, {
    groups,
    backend,
    signal,
  });

  const { rows, offsets } = groups;
  const all = Array.from(offsets.subarray(1), (end, group) => ({
    label: cellText(category, rows[offsets[group]]) || '(empty)',
    count: end - offsets[group],
    values: [...values.subarray(group * BOX_QUANTILES.length, (group + 1) * BOX_QUANTILES.length)],
  }));
  const drawable = all.filter((box) => box.values.every(Number.isFinite));
  const boxes = drawable
    .toSorted((a, b) => b.count - a.count)
    .slice(0, MOST_BOXES)
    .sort((a, b) => b.values[2] - a.values[2]);
  return { boxes, drawable: drawable.length, undrawable: all.length - drawable.length };
}

/** Says which groups the plot lacks, and why. */
export function legendOf({ boxes, drawable, undrawable }: Awaited<ReturnType<typeof findBoxes>>) {
  const which = undrawable > 0 ? 'groups with numbers' : 'groups';
  return [
    boxes.length < drawable && `The ${boxes.length} largest of ${formatNumber(drawable)} ${which}.`,
    undrawable > 0 && `Not drawn: ${formatCount(undrawable, 'group')} without finite numbers.`,
    'Lines span 5% to 95%.',
  ]
    .filter(Boolean)
    .join(' ');
}

export const QUANTILE_NAMES = BOX_QUANTILES.map((q) => (q === 0.5 ? 'median' : `${100 * q}%`));

/** What the plot shows, as a header and rows, with each name in full. */
export const figuresOf = (boxes: Box[]) => [
  ['group', 'rows', ...QUANTILE_NAMES],
  ...boxes.map(({ label, count, values }) => [label, ...[count, ...values].map(formatNumber)]),
];

const shorten = (label: string) =>
  label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label;

const describe = ({ label, count, values }: Box) =>
  `${label}: ${formatCount(count, 'row')}, quartiles ${values.slice(1, 4).map(formatNumber).join(', ')}`;

export function plotBoxes(boxes: Box[], width: number): Element {
  const labels = boxes.map(({ label }) => shorten(label));
  const at = (place: number) => (box: Box) => box.values[place];
  const y = (_: Box, i: number) => i;
  const colour = 'var(--gpu)';
  const marginLeft = 14 + 6.6 * Math.max(...labels.map((label) => label.length));
  // On an axis of one value, Plot draws each box across the whole width.
  const [only, ...others] = new Set(boxes.flatMap(({ values }) => values));
  const room = Math.abs(only) || 1;
  return Plot.plot({
    width,
    height: boxes.length * BOX_PITCH + 26,
    marginTop: 2,
    marginBottom: 24,
    marginLeft,
    style: 'font: 11px var(--mono)',
    x: {
      label: null,
      domain: others.length === 0 ? [only - room, only + room] : undefined,
      ticks: Math.max((width - marginLeft) / 70, 2),
      grid: true,
      tickFormat: new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 })
        .format,
    },
    y: { type: 'band', label: null, padding: 0.25, tickSize: 0, tickFormat: (i) => labels[i] },
    marks: [
      Plot.ruleY(boxes, { y, x1: at(0), x2: at(4), stroke: colour }),
      Plot.barX(boxes, {
        y,
        x1: at(1),
        x2: at(3),
        fill: 'color-mix(in srgb, var(--gpu) 30%, var(--card))',
        title: describe,
        ariaLabel: describe,
      }),
      Plot.tickX(boxes, { y, x: at(2), stroke: colour, strokeWidth: 2.5 }),
    ],
  });
}
