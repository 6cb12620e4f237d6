export type DecimalMark = '.' | ',';

export const otherMark = (mark: DecimalMark): DecimalMark => (mark === '.' ? ',' : '.');

function numeralWith(mark: DecimalMark): RegExp {
  const group = `[${otherMark(mark)}'’\\s]`;
  const whole = `(?:\\d+|[1-9]\\d{0,2}(?:${group}\\d{3})+)`;
  return new RegExp(`^[-+]?(?:${whole}(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:e[-+]?\\d+)?$`, 'i');
}

const NUMERALS = { '.': numeralWith('.'), ',': numeralWith(',') };

/** Reads a number as people write it, with grouped digits or a unit sign. NaN if it is none. */
export function parseNumber(cell: string, mark: DecimalMark): number {
  const bare = cell
    .replace(/[！-～]/g, (fullWidth) => fullWidth.normalize('NFKC'))
    .replace('−', '-')
    .replace(/^\((.+)\)$|^(.+)-$/, '-$1$2')
    .replace(/^([-+]?)\p{Sc}\s?|\s?[\p{Sc}%]$/u, '$1');
  if (/^[-+]?inf(inity)?$/i.test(bare)) return bare[0] === '-' ? -Infinity : Infinity;
  if (!NUMERALS[mark].test(bare)) return Number.NaN;
  return Number(
    bare
      .replaceAll(otherMark(mark), '')
      .replace(/['’\s]/g, '')
      .replace(mark, '.'),
  );
}

export const readsAs = (cell: string, mark: DecimalMark) => !Number.isNaN(parseNumber(cell, mark));

export const isNumeral = (cell: string) => readsAs(cell, '.') || readsAs(cell, ',');

/** How a missing value or a spreadsheet's error is commonly spelled in a column of numbers. */
export const isMissing = (cell: string) =>
  /^(|[-–—?]|#?n\/?a|#[a-z/0]+[!?]|nan|null|none)$/i.test(cell);
