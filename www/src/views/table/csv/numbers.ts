function numeralWith(mark: string, otherMark: string): RegExp {
  const group = `[${otherMark}'’\\s]`;
  // India groups by twos, but for the last three digits.
  const whole = `(?:\\d+|[1-9]\\d{0,2}(?:${group}\\d{3})+|[1-9]\\d?(?:,\\d\\d)+,\\d{3})`;
  return new RegExp(`^[-+]?(?:${whole}(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:e[-+]?\\d+)?$`, 'i');
}

const [WITH_POINT, WITH_COMMA] = [numeralWith('.', ','), numeralWith(',', '.')];
const CURRENCY_CODES = Intl.supportedValuesOf('currency').join('|');
const UNIT = `[A-Z]{0,3}\\p{Sc}|${CURRENCY_CODES}|(?:[Kk]r|Fr|Rs|Rp)\\.?|zł|Kč|Ft|lei|[円元%]`;
const UNIT_AT_AN_END = new RegExp(`(?<=^[-+(]?)(?:${UNIT})\\s*|\\s*(?:${UNIT})(?=[-)]?$)`, 'u');

/** The currency or percent sign that a number comes with. */
export const unitOf = (cell: string) => UNIT_AT_AN_END.exec(cell)?.[0].trim();

/** Reads a number as people write it. A whole number that a float would round is a bigint. */
export function parseNumber(cell: string, decimalComma: boolean): number | bigint | undefined {
  const bare = cell
    .replace(/[！-～]/g, (fullWidth) => fullWidth.normalize('NFKC'))
    .replace(/^'|^="(.*)"$/, '$1')
    .replace(/[−–]/g, '-')
    .replace(/^([-+])\s+/, '$1')
    .replace(UNIT_AT_AN_END, '')
    .replace(/[.,]-$/, '')
    .replace(/^\((.+)\)$|^(.+)-$/, '-$1$2');
  // A spreadsheet's accounting format writes zero as “$ -”.
  if (bare === '-' && unitOf(cell)) return 0;
  if (/^[-+]?inf(inity)?$/i.test(bare)) return bare[0] === '-' ? -Infinity : Infinity;
  if (!(decimalComma ? WITH_COMMA : WITH_POINT).test(bare)) return undefined;
  const plain = bare.replace(decimalComma ? /[.'’\s]/g : /[,'’\s]/g, '').replace(',', '.');
  const number = Number(plain);
  if (Number.isNaN(number)) return undefined;
  // Without the rounding, 12.3% would differ from 0.123.
  if (/[%％]/.test(cell)) return Number((number / 100).toPrecision(15));
  return Number.isSafeInteger(number) || /[.e]/i.test(plain) ? number : BigInt(plain);
}

/** How a missing value or a spreadsheet's error is commonly spelled among numbers or dates. */
export const isMissing = (cell: string) =>
  /^(|[-–—?.]|#?n\/?a|#[a-z/0]+[!?]|nan|nat|null|none|\\n)$/i.test(cell);
