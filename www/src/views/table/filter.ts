import type { Sorter } from 'wgsort';
import type { Backend } from '../../shared/controls.ts';
import { element, find } from '../../shared/dom.ts';
import { ColumnSelect } from './column-select.ts';
import { collator, entriesOf } from './data/table.ts';
import type { ColumnWithKeys, KeptTable } from './kept-table.ts';

type Needle = number | bigint | string;

const [MINUTE_MS, DAY_MS] = [60_000, 86_400_000];
/** An upper bound takes in the whole of its day or minute. */
const SLACK = { number: 0, text: 0, date: DAY_MS - 1, time: MINUTE_MS - 1 };

function boundOf({ value, valueAsNumber }: HTMLInputElement, open: number, slack = 0): Needle {
  if (value === '') return open;
  return /^-?\d{16,}$/.test(value) ? BigInt(value) : valueAsNumber + slack;
}

/** Keeps the rows whose cell in one column is a given text, or lies in a range. */
export class Filter {
  private readonly form: HTMLElement;
  private readonly choice: ColumnSelect;
  private readonly inputs: HTMLInputElement[];
  private sorted: { column: ColumnWithKeys; order: Uint32Array } | undefined;
  private found: { range: string; rows: Uint32Array } | undefined;

  constructor(form: HTMLElement, onChange: () => void) {
    this.form = form;
    this.choice = new ColumnSelect(find(form, 'select'));
    this.inputs = [...form.querySelectorAll('input')];
    const clear = () => {
      this.clear();
      this.fitInputs();
      onChange();
    };
    find(form, 'select').addEventListener('change', clear);
    find(form, 'button').addEventListener('click', clear);
    for (const input of this.inputs) input.addEventListener('input', onChange);
  }

  clear(): void {
    for (const input of this.inputs) input.value = '';
  }

  setTable({ columns }: KeptTable): void {
    this.choice.offer(
      columns,
      columns.find(({ isCategory }) => isCategory),
    );
    this.fitInputs();
    this.form.hidden = false;
  }

  private fitInputs(): void {
    this.sorted = this.found = undefined;
    const column = this.choice.value;
    if (!column) return;
    const { kind, words, isCategory } = column;
    this.form.dataset.kind = kind;
    for (const input of this.inputs.slice(1)) input.type = kind;
    const entries = kind === 'text' && isCategory && words ? entriesOf(words.texts) : [];
    const suggestions = entries.filter(Boolean).sort(collator.compare);
    find(this.form, 'datalist').replaceChildren(
      ...suggestions.map((value) => element('option', { value })),
    );
  }

  private range({ kind }: ColumnWithKeys): [low: Needle, high: Needle] | undefined {
    const [text, from, to] = this.inputs;
    const wanted = text.value.trim();
    if (kind === 'text') return wanted ? [wanted, wanted] : undefined;
    if (!from.value && !to.value) return undefined;
    return [boundOf(from, -Infinity), boundOf(to, Infinity, SLACK[kind])];
  }

  /** The rows that pass, in file order. The same array comes back until the filter changes. */
  async rows(sorter: Sorter, options: { backend: Backend; signal: AbortSignal }) {
    const column = this.choice.value;
    const range = column && this.range(column);
    if (!column || !range) return undefined;
    if (this.found?.range === range.join()) return this.found.rows;

    // The column is sorted once. After that, a keystroke finds its rows by two binary searches.
    const [keys] = column.kept;
    const order =
      this.sorted?.column === column ? this.sorted.order : await sorter.argsortBy([keys], options);
    this.sorted = { column, order };
    const start = await sorter.searchsorted(keys, range[0], { ...options, rows: order });
    const end = await sorter.searchsorted(keys, range[1], {
      ...options,
      rows: order,
      side: 'right',
    });
    const rows = await sorter.sort(order.subarray(start, end), options);
    options.signal.throwIfAborted();
    this.found = { range: range.join(), rows };
    return rows;
  }
}
