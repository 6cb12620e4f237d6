import { DateTime } from 'luxon';

const ENGLISH_UTC = { locale: 'en-US', zone: 'utc' };

/** A reader that tries each format in turn. It remembers, since days and times repeat. */
function readerOf(formats: string[], prefix = '') {
  const parsers = formats.map((format) => DateTime.buildFormatParser(format, ENGLISH_UTC));
  const known = new Map<string, number | undefined>();
  const parse = (text: string) => {
    for (const parser of parsers) {
      const date = DateTime.fromFormatParser(prefix + text, parser, ENGLISH_UTC);
      if (date.isValid) return date.toMillis();
    }
    return undefined;
  };
  return (text: string) => (known.has(text) ? known : known.set(text, parse(text))).get(text);
}

const withMonthNames = (month: string) =>
  ['d M yy', 'M d yy', 'M yyyy', 'yyyy M d'].map((format) => format.replace('M', month));
const UNAMBIGUOUS = ['yyyy M d', 'yyyy M', 'M yyyy', ...['MMM', 'MMMM'].flatMap(withMonthNames)];
const readDayFirst = readerOf([...UNAMBIGUOUS, 'd M yy']);
const readMonthFirst = readerOf([...UNAMBIGUOUS, 'M d yy']);
const readSpreadsheetMonth = readerOf(['MMM-yy']);

const CLOCKS = ['H:mm', 'H:mm:ss', 'H:mm:ss.u', 'h:mma', 'h:mm:ssa', 'h:mm:ss.ua', 'ha'];
const readClock = readerOf(
  ['', 'ZZ', 'ZZZ'].flatMap((offset) => CLOCKS.map((clock) => `yyyy ${clock}${offset}`)),
  '1970 ',
);

/** Milliseconds since midnight. */
export function parseTime(cell: string): number | undefined {
  if (!/^\d\d?(:\d|\s?[ap]\.?m)/i.test(cell)) return undefined;
  const bare = cell.replace(/\s/g, '').replace(/([ap])\.m\./i, '$1m');
  return readClock(bare.replace(/(Z|UTC|GMT)(?=[-+])/, '').replace(/(Z|UTC|GMT)$/, '+00:00'));
}

function parseDay(text: string, dayFirst: boolean): number | undefined {
  // 1.2.10 is a version, and 3.2024 a decimal.
  if (/^(\d\.\d+\.\d\d|\d+\.\d\.\d\d|\d+[.,]\d+)$/.test(text)) return undefined;
  if (/^[a-z]{3}-\d\d$/i.test(text)) return readSpreadsheetMonth(text);
  const fields = text
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b/gi, '')
    .replace(/[-/.,\s年月日]+/g, ' ')
    .trim();
  // Spares most cells that are no dates a trial of every format.
  if (!/^\w+( \w+){1,2}$/.test(fields) || !/\d\d/.test(fields)) return undefined;
  return (dayFirst ? readDayFirst : readMonthFirst)(fields);
}

/** Milliseconds since 1970. A time that names no zone is taken as UTC, which has no gaps. */
export function parseDate(cell: string, dayFirst: boolean): number | undefined {
  const clock = /(?:T|\s(?:at )?)(\d\d?:\d.*)$/.exec(cell);
  const day = parseDay(cell.slice(0, clock?.index), dayFirst);
  if (day === undefined) return undefined;
  const time = clock ? parseTime(clock[1]) : 0;
  return time === undefined ? undefined : day + time;
}

export const spellDay = (ms: number) => DateTime.fromMillis(ms, ENGLISH_UTC).toFormat('d MMMM y');
