// A lightly loaded card drops its clock within seconds, and the same work then reads several times
// slower. So the card is busy all the time, apart from the moments in which something is timed.

import { METHOD } from '../measure.js';
import { sleep } from './library.js';

let worker: Worker | undefined;
let hotAt = 0;

export function startHeater(): void {
  worker = new Worker('heater.worker.js', { type: 'module' });
  worker.postMessage(true);
  hotAt = performance.now() + METHOD.warmMs;
}

/** Gives `time` a hot card to itself, and tells it how many turns of `Rig.spin` fill a millisecond. */
export async function withHotCard<T>(time: (spinsPerMs: number) => Promise<T>): Promise<T> {
  const heater = worker;
  if (!heater) return time(0);
  await sleep(hotAt - performance.now());
  const spinsPerMs = await new Promise<number>((resolve) => {
    heater.onmessage = ({ data }) => resolve(data);
    heater.postMessage(false);
  });
  const pausedAt = performance.now();
  try {
    return await time(spinsPerMs);
  } finally {
    heater.postMessage(true);
    const now = performance.now();
    hotAt = now + Math.min(METHOD.warmMs, (now - pausedAt) / 3);
  }
}
