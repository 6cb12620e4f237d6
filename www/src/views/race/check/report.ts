import { version } from 'wgsort/package.json';
import type { Adapter } from '../../../shared/adapter.ts';
import { formatNumber, formatTime } from '../../../shared/format.ts';
import { type Compile, type Findings, isProblem, nextCall, type Outcome } from './findings.ts';

export const WORDS: Record<Outcome['verdict'], string> = {
  same: 'same',
  cpu: 'CPU only',
  differs: 'DIFFERS',
  failed: 'FAILED',
};

export const nameOf = ({ call, size }: Pick<Outcome, 'call' | 'size'>) =>
  `${call} of ${formatNumber(size)} keys`;

export const problemsOf = ({ outcomes }: Findings) =>
  outcomes.filter(isProblem).map((outcome) => `${nameOf(outcome)}: ${outcome.detail}`);

/** The finding of a check that has ended. */
export function summaryOf(findings: Findings): string {
  const { outcomes, interruption } = findings;
  if (interruption && outcomes.length === 0) return `Nothing was checked. ${interruption}`;
  const count = (verdict: Outcome['verdict']) =>
    outcomes.filter((outcome) => outcome.verdict === verdict).length;
  const next = nextCall(findings);
  return [
    `${count('same')} of ${outcomes.length} results were the same on the GPU and the CPU.`,
    count('differs') && `${count('differs')} differed.`,
    count('failed') && `${count('failed')} failed.`,
    count('cpu') && `${count('cpu')} did not use the GPU.`,
    next && `The check stopped at ${nameOf(next)}. ${interruption}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** A ranking that fails the package's self-check gives way to another, so there may be two. */
function rankingOf(compiles: Compile[]): string {
  const [first, ...later] = new Set(compiles.flatMap(({ ranking }) => ranking ?? []));
  if (!first) return 'unknown, as no radix kernel was compiled';
  return later.length === 0 ? first : `${later.at(-1)}, after starting with ${first}`;
}

/** Kernels compile side by side, so this counts each moment once. */
function timeCompiling(compiles: Compile[]): number {
  let [total, counted] = [0, 0];
  for (const { start, end } of compiles.toSorted((a, b) => a.start - b.start)) {
    total += Math.max(0, end - Math.max(start, counted));
    counted = Math.max(counted, end);
  }
  return total;
}

function compileLines(compiles: Compile[]): string[] {
  const times = new Map<string, string[]>();
  for (const { kernel, start, end, failed } of compiles) {
    const time = failed ? 'FAILED' : formatTime(end - start);
    times.set(kernel, [...(times.get(kernel) ?? []), time]);
  }
  return [
    `Compile times: ${compiles.length} kernels in ${formatTime(timeCompiling(compiles))}. The browser may have cached some.`,
    ...[...times].map(([kernel, each]) => `${kernel}: ${each.join(', ')}`).sort(),
  ];
}

/** A header, then a row for each call. */
export function gridOf({ sizes, calls, outcomes }: Findings, cell: (outcome: Outcome) => string) {
  const rows = calls.map((call) => [
    call,
    ...sizes.map((size) => {
      const found = outcomes.find((outcome) => outcome.call === call && outcome.size === size);
      return found ? cell(found) : '';
    }),
  ]);
  return [['Call', ...sizes.map(formatNumber)], ...rows];
}

function aligned(rows: string[][]): string[] {
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  return rows.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widths[i]))
      .join('  ')
      .trimEnd(),
  );
}

export function reportOf(findings: Findings, adapter: Adapter): string {
  const { compiles, outcomes } = findings;
  const timed = ({ verdict, ms }: Outcome) =>
    verdict === 'failed' ? WORDS.failed : `${WORDS[verdict]} (${formatTime(ms)})`;
  const results = [
    'Results by number of keys, with the time of one GPU call, compiles included:',
    ...aligned(gridOf(findings, timed)),
  ];
  return [
    [`wgsort ${version} device check`, summaryOf(findings), ...problemsOf(findings)],
    [
      `Browser: ${navigator.userAgent}`,
      `Adapter: ${adapter.name}`,
      ...findings.adapter,
      `Ranking: ${rankingOf(compiles)}`,
    ],
    outcomes.length > 0 ? results : [],
    compiles.length > 0 ? compileLines(compiles) : [],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
