import { showCode } from '../../shared/code.ts';
import { acceptFiles, backendControl, showControls, toggle } from '../../shared/controls.ts';
import { element, find, messageOf, say } from '../../shared/dom.ts';
import { formatNumber } from '../../shared/format.ts';
import { timeCall } from '../../shared/timing.ts';
import { coalesce, onResize, type Page } from '../../shared/view.ts';
import { type Column, holdsNumbers, type Table } from './columns.ts';
import { Grid, type SortKey } from './grid.ts';
import { showProfile, showQuantiles, showTop } from './insights.ts';
import { fetchFlights, loadTable, type Question } from './load.ts';
import { otherMark } from './numbers.ts';

export { default as markup } from './view.html?raw';

const CODE = [
  'const order = await argsortBy([{ keys: originRanks }, { keys: delays, descending: true, validity }]);',
  "const { indices } = await topk(delays, 5, { nan: 'last' });",
  'const spread = await quantiles(delays, [0.05, 0.25, 0.5, 0.75, 0.95]);',
];

/** A click on a column that already sorts turns it around. Numbers start with the largest. */
function afterClick(keys: SortKey[], column: Column, add: boolean): SortKey[] {
  const present = keys.find((key) => key.column === column);
  const key = { column, descending: present ? !present.descending : holdsNumbers(column) };
  if (!add) return [key];
  return present ? keys.map((other) => (other === present ? key : other)) : [...keys, key];
}

function describe(keys: SortKey[]): string {
  const parts = keys.map(({ column, descending }) => `${column.name} ${descending ? '↓' : '↑'}`);
  return keys.length === 0 ? 'In file order' : `By ${parts.join(', then ')}`;
}

function showSource(root: HTMLElement, name: string, { rowCount, notes, assumedMark }: Table) {
  const rows = ` ${formatNumber(rowCount)} ${rowCount === 1 ? 'row' : 'rows'}`;
  find(root, '#source').replaceChildren(element('b', {}, [name]), rows);
  find(root, '#notes').hidden = notes.length === 0;
  find(root, '#notes ul').replaceChildren(...notes.map((note) => element('li', {}, [note])));
  const offer = `Read with a decimal ${assumedMark === '.' ? 'comma' : 'point'}`;
  say(find(root, '#swap-mark'), assumedMark ? offer : '');
}

export async function mount(page: Page): Promise<void> {
  const { root, sorter, adapter } = page;
  showCode(root, CODE);
  const backendChoice = backendControl(adapter);
  const adding = toggle('Clicks add a column', false);
  let wanted: Question | undefined;
  let shown: { file: File; table: Table } | undefined;
  let keys: SortKey[] = [];
  let drawChart = () => {};

  const grid = new Grid(find(root, '.grid'), (column, shifted) => {
    keys = afterClick(keys, column, shifted || adding.value());
    void update();
  });

  async function read(question: Question): Promise<void> {
    const { file } = question;
    try {
      shown = { file, table: await loadTable(question) };
    } catch (error) {
      say(find(root, '#problem'), `Could not read ${file.name}. ${messageOf(error)}`);
      return;
    }
    say(find(root, '#problem'), '');
    showSource(root, file.name, shown.table);
    grid.setTable(shown.table);
    keys = [];
  }

  async function sort(table: Table, by: SortKey[]): Promise<void> {
    const backend = backendChoice.value();
    const columns = by.map(({ column: { keys, validity }, descending }) => ({
      keys,
      validity,
      descending,
    }));
    const { result: order, took } =
      by.length > 0
        ? await timeCall(sorter, () => sorter.argsortBy(columns, { backend }))
        : { result: new Uint32Array(table.rowCount).map((_, row) => row), took: '' };
    grid.setOrder(order, by);
    find(root, '#order').textContent = describe(by);
    find(root, '#order-time').textContent = took;

    const column = [...by.map((key) => key.column), ...table.columns].find(holdsNumbers);
    find(root, '.insights').hidden = !column;
    if (!column) return;
    const largest = by.find((key) => key.column === column)?.descending ?? true;
    const subject = { table, column, order, largest, backend };
    await showTop(page, subject);
    await showQuantiles(page, subject);
    drawChart = await showProfile(page, subject);
  }

  const update = coalesce(page, async () => {
    const question = wanted;
    wanted = undefined;
    if (question) await read(question);
    if (shown) await sort(shown.table, keys);
  });

  function open(question: Question): void {
    wanted = question;
    void update();
  }

  showControls(page, [adding, backendChoice], update);
  let visitorChose = false;
  acceptFiles(page, (file) => {
    visitorChose = true;
    open({ file });
  });
  find(root, '#swap-mark').addEventListener('click', () => {
    if (shown?.table.assumedMark)
      open({ file: shown.file, mark: otherMark(shown.table.assumedMark) });
  });
  onResize(page, find(root, '.grid'), () => {
    grid.drawRows();
    drawChart();
  });

  const flights = await fetchFlights();
  if (!visitorChose) open({ file: flights });
}
