import { find } from '../../shared/dom.ts';

/** Browsers cap an element's height, Firefox at under 18 million pixels. */
const LONGEST_TRACK = 8_000_000;
/** A wheel, a key or a finger moves less than this at once, and a capped track's thumb more. */
const LONGEST_STEP = 2000;
/** Each end of a track keeps its scale, so that steps reach the ends of track and content together. */
const UNSCALED_END = 20_000;

function rescale(position: number, from: number, to: number): number {
  if (from === to || position < UNSCALED_END) return position;
  if (position > from - UNSCALED_END) return to - (from - position);
  const scale = (to - 2 * UNSCALED_END) / (from - 2 * UNSCALED_END);
  return UNSCALED_END + (position - UNSCALED_END) * scale;
}

/** Scrolls through content of any length: the scroll bar spans all of it, and steps skip nothing. */
export class LongScroll {
  /** In pixels of the content. */
  offset = 0;
  private readonly scroller: HTMLElement;
  private range = 0;
  private track = 0;
  private lastTop = 0;

  constructor(scroller: HTMLElement, onScroll: () => void) {
    this.scroller = scroller;
    scroller.addEventListener('scroll', () => {
      this.follow();
      onScroll();
    });
    scroller.addEventListener('scrollend', () => this.alignThumb());
  }

  /** Goes to the top of content that can move by `range` pixels. */
  reset(range: number): void {
    this.range = range;
    this.track = Math.min(range, LONGEST_TRACK);
    find(this.scroller, '.grid-track').style.height = `calc(100% + ${this.track}px)`;
    this.offset = this.lastTop = this.scroller.scrollTop = 0;
  }

  private follow(): void {
    const top = this.scroller.scrollTop;
    const step = top - this.lastTop;
    if (step === 0) return;
    const isStep = Math.abs(step) < LONGEST_STEP && top >= 1 && top <= this.track - 2;
    const offset = isStep ? this.offset + step : rescale(top, this.track, this.range);
    this.offset = Math.min(Math.max(offset, 0), this.range);
    this.lastTop = top;
  }

  private alignThumb(): void {
    // Chromium can end a scroll before it has sent the last `scroll` event.
    this.follow();
    const top = rescale(this.offset, this.range, this.track);
    if (Math.abs(top - this.scroller.scrollTop) < 2) return;
    this.scroller.scrollTop = top;
    this.lastTop = this.scroller.scrollTop;
  }
}
