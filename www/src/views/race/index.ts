import { copyText } from '../../shared/clipboard.ts';
import { showCode } from '../../shared/code.ts';
import { segmented, showControls } from '../../shared/controls.ts';
import { deviceCheck, PAUSED } from '../../shared/device-check.ts';
import { element, find } from '../../shared/dom.ts';
import { DOWNLOAD_FAILED } from '../../shared/explain.ts';
import { showFigures } from '../../shared/figures.ts';
import { formatNumber, formatSize, formatTime } from '../../shared/format.ts';
import { attempt, onResize, type Page, tryAgain } from '../../shared/view.ts';
import { mountCheck } from './check/card.ts';
import { crossings, plotRace } from './plot.ts';
import { type Order, type Point, type Report, SERIES, type Series, type Sweep } from './results.ts';
import { figuresOf, verdictOf } from './summary.ts';

export { default as markup } from './view.html?raw';

const SIZES = [8, 10, 12, 14, 16, 18, 20, 22, 24].map((exponent) => 2 ** exponent);

const BUILT_IN_CODE = {
  sort: 'keys.toSorted();',
  argsort: 'new Uint32Array(keys.keys()).sort((a, b) => keys[a] - keys[b]);',
};

function legendEntry(series: Series, text: string): HTMLElement {
  const entry = element('li', {}, [text]);
  entry.style.setProperty('--series', `var(--${series})`);
  return entry;
}

function showSetup(root: HTMLElement, { operation, series }: Sweep): void {
  showCode(root, [
    `${BUILT_IN_CODE[operation]} // built-in`,
    `await ${operation}(keys, { backend: 'cpu' });`,
    `await ${operation}(keys, { backend: 'gpu' }); // with transfers`,
    'job.encode(encoder, { keys: keyBuffer, out: outBuffer }); // GPU alone',
  ]);
  find(root, '.legend').replaceChildren(...series.map((name) => legendEntry(name, SERIES[name])));
}

function showResults(root: HTMLElement, sweep: Sweep, points: Point[]): void {
  const plot = find(root, '#plot');
  plot.replaceChildren(plotRace(sweep, points, plot.clientWidth));
  // Below the plot, since no place inside it is sure to be free of lines.
  find(root, '#crossings').replaceChildren(
    ...crossings(points).map(({ rival, label }) => legendEntry(rival, label)),
  );
  showFigures(find(root, '#times'), figuresOf(sweep, points, formatTime));
  find<HTMLButtonElement>(root, '#copy').disabled = points.length === 0;
  find<HTMLProgressElement>(root, 'progress').value =
    points.length / (sweep.sizes.length * sweep.series.length);
}

export function mount(page: Page): void {
  const { root, adapter } = page;
  const operation = segmented('Call', [
    ['sort', 'sort'],
    ['argsort', 'argsort'],
  ]);
  const largest = segmented(
    'Keys, up to',
    [14, 18, 20, 22, 24].map((exponent) => [formatSize(2 ** exponent), 2 ** exponent] as const),
    { hardware: 2 ** 22, none: 2 ** 20, software: 2 ** 14 }[adapter.kind],
  );
  const series: Series[] =
    adapter.kind === 'none' ? ['builtin', 'cpu'] : ['builtin', 'cpu', 'gpu', 'resident'];
  const [button, status, verdict] = ['#start', '#progress', '#verdict'].map((id) => find(root, id));
  const chosenSweep = (): Sweep => ({
    operation: operation.value(),
    sizes: SIZES.filter((size) => size <= largest.value()),
    series,
  });
  let sweep = chosenSweep();
  let points: Point[] = [];
  let worker: Worker | undefined;
  let [racing, inSight] = [false, false];

  /** Other work would spoil the times, so the race pauses for other views and for the check. */
  function runOrPause(): void {
    button.textContent = racing ? 'Cancel' : 'Start';
    if (racing && inSight && !deviceCheck.isRunning) {
      worker ??= startWorker();
      const size = sweep.sizes[Math.floor(points.length / series.length)];
      const next = SERIES[series[points.length % series.length]];
      status.textContent = `Timing ${formatNumber(size)} keys: ${next}…`;
      return;
    }
    worker?.terminate();
    worker = undefined;
    if (racing) status.textContent = PAUSED;
  }

  function stop(message: string, finding = 'The race stopped early.'): void {
    racing = false;
    runOrPause();
    status.textContent = message;
    verdict.textContent = finding;
  }

  function reset(): void {
    stop(
      'The race runs in a worker, so the page stays responsive.',
      'Press Start to time this machine.',
    );
    sweep = chosenSweep();
    points = [];
    showSetup(root, sweep);
    showResults(root, sweep, points);
  }

  function record(point: Point): void {
    points.push(point);
    showResults(root, sweep, points);
    if (points.length < sweep.sizes.length * series.length) runOrPause();
    else stop('Done. Every result matched the built-in’s.', verdictOf(sweep, points));
  }

  function startWorker(): Worker {
    const started = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    started.onerror = ({ message = DOWNLOAD_FAILED }) => {
      stop('The worker did not run.');
      page.report(message, tryAgain(start));
    };
    started.onmessage = ({ data }: MessageEvent<Report>) =>
      'error' in data ? stop(data.error) : record(data.point);
    started.postMessage({ sweep, done: points } satisfies Order);
    return started;
  }

  function start(): void {
    page.clearFailure();
    reset();
    racing = true;
    verdict.textContent = 'Racing…';
    runOrPause();
  }

  async function copy(): Promise<void> {
    const rows = figuresOf(sweep, points, (ms) => `${Number(ms.toPrecision(3))}`);
    const title = `wgsort ${sweep.operation} of random f32 keys, median ms`;
    const lines = [title, adapter.name, navigator.userAgent, ...rows.map((row) => row.join('\t'))];
    await copyText(lines.join('\n'));
    status.textContent = 'Copied, with the adapter’s name.';
  }

  showControls(page, [operation, largest], reset);
  button.addEventListener('click', () => (racing ? stop('Cancelled.') : start()));
  find(root, '#copy').addEventListener('click', () => attempt(page, copy));
  onResize(page, find(root, '#plot'), () => showResults(root, sweep, points));
  mountCheck(page, (busy) => {
    deviceCheck.setRunning(busy);
    runOrPause();
  });
  page.onVisit((visit) => {
    inSight = true;
    runOrPause();
    visit.addEventListener('abort', () => {
      inSight = false;
      runOrPause();
    });
  });
  start();
}
