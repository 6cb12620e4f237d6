// Keeps the card busy from a thread of its own, whatever the page is doing.

import { Rig, requestDevice } from './gpu/rig.js';

const CHUNK_MS = 6;

const ready = requestDevice('default').then((device) => {
  const rig = new Rig(device);
  return { rig, spin: rig.spin() };
});
let wanted = false;
let turns = 16;

/** Two chunks are always queued, so that the card never waits for the next. */
async function heat(): Promise<void> {
  const { rig, spin } = await ready;
  let previous: Promise<unknown> | undefined;
  while (wanted) {
    const start = performance.now();
    rig.submit(spin, Math.ceil(turns));
    const done = rig.device.queue.onSubmittedWorkDone();
    if (previous) {
      await previous;
      turns = Math.max(1, turns * (performance.now() - start < CHUNK_MS ? 1.1 : 0.9));
    }
    previous = done;
  }
  await previous;
}

// `true` starts the work. `false` ends it, and is answered with its pace, or with what went wrong.
self.onmessage = async ({ data }: MessageEvent<boolean>) => {
  wanted = data;
  if (!wanted) return;
  self.postMessage(await heat().then(() => turns / CHUNK_MS, String));
};
