import * as Plot from '@observablehq/plot';
import { formatNumber, formatSize, formatTime } from '../../shared/format.ts';
import { crossover, type Point, SERIES, type Series, type Sweep } from './results.ts';

const MARGIN_LEFT = 52;
const SIZE_LABEL_WIDTH = 34;

const colour = ({ series }: Point) => `var(--${series})`;

function crossing(points: Point[], winner: Series, rival: Series) {
  const at = crossover(points, winner, rival);
  if (!at || at.fromStart) return [];
  const label = `${winner.toUpperCase()} passes ${SERIES[rival]} at ${formatNumber(at.size)} keys`;
  return [{ ...at, rival, label }];
}

/** Where the GPU, transfers included, overtakes each CPU sort, or else where our CPU path leads. */
export function crossings(points: Point[]) {
  const byGpu = [...crossing(points, 'gpu', 'builtin'), ...crossing(points, 'gpu', 'cpu')];
  return byGpu.length > 0 ? byGpu : crossing(points, 'cpu', 'builtin');
}

export function plotRace({ sizes }: Sweep, points: Point[], width: number): Element {
  const exponents = points.map(({ ms }) => Math.log10(ms));
  const low = Math.floor(Math.min(-2, ...exponents));
  const high = Math.ceil(Math.max(1, ...exponents));
  const decades = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));
  const crowded = (width - MARGIN_LEFT) / sizes.length < SIZE_LABEL_WIDTH;
  const position = { x: 'size', y: 'ms' };
  return Plot.plot({
    width,
    height: Math.max(280, Math.min(400, width * 0.5)),
    marginLeft: MARGIN_LEFT,
    marginRight: 6,
    marginBottom: crowded ? 52 : 40,
    ariaLabel: 'Time against the number of keys, on logarithmic axes. The table has the figures.',
    x: {
      type: 'log',
      domain: [sizes[0], sizes[sizes.length - 1]],
      inset: 12,
    },
    y: {
      type: 'log',
      domain: [10 ** low, 10 ** high],
    },
    color: { type: 'identity' },
    marks: [
      // Given as `tickFormat`, a log scale would blank the labels that it finds less round.
      Plot.axisX(sizes, { text: formatSize, label: 'keys', tickRotate: crowded ? -50 : 0 }),
      Plot.axisY(decades, { text: formatTime, label: null }),
      Plot.gridY(decades),
      Plot.line(points, { ...position, z: 'series', stroke: colour, strokeWidth: 2.5 }),
      Plot.dot(points, { ...position, fill: colour, r: 4, stroke: 'var(--card)' }),
      Plot.ruleX(crossings(points), { x: 'size', strokeDasharray: '2 4', strokeOpacity: 0.6 }),
      Plot.dot(crossings(points), {
        ...position,
        r: 9,
        stroke: ({ rival }) => `var(--${rival})`,
        strokeWidth: 2,
        ariaDescription: 'crossover',
      }),
    ],
  });
}
