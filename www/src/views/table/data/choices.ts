// What a CSV file leaves open. The reader guesses each part that the visitor has not chosen.

import type { Column } from './table.ts';

/** Rows are counted from 1, empty ones included, as a spreadsheet shows them. */
export interface Layout {
  /** Empty for a file of one column. */
  separator: string;
  /** 0 if the file has none. */
  headerRow: number;
  lastRow: number;
}

export interface Reading {
  kind: Column['kind'];
  /** Is 1.234 about one, and is 01/02 in February? */
  style?: string;
  /** The first of the hundred years that two digits can stand for. */
  firstYear?: number;
}

export interface Choices extends Partial<Layout> {
  /** By position in the file. */
  readings?: Record<number, Partial<Reading>>;
}

export interface Row {
  number: number;
  cells: string[];
}

export interface ColumnGuess extends Reading {
  position: number;
  name: string;
  /** Those that read this column differently. */
  styles: string[];
  /** Whether the cells leave the style open, and the visitor has not settled it. */
  isDoubtful: boolean;
  /** A cell that shows what the reading does. */
  example?: { text: string; value: number | bigint };
  /** How many rows do not fit the reading, and the first row of each of some such texts. */
  misfits: { count: number; first: { text: string; row: number }[] };
  /** The first two, if the amounts have several. */
  units: string[];
  hasZones: boolean;
}

export interface Guesses extends Layout {
  /** The first and the last rows of the file, among which the visitor chooses. */
  head: Row[];
  tail: Row[];
  columns: ColumnGuess[];
}

/** The fault lies with the file, so trying again would not help. */
export class UnreadableFile extends Error {
  /** Whether the visitor can still have it read, by saying that it is one column. */
  readonly lacksSeparator: boolean;

  constructor(message: string, lacksSeparator = false) {
    super(message);
    this.lacksSeparator = lacksSeparator;
  }
}
