import { acceptFiles, segmented } from '../../shared/controls.ts';
import { element, find, say } from '../../shared/dom.ts';
import { formatNumber, formatTime } from '../../shared/format.ts';
import type { Page } from '../../shared/view.ts';
import { readInWorker, type Source, UnreadableFile } from './data/jobs.ts';
import type { Note } from './data/table.ts';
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
  private shown: Origin | undefined;

  constructor(page: Page, onLoad: (loaded: Loaded, isRereading: boolean) => void) {
    this.page = page;
    this.onLoad = onLoad;
    this.lane = new Lane(page, '#loading');
    const samples = segmented('Sample', SAMPLES);
    this.radios = [...samples.element.querySelectorAll('input')];
    find(page.root, '#samples').append(samples.element);
    samples.element.addEventListener('input', () => this.open(samples.value()));
    acceptFiles(page, (file) => this.open(originOfFile(file)));
    find(page.root, '#loading button').addEventListener('click', () => {
      this.lane.stop();
      this.markSample(this.shown);
    });
  }

  private markSample(origin: Origin | undefined): void {
    for (const [i, radio] of this.radios.entries()) radio.checked = SAMPLES[i][1] === origin;
  }

  /** `rereading` is the source of the table in sight, with other conventions. */
  open(origin: Origin, rereading?: Source): Promise<void> {
    const { root, sorter } = this.page;
    return this.lane.start(async (signal, show) => {
      const problem = find(root, '#problem');
      say(problem, '');
      this.markSample(origin);
      try {
        show(`Fetching ${origin.name}…`);
        const source =
          rereading ??
          (await origin.fetch(signal, (share) => show(`Fetching ${origin.name}…`, share)));
        const doing = source.format === 'orders' ? 'Generating rows…' : `Reading ${origin.name}…`;
        show(doing);
        const read = await readInWorker(source, signal, (share) => show(doing, share));
        const start = performance.now();
        const table = await keepTable(sorter, read, signal, (share, column) =>
          show(`Keeping ${column}…`, share),
        );
        this.shown = origin;
        this.describe({ origin, source, table }, performance.now() - start);
        this.onLoad({ origin, source, table }, rereading !== undefined);
      } catch (error) {
        signal.throwIfAborted();
        this.markSample(this.shown);
        if (!(error instanceof UnreadableFile)) throw error;
        say(problem, `Could not read ${origin.name}. ${error.message}`);
        problem.scrollIntoView({ block: 'center' });
      }
    });
  }

  private describe({ origin, source, table }: Loaded, keepMs: number): void {
    const { root } = this.page;
    const rows = `${formatNumber(table.rowCount)} ${table.rowCount === 1 ? 'row' : 'rows'}`;
    find(root, '#source').replaceChildren(
      element('b', {}, [origin.name]),
      ` ${rows}, kept in ${formatTime(keepMs)}`,
    );
    const itemOf = ({ text, offer }: Note) => {
      if (!offer || source.format !== 'csv') return element('li', {}, [text]);
      const conventions = { ...source.conventions, ...offer.conventions };
      const onclick = () => this.open(origin, { ...source, conventions });
      return element('li', {}, [
        text,
        element('button', { type: 'button', onclick }, [offer.label]),
      ]);
    };
    find(root, '#notes').hidden = table.notes.length === 0;
    find(root, '#notes').replaceChildren(...table.notes.map(itemOf));
  }
}
