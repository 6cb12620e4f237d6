import { find, prefersStillness } from '../../shared/dom.ts';
import { onResize, type Page } from '../../shared/view.ts';
import type { Painter } from './painter.ts';

/** A whole trace plays in about this long, within the bounds on one stage. */
const TRACE_MS = 14_000;
const [SHORTEST_STAGE_MS, LONGEST_STAGE_MS] = [260, 1500];

export interface Player {
  load(trace: Painter): void;
  /** Stops showing the trace, which no longer is the chosen one, and says why. */
  unload(label: string, detail: string): void;
}

export function createPlayer(page: Page): Player {
  const { root } = page;
  const bars = find<HTMLCanvasElement>(root, '#bars');
  const history = find<HTMLCanvasElement>(root, '#history');
  const scrub = find<HTMLInputElement>(root, '#scrub');
  const playButton = find(root, '#play');
  const transport = find<HTMLFieldSetElement>(root, '.transport');
  let painter: Painter | undefined;
  let [current, last, stageMs] = [0, 0, LONGEST_STAGE_MS];
  let timer: number | undefined;
  let frame = 0;
  let playOnReturn = false;

  function caption(label: string, detail: string, position: string): void {
    find(root, '#stage-label').textContent = label;
    find(root, '#stage-effect').textContent = detail;
    find(root, '#position').textContent = position;
  }

  function show(stage: number, glide = false): void {
    const trace = painter;
    if (!trace) return;
    const from = current;
    current = Math.min(Math.max(stage, 0), last);
    const { label, effect } = trace.stages[current];
    caption(label, effect, `${current} / ${last}`);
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
  page.onVisit((visit) => {
    if (playOnReturn) play();
    visit.addEventListener('abort', () => {
      playOnReturn = timer !== undefined;
      pause();
    });
  });

  return {
    load(trace) {
      painter = trace;
      last = trace.stages.length - 1;
      stageMs = Math.min(Math.max(TRACE_MS / last, SHORTEST_STAGE_MS), LONGEST_STAGE_MS);
      scrub.max = `${last}`;
      transport.disabled = false;
      seek(0);
      playOnReturn = !prefersStillness();
      if (playOnReturn && root.isConnected) play();
    },
    unload(label, detail) {
      pause();
      cancelAnimationFrame(frame);
      painter = undefined;
      playOnReturn = false;
      transport.disabled = true;
      scrub.valueAsNumber = 0;
      caption(label, detail, '');
    },
  };
}
