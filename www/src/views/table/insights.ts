import * as Plot from '@observablehq/plot';
import type { Backend } from '../../shared/controls.ts';
import { element, find } from '../../shared/dom.ts';
import { formatNumber } from '../../shared/format.ts';
import { timeCall } from '../../shared/timing.ts';
import type { Page } from '../../shared/view.ts';
import { cellText, type NumberColumn, type Table } from './columns.ts';

export interface Subject {
  table: Table;
  column: NumberColumn;
  order: Uint32Array;
  largest: boolean;
  backend: Backend;
}

const WINNERS = 5;
const SLICES = 120;
const QUANTILES = [
  ['5%', 0.05],
  ['25%', 0.25],
  ['median', 0.5],
  ['75%', 0.75],
  ['95%', 0.95],
] as const;

function fillCard(card: HTMLElement, title: string, took: string, content: Element[]): void {
  find(card, 'h2 b').textContent = title;
  find(card, '.took').textContent = took;
  find(card, 'h2 + *').replaceChildren(...content);
}

export async function showTop({ root, sorter }: Page, subject: Subject): Promise<void> {
  const { table, column, largest, backend } = subject;
  const k = Math.min(WINNERS, table.rowCount);
  const { result, took } = await timeCall(sorter, () =>
    sorter.topk(column.keys, k, { largest, nan: 'last', backend }),
  );
  const others = table.columns.filter((other) => other !== column).slice(0, 3);
  const items = [...result.indices]
    .filter((row) => column.validity[row])
    .map((row) =>
      element('li', {}, [
        element('span', {}, [others.map((other) => cellText(other, row)).join(' · ')]),
        element('b', {}, [cellText(column, row)]),
      ]),
    );
  const title = `${largest ? 'Largest' : 'Smallest'} ${items.length} by ${column.name}`;
  fillCard(find(root, '#top'), title, took, items);
}

export async function showQuantiles({ root, sorter }: Page, { column, backend }: Subject) {
  const qs = QUANTILES.map(([, q]) => q);
  const { result, took } = await timeCall(sorter, () =>
    sorter.quantiles(column.keys, qs, { backend }),
  );
  const tiles = QUANTILES.map(([label], i) =>
    element('div', {}, [element('dt', {}, [label]), element('dd', {}, [formatNumber(result[i])])]),
  );
  fillCard(find(root, '#quantiles'), `Quantiles of ${column.name}`, took, tiles);
}

/** Charts the column down the table, in slices that are the ragged rows of one call. */
export async function showProfile({ root, sorter }: Page, { column, order, backend }: Subject) {
  const slices = Math.min(SLICES, order.length);
  const offsets = Array.from({ length: slices + 1 }, (_, i) =>
    Math.round((i * order.length) / slices),
  );
  const ordered = Float64Array.from(order, (row) => column.keys[row]);
  const { result, took } = await timeCall(sorter, () =>
    sorter.quantiles(ordered, [0.1, 0.5, 0.9], { offsets, backend }),
  );
  const bands = offsets.slice(1).map((row, i) => {
    const [low, median, high] = result.subarray(3 * i);
    return { row, low, median, high };
  });

  const card = find(root, '#profile');
  const draw = () => {
    const chart = Plot.plot({
      width: find(card, '.chart').clientWidth,
      height: 160,
      marginTop: 22,
      marginBottom: 22,
      ariaLabel: `${column.name} from the table's first row to its last`,
      x: { label: null, ticks: 4, tickFormat: '~s' },
      y: {
        label: 'median, and 10% to 90%',
        labelArrow: false,
        ticks: 4,
        tickFormat: '~s',
        grid: true,
      },
      marks: [
        Plot.areaY(bands, { x: 'row', y1: 'low', y2: 'high', fill: 'var(--gpu)', opacity: 0.2 }),
        Plot.lineY(bands, { x: 'row', y: 'median', stroke: 'var(--gpu)', strokeWidth: 2 }),
      ],
    });
    fillCard(card, `${column.name}, down the table`, took, [chart]);
  };
  draw();
  return draw;
}
