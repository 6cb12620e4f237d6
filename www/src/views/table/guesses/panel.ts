import { element, find, say } from '../../../shared/dom.ts';
import { formatNumber } from '../../../shared/format.ts';
import type { Choices, ColumnGuess, Guesses, Reading, Row } from '../data/choices.ts';
import {
  CENTURIES,
  exampleOf,
  KINDS,
  SEPARATORS,
  shorten,
  summaryOf,
  warningsOf,
} from './wording.ts';

/** How many rows show on each side of the header and of the last row. */
const CONTEXT = 3;
const PREVIEW_CELLS = 12;

function select<T>(
  label: string,
  options: readonly (readonly [label: string, value: T])[],
  chosen: T,
  choose: (value: T) => void,
): HTMLSelectElement {
  const made = element(
    'select',
    { ariaLabel: label },
    options.map(([text, value]) => new Option(text, undefined, false, value === chosen)),
  );
  made.addEventListener('change', () => choose(options[made.selectedIndex][1]));
  return made;
}

const optionOf = ({ number, cells }: Row) =>
  [`Row ${formatNumber(number)}: ${shorten(cells.filter(Boolean).join(', '))}`, number] as const;

function around(rows: Row[], number: number, before: number, after: number): Row[] {
  const at = rows.findIndex((row) => row.number === number);
  return rows.slice(Math.max(at - before, 0), at + after + 1);
}

/** The rows near both ends of the table, with those that are left out marked. */
function previewOf({ head, tail, headerRow, lastRow }: Guesses): HTMLElement[] {
  const top = around(head, headerRow, CONTEXT, CONTEXT - 1);
  const end = top[top.length - 1].number;
  const bottom = around(tail, lastRow, CONTEXT - 1, CONTEXT).filter(({ number }) => number > end);
  const lineOf = ({ number, cells }: Row) => {
    const isLeftOut = number < headerRow || number > lastRow;
    const role = number === headerRow ? 'header' : isLeftOut ? 'left out' : '';
    const shown = cells.slice(0, PREVIEW_CELLS).map((cell) => element('span', {}, [cell]));
    return element('li', { className: role.replace(' ', '-') }, [
      element('small', {}, [formatNumber(number)]),
      element('small', {}, [role]),
      element('p', {}, shown),
    ]);
  };
  const lines = [...top, ...bottom].map(lineOf);
  if (bottom.length > 0 && tail.find(({ number }) => number > end) !== bottom[0])
    lines[top.length].classList.add('after-gap');
  return lines;
}

/** Shows all that the CSV reader guessed, each part as a control that changes it. */
export class GuessPanel {
  private readonly panel: HTMLDetailsElement;
  private readonly reread: (choices: Choices) => void;
  /** With those that are still being applied, so that quick changes add up. */
  private choices: Choices = {};

  constructor(panel: HTMLDetailsElement, reread: (choices: Choices) => void) {
    this.panel = panel;
    this.reread = reread;
  }

  private choose(change: Choices): void {
    this.choices = { ...this.choices, ...change };
    this.reread(this.choices);
  }

  private rowControls({ separator, headerRow, lastRow, head, tail }: Guesses): HTMLElement[] {
    const headers = [
      ['None', 0] as const,
      ...head.filter(({ number }) => number < lastRow).map(optionOf),
    ];
    return [
      // Other columns come of it, so what was chosen for the old ones is void.
      select('Separator', SEPARATORS, separator, (separator) => {
        this.choices = {};
        this.choose({ separator });
      }),
      select('Header', headers, headerRow, (headerRow) => this.choose({ headerRow })),
      select('Last row', tail.map(optionOf), lastRow, (lastRow) => this.choose({ lastRow })),
    ].map((control) =>
      element('label', { className: 'control' }, [
        element('span', {}, [control.ariaLabel ?? '']),
        control,
      ]),
    );
  }

  private columnItem(column: ColumnGuess): HTMLElement {
    const { position, name, kind, style, styles, firstYear } = column;
    const chosen = () => this.choices.readings?.[position];
    const read = (reading: Partial<Reading>) =>
      this.choose({ readings: { ...this.choices.readings, [position]: reading } });
    const controls = [select(`Read ${name} as`, KINDS, kind, (kind) => read({ kind }))];
    if (styles.length > 1) {
      const options = styles.map((style) => [style, style] as const);
      controls.push(
        select(`Style of ${name}`, options, style, (style) => read({ kind, ...chosen(), style })),
      );
    }
    if (firstYear) {
      controls.push(
        select(`Years of ${name}`, CENTURIES, firstYear, (firstYear) =>
          read({ ...chosen(), firstYear }),
        ),
      );
    }
    const warnings = warningsOf(column);
    return element('li', { className: warnings.length > 0 ? 'doubtful' : '' }, [
      element('b', {}, [name]),
      element('div', {}, controls),
      element('p', {}, [[exampleOf(column), ...warnings].join(' ').trim()]),
    ]);
  }

  /** `open` comes with a new file. Without it, the panel stays as the visitor has it. */
  show(guesses: Guesses | undefined, choices: Choices = {}, open?: boolean): void {
    const { panel } = this;
    panel.hidden = !guesses;
    if (!guesses) return;
    this.choices = choices;
    const { rows, check } = summaryOf(guesses);
    find(panel, 'summary span').textContent = rows;
    say(find(panel, 'summary mark'), check);

    const focused = panel.querySelector('select:focus')?.ariaLabel;
    find(panel, '.row-choices').replaceChildren(...this.rowControls(guesses));
    find(panel, '.preview ol').replaceChildren(...previewOf(guesses));
    find(panel, '.readings').replaceChildren(
      ...guesses.columns.map((column) => this.columnItem(column)),
    );
    const controls = [...panel.querySelectorAll('select')];
    controls.find(({ ariaLabel }) => ariaLabel === focused)?.focus({ preventScroll: true });
    if (open === undefined) return;
    panel.open = open;
    find(panel, '.readings').scrollTop =
      panel.querySelector<HTMLElement>('.doubtful')?.offsetTop ?? 0;
  }
}
