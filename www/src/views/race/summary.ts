import { formatNumber, formatRatio } from '../../shared/format.ts';
import {
  crossover,
  leadsOf,
  type Point,
  SERIES,
  type Series,
  type Sweep,
  timeOf,
} from './results.ts';

function overtaking(points: Point[], winner: Series, subject: string): string {
  const at = crossover(points, winner, 'builtin');
  const wins = leadsOf(points, winner, 'builtin').filter(({ lead }) => lead > 0);
  if (wins.length === 0) return `${subject} does not overtake the built-in at these sizes.`;
  if (!at) {
    const sizes = new Intl.ListFormat('en-GB').format(wins.map(({ size }) => formatNumber(size)));
    return `${subject} beats the built-in at ${sizes} keys, but not at the largest size.`;
  }
  if (at.fromStart) return `${subject} beats the built-in at every size.`;
  return `${subject} overtakes the built-in at about ${formatNumber(at.size)} keys.`;
}

/** The finding of a finished sweep, in two sentences. */
export function verdictOf({ sizes, series }: Sweep, points: Point[]): string {
  const size = sizes[sizes.length - 1];
  const time = (name: Series) => timeOf(points, name, size) ?? Number.POSITIVE_INFINITY;
  const best = time('gpu') < time('cpu') ? 'gpu' : 'cpu';
  const ratio = formatRatio(time('builtin') / time(best));
  const crossing = series.includes('gpu')
    ? overtaking(points, 'gpu', 'With transfers, the GPU')
    : overtaking(points, 'cpu', 'The CPU path');
  return `At ${formatNumber(size)} keys, wgsort on the ${best.toUpperCase()} runs at ${ratio} the built-in’s speed. ${crossing}`;
}

/** A header, then one row for each size that has a time. */
export function figuresOf(
  { sizes, series }: Sweep,
  points: Point[],
  format: (ms: number) => string,
): string[][] {
  const rows = sizes
    .filter((size) => points.some((point) => point.size === size))
    .map((size) => {
      const times = series.map((name) => timeOf(points, name, size));
      return [formatNumber(size), ...times.map((ms) => (ms === undefined ? '' : format(ms)))];
    });
  return [['Keys', ...series.map((name) => SERIES[name])], ...rows];
}
