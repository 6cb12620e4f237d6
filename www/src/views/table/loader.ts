import { acceptFiles, openAnother, segmented } from '../../shared/controls.ts';
import { element, find } from '../../shared/dom.ts';
import { formatCount, formatTime } from '../../shared/format.ts';
import type { Page } from '../../shared/view.ts';
import { type Choices, UnreadableFile } from './data/choices.ts';
import { readInWorker, type Source } from './data/jobs.ts';
import { GuessPanel } from './guesses/panel.ts';
import { type KeptTable, keepTable } from './kept-table.ts';
import { Lane } from './lane.ts';
import { type Origin, originOfFile, SAMPLES } from './origins.ts';

export interface Loaded {
  origin: Origin;
  source: Source;
  table: KeptTable;
}

/** Opens samples and files. The table in sight stays usable until the next one is ready. */
export class Loader {
  private readonly page: Page;
  private readonly lane: Lane;
  private readonly radios: HTMLInputElement[];
  private readonly onLoad: (loaded: Loaded, isRereading: boolean) => void;
  private readonly guesses: GuessPanel;
  private shown: Loaded | undefined;

  constructor(page: Page, onLoad: (loaded: Loaded, isRereading: boolean) => void) {
    this.page = page;
    this.onLoad = onLoad;
    this.lane = new Lane(page, '#loading');
    this.guesses = new GuessPanel(find(page.root, '#guesses'), (choices) => {
      if (this.shown) void this.open(this.shown.origin, choices, this.shown.source);
    });
    const samples = segmented('Sample', SAMPLES);
    this.radios = [...samples.element.querySelectorAll('input')];
    find(page.root, '#samples').append(samples.element);
    samples.element.addEventListener('input', () => this.open(samples.value()));
    acceptFiles(page, (file) => this.open(originOfFile(file)));
    find(page.root, '#loading button').addEventListener('click', () => {
      this.lane.stop();
      this.markShown();
    });
  }

  private markSample(origin: Origin | undefined): void {
    for (const [i, radio] of this.radios.entries()) radio.checked = SAMPLES[i][1] === origin;
  }

  /** Puts the controls back to the table in sight. */
  private markShown(open?: boolean): void {
    const { origin, source, table } = this.shown ?? {};
    this.markSample(origin);
    this.guesses.show(table?.guesses, source?.format === 'file' ? source.choices : {}, open);
  }

  /** `fetched` is the origin's source, where an earlier reading has it already. */
  open(origin: Origin, choices?: Choices, fetched?: Source): Promise<void> {
    return this.lane.start(async (signal, show) => {
      this.markSample(origin);
      const isRereading = origin === this.shown?.origin && fetched !== undefined;
      try {
        show(`Fetching ${origin.name}…`);
        fetched ??= await origin.fetch(signal, (share) => show(`Fetching ${origin.name}…`, share));
        const source = fetched.format === 'file' ? { ...fetched, choices } : fetched;
        const doing = source.format === 'orders' ? 'Generating rows…' : `Reading ${origin.name}…`;
        show(doing);
        const read = await readInWorker(source, signal, (share) => show(doing, share));
        const start = performance.now();
        const table = await keepTable(this.page.sorter, read, signal, (share, column) =>
          show(`Keeping ${column}…`, share),
        );
        this.shown = { origin, source, table };
        this.describe(this.shown, performance.now() - start);
        // The samples are known to be read right, so their guesses stay folded away.
        this.markShown(isRereading ? undefined : !SAMPLES.some(([, sample]) => sample === origin));
        this.onLoad(this.shown, isRereading);
      } catch (error) {
        signal.throwIfAborted();
        this.markShown();
        if (!(error instanceof UnreadableFile)) throw error;
        const remedy = error.lacksSeparator
          ? {
              label: 'Read it as one column',
              run: () => this.open(origin, { separator: '' }, fetched),
            }
          : openAnother(this.page);
        this.page.report(`Could not read ${origin.name}. ${error.message}`, remedy);
      }
    });
  }

  private describe({ origin, table }: Loaded, keepMs: number): void {
    const { root } = this.page;
    find(root, '#source').replaceChildren(
      element('b', {}, [origin.name]),
      ` ${formatCount(table.rowCount, 'row')}, kept in ${formatTime(keepMs)}`,
    );
    find(root, '#notes').hidden = table.notes.length === 0;
    find(root, '#notes').replaceChildren(...table.notes.map((note) => element('li', {}, [note])));
  }
}
