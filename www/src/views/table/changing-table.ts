import type { SortKey } from './data/builtin-sort.ts';
import { type Column, collator, type Table, type Texts } from './data/table.ts';
import { type KeptTable, toArrow } from './kept-table.ts';

type Cells = { [row: number]: unknown };

const copyTexts = (texts: Texts): Texts => ({ ...texts, codes: texts.codes.slice() });

function copyColumn(column: Column): Column {
  const { numbers, words, spellings } = column;
  return {
    ...column,
    numbers: numbers && {
      ...numbers,
      keys: numbers.keys.slice(),
      validity: numbers.validity?.slice(),
    },
    words: words && { texts: copyTexts(words.texts), validity: words.validity?.slice() },
    spellings: spellings && copyTexts(spellings),
  };
}

/** Every array of a column that has an entry for each row. */
const arraysOf = ({ numbers, words, spellings }: Column): Cells[] =>
  [numbers?.keys, numbers?.validity, words?.texts.codes, words?.validity, spellings?.codes].filter(
    (array) => array !== undefined,
  );

/** A table with its own copy of the sorted columns. Kept columns are snapshots, and cannot change. */
export function changingCopy(original: KeptTable, by: SortKey[]) {
  const table: Table = { ...original, columns: [...original.columns] };
  for (const { column } of by) table.columns[column] = copyColumn(original.columns[column]);
  const [sources, targets] = [original, table].map(({ columns }) =>
    by.flatMap(({ column }) => arraysOf(columns[column])),
  );
  return {
    table,
    columns: by.flatMap(({ column, descending }) => {
      const { numbers, words } = table.columns[column];
      return [
        numbers && { keys: numbers.keys, validity: numbers.validity, descending },
        words && { keys: toArrow(words.texts), validity: words.validity, collator, descending },
      ].filter((part) => part !== undefined);
    }),
    /** Gives `row` the sorted cells that `donor` has in the original. */
    change(row: number, donor: number): void {
      for (const [i, target] of targets.entries()) target[row] = sources[i][donor];
    },
  };
}
