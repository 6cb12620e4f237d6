// Wall time of calls on tables, on the CPU.

import duckdb from '../../../node_modules/@duckdb/duckdb-wasm/package.json';
import agGrid from '../../../node_modules/ag-grid-community/package.json';
import arquero from '../../../node_modules/arquero/package.json';
import d3 from '../../../node_modules/d3-array/package.json';
import { type Contender, type Measure, type Result, shrink } from '../../measure.js';
import { SORTERS } from '../library.js';
import { type Attempt, PACES, sampler, timeInTurns } from '../wall-time.js';
import { changeProblem } from './changes.js';
import type { TableProblem } from './problem.js';
import { tableProblemsOf } from './problems.js';

/** Calls on a short input, so that a call that is timed only once runs compiled code. */
const REHEARSALS = 3;

const VERSIONS: { [Name in Contender]?: string } = {
  'AG Grid': agGrid.version,
  Arquero: arquero.version,
  d3: d3.version,
  'DuckDB-Wasm': duckdb.version,
};

async function attemptsOf(measure: Measure<'table'>): Promise<Attempt[]> {
  const { by } = measure;
  const sorter = await SORTERS.cpu();
  const problems: TableProblem[] =
    measure.op === 'updateOrder' ? [await changeProblem(measure)] : tableProblemsOf(measure);
  const attempts = problems.map(({ ours, rivals, prepared, isRight }) => {
    const run = by === 'table on cpu' ? () => ours(sorter) : rivals?.[by];
    const attempt = run ? { run, isRight } : prepared?.[by]?.(sorter);
    if (!attempt) throw new Error(`${by} cannot do this work`);
    return attempt;
  });
  return Promise.all(attempts);
}

function release(attempts: Attempt[]): void {
  for (const attempt of attempts) attempt.release?.();
}

/** Times several contenders, which take turns. One that fails its rehearsal is left out. */
export async function measureTable(round: Measure<'table'>[], smoke: boolean): Promise<Result[]> {
  const results = new Map<Measure, Result>();
  for (const measure of round) {
    try {
      const attempts = await attemptsOf(shrink(measure));
      await sampler(attempts)(REHEARSALS).finally(() => release(attempts));
    } catch (error) {
      results.set(measure, { error: String(error) });
    }
  }
  const fit = round.filter((measure) => !results.has(measure));
  const contenders: Attempt[][] = [];
  for (const measure of fit) contenders.push(await attemptsOf(measure));
  const times = await timeInTurns(contenders, PACES.table, smoke).finally(() =>
    release(contenders.flat()),
  );
  for (const [at, measure] of fit.entries()) {
    results.set(measure, { ...times[at], version: VERSIONS[measure.by] });
  }
  return round.map((measure) => results.get(measure) ?? {});
}
