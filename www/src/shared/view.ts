import type { Sorter } from 'wgsort';
import type { Adapter } from './adapter.ts';
import { element, find } from './dom.ts';

export interface Page {
  root: HTMLElement;
  adapter: Adapter;
  sorter: Sorter;
  /** Aborts when the visitor leaves the view. */
  signal: AbortSignal;
  /** Shows an unexpected failure. */
  report(error: unknown): void;
}

export interface View {
  markup: string;
  mount(page: Page): Promise<void> | void;
}

/** Replaces the workbench of a view that cannot run on the CPU. */
export function explainMissingGpu({ root }: Page, why: string): void {
  find(root, '.workbench').replaceWith(
    element('div', { className: 'stage needs-gpu' }, [
      element('h2', {}, ['This view needs WebGPU']),
      element('p', {}, [why]),
      element('a', { className: 'button primary', href: '#pixels' }, ['Sort pixels on the CPU']),
    ]),
  );
}

/**
 * Wraps `task` so that runs never overlap, and a burst of requests ends in one run on the newest
 * settings. The view is `aria-busy` meanwhile.
 */
export function coalesce(page: Page, task: () => Promise<void>): () => Promise<void> {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    page.root.ariaBusy = 'true';
    while (wanted && !page.signal.aborted) {
      wanted = false;
      await task().catch(page.report);
    }
    page.root.ariaBusy = 'false';
    running = false;
  };
}

/** Calls `draw` now and whenever `target` changes size. */
export function onResize({ signal }: Page, target: Element, draw: () => void): void {
  // Drawing inside the observer's callback could resize the target again, which is an error.
  const observer = new ResizeObserver(() => requestAnimationFrame(draw));
  observer.observe(target);
  signal.addEventListener('abort', () => observer.disconnect());
}
