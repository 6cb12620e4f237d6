import { find } from '../../shared/dom.ts';
import { type Page, tryAgain } from '../../shared/view.ts';

/** Says what is going on. Without a share, the bar only shows that something is. */
export type ShowProgress = (doing: string, share?: number) => void;

/** Work of which only the newest counts, and the element that shows its progress. */
export class Lane {
  private readonly page: Page;
  private readonly display: HTMLElement;
  private newest = new AbortController();

  constructor(page: Page, selector: string) {
    this.page = page;
    this.display = find(page.root, selector);
    page.signal.addEventListener('abort', () => this.stop());
  }

  private setBusy(busy: boolean): void {
    const { root } = this.page;
    this.display.classList.toggle('working', busy);
    root.ariaBusy = `${root.querySelector('.working') !== null}`;
  }

  stop(): void {
    this.newest.abort();
    this.setBusy(false);
  }

  /** Stops the work before. `signal` outlives `task`, until newer work starts. */
  async start(task: (signal: AbortSignal, show: ShowProgress) => Promise<void>): Promise<void> {
    this.newest.abort();
    this.newest = new AbortController();
    const { signal } = this.newest;
    const show: ShowProgress = (doing, share) => {
      if (signal.aborted) return;
      find(this.display, 'span').textContent = doing;
      const bar = find<HTMLProgressElement>(this.display, 'progress');
      if (share === undefined) bar.removeAttribute('value');
      else bar.value = share;
    };
    this.page.clearFailure();
    this.setBusy(true);
    try {
      await task(signal, show);
    } catch (error) {
      const retry = tryAgain(() => signal.aborted || this.start(task));
      if (!signal.aborted) this.page.report(error, retry);
    }
    if (!signal.aborted) this.setBusy(false);
  }
}
