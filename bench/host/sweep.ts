// Chooses the cases of the wide sweep, and has them run: by a page, or by Node.

import { randomInt } from 'node:crypto';
import { say, stop } from '../../scripts/shell.js';
import { uniform } from '../inputs.js';
import { type Case, familyOf, labelOf, type Outcome, type Sweep, seedFor } from '../sweep/case.js';
import type { SweepTarget } from '../targets/sweep.js';

/** A case that takes longer is reported, and the run goes on without it. */
export const PATIENCE_MS = 120_000;
/** How long a sample goes on starting cases of each size. */
const SECONDS = new Map([
  [20, 12],
  [1000, 12],
  [100_000, 45],
  [1_000_000, 30],
]);
const SMOKE = { seconds: 1, rows: 2000 };

const text = { type: 'string' } as const;
export const SWEEP_OPTIONS = {
  all: { type: 'boolean' },
  input: text,
  call: text,
  rows: text,
  seed: text,
} as const;

export const SWEEP_USAGE = `  --all           the whole wide sweep, and not a sample of two minutes
  --input REGEX   every case of the sweep whose input matches,
  --call REGEX    whose call matches,
  --rows A,B      and that has one of these sizes, such as 20,1e5
  --seed N        the sweep's inputs of an earlier run`;

interface Choices {
  all?: boolean;
  input?: string;
  call?: string;
  rows?: string;
  seed?: string;
  smoke?: boolean;
}

/** Each input has a turn before any has a second. Every size goes by the same order. */
function inTurns(cases: Case[], seed: number): Case[] {
  const luck = (name: string) => uniform(seedFor(seed, name), 0);
  const paired = new Set(cases.filter((one) => familyOf(one) !== one.input).map(familyOf));
  const callsOf = new Map<string, string[]>();
  for (const one of cases) {
    const family = familyOf(one);
    const calls = new Set(callsOf.get(family)).add(one.call);
    callsOf.set(family, [...calls]);
  }
  for (const [family, calls] of callsOf) calls.sort((a, b) => luck(a + family) - luck(b + family));
  const placeOf = (one: Case) => {
    const family = familyOf(one);
    if (one.only === 'memory') return luck(family) < 0.5 ? 0 : 1;
    // W5 and W6 rest on the few inputs that come in pairs, so those go early.
    const early = paired.has(family) && one.rows < 1e6 ? 0.1 : 1;
    return (callsOf.get(family)?.indexOf(one.call) ?? 0) + early * luck(family);
  };
  const places = new Map(cases.map((one) => [one, placeOf(one)]));
  return cases.toSorted((a, b) => (places.get(a) ?? 0) - (places.get(b) ?? 0));
}

type Run = (one: Case, seed: number) => Promise<Outcome>;

/** Each runner takes all the calls on one input at a time, since making that is slow. The longest go first. */
async function runSideBySide(cases: Case[], seed: number, runs: Run[]): Promise<Outcome[]> {
  const batches = new Map<string, Case[]>();
  for (const one of cases.toSorted((a, b) => b.rows - a.rows)) {
    const key = `${one.rows} ${one.input}`;
    batches.set(key, [...(batches.get(key) ?? []), one]);
  }
  const [queue, outcomes] = [batches.values(), [] as Outcome[]];
  const work = async (run: Run) => {
    for (const batch of queue) for (const one of batch) outcomes.push(await run(one, seed));
  };
  await Promise.all(runs.map(work));
  return outcomes;
}

export async function runSweep(
  cases: Case[],
  targets: SweepTarget[],
  choices: Choices,
  ...[run, ...others]: [Run, ...Run[]]
): Promise<Sweep> {
  const { all, input, call, rows, smoke } = choices;
  const seed = Number(choices.seed ?? randomInt(1e9));
  if (!Number.isInteger(seed)) stop(`the seed must be a whole number, not ${choices.seed}`);
  const sizes = rows?.split(',').map(Number);
  const chosen = cases.filter(
    (one) =>
      new RegExp(input ?? '', 'i').test(one.input) &&
      new RegExp(call ?? '', 'i').test(one.call) &&
      (sizes?.includes(one.rows) ?? true) &&
      targets.some(({ needs }) => needs(one)),
  );
  if (chosen.length === 0) stop('no case of the sweep matches');
  const isSample = !(all || input || call || rows);
  say(`sweep: --seed ${seed}, ${isSample ? 'a sample of ' : ''}${chosen.length} cases`);

  if (others.length > 0) {
    if (isSample || smoke) stop('--jobs is for chosen cases or --all, and no sample or smoke run');
    return {
      seed,
      cases: cases.length,
      outcomes: await runSideBySide(chosen, seed, [run, ...others]),
    };
  }

  const outcomes: Outcome[] = [];
  const ordered = isSample ? inTurns(chosen, seed) : chosen;
  for (const size of new Set(chosen.map((one) => one.rows).sort((a, b) => a - b))) {
    const seconds = SECONDS.has(size) && smoke ? SMOKE.seconds : (SECONDS.get(size) ?? 0);
    const [start, before] = [performance.now(), outcomes.length];
    for (const one of ordered.filter((one) => one.rows === size)) {
      if (isSample && performance.now() - start >= 1000 * seconds) break;
      const sized = smoke ? { ...one, rows: Math.min(size, SMOKE.rows) } : one;
      outcomes.push({ ...(await run(sized, seed)), rows: size });
    }
    const taken = ((performance.now() - start) / 1000).toFixed(1);
    if (outcomes.length > before) say(`${size} rows: ${outcomes.length - before} in ${taken} s`);
  }
  return { seed, cases: cases.length, outcomes };
}

export function sweepLines({ seed, cases, outcomes }: Sweep): string[] {
  return [
    ...outcomes.flatMap((one) => (one.error ? `${labelOf(one)} - FAILED: ${one.error}` : [])),
    `The sweep ran ${outcomes.length} of its ${cases} cases, with --seed ${seed}.`,
  ];
}
