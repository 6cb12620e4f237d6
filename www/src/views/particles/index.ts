import { showCode } from '../../shared/code.ts';
import { segmented, showControls, toggle } from '../../shared/controls.ts';
import { find, fitCanvas, prefersStillness } from '../../shared/dom.ts';
import { GPU_LOST } from '../../shared/explain.ts';
import { formatNumber } from '../../shared/format.ts';
import { coalesce, explainMissingGpu, onResize, type Page, tryAgain } from '../../shared/view.ts';
import { type Gpu, openGpu } from './gpu.ts';
import { type Camera, createScene, type Scene } from './scene.ts';

export { default as markup } from './view.html?raw';

const CODE = [
  'const sorter = await createSorter({ device });',
  "const job = await sorter.prepare({ op: 'argsort', dtype: 'f32', shape: [count], descending: true, cull: true });",
  '',
  '// Each frame, after the pass that writes depths (NaN if out of sight) and before the one that draws:',
  'job.encode(encoder, { keys: depths, out: order, visible });',
];

const ARROWS: Record<string, [right: number, down: number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const RADIANS_PER_MS = 0.0003;
const FRAMES_IN_FLIGHT = 2;

function steer(canvas: HTMLCanvasElement, camera: Camera, onTurn: () => void): void {
  const turn = (right: number, down: number, radians: number) => {
    camera.yaw += right * radians;
    camera.pitch -= down * radians;
    onTurn();
  };
  canvas.addEventListener('pointerdown', ({ pointerId }) => canvas.setPointerCapture(pointerId));
  canvas.addEventListener('pointermove', ({ buttons, movementX, movementY }) => {
    if (buttons) turn(movementX, movementY, 0.007);
  });
  canvas.addEventListener('keydown', (event) => {
    const arrow = ARROWS[event.key];
    // With a modifier, an arrow is the browser's: Alt+Left goes back.
    if (!arrow || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    turn(...arrow, 0.2);
  });
}

/** Returns the function to call for each frame drawn; `target` shows the rate twice a second. */
function frameRate(target: HTMLElement): (elapsedMs: number) => void {
  let [frames, total] = [0, 0];
  return (elapsedMs) => {
    frames++;
    total += elapsedMs;
    if (total < 500) return;
    target.textContent = `${Math.round((1000 * frames) / total)} frames a second`;
    [frames, total] = [0, 0];
  };
}

export async function mount(page: Page): Promise<void> {
  const { root, adapter, signal } = page;
  showCode(root, CODE);
  if (adapter.kind === 'none') {
    explainMissingGpu(page, 'Its points are measured, sorted and drawn without leaving the GPU.');
    return;
  }

  const canvas = find<HTMLCanvasElement>(root, '#scene');
  const state = find(root, '#state');
  const software = adapter.kind === 'software';
  const sorting = toggle('Sort by depth', true);
  const cutting = toggle('Cull the near half', false);
  const spinning = toggle('Spin', !prefersStillness());
  const count = segmented(
    'Points',
    [
      ['10k', 10_000],
      ['100k', 100_000],
      ['300k', 300_000],
      ['1M', 1_000_000],
    ],
    software ? 10_000 : 1_000_000,
  );
  const camera = { yaw: 0.5, pitch: 0.35 };
  const rate = find(root, '#rate');
  const countFrame = frameRate(rate);
  let gpu: Gpu | undefined;
  let scene: Scene | undefined;
  let stale = true;
  let inFlight = 0;
  let lastFrame = 0;
  const invalidate = () => {
    stale = true;
  };

  function drawFrame(now: number): void {
    // A slow adapter would otherwise fall ever further behind the frames queued for it.
    if (!gpu || inFlight >= FRAMES_IN_FLIGHT) return;
    const elapsed = now - lastFrame;
    lastFrame = now;
    if (scene?.count !== count.value()) return;
    if (spinning.value()) {
      camera.yaw += RADIANS_PER_MS * elapsed;
      countFrame(elapsed);
    } else if (!stale) return;
    stale = false;
    fitCanvas(canvas, software ? 1 : 2);
    scene.draw(gpu.context.getCurrentTexture(), camera, sorting.value(), cutting.value());
    const order = sorting.value() ? 'sorted back to front' : 'in stored order';
    const culled = cutting.value() ? ', less the near ones' : '';
    state.textContent = `${formatNumber(scene.count)} points${culled}, ${order}`;
    inFlight++;
    // A rejection means a lost device, which is reported once, below.
    const landed = () => inFlight--;
    gpu.device.queue.onSubmittedWorkDone().then(landed, landed);
  }

  function showStopped(): void {
    state.textContent = 'Stopped';
    rate.textContent = '';
  }

  function onLost(): void {
    gpu = undefined;
    scene = undefined;
    showStopped();
    page.report(GPU_LOST, tryAgain(update));
  }

  const update = coalesce(page, async () => {
    rate.hidden = !spinning.value();
    invalidate();
    if (scene?.count === count.value()) return;
    state.textContent = `Preparing ${formatNumber(count.value())} points…`;
    rate.textContent = '';
    try {
      gpu ??= await openGpu(canvas, signal, onLost);
      const next = await createScene(gpu.device, gpu.sorter, count.value());
      scene?.destroy();
      scene = gpu && next;
      invalidate();
    } catch (error) {
      showStopped();
      throw error;
    }
  });
  showControls(page, [sorting, cutting, spinning, count], update);
  steer(canvas, camera, invalidate);
  onResize(page, canvas, invalidate);
  page.onVisit((visit) => {
    lastFrame = performance.now();
    requestAnimationFrame(function frame(now) {
      if (visit.aborted) return;
      requestAnimationFrame(frame);
      drawFrame(now);
    });
  });
  await update();
}
