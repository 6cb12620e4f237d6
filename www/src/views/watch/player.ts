import { find, prefersStillness } from '../../shared/dom.ts';
import { onResize, type Page } from '../../shared/view.ts';
import type { Painter } from './painter.ts';

/** A whole trace plays in about this long, within the bounds on one stage. */
const TRACE_MS = 14_000;
const [SHORTEST_STAGE_MS, LONGEST_STAGE_MS] = [260, 1500];

/** Wires up the transport, and returns the function that loads a trace into it. */
export function createPlayer(page: Page): (trace: Painter) => void {
  const { root, signal } = page;
  const bars = find<HTMLCanvasElement>(root, '#bars');
  const history = find<HTMLCanvasElement>(root, '#history');
  const scrub = find<HTMLInputElement>(root, '#scrub');
  const playButton = find(root, '#play');
  let painter: Painter | undefined;
  let [current, last, stageMs] = [0, 0, LONGEST_STAGE_MS];
  let timer: number | undefined;
  let frame = 0;

  function show(stage: number, glide = false): void {
    const trace = painter;
    if (!trace) return;
    const from = current;
    current = Math.min(Math.max(stage, 0), last);
    const { label, effect } = trace.stages[current];
    find(root, '#stage-label').textContent = label;
    find(root, '#stage-effect').textContent = effect;
    find(root, '#position').textContent = `${current} / ${last}`;
    scrub.valueAsNumber = current;
    scrub.ariaValueText = `${current} of ${last}: ${label}. ${effect}`;
    trace.drawHistory(history, current);

    cancelAnimationFrame(frame);
    if (!glide || prefersStillness()) {
      trace.drawBars(bars, current, current, 1);
      return;
    }
    const start = performance.now();
    const step = () => {
      const t = Math.min((performance.now() - start) / (0.6 * stageMs), 1);
      trace.drawBars(bars, from, current, t * t * (3 - 2 * t));
      if (t < 1) frame = requestAnimationFrame(step);
    };
    step();
  }

  function pause(): void {
    clearInterval(timer);
    timer = undefined;
    playButton.textContent = 'Play';
  }

  function play(): void {
    if (current === last) show(0);
    playButton.textContent = 'Pause';
    timer = window.setInterval(() => {
      show(current + 1, true);
      if (current === last) pause();
    }, stageMs);
  }

  function seek(stage: number, glide = false): void {
    pause();
    show(stage, glide);
  }

  playButton.addEventListener('click', () => (timer === undefined ? play() : pause()));
  find(root, '#back').addEventListener('click', () => seek(current - 1, true));
  find(root, '#forward').addEventListener('click', () => seek(current + 1, true));
  scrub.addEventListener('input', () => seek(scrub.valueAsNumber));
  history.addEventListener('click', ({ offsetY }) =>
    seek(Math.floor((offsetY / history.clientHeight) * (last + 1))),
  );
  onResize(page, bars, () => show(current));
  signal.addEventListener('abort', pause);

  return (trace) => {
    painter = trace;
    last = trace.stages.length - 1;
    stageMs = Math.min(Math.max(TRACE_MS / last, SHORTEST_STAGE_MS), LONGEST_STAGE_MS);
    scrub.max = `${last}`;
    seek(0);
    if (!prefersStillness() && !signal.aborted) play();
  };
}
