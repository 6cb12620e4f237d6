import type { Sorter } from 'wgsort';
import type { Adapter } from './adapter.ts';
import { element, find } from './dom.ts';

/** What the banner's button says and does. */
export interface Remedy {
  label: string;
  run(): unknown;
}

/**
 * A view is mounted once and keeps its state. While the visitor is elsewhere, its root is out of
 * the document, and so has no size.
 */
export interface Page {
  root: HTMLElement;
  adapter: Adapter;
  sorter: Sorter;
  /** Aborts when the view is discarded, to be mounted afresh after a failure. */
  signal: AbortSignal;
  /** Calls `enter` whenever the view is in sight, now too. `visit` aborts when the visitor leaves. */
  onVisit(enter: (visit: AbortSignal) => void): void;
  /** Shows a failure in the banner. The default remedy is to mount the view afresh. */
  report(error: unknown, remedy?: Remedy): void;
  /** Takes the banner away. An action does this as it starts. */
  clearFailure(): void;
}

export interface View {
  markup: string;
  mount(page: Page): Promise<void> | void;
}

export const tryAgain = (run: () => unknown): Remedy => ({ label: 'Try again', run });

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

/** Runs an action of the visitor's. If it fails, the banner offers to run it again. */
export async function attempt(page: Page, action: () => Promise<void>): Promise<void> {
  page.clearFailure();
  try {
    await action();
  } catch (error) {
    page.report(
      error,
      tryAgain(() => attempt(page, action)),
    );
  }
}

/**
 * Wraps `task` so that runs never overlap, and a burst of requests ends in one run on the newest
 * settings. A request aborts the signal of the run before it. The view is `aria-busy` meanwhile.
 */
export function coalesce(
  page: Page,
  task: (outdated: AbortSignal) => Promise<void>,
): () => Promise<void> {
  let newest = new AbortController();
  let queue = Promise.resolve();
  return function request() {
    newest.abort();
    newest = new AbortController();
    const { signal } = newest;
    page.clearFailure();
    page.root.ariaBusy = 'true';
    queue = queue.then(async () => {
      if (signal.aborted || page.signal.aborted) return;
      await task(signal).catch((error) => {
        if (!signal.aborted) page.report(error, tryAgain(request));
      });
      if (!signal.aborted) page.root.ariaBusy = 'false';
    });
    return queue;
  };
}

/** Calls `draw` whenever `target` comes into sight or changes size. */
export function onResize(page: Page, target: Element, draw: () => void): void {
  page.onVisit((visit) => {
    // Drawing inside the observer's callback could resize the target again, which is an error.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => visit.aborted || draw()));
    observer.observe(target);
    visit.addEventListener('abort', () => observer.disconnect());
  });
}
