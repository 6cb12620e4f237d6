import { showCode } from '../../shared/code.ts';
import { segmented, showControls } from '../../shared/controls.ts';
import { element, find, nextPaint } from '../../shared/dom.ts';
import { formatNumber, formatTime } from '../../shared/format.ts';
import { expectSame, timeWarm } from '../../shared/timing.ts';
import { coalesce, onResize, type Page } from '../../shared/view.ts';
import { drawDelays } from './delay-chart.ts';

export { default as markup } from './view.html?raw';

interface Lap {
  id: string;
  label: string;
  run(): Promise<Float32Array> | Float32Array;
  ms?: number;
}

function showLaps(list: HTMLElement, laps: Lap[]): void {
  const slowest = Math.max(...laps.map(({ ms }) => ms ?? 0));
  list.replaceChildren(
    ...laps.map(({ id, label, ms }) => {
      const lap = element('div', {}, [
        element('dt', {}, [label]),
        element('dd', {}, [ms === undefined ? '…' : formatTime(ms)]),
      ]);
      lap.style.cssText = `--series: var(--${id}); --share: ${ms ? ms / slowest : 0}`;
      return lap;
    }),
  );
}

async function fetchDelays(): Promise<Float32Array> {
  const response = await fetch('delays.i16');
  if (!response.ok) throw new Error(`The flights did not load: HTTP ${response.status}.`);
  return Float32Array.from(new Int16Array(await response.arrayBuffer()));
}

export async function mount(page: Page): Promise<void> {
  const { root, sorter, adapter } = page;
  showCode(root, ["import { sort } from 'wgsort';", '', 'const sorted = await sort(delays);']);
  const allDelays = await fetchDelays();
  const count = segmented(
    'Flights',
    [20_000, allDelays.length].map((n) => [formatNumber(n), n] as const),
    adapter.kind === 'software' ? 20_000 : allDelays.length,
  );
  let draw = () => {};

  const run = coalesce(page, async () => {
    const delays = allDelays.subarray(0, count.value());
    const sorted = await sorter.sort(delays);
    draw = () => {
      drawDelays(find(root, '#before'), delays);
      drawDelays(find(root, '#after'), sorted);
    };
    draw();
    find(root, '#column').textContent = `${formatNumber(delays.length)} flight delays`;
    find(root, '#summary').textContent =
      `from ${sorted[0]} to ${formatNumber(sorted[sorted.length - 1])} minutes`;

    const laps: Lap[] = [
      { id: 'builtin', label: 'Built-in sort', run: () => delays.toSorted() },
      { id: 'cpu', label: 'wgsort, CPU', run: () => sorter.sort(delays, { backend: 'cpu' }) },
    ];
    if (adapter.kind !== 'none') {
      const label = 'wgsort, GPU with transfers';
      laps.push({ id: 'gpu', label, run: () => sorter.sort(delays, { backend: 'gpu' }) });
    }
    const verdict = find(root, '#verdict');
    verdict.textContent = 'Timing on this machine…';
    const expected = delays.toSorted();
    for (const lap of laps) {
      showLaps(find(root, '.times'), laps);
      await nextPaint();
      if (page.signal.aborted) return;
      lap.ms = await timeWarm(lap.run, (result) => expectSame(lap.label, result, expected));
    }
    showLaps(find(root, '.times'), laps);
    const where = adapter.kind === 'none' ? 'with no GPU' : `on ${adapter.name}`;
    verdict.textContent = `Warm medians, measured just now ${where}. Every result equals the built-in’s.`;
  });

  showControls(page, [count], run);
  onResize(page, find(root, '#before'), () => draw());
  await run();
}
