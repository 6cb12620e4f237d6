import { showCode } from '../../shared/code.ts';
import { segmented, showControls } from '../../shared/controls.ts';
import { element, find } from '../../shared/dom.ts';
import { formatNumber, formatSize, formatTime } from '../../shared/format.ts';
import { onResize, type Page } from '../../shared/view.ts';
import { plotRace } from './plot.ts';
import { type Point, type Report, SERIES, type Series, type Sweep } from './results.ts';
import { figuresOf, verdictOf } from './summary.ts';

export { default as markup } from './view.html?raw';

const SIZES = [8, 10, 12, 14, 16, 18, 20, 22, 24].map((exponent) => 2 ** exponent);

const BUILT_IN_CODE = {
  sort: 'keys.toSorted();',
  argsort: 'new Uint32Array(keys.keys()).sort((a, b) => keys[a] - keys[b]);',
};

function showSetup(root: HTMLElement, { operation, series }: Sweep): void {
  showCode(root, [
    `${BUILT_IN_CODE[operation]} // built-in`,
    `await ${operation}(keys, { backend: 'cpu' });`,
    `await ${operation}(keys, { backend: 'gpu' }); // with transfers`,
    'job.encode(encoder, { keys: keyBuffer, out: outBuffer }); // GPU alone',
  ]);
  find(root, '.legend').replaceChildren(
    ...series.map((name) => {
      const entry = element('li', {}, [SERIES[name]]);
      entry.style.setProperty('--series', `var(--${name})`);
      return entry;
    }),
  );
}

function showResults(root: HTMLElement, sweep: Sweep, points: Point[]): void {
  const plot = find(root, '#plot');
  plot.replaceChildren(plotRace(sweep, points, plot.clientWidth));
  const rows = figuresOf(sweep, points, formatTime).map((cells, row) => {
    const made = cells.map((text) => element(row === 0 ? 'th' : 'td', {}, [text]));
    return element('tr', {}, made);
  });
  find(root, '.figures table').replaceChildren(...rows);
  find(root, '.figures').hidden = points.length === 0;
  find<HTMLButtonElement>(root, '#copy').disabled = points.length === 0;
  find<HTMLProgressElement>(root, 'progress').value =
    points.length / (sweep.sizes.length * sweep.series.length);
}

export function mount(page: Page): void {
  const { root, adapter, signal } = page;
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

  function stop(message: string): void {
    worker?.terminate();
    worker = undefined;
    button.textContent = 'Start';
    status.textContent = message;
  }

  function reset(): void {
    stop('The race runs in a worker, so the page stays responsive.');
    sweep = chosenSweep();
    points = [];
    verdict.textContent = 'Press Start to time this machine.';
    showSetup(root, sweep);
    showResults(root, sweep, points);
  }

  function advance(): void {
    const size = sweep.sizes[Math.floor(points.length / series.length)];
    if (size === undefined) {
      stop('Done. Every result matched the built-in’s.');
      verdict.textContent = verdictOf(sweep, points);
    } else {
      const next = SERIES[series[points.length % series.length]];
      status.textContent = `Timing ${formatNumber(size)} keys: ${next}…`;
    }
  }

  function abandon(message: string): void {
    stop(message);
    verdict.textContent = 'The race stopped early.';
  }

  function start(): void {
    reset();
    worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    worker.onerror = () => abandon('The worker did not load.');
    worker.onmessage = ({ data }: MessageEvent<Report>) => {
      if ('error' in data) return abandon(data.error);
      points.push(data.point);
      showResults(root, sweep, points);
      advance();
    };
    worker.postMessage(sweep);
    button.textContent = 'Cancel';
    verdict.textContent = 'Racing…';
    advance();
  }

  async function copy(): Promise<void> {
    const rows = figuresOf(sweep, points, (ms) => `${Number(ms.toPrecision(3))}`);
    const title = `wgsort ${sweep.operation} of random f32 keys, median ms`;
    const lines = [title, adapter.name, navigator.userAgent, ...rows.map((row) => row.join('\t'))];
    await navigator.clipboard.writeText(lines.join('\n'));
    status.textContent = 'Copied, with the adapter’s name.';
  }

  showControls(page, [operation, largest], reset);
  button.addEventListener('click', () => (worker ? abandon('Cancelled.') : start()));
  find(root, '#copy').addEventListener('click', () => copy().catch(page.report));
  signal.addEventListener('abort', () => stop(''));
  onResize(page, find(root, '#plot'), () => showResults(root, sweep, points));
  start();
}
