// A lightly loaded card drops its clock within seconds, and the same work then reads several times
// slower. So the card is busy all the time, apart from the moments in which something is timed.

import { METHOD } from '../measure.js';
import { sleep } from './library.js';

let worker: Worker | undefined;
let stopped: Promise<number | string>;
let hotAt = 0;

function heat(heater: Worker, ms: number): void {
  stopped = new Promise((resolve) => {
    heater.onmessage = ({ data }) => resolve(data);
  });
  heater.postMessage(true);
  const now = performance.now();
  hotAt = now + Math.min(METHOD.warmMs, Math.max(0, hotAt - now) + ms);
}

export function startHeater(): void {
  worker = new Worker('heater.worker.js', { type: 'module' });
  heat(worker, METHOD.warmMs);
}

/** Gives `time` a hot card to itself, and tells it how many turns of `Rig.spin` fill a millisecond. */
export async function withHotCard<T>(time: (spinsPerMs: number) => Promise<T>): Promise<T> {
  if (worker) await sleep(hotAt - performance.now());
  return withoutHeater(time);
}

/** Stops the heater during `time`, however cool the card still is. */
export async function withoutHeater<T>(time: (spinsPerMs: number) => Promise<T>): Promise<T> {
  const heater = worker;
  if (!heater) return time(0);
  heater.postMessage(false);
  const spinsPerMs = await stopped;
  if (typeof spinsPerMs === 'string') throw new Error(`lost the heater: ${spinsPerMs}`);
  const pausedAt = performance.now();
  try {
    return await time(spinsPerMs);
  } finally {
    heat(heater, (performance.now() - pausedAt) / 2);
  }
}
