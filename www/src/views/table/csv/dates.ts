import { DateTime, Settings } from 'luxon';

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
  return (text: string) => {
    const key = `${Settings.twoDigitCutoffYear} ${text}`;
    return (known.has(key) ? known : known.set(key, parse(text))).get(key);
  };
}

/** From now on, a year of two digits is one of the hundred that begin with `year`. */
export function setFirstYear(year: number): void {
  Settings.twoDigitCutoffYear = year - 1901;
}

const named = (...formats: string[]) =>
  ['MMM', 'MMMM'].flatMap((month) => formats.map((format) => format.replace('M', month)));
const NAMED = named('d M yy', 'M d yy', 'M yyyy', 'yyyy M d');
const readPlain = readerOf(['yyyy M d', 'yyyy M', 'M yyyy', ...NAMED]);
const [readDayFirst, readMonthFirst, readYearFirst] = ['d M yy', 'M d yy', 'yy M d'].map(
  (format) => {
    const read = readerOf([format]);
    return (fields: string) => readPlain(fields) ?? read(fields);
  },
);
const readMonth = readerOf(named('M yy', 'yy M'));
// A leap year, so that every day exists.
const readYearless = readerOf(named('yyyy M d', 'yyyy d M'), '2000 ');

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

const FIELDS = /^(?:(?:\d+|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*)(?: |$)){2,3}$/i;

/** Gives milliseconds since 1970. A time that names no zone is taken as UTC, which has no gaps. */
const dateBy =
  (readDay: (fields: string, text: string) => number | undefined) => (cell: string) => {
    const clock = /(?:T|\s(?:at )?)(\d\d?:\d.*)$/.exec(cell);
    const text = cell.slice(0, clock?.index);
    // 1.2.10 is a version, and 3.2024 a decimal.
    if (/^(\d\.\d+\.\d\d|\d+\.\d\.\d\d|\d+[.,]\d+)$/.test(text)) return undefined;
    const fields = text
      .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|(?<=sep)t\b/gi, '')
      .replace(/[-/.,\s年月日]+/g, ' ')
      .trim();
    // Spares most cells that are no dates a trial of every format.
    const day = FIELDS.test(fields) ? readDay(fields, text) : undefined;
    const time = clock ? parseTime(clock[1]) : 0;
    return day === undefined || time === undefined ? undefined : day + time;
  };

export const USUAL_DATES = 'month first, but day first with dots';

export const DATE_STYLES = {
  'day first': dateBy(readDayFirst),
  'month first': dateBy(readMonthFirst),
  [USUAL_DATES]: dateBy((fields, text) =>
    (/^\d+\./.test(text) ? readDayFirst : readMonthFirst)(fields),
  ),
  'year first': dateBy(readYearFirst),
  'month and year': dateBy((fields, text) => (text.includes('-') ? readMonth(fields) : undefined)),
  'month and day': dateBy(readYearless),
};
