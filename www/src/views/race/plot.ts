import * as Plot from '@observablehq/plot';
import { formatNumber, formatSize, formatTime } from '../../shared/format.ts';
import { crossover, type Point, SERIES, type Series, type Sweep } from './results.ts';

const colour = ({ series }: Point) => `var(--${series})`;

function crossing(points: Point[], winner: Series, rival: Series) {
  const at = crossover(points, winner, rival);
  if (!at || at.fromStart) return [];
  const label = `${winner.toUpperCase()} passes ${SERIES[rival]}\nat ${formatNumber(at.size)} keys`;
  return [{ ...at, label }];
}

/** Where the GPU, transfers included, overtakes each CPU sort, or else where our CPU path leads. */
function crossings(points: Point[]) {
  const byGpu = [...crossing(points, 'gpu', 'builtin'), ...crossing(points, 'gpu', 'cpu')];
  return byGpu.length > 0 ? byGpu : crossing(points, 'cpu', 'builtin');
}

export function plotRace({ sizes }: Sweep, points: Point[], width: number): Element {
  const exponents = points.map(({ ms }) => Math.log10(ms));
  const low = Math.floor(Math.min(-2, ...exponents));
  const high = Math.ceil(Math.max(1, ...exponents));
  const decades = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));
  const middle = Math.sqrt(sizes[0] * sizes[sizes.length - 1]);
  const position = { x: 'size', y: 'ms' };
  return Plot.plot({
    width,
    height: Math.max(280, Math.min(400, width * 0.5)),
    marginLeft: 56,
    marginBottom: 40,
    ariaLabel: 'Time against the number of keys, on logarithmic axes. The table has the figures.',
    x: {
      type: 'log',
      domain: [sizes[0], sizes[sizes.length - 1]],
      ticks: sizes,
      tickFormat: formatSize,
      label: 'keys',
      inset: 12,
    },
    y: {
      type: 'log',
      domain: [10 ** low, 10 ** high],
      ticks: decades,
      tickFormat: formatTime,
      label: null,
      grid: true,
    },
    color: { type: 'identity' },
    marks: [
      Plot.line(points, { ...position, z: 'series', stroke: colour, strokeWidth: 2.5 }),
      Plot.dot(points, { ...position, fill: colour, r: 4, stroke: 'var(--card)' }),
      ...crossings(points).map((at, i) => [
        Plot.ruleX([at], { x: 'size', strokeDasharray: '2 4', strokeOpacity: 0.6 }),
        Plot.dot([at], { ...position, r: 9, strokeWidth: 2, ariaDescription: 'crossover' }),
        Plot.text([at], {
          x: 'size',
          text: 'label',
          frameAnchor: i === 0 ? 'top' : 'bottom',
          ...(at.size > middle ? { textAnchor: 'end', dx: -8 } : { textAnchor: 'start', dx: 8 }),
          dy: i === 0 ? 4 : -8,
          fill: 'var(--ink)',
          stroke: 'var(--card)',
        }),
      ]),
    ],
  });
}
