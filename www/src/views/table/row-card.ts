import { element, find } from '../../shared/dom.ts';
import { cellText, type Table } from './data/table.ts';

/** One row in full, for the names and cells that the grid cuts off. */
export class RowCard {
  private readonly dialog: HTMLDialogElement;

  constructor(dialog: HTMLDialogElement) {
    this.dialog = dialog;
    // The backdrop counts as the dialog itself, and all else is inside its form.
    dialog.addEventListener('click', ({ target }) => target === dialog && this.close());
  }

  show({ columns }: Table, row: number): void {
    find(this.dialog, 'dl').replaceChildren(
      ...columns.flatMap((column) => [
        element('dt', {}, [column.name]),
        element('dd', {}, [cellText(column, row)]),
      ]),
    );
    this.dialog.showModal();
  }

  close(): void {
    this.dialog.close();
  }
}
