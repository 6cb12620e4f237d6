import { showCode } from '../../shared/code.ts';
import { segmented, showControls } from '../../shared/controls.ts';
import { deviceCheck, PAUSED } from '../../shared/device-check.ts';
import { element, find, nextPaint } from '../../shared/dom.ts';
import { fetchFlights } from '../../shared/flights.ts';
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

function lapsOf({ sorter, adapter }: Page, delays: Float32Array, signal: AbortSignal): Lap[] {
  const sortOn = (backend: 'cpu' | 'gpu') => () => sorter.sort(delays, { backend, signal });
  const laps = [
    { id: 'builtin', label: 'Built-in sort', run: () => delays.toSorted() },
    { id: 'cpu', label: 'wgsort, CPU', run: sortOn('cpu') },
    { id: 'gpu', label: 'wgsort, GPU with transfers', run: sortOn('gpu') },
  ];
  return laps.filter(({ id }) => id !== 'gpu' || adapter.kind !== 'none');
}

async function fetchDelays(): Promise<Float32Array> {
  const response = await fetchFlights('delays.i16');
  return Float32Array.from(new Int16Array(await response.arrayBuffer()));
}

export async function mount(page: Page): Promise<void> {
  const { root, sorter, adapter } = page;
  showCode(root, ["import { sort } from 'wgsort';", '', 'const sorted = await sort(delays);']);
  const verdict = find(root, '#verdict');
  verdict.textContent = 'Loading the flights…';
  root.ariaBusy = 'true';
  const allDelays = await fetchDelays()
    .catch((error) => {
      verdict.textContent = 'There are no flights to sort.';
      throw error;
    })
    .finally(() => find(root, '.before-after .loading').remove());
  const count = segmented(
    'Flights',
    [20_000, allDelays.length].map((n) => [formatNumber(n), n] as const),
    adapter.kind === 'software' ? 20_000 : allDelays.length,
  );
  let draw = () => {};
  let visit = AbortSignal.abort();
  let timed = false;

  const measure = coalesce(page, async (outdated) => {
    // Another view's work would spoil the times, so they wait for the visitor's return.
    const signal = AbortSignal.any([outdated, visit]);
    try {
      await sortAndTime(allDelays.subarray(0, count.value()), signal);
      timed = !signal.aborted;
    } catch (error) {
      if (signal.aborted) return;
      verdict.textContent = 'The timing stopped early.';
      throw error;
    }
  });

  async function sortAndTime(delays: Float32Array, signal: AbortSignal): Promise<void> {
    const laps = lapsOf(page, delays, signal);
    const timing = `Timing ${formatNumber(delays.length)} delays on this machine…`;
    verdict.textContent = deviceCheck.isRunning ? PAUSED : timing;
    showLaps(find(root, '.times'), laps);
    const sorted = await sorter.sort(delays, { signal });
    draw = () => {
      drawDelays(find(root, '#before'), delays);
      drawDelays(find(root, '#after'), sorted);
    };
    draw();
    find(root, '#column').textContent = `${formatNumber(delays.length)} flight delays`;
    find(root, '#summary').textContent =
      `from ${sorted[0]} to ${formatNumber(sorted[sorted.length - 1])} minutes`;

    await deviceCheck.ended(signal);
    verdict.textContent = timing;
    const expected = delays.toSorted();
    for (const lap of laps) {
      await nextPaint();
      signal.throwIfAborted();
      lap.ms = await timeWarm(lap.run, (result) => expectSame(lap.label, result, expected));
      signal.throwIfAborted();
      showLaps(find(root, '.times'), laps);
    }
    const where = adapter.kind === 'none' ? 'with no GPU' : `on ${adapter.name}`;
    verdict.textContent = `Warm medians, measured just now ${where}. Every result equals the built-in’s.`;
  }

  showControls(page, [count], () => {
    timed = false;
    void measure();
  });
  onResize(page, find(root, '#before'), () => draw());
  page.onVisit((signal) => {
    visit = signal;
    if (!timed) void measure();
  });
}
