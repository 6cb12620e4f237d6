import type { ColumnWithKeys, KeptTable } from './kept-table.ts';

/** A drop-down of some of a table's columns. */
export class ColumnSelect {
  private readonly select: HTMLSelectElement;
  private columns: ColumnWithKeys[] = [];

  constructor(select: HTMLSelectElement) {
    this.select = select;
  }

  /** Keeps to the column of the name chosen before, if there is one, and else takes `preferred`. */
  offer(columns: KeptTable['columns'], preferred = columns.at(0)): void {
    const before = this.value?.name;
    const chosen = columns.find(({ name }) => name === before) ?? preferred;
    this.columns = columns;
    this.select.replaceChildren(
      ...columns.map((column) => new Option(column.name, undefined, false, column === chosen)),
    );
  }

  get value(): ColumnWithKeys | undefined {
    return this.columns[this.select.selectedIndex];
  }
}
