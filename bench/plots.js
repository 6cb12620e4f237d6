// The pictures of docs/performance.md and results.md, as SVG text.

import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { ratioText } from './format.js';

/** @import { Report } from './host/verdicts.js' */
/** @import { Work } from './measure.js' */

const COLOURS = { blue: '#2166ac', red: '#d6301f', grey: '#777', green: '#1b7837' };
const RATIO_TICKS = [0.001, 0.01, 0.1, 1, 10, 100];
const CALLERS = { 'built-in': 'built-in', cpu: "backend: 'cpu'", gpu: "backend: 'gpu'" };

/** @param {Plot.PlotOptions} options */
function draw(options) {
  const { document } = parseHTML('<html></html>');
  const svg = Plot.plot({ document, width: 800, ...options });
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  // An image does not take the colours of its page, which may be dark.
  svg.setAttribute('style', 'background: white; color: #222; font-size: 12px');
  return svg.outerHTML;
}

/**
 * A dot for each row of each target that is a bounded ratio.
 * @param {Report} report
 */
export function ratioPlot({ targets }) {
  // The sweep's targets keep only their worst rows, which would stretch the axis.
  const plotted = targets.filter(({ id }) => !id.startsWith('W'));
  const dots = plotted.flatMap(({ id, title, rows }) =>
    rows
      .filter(({ against, score, limit }) => against.length > 0 && score && limit)
      .map(({ score, limit, verdict }) => ({ target: `${id} ${title}`, score, limit, verdict })),
  );
  const names = [...new Set(dots.map(({ target }) => target))];
  const ratios = [1, ...dots.flatMap(({ score = 1, limit = 1 }) => [score, limit])];
  const [low, high] = [Math.min(...ratios), Math.max(...ratios)];
  return draw({
    height: 70 + 22 * names.length,
    marginLeft: 420,
    marginBottom: 50,
    x: {
      type: 'log',
      grid: true,
      domain: [low, high],
      ticks: RATIO_TICKS.filter((tick) => tick >= low && tick <= high),
      tickFormat: ratioText,
      inset: 10,
      label: 'Ratio of times: left is faster. A bar is the limit, and a red dot misses it',
      labelArrow: 'none',
    },
    y: { domain: names, label: null, grid: true },
    marks: [
      Plot.ruleX([1], { stroke: COLOURS.grey, strokeDasharray: '3 3' }),
      Plot.tickX(dots, { x: 'limit', y: 'target', strokeWidth: 2 }),
      Plot.dot(dots, {
        x: 'score',
        y: 'target',
        r: 4,
        fill: ({ verdict }) => (verdict === 'missed' ? COLOURS.red : COLOURS.blue),
        fillOpacity: 0.7,
      }),
    ],
  });
}

/** @param {Work} work */
const isOnCrossover = ({ op, dtype, logNormal, first }) =>
  op === 'sort' && dtype === 'f32' && !logNormal && !first;

/**
 * Wall time of a sort by size, which shows where the GPU starts to pay.
 * @param {Report} report
 */
export function crossoverPlot({ results }) {
  const timed = Object.entries(CALLERS).flatMap(([by, name]) =>
    Object.values(results)
      .flatMap(({ measure, value }) =>
        measure?.by === by && isOnCrossover(measure) && value
          ? { name, keys: measure.shape[0], ms: value }
          : [],
      )
      .sort((a, b) => a.keys - b.keys),
  );
  // Only sizes at which all were timed, and so took turns under the same conditions.
  const points = timed.filter(
    ({ keys }) => timed.filter((one) => one.keys === keys).length === Object.keys(CALLERS).length,
  );
  const line = { x: 'keys', y: 'ms', z: 'name' };
  return draw({
    height: 380,
    marginTop: 30,
    marginRight: 110,
    marginBottom: 45,
    marginLeft: 55,
    x: { type: 'log', label: 'f32 keys' },
    y: { type: 'log', grid: true, ticks: 6, tickFormat: '~g', label: 'ms, transfers included' },
    color: { domain: Object.values(CALLERS), range: [COLOURS.grey, COLOURS.green, COLOURS.blue] },
    marks: [
      Plot.line(points, { ...line, stroke: 'name', marker: true }),
      Plot.text(
        points,
        Plot.selectLast({ ...line, text: 'name', fill: 'name', textAnchor: 'start', dx: 8 }),
      ),
    ],
  });
}
