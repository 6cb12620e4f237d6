import { element, find } from '../shared/dom.ts';
import { type Page, type Remedy, tryAgain, type View } from '../shared/view.ts';
import { type Failure, showBanner } from './banner.ts';
import type { Machine } from './machine.ts';

interface Sources {
  view(): Promise<View>;
  machine(): Promise<Machine>;
}

/** A view with all its state, whether the visitor is on it or elsewhere. */
export class KeptView {
  private readonly sources: Sources;
  private root = element('section');
  private life: AbortController | undefined;
  private visit: AbortController | undefined;
  private visitors: ((visit: AbortSignal) => void)[] = [];
  private failure: Failure | undefined;
  /** Mounting failed, and the visitor has done nothing here since: there is no state to keep. */
  private unopened = false;
  /** Browsers forget these when an element leaves the document. */
  private scrolled: [target: Element, left: number, top: number][] = [];

  private pageTop = 0;

  constructor(sources: Sources) {
    this.sources = sources;
  }

  enter(): void {
    const visit = new AbortController();
    this.visit = visit;
    if (!this.life) void this.open();
    find(document, 'main').replaceChildren(this.root);
    for (const [target, left, top] of this.scrolled) target.scrollTo(left, top);
    showBanner(this.failure);
    for (const enter of this.visitors) enter(visit.signal);
  }

  /** Scrolls the page to where the visitor left this view. */
  restoreScroll(): void {
    scrollTo(0, this.pageTop);
  }

  leave(): void {
    this.pageTop = scrollY;
    this.scrolled = [...this.root.querySelectorAll('*')]
      .filter((target) => target.scrollLeft || target.scrollTop)
      .map((target) => [target, target.scrollLeft, target.scrollTop]);
    this.visit?.abort();
    this.visit = undefined;
    if (this.unopened) this.discard();
  }

  private restart(): void {
    const inSight = this.visit;
    this.leave();
    this.discard();
    if (inSight) this.enter();
  }

  private discard(): void {
    this.life?.abort();
    this.life = undefined;
    this.visitors = [];
    this.failure = undefined;
    this.unopened = false;
  }

  private setFailure(failure: Failure | undefined): void {
    this.failure = failure;
    if (this.visit) showBanner(failure);
  }

  private async open(): Promise<void> {
    this.life = new AbortController();
    const { signal } = this.life;
    // A fresh root, so that a discarded view's late work cannot write into its successor.
    const root = element('section', {}, [element('p', { className: 'loading' }, ['Loading…'])]);
    this.root = root;
    const restart = () => this.restart();
    const clearFailure = () => {
      if (signal.aborted) return;
      this.unopened = false;
      this.setFailure(undefined);
    };
    const dismiss = () => this.setFailure(undefined);
    const report = (error: unknown, remedy: Remedy = { label: 'Restart view', run: restart }) => {
      if (!signal.aborted) this.setFailure({ error, remedy, dismiss });
    };
    const onVisit: Page['onVisit'] = (enter) => {
      if (signal.aborted) return;
      this.visitors.push(enter);
      if (this.visit) enter(this.visit.signal);
    };

    let loaded: [View, Machine];
    try {
      loaded = await Promise.all([this.sources.view(), this.sources.machine()]);
    } catch (error) {
      const run = () => this.reload().then(restart, (again) => report(again, tryAgain(run)));
      root.replaceChildren(
        element('p', { className: 'loading' }, [
          'This view did not load. ',
          element('button', { onclick: run }, ['Load it again']),
        ]),
      );
      return report(error, tryAgain(run));
    }
    const [view, machine] = loaded;
    root.innerHTML = view.markup;
    try {
      await view.mount({ ...machine, root, signal, onVisit, report, clearFailure });
    } catch (error) {
      if (!signal.aborted) this.unopened = true;
      report(error, tryAgain(restart));
    }
  }

  /** Some browsers remember a failed import for as long as the page lives. */
  private async reload(): Promise<void> {
    try {
      await this.sources.view();
    } catch {
      // Reloading while offline would swap every view's state for the browser's error page.
      await fetch(location.href, { method: 'HEAD', cache: 'no-store' });
      location.reload();
    }
  }
}
