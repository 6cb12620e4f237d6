// What the host can ask of the page. Nothing is loaded or started until it does.

import { isIn, type Measure, type Result } from '../measure.js';
import type { Case } from '../sweep/case.js';
import { measureCalls } from './calls.js';
import { measureFirstCall } from './first-call.js';
import { measureFirstPrepare } from './gpu/first-prepare.js';
import { compileJobs, measureJob } from './gpu/jobs.js';
import { requestAdapter } from './gpu/rig.js';
import { startHeater } from './heater.js';
import { importFile } from './library.js';
import { measureResource } from './resources.js';
import { measureTasks } from './tasks.js';

async function adapter() {
  const { vendor, architecture, description, isFallbackAdapter } = (await requestAdapter()).info;
  const name = description || `${vendor} ${architecture}`.trim() || 'an unnamed adapter';
  return { name, vendor, software: isFallbackAdapter || /swiftshader|llvmpipe/i.test(name) };
}

async function measure(measure: Measure, smoke: boolean): Promise<Result> {
  if (measure.first || measure.by === 'first result') return measureFirstCall(measure);
  if (isIn('newBrowser', measure)) return measureFirstPrepare(measure);
  if (isIn('job', measure)) return measureJob(measure, smoke);
  if (isIn('resource', measure)) return measureResource(measure, smoke);
  if (isIn('task', measure)) return measureTasks(measure, smoke);
  if (measure.by === 'jax-js') return (await import('./gpu/jax.js')).measureJax(measure, smoke);
  return (await import('./gpu/playcanvas.js')).measurePlayCanvas(measure, smoke);
}

/** Contenders that are measured together. */
async function measureRound(round: Measure[], smoke: boolean): Promise<Result[]> {
  if (round.every((one) => isIn('call', one))) return measureCalls(round, smoke);
  if (round.every((one) => isIn('table', one))) {
    return (await import('./tables/timing.js')).measureTable(round, smoke);
  }
  if (round.every((one) => isIn('click', one))) {
    return (await import('./tables/clicks.js')).measureClicks(round, smoke);
  }
  throw new Error('these cannot be measured together');
}

const sweepCases = async () => (await import('../sweep/run.js')).allCases();

async function sweepCase(one: Case, seed: number) {
  return (await import('../sweep/run.js')).runCase(one, seed, importFile);
}

const bench = { adapter, startHeater, compileJobs, measure, measureRound, sweepCases, sweepCase };
export type Bench = typeof bench;
Object.assign(globalThis, { bench });
