import { element, find } from '../../shared/dom.ts';
import { showFigures } from '../../shared/figures.ts';
import { formatNumber } from '../../shared/format.ts';
import { timeCall } from '../../shared/timing.ts';
import { onResize, type Page } from '../../shared/view.ts';
import {
  BOX_QUANTILES,
  type Box,
  figuresOf,
  findBoxes,
  legendOf,
  plotBoxes,
  QUANTILE_NAMES,
} from './boxes.ts';
import { ColumnSelect } from './column-select.ts';
import type { ColumnWithKeys, KeptTable } from './kept-table.ts';
import { Lane, type ShowProgress } from './lane.ts';
import { countRows, type Query } from './query.ts';

/** The cards that sum up one column of numbers, over the rows that pass the filter. */
export class Insights {
  private readonly panel: HTMLElement;
  private readonly measure: ColumnSelect;
  private readonly category: ColumnSelect;
  private readonly lane: Lane;
  private query: Query | undefined;
  private boxes: Box[] = [];
  /** What the cards were made from. The order is not among it, so a header click costs them nothing. */
  private basis: unknown[] = [];

  constructor(page: Page) {
    this.lane = new Lane(page, '#summing');
    this.panel = find(page.root, '.insights');
    this.measure = new ColumnSelect(find(this.panel, '#measure'));
    this.category = new ColumnSelect(find(this.panel, '#category'));
    this.panel.addEventListener('change', () => this.query && this.show(this.query));
    onResize(page, this.panel, () => this.drawBoxes());
  }

  setTable({ columns }: KeptTable): void {
    const categories = columns.filter(({ isCategory }) => isCategory);
    this.measure.offer(columns.filter(({ kind }) => kind === 'number'));
    this.category.offer(
      categories,
      categories.find(({ kind }) => kind === 'text'),
    );
    this.panel.hidden = !this.measure.value;
    find(this.panel, '#boxes').hidden = !this.category.value;
    find(this.panel, 'dl').replaceChildren();
    this.basis = [];
    this.boxes = [];
    this.drawBoxes();
  }

  /** Makes way for the rows of a new query. */
  pause(): void {
    this.query = undefined;
    this.lane.stop();
  }

  show(query: Query): Promise<void> {
    this.query = query;
    return this.lane.start((signal, showProgress) =>
      this.fill({ ...query, options: { ...query.options, signal } }, showProgress),
    );
  }

  private async fill(query: Query, showProgress: ShowProgress): Promise<void> {
    const [measure, category] = [this.measure.value, this.category.value];
    const basis = [measure, category, query.options.rows, query.options.backend];
    if (!measure || basis.every((part, i) => part === this.basis[i])) return;
    this.basis = [];
    this.panel.classList.add('outdated');
    showProgress(`Finding the quantiles of ${measure.name}…`);
    await this.showQuantiles(query, measure);
    if (category) {
      showProgress(`Grouping by ${category.name}…`);
      await this.showBoxes(query, measure, category);
    }
    this.panel.classList.remove('outdated');
    this.basis = basis;
  }

  private async showQuantiles({ sorter, options }: Query, { kept }: ColumnWithKeys) {
    const { result, took } = await timeCall(sorter, () =>
      sorter.quantiles(kept[0], BOX_QUANTILES, options),
    );
    options.signal.throwIfAborted();
    const tiles = QUANTILE_NAMES.map((name, i) =>
      element('div', {}, [
        element('dt', {}, [name]),
        element('dd', {}, [Number.isNaN(result[i]) ? '–' : formatNumber(result[i])]),
      ]),
    );
    find(this.panel, '#quantiles dl').replaceChildren(...tiles);
    find(this.panel, '#quantiles .took').textContent = took;
  }

  private async showBoxes(query: Query, measure: ColumnWithKeys, category: ColumnWithKeys) {
    const { result, took } = await timeCall(query.sorter, () =>
      findBoxes(query, measure, category),
    );
    query.options.signal.throwIfAborted();
    const { boxes } = result;
    this.boxes = boxes;
    this.drawBoxes();
    showFigures(find(this.panel, '.figures'), figuresOf(boxes));
    find(this.panel, 'details').hidden = boxes.length === 0;
    const lack =
      countRows(query) === 0 ? 'No rows to group.' : 'These rows hold no finite numbers.';
    find(this.panel, '#boxes .hint').textContent = boxes.length > 0 ? legendOf(result) : lack;
    find(this.panel, '#boxes .took').textContent = took;
  }

  private drawBoxes(): void {
    const chart = find(this.panel, '.chart');
    const isVisible = this.boxes.length > 0 && chart.clientWidth > 0;
    chart.replaceChildren(isVisible ? plotBoxes(this.boxes, chart.clientWidth) : '');
  }
}
