import { digits, figureText, ratioText, scoreText, softwareText } from '../format.js';
import { sweepLines } from './sweep.js';
import type { JudgedRow, JudgedTarget, Report, Verdict } from './verdicts.js';

/** A timing taken under this share of the card's top clock gets a warning. */
const SLOW_CLOCK = 0.85;

const shout = (verdict: Verdict) =>
  verdict === 'missed' || verdict === 'failed' ? verdict.toUpperCase() : verdict;

function rowLine(row: JudgedRow, width: number): string {
  const { label, ours, against, beside, score, limit, verdict } = row;
  const others = [...against, ...beside].map(
    (other) => `${other.by === ours.by ? 'vs' : other.by} ${figureText(other)}`,
  );
  const bound = limit === undefined ? '' : ` <= ${scoreText(row, limit)}`;
  const figures = against.length > 0 || score === undefined ? [figureText(ours), ...others] : [];
  const marker = verdict === 'missed' || verdict === 'failed' ? '!' : ' ';
  const line = `${marker}${label.padEnd(width)} ${scoreText(row, score)}${bound}  ${figures.join(', ')}`;
  return line.trimEnd();
}

export function targetLines(
  { id, title, rows, mean, verdict }: JudgedTarget,
  brief: boolean,
): string[] {
  const share = ({ score = 0, limit = 1 }: JudgedRow) => score / limit || 0;
  const worst = rows.reduce((a, b) => (share(b) > share(a) ? b : a));
  const shown = rows.filter(
    (row) => !brief || row === worst || !['met', 'open'].includes(row.verdict),
  );
  const width = Math.max(...shown.map(({ label }) => label.length));
  const average =
    mean?.score === undefined ? '' : `; mean ${ratioText(mean.score)} <= ${ratioText(mean.limit)}`;
  return [
    `${id} ${shout(verdict)}: ${title}${average}`,
    ...shown.map((row) => rowLine(row, width)),
  ];
}

/** What failed, was absent, came from an earlier run or ran on a slow clock: a line for each reason. */
function noteLines({ results, card }: Report): string[] {
  const notes = new Map<string, string[]>();
  for (const [key, { error, absent, savedOn, clockMHz }] of Object.entries(results)) {
    const slow = card && clockMHz !== undefined && clockMHz < SLOW_CLOCK * card.maxMHz;
    const note =
      (error && `FAILED: ${error}`) ??
      (absent && `absent: ${absent}`) ??
      (savedOn && `taken from the run of ${savedOn}`) ??
      (slow && `timed with the clock under ${digits(SLOW_CLOCK * card.maxMHz)} MHz`);
    if (note) notes.set(note, [...(notes.get(note) ?? []), key]);
  }
  return [...notes].map(([note, keys]) => {
    const contenders = new Set(keys.map((key) => key.split(':')[0]));
    const who =
      keys.length > 3 ? `${[...contenders].join(', ')} (${keys.length})` : keys.join('; ');
    return `${who} - ${note}`;
  });
}

export function reportLines(report: Report, brief: boolean): string[] {
  const { adapter, targets, seconds, results, smoke } = report;
  const clocks = Object.values(results).flatMap(({ clockMHz }) => clockMHz ?? []);
  const byVerdict = [...new Set(targets.map(({ verdict }) => verdict))].map((verdict) => {
    const ids = targets.filter((target) => target.verdict === verdict).map(({ id }) => id);
    return `${shout(verdict)}: ${ids.join(' ')}`;
  });
  const stages = Object.entries(seconds).map(([stage, taken]) => `${stage} ${taken.toFixed(0)}`);
  return [
    'Each row: ratio <= limit, then our figure and the others (times in ms).',
    ...targets.flatMap((target) => targetLines(target, brief)),
    '',
    ...noteLines(report),
    ...(report.sweep ? sweepLines(report.sweep) : []),
    `${adapter.name}, ${softwareText(report)}. Seconds: ${stages.join(', ')}.`,
    ...(clocks.length > 0 ? [`Clock: ${Math.min(...clocks)} to ${Math.max(...clocks)} MHz.`] : []),
    smoke
      ? 'SMOKE RUN: tiny inputs under the full-size labels. Its times and verdicts mean nothing.'
      : byVerdict.join(' | '),
    ...(adapter.software ? ['SOFTWARE ADAPTER: its GPU times say nothing about a real GPU.'] : []),
  ];
}
